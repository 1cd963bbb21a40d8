import unittest

from bill import split


class BillTest(unittest.TestCase):
    def test_even(self) -> None:
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_uneven(self) -> None:
        self.assertEqual(split(1000, 3), [334, 333, 333])
