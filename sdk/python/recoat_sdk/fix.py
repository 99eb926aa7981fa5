"""Building a fix out of edits, imports and file operations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NoReturn, TypeAlias

from wit_world.imports import types

from . import _checks
from .file import Span
from .node import Node

Grade: TypeAlias = Literal["safe", "risky", "speculative"]
Place: TypeAlias = Node | Span


class Import:
    """`import module`, or `from module import name`. In new code it stands for whatever the file calls
    it: the host reuses an import or adds one, under a name that is free."""

    def __init__(self, module: str, name: str | None = None, *, attributes: Mapping[str, str] = {}) -> None:
        name = None if name is None else _checks.text(name, "an import's name")
        pairs = [_attribute(key, value) for key, value in attributes.items()]
        self._raw = types.ImportRef(_checks.text(module, "a module's name"), name, pairs)

    def __str__(self) -> NoReturn:
        raise TypeError("an Import has no text until the host names it; pass it as a part of its own")


Code: TypeAlias = "str | Node | Span | Import | Sequence[Code]"


def builtin(name: str) -> Import:
    """One of Python's builtins, spelled `builtins.name` where a variable hides it."""
    return Import("builtins", name)


def _attribute(key: str, value: str) -> tuple[str, str]:
    return _checks.text(key, "an attribute's key"), _checks.text(value, "an attribute's value")


def _pieces(code: Code) -> Iterator[types.Piece]:
    if isinstance(code, Import):
        yield types.Piece_Imported(code._raw)
    elif isinstance(code, Node | Span):
        yield types.Piece_Text(code.text)
    elif isinstance(code, list | tuple):
        for part in code:
            yield from _pieces(part)
    else:
        yield types.Piece_Text(_checks.text(code, "code other than a Node, a Span or an Import"))


class Fix:
    """Applied whole or not at all. Each method changes the fix and returns it.

    Keep edits small: fixes whose edits do not overlap are applied together, and an edit that copies
    a node's text has to wait for the fixes inside that node.
    """

    def __init__(self, grade: Grade, title: str) -> None:
        title = _checks.text(title, "a fix's title")
        self._raw = types.Fix(title, _checks.member(types.Grade, grade), False, None, [], [], [])

    @classmethod
    def safe(cls, title: str) -> Fix:
        """The same behaviour, by reasoning the rule can do."""
        return cls("safe", title)

    @classmethod
    def risky(cls, title: str) -> Fix:
        """Right unless something the rule cannot see is unusual."""
        return cls("risky", title)

    @classmethod
    def speculative(cls, title: str) -> Fix:
        """A guess, or a deliberate change of behaviour."""
        return cls("speculative", title)

    def required(self, required: bool = True) -> Fix:
        """Says that the old form cannot work on the target."""
        self._raw.required = bool(required)
        return self

    def group(self, group: str) -> Fix:
        """The plugin's fixes that share a group are kept or rejected together."""
        self._raw.group = _checks.text(group, "a group")
        return self

    def symptoms(self, *symptoms: str) -> Fix:
        """Strings of which a failure that this fix cures would hold one. The search tries it first."""
        return self.attribute("symptoms", "\n".join(symptoms))

    def family(self, family: str) -> Fix:
        """Names the fixes that often pay only together, so that the search also tries them as one."""
        return self.attribute("family", family)

    def likelihood(self, factor: float) -> Fix:
        """Says how much likelier this guess is than a usual one, from 0.01 to 10."""
        return self.attribute("likelihood", str(factor))

    def where_raised(self) -> Fix:
        """Has the search try this guess only for a failure that its own statement raised."""
        return self.attribute("where-raised", "")

    def attribute(self, key: str, value: str) -> Fix:
        self._raw.attributes.append(_attribute(key, value))
        return self

    def replace(self, place: Place, *code: Code) -> Fix:
        edit = types.Edit(_checks.span(place), list(_pieces(code)))
        self._edits(place.file._address).edits.append(edit)
        return self

    def delete(self, place: Place) -> Fix:
        return self.replace(place)

    def insert_before(self, place: Place, *code: Code) -> Fix:
        offset = _checks.span(place).start
        return self.replace(Span(place.file, offset, offset), code)

    def insert_after(self, place: Place, *code: Code) -> Fix:
        offset = _checks.span(place).end
        return self.replace(Span(place.file, offset, offset), code)

    def wrap(self, place: Place, before: Code, after: Code) -> Fix:
        return self.insert_before(place, before).insert_after(place, after)

    def add_import(self, added: Import) -> Fix:
        """Adds an import to the finding's file, though no edit names it."""
        self._edits(None).add_imports.append(_checks.typed(added, Import, "an import")._raw)
        return self

    def drop_import(self, dropped: Import) -> Fix:
        """Removes an import from the finding's file, if the kept edits leave it unused."""
        self._edits(None).drop_imports.append(_checks.typed(dropped, Import, "an import")._raw)
        return self

    def create_file(self, path: str, text: str) -> Fix:
        created = _checks.text(path, "a path"), _checks.text(text, "a file's text")
        return self._operate(types.FileOperation_Create(created))

    def move_file(self, source: str, destination: str) -> Fix:
        paths = _checks.text(source, "a path"), _checks.text(destination, "a path")
        return self._operate(types.FileOperation_Move(paths))

    def delete_file(self, path: str) -> Fix:
        return self._operate(types.FileOperation_Delete(_checks.text(path, "a path")))

    def _operate(self, operation: types.FileOperation) -> Fix:
        self._raw.operations.append(operation)
        return self

    def _edits(self, path: str | None) -> types.FileEdits:
        for edits in self._raw.files:
            if edits.path == path:
                return edits
        self._raw.files.append(types.FileEdits(path, [], [], []))
        return self._raw.files[-1]
