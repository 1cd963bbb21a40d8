import unittest

from delivery import delivery_fee


class DeliveryTest(unittest.TestCase):
    def test_threshold(self) -> None:
        self.assertEqual(delivery_fee(5999), 490)
        self.assertEqual(delivery_fee(6000), 0)
