import unittest

from discount import discounted


class DiscountTest(unittest.TestCase):
    def test_a_fifth_off(self) -> None:
        self.assertEqual(discounted(1000, 20), 800)

    def test_too_much(self) -> None:
        self.assertRaises(ValueError, discounted, 1000, 101)
