import sys
import tempfile
import unittest

from inventory import Stock, print_report


def report_lines(**counts):
    stock = Stock()
    for sku in counts:
        stock.receive(sku, counts[sku])
    with tempfile.TemporaryFile("w+") as page:
        console, sys.stdout = sys.stdout, page
        try:
            print_report(stock)
        finally:
            sys.stdout = console
        page.seek(0)
        return page.read().splitlines()


class ReportTest(unittest.TestCase):
    def test_lists_items_and_their_total(self):
        lines = report_lines(nut=12, bolt=40)
        self.assertEqual(lines, ["Stock report", "BOLT 40", "NUT 12", "Total: 52"])

    def test_ends_with_what_to_reorder(self):
        lines = report_lines(nut=1, bolt=40, pin=2)
        self.assertEqual(lines[-2:], ["", "Reorder: NUT, PIN"])
