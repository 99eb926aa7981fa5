"""Checks values on their way to the host, where one of the wrong type would trap with no traceback."""

from enum import Enum
from typing import TypeVar

from wit_world.imports import types

from .file import Span
from .node import Node

T = TypeVar("T")
E = TypeVar("E", bound=Enum)


def typed(value: object, wanted: type[T], what: str) -> T:
    if not isinstance(value, wanted):
        raise TypeError(f"{what} must be a {wanted.__name__}, not {value!r}")
    return value


def text(value: object, what: str) -> str:
    # Encoding refuses a lone surrogate.
    return typed(value, str, what).encode().decode()


def member(enum: type[E], name: str) -> E:
    members = {member.name.lower(): member for member in enum}
    if name not in members:
        raise ValueError(f"a {enum.__name__.lower()} is one of {', '.join(members)}, not {name!r}")
    return members[name]


def span(place: object) -> types.Span:
    if not isinstance(place, Node | Span):
        raise TypeError(f"a place must be a Node or a Span, not {place!r}")
    if not all(isinstance(offset, int) and 0 <= offset < 1 << 32 for offset in (place.start, place.end)):
        raise ValueError(f"{place.start!r}..{place.end!r} is not a range of byte offsets")
    return types.Span(place.start, place.end)
