"""The project index: what names mean, how classes are related and what types expressions have, across files.

A full name is dotted in Python, as in `acme.db.connect`. In JavaScript it is a module and its members, as in
`acme/db.connect`, and one of the project's own modules is its path from the root, as in `./src/db.connect`.

The index follows a migration's changes. It knows the files that a survey would see. In a survey it
answers nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from wit_world.imports import types

from . import _checks, project
from .file import File
from .node import Node

RESOLVER_FILES = "**/{package.json,tsconfig*.json,jsconfig*.json}"
"""The files that decide what a JavaScript import means. The index reads only those that are granted."""


@dataclass(frozen=True)
class Class:
    """A class of the project."""

    name: str
    path: str
    bases: tuple[str, ...]
    """Full names, in order. One that cannot be followed is like `?.namedtuple`."""
    members: tuple[str, ...]
    """What its body binds, and what any file binds on it from outside, as `C.__div__ = f` does."""
    attributes: tuple[str, ...]
    """What its methods assign to `self` or `this`."""
    added: tuple[str, ...]
    """Those of its members that are bound only from outside its body."""

    def defines(self, name: str) -> bool:
        """Whether it has a member or an attribute of this name that it does not just inherit."""
        return name in self.members or name in self.attributes


@dataclass(frozen=True)
class Module:
    """A module of the project."""

    name: str
    path: str


def _about_name(question: str, name: str) -> Sequence[types.Fact]:
    return project.facts(f"host:{question} {_checks.text(name, 'a name')}")


def _about_node(question: str, node: Node) -> Sequence[types.Fact]:
    _checks.typed(node, Node, "what is asked about")
    return project.facts(f"host:{question} {node.id}\t{node.file.path}")


def _read_class(fact: types.Fact) -> Class:
    name, *lines = fact.value.split("\n")
    bases, members, attributes, added = (tuple(line.split("\t")) if line else () for line in lines[:4])
    return Class(name, fact.path, bases, members, attributes, added)


def origin(node: Node) -> str | None:
    """The full name that a name, a chain of attributes or a part of an import reaches, if it has just one.

    It goes through aliases, relative and star imports and the project's re-exports. A member of an instance
    has none: ask for the `type_of` its receiver.
    """
    found = _about_node("origin", node)
    return (found[0].value or None) if len(found) == 1 else None


def origins(node: Node) -> list[str]:
    """Every full name that it may reach, as after a fallback import."""
    return [fact.value for fact in _about_node("origin", node) if fact.value]


def resolve(name: str) -> str:
    """Where a full name leads through the project's re-exports. One that leads nowhere else is given back."""
    return next((fact.value for fact in _about_name("resolve", name)), name)


def is_own(name: str) -> bool:
    """Whether the project itself defines this module or name, and does not just pass it on."""
    return bool(_about_name("own", name))


def locate(file: File, module: str) -> Module | None:
    """The project's module that an import of a dotted name or a specifier in this file would reach."""
    found = _about_name("locate", f"{_checks.text(module, 'a module')}\t{file.path}")
    return next((Module(fact.value, fact.path) for fact in found), None)


def importers(module: str) -> list[str]:
    """The paths of the files that import a module, which is given by its full name or its path."""
    return [fact.path for fact in _about_name("importers", module)]


def class_named(name: str) -> Class | None:
    """The project's class of this full name."""
    return next(map(_read_class, _about_name("class", name)), None)


def class_of(node: Node) -> Class | None:
    """The project's class that a definition makes, or that an expression reads."""
    return next(map(_read_class, _about_node("class-of", node)), None)


def ancestors(name: str) -> list[str]:
    """What a class inherits from, nearest first: the project's classes, and then the foreign ones."""
    return [fact.value for fact in _about_name("ancestors", name)]


def is_subclass(name: str, base: str) -> bool:
    """Whether a class is `base` or inherits from it."""
    return name == base or base in ancestors(name)


def subclasses(name: str) -> list[Class]:
    """All the project's classes that inherit from this one, which may be foreign. The nearest come first."""
    return [_read_class(fact) for fact in _about_name("subclasses", name)]


def overrides(name: str, member: str) -> list[Class]:
    """The subclasses that define a member for themselves."""
    return [subclass for subclass in subclasses(name) if subclass.defines(member)]


def definers(member: str) -> list[Class]:
    """The project's classes that define a member or an attribute of this name."""
    return [_read_class(fact) for fact in _about_name("definers", member)]


def raisers(name: str) -> list[str]:
    """The paths of the files that raise or throw this very class."""
    return [fact.path for fact in _about_name("raisers", name)]


def type_of(node: Node) -> str | None:
    """The full name of the class of which an expression is known to be an instance, or of a subclass."""
    return next((fact.value for fact in _about_node("type", node)), None)
