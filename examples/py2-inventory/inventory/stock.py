"""How many of each item the warehouse holds."""


class OutOfStock(Exception):
    """An order asks for more than there is."""


def normalize_sku(sku):
    """Scanners send numbers and people type text; both name the same items."""
    if not isinstance(sku, basestring):
        sku = unicode(sku)
    return sku.strip().upper()


class Stock:
    def __init__(self):
        self.counts = {}

    def count(self, sku):
        return self.counts.get(normalize_sku(sku), 0)

    def receive(self, sku, quantity):
        sku = normalize_sku(sku)
        if self.counts.has_key(sku):
            self.counts[sku] += quantity
        else:
            self.counts[sku] = quantity

    def ship(self, sku, quantity):
        available = self.count(sku)
        if quantity > available:
            raise OutOfStock("%s: wanted %s, have %s" % (sku, quantity, available))
        self.counts[normalize_sku(sku)] = available - quantity

    def running_low(self, threshold):
        return sorted(sku for sku, count in self.counts.iteritems() if count < threshold)
