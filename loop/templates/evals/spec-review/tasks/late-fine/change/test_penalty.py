import unittest

from loans import Loan
from penalty import fine


class PenaltyTest(unittest.TestCase):
    def test_free_days(self) -> None:
        self.assertEqual(fine(Loan("drill", 1, due=10), 12), 0)

    def test_limit(self) -> None:
        self.assertEqual(fine(Loan("drill", 1, due=10), 90), 1000)
