"""Weighs parcels and quotes their postage."""

CENTS_PER_KILO = {"home": 300, "abroad": 900}


class Parcel:
    def __init__(self, *grams: int) -> None:
        self.grams = grams

    def weight(self) -> int:
        return sum(self.grams)


def quote(parcel: Parcel, destination: str = "home") -> int:
    """The postage in cents, for each kilo that is begun."""
    return -(-parcel.weight() // 1000) * CENTS_PER_KILO[destination]
