"""Weighs parcels and quotes their postage."""

import warnings

CENTS_PER_KILO = {"home": 300, "abroad": 900}


class Parcel:
    def __init__(self, *grams: int) -> None:
        self.grams = grams

    def weight(self) -> int:
        return sum(self.grams)

    def get_weight(self) -> int:
        warnings.warn("get_weight() is deprecated, use weight() instead", DeprecationWarning, stacklevel=2)
        return self.weight()


def quote(parcel: Parcel, dest: str = "home") -> int:
    """The postage in cents, for each kilo that is begun."""
    return -(-parcel.weight() // 1000) * CENTS_PER_KILO[dest]
