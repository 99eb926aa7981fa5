"""The packages that the project has, before and after a migration, and what they offer.

A name is looked up as the file under check would get it. No grant is needed.
"""

from dataclasses import dataclass

from . import _checks, project


@dataclass(frozen=True)
class Versions:
    """A package's version in the environment that the project comes from, and in the one that it moves to."""

    before: str | None
    after: str | None


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    """`positional`, `keyword` or `either`, or else `rest` for `*args` and `keywords` for `**kwargs`."""
    is_required: bool


@dataclass(frozen=True)
class Offer:
    """What an installed package has under a full name."""

    kind: str
    """`module`, `class`, `function`, `variable`, `type` for an interface, or `unknown` if it is compiled."""
    defined: str
    """The full name under which it is defined, which differs for what is re-exported or inherited."""
    parameters: list[Parameter] | None
    """What a call takes, without `self`. `None` if that is unknown, or differs between overloads."""
    bases: list[str]
    returns: str | None
    """The full name of the class that a function returns, or that a variable holds."""
    deprecation: str | None
    """What the package says of its being deprecated, which may be empty."""
    members: list[str]
    """The names that a module or a class itself defines."""


def versions(package: str) -> Versions:
    """The versions of a package, by the name under which it is installed. `python` is the interpreter."""
    answer = _Answer("versions", package)
    return Versions(answer.first("before"), answer.first("after"))


def offer(name: str) -> Offer | None:
    """What the environment that the project moves to has under a full name, such as `acme.Client.list`.

    `None` does not mean that the name is gone: `lacks` tells that.
    """
    return _Answer("offer", name).offer()


def offer_before(name: str) -> Offer | None:
    """Like `offer`, for the environment that the project comes from."""
    return _Answer("offer-before", name).offer()


def lacks(name: str) -> bool:
    """Whether the package is installed and surely has no such name.

    It is false where the host cannot tell, as for a compiled module or one with `__getattr__`.
    """
    return _Answer("offer", name).first("lacking") is not None


def lacked_before(name: str) -> bool:
    """Like `lacks`, for the environment that the project comes from."""
    return _Answer("offer-before", name).first("lacking") is not None


class _Answer:
    """Each fact's value is the name of a field, a space and its text."""

    def __init__(self, question: str, name: str) -> None:
        facts = project.facts(f"host:{question} {_checks.text(name, 'a name')}")
        self._lines = [fact.value.partition(" ") for fact in facts]

    def all(self, field: str) -> list[str]:
        return [text for own, _, text in self._lines if own == field]

    def first(self, field: str) -> str | None:
        return next(iter(self.all(field)), None)

    def offer(self) -> Offer | None:
        kind, defined = self.first("kind"), self.first("defined")
        if kind is None or defined is None:
            return None
        words = [text.split(" ", 2) for text in self.all("parameter")]
        parameters = [Parameter(name, passing, need == "required") for passing, need, name in words]
        return Offer(
            kind=kind,
            defined=defined,
            parameters=parameters if self.all("parameters") else None,
            bases=self.all("base"),
            returns=self.first("returns"),
            deprecation=self.first("deprecation"),
            members=self.all("member"),
        )
