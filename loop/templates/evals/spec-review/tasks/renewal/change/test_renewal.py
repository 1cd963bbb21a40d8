import unittest

from loans import Loan
from renewal import renew


class RenewalTest(unittest.TestCase):
    def test_twice_and_no_more(self) -> None:
        loan = Loan("drill", 1, due=10)
        renew(loan, 9)
        renew(loan, 16)
        self.assertEqual(loan.due, 24)
        self.assertRaises(ValueError, renew, loan, 20)

    def test_returned(self) -> None:
        self.assertRaises(ValueError, renew, Loan("saw", 1, 10, returned=True), 9)
