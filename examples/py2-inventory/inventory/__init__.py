"""Keeps count of a small warehouse's stock."""

from inventory.report import print_report
from inventory.shelves import assign_shelves
from inventory.stock import OutOfStock, Stock

__all__ = ["OutOfStock", "Stock", "assign_shelves", "print_report"]
