import unittest

from shop.shipping import label, postage


class ShippingTest(unittest.TestCase):
    def test_the_box_counts_towards_the_postage(self) -> None:
        self.assertEqual(postage([900], "home"), 600)

    def test_abroad_costs_more(self) -> None:
        self.assertEqual(postage([100], "abroad"), 900)

    def test_a_label_has_the_address_and_the_weight(self) -> None:
        self.assertEqual(label("Ada", "Leeds", [100, 250]), "Ada\nLEEDS\n500 g")
