"""Lays out what is printed on a parcel."""


def format_address(name: str, town: str) -> str:
    return f"{name}\n{town.upper()}"
