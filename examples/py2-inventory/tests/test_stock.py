import unittest

from inventory import OutOfStock, Stock, assign_shelves


class StockTest(unittest.TestCase):
    def setUp(self):
        self.stock = Stock()
        self.stock.receive("bolt", 40)
        self.stock.receive("nut", 3)

    def test_deliveries_add_up(self):
        self.stock.receive(" Bolt ", 2)
        self.assertEqual(self.stock.count("BOLT"), 42)

    def test_a_scanned_number_is_a_sku(self):
        self.stock.receive(4006381, 7)
        self.assertEqual(self.stock.count("4006381"), 7)

    def test_shipping_lowers_the_count(self):
        self.stock.ship("bolt", 15)
        self.assertEqual(self.stock.count("bolt"), 25)

    def test_cannot_ship_more_than_there_is(self):
        with self.assertRaises(OutOfStock) as caught:
            self.stock.ship("nut", 4)
        self.assertEqual(str(caught.exception), "nut: wanted 4, have 3")

    def test_running_low(self):
        self.assertEqual(self.stock.running_low(5), ["NUT"])

    def test_shelves_fill_in_order(self):
        self.stock.receive("washer", 9)
        self.assertEqual(assign_shelves(self.stock, 2), [["BOLT", "NUT"], ["WASHER"]])
