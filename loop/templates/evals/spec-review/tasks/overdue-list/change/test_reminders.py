import unittest

from loans import Loan
from reminders import overdue


class RemindersTest(unittest.TestCase):
    def test_oldest_first(self) -> None:
        loans = [Loan("saw", 1, 8), Loan("axe", 2, 10), Loan("awl", 3, 2, returned=True), Loan("drill", 4, 5)]
        self.assertEqual([loan.tool for loan in overdue(loans, 10)], ["drill", "saw"])
