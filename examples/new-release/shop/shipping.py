"""What an order costs to send, and what goes on its box."""

from acme_postage import Parcel, quote
from acme_postage.text import format_address

BOX_GRAMS = 150


def postage(grams: list[int], zone: str) -> int:
    return quote(Parcel(BOX_GRAMS, *grams), dest=zone)


def label(name: str, town: str, grams: list[int]) -> str:
    parcel = Parcel(BOX_GRAMS, *grams)
    return f"{format_address(name, town)}\n{parcel.get_weight()} g"
