"""Decides which shelf each item goes on."""


def assign_shelves(stock, per_shelf):
    """Returns a list of shelves, filled in order of SKU."""
    skus = sorted(stock.counts)
    shelves = []
    for start in xrange(0, len(skus), per_shelf):
        shelves.append(skus[start:start + per_shelf])
    return shelves
