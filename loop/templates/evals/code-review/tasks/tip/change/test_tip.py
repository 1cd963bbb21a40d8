import unittest

from tip import with_tip


class TipTest(unittest.TestCase):
    def test_half_a_cent_rounds_up(self) -> None:
        self.assertEqual(with_tip(1005, 10), 1106)
        self.assertEqual(with_tip(1004, 10), 1104)

    def test_negative(self) -> None:
        self.assertRaises(ValueError, with_tip, 1000, -1)
