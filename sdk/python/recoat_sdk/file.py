"""A source file. Its text, tree and names cross from the host on first use."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from wit_world.imports import host, types

from .binding import Binding
from .node import Node


@dataclass(frozen=True, slots=True)
class Span:
    """A half-open range of UTF-8 byte offsets. `File.span` and `Node.span` make one from string indices."""

    file: File
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file._bytes[self.start : self.end].decode()


class File:
    def __init__(self, handle: host.File, *, under_check: bool) -> None:
        self._handle = handle
        self._under_check = under_check
        self._bindings: dict[int, Binding | None] = {}

    @cached_property
    def _info(self) -> types.FileInfo:
        return self._handle.info()

    @cached_property
    def _tree(self) -> types.Tree:
        return self._handle.tree()

    @cached_property
    def _bytes(self) -> bytes:
        return self.text.encode()

    @property
    def _address(self) -> str | None:
        """How a finding or an edit names this file."""
        return None if self._under_check else self.path

    @property
    def path(self) -> str:
        return self._info.path

    @property
    def language(self) -> str:
        return self._info.language

    @property
    def dialect(self) -> str:
        return self._info.dialect

    @property
    def module(self) -> str:
        """The name by which other files import this one."""
        return self._info.module

    @property
    def is_test(self) -> bool:
        return self._info.is_test

    @property
    def attributes(self) -> dict[str, str]:
        return dict(self._info.attributes)

    @cached_property
    def text(self) -> str:
        """Every line break in it is a line feed. Reading it costs no parse."""
        return self._handle.text()

    @property
    def root(self) -> Node:
        return Node(self, 0)

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """The place of `text[start:end]`, so that `file.span(*match.span())` is that of a match."""
        return self._span_within(self.text, 0, start, end)

    def line_at(self, offset: int) -> Span:
        """The line that holds a byte offset, without its line break."""
        end = self._bytes.find(b"\n", offset)
        return Span(self, self._bytes.rfind(b"\n", 0, offset) + 1, len(self._bytes) if end < 0 else end)

    def require_whole(self) -> None:
        """For a `local` rule that must see the whole tree after all. The call may start again."""
        self._handle.require_whole()

    def syntax_errors(self) -> list[tuple[Span, str]]:
        """Where the file has syntax that no dialect accepts, and what is wrong there."""
        return [(Span(self, e.span.start, e.span.end), e.message) for e in self._handle.syntax_errors()]

    def _span_within(self, text: str, offset: int, start: int, end: int | None) -> Span:
        first = offset + len(text[:start].encode())
        return Span(self, first, first + len(text[start:end].encode()))

    def _binding(self, number: int | None) -> Binding | None:
        if number is None:
            return None
        if number not in self._bindings:
            raw = self._handle.binding(number)
            self._bindings[number] = None if raw is None else Binding(raw, lambda id: Node(self, id))
        return self._bindings[number]
