import unittest

from loans import Loan
from quota import may_borrow


class QuotaTest(unittest.TestCase):
    def test_three_is_the_limit(self) -> None:
        loans = [Loan(tool, 1, 10) for tool in ("saw", "axe", "drill")]
        self.assertFalse(may_borrow(loans, 1))
        self.assertTrue(may_borrow(loans, 2))
        loans[0].returned = True
        self.assertTrue(may_borrow(loans, 1))
