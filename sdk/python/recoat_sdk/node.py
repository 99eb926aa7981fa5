"""A node of a file's syntax tree: a view of five words of the flat array."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import _javascript
from .binding import Binding

if TYPE_CHECKING:
    from .file import File, Span

WORDS = 5
KIND_MASK = 0xFFFF
BLOCKS = ("block", "module", "program", "statement_block")


class Node:
    """Kinds and fields are those of the language's tree-sitter grammar. Compare nodes with `==`."""

    __slots__ = ("file", "id")

    def __init__(self, file: File, id: int) -> None:
        self.file = file
        self.id = id
        """Its index in the file's tree, which is in document order."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.id == other.id and self.file is other.file

    def __hash__(self) -> int:
        return self.id

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<{self.kind} {self.start}..{self.end}>"

    def _word(self, index: int) -> int:
        return self.file._tree.nodes[self.id * WORDS + index]

    @property
    def kind(self) -> str:
        """For a keyword or punctuation, its text."""
        return self.file._tree.kinds[self._word(0) & KIND_MASK].name

    @property
    def is_named(self) -> bool:
        """False for keywords and punctuation."""
        return self.file._tree.kinds[self._word(0) & KIND_MASK].named

    @property
    def field_name(self) -> str:
        """The field that this node fills in its parent, or an empty string."""
        return self.file._tree.fields[self._word(0) >> 16 & 0x7FFF]

    @property
    def start(self) -> int:
        """In UTF-8 bytes, so not an index into `file.text`."""
        return self._word(1)

    @property
    def end(self) -> int:
        return self._word(2)

    @property
    def text(self) -> str:
        return self.file._bytes[self.start : self.end].decode()

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """The place of `text[start:end]`."""
        return self.file._span_within(self.text, self.start, start, end)

    @property
    def parent(self) -> Node | None:
        return Node(self.file, self._word(3)) if self.id else None

    def ancestors(self) -> Iterator[Node]:
        """Innermost first."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    def enclosing(self, kind: str) -> Node | None:
        """The nearest ancestor of a kind."""
        return next((node for node in self.ancestors() if node.kind == kind), None)

    def _children(self) -> Iterator[Node]:
        id, end = self.id + 1, self._word(4)
        while id < end:
            child = Node(self.file, id)
            yield child
            id = child._word(4)

    @property
    def children(self) -> list[Node]:
        """All children, with keywords, punctuation and comments."""
        return list(self._children())

    @property
    def parts(self) -> list[Node]:
        """The children that are neither keywords, punctuation nor comments."""
        return [c for c in self._children() if c.is_named and c.kind not in ("comment", "line_continuation")]

    def child(self, kind: str) -> Node | None:
        """The first child of a kind, such as `":"` or `"block"`."""
        return next((child for child in self._children() if child.kind == kind), None)

    def field(self, name: str) -> Node | None:
        return next((child for child in self._children() if child.field_name == name), None)

    def fields(self, name: str) -> list[Node]:
        """Every child in a field that repeats."""
        return [child for child in self._children() if child.field_name == name]

    def fills(self, kind: str, field: str) -> Node | None:
        """The parent, if it is of that kind and this node fills that field of it."""
        parent = self.parent
        return parent if parent and parent.kind == kind and self.field_name == field else None

    @property
    def next_part(self) -> Node | None:
        return next((part for part in self._siblings() if part.id > self.id), None)

    @property
    def previous_part(self) -> Node | None:
        return next((part for part in reversed(self._siblings()) if part.id < self.id), None)

    def _siblings(self) -> list[Node]:
        return self.parent.parts if self.parent else []

    def subtree(self) -> Iterator[Node]:
        """This node and everything in it, in document order."""
        return (Node(self.file, id) for id in range(self.id, self._word(4)))

    def holds(self, other: Node) -> bool:
        """Whether `other` is this node or inside it."""
        return self.file is other.file and self.id <= other.id < self._word(4)

    @property
    def has_comment(self) -> bool:
        return any(node.kind == "comment" for node in self.subtree())

    @property
    def has_error(self) -> bool:
        """Whether the parser had to skip or make up anything in it."""
        return any(node.kind == "ERROR" or node._word(0) >> 31 for node in self.subtree())

    @property
    def indent(self) -> str | None:
        """The blank space before it, if it is the first thing on its line."""
        before = self.file._bytes[self.file.line_at(self.start).start : self.start].decode()
        return None if before.strip() else before.rpartition("\f")[2]

    @property
    def binding(self) -> Binding | None:
        """The variable that this identifier reads or defines."""
        return self.file._binding(self.file._handle.resolve(self.id))

    def lookup(self, name: str) -> Binding | None:
        """The file's own variable that `name` would mean here."""
        return self.file._binding(self.file._handle.lookup(name, self.id))

    def is_free(self, name: str) -> bool:
        """Whether nothing in the file gives `name` a meaning here."""
        return self.file._handle.lookup(name, self.id) is None

    @property
    def unwrapped(self) -> Node:
        """The expression inside any redundant parentheses and TypeScript assertions."""
        node = self
        while node.kind in _javascript.WRAPPERS and (parts := node.parts):
            node = parts[0]
        return node

    @property
    def meanings(self) -> list[str]:
        """Every full name that this identifier or chain of attributes may stand for, such as
        `os.path.join` or `builtins.eval`. There are several after a fallback import or a `*` import.
        In JavaScript there is one at most, such as `fs.promises.open` or `globalThis.eval`."""
        if self.file.root.kind == "program":
            return [name] if (name := _javascript.meaning(self)) else []
        head, suffix = self.unwrapped, ""
        while head.kind == "attribute" and (owner := head.field("object")):
            head, suffix = owner.unwrapped, f".{head.field('attribute')}{suffix}"
        binding = head.binding if head.kind == "identifier" else None
        return [root + suffix for root in binding.meanings] if binding else []

    @property
    def qualified(self) -> str | None:
        """The full name that this stands for, if there is exactly one."""
        meanings = self.meanings
        return meanings[0] if len(meanings) == 1 else None

    def means(self, *names: str) -> bool:
        """Whether this may stand for one of these full names."""
        # Most attributes are ruled out by their text, and then the host need not resolve the file's names.
        last = self.field("attribute") if self.kind == "attribute" else None
        if last and not any(name.endswith(f".{last}") for name in names):
            return False
        return any(meaning in names for meaning in self.meanings)

    @property
    def statement(self) -> Node | None:
        """The statement that this node is or is part of."""
        nodes = (self, *self.ancestors())
        return next((node for node in nodes if node.parent and node.parent.kind in BLOCKS), None)

    @property
    def arguments(self) -> list[Node]:
        """A call's arguments as written: positional, keyword and starred."""
        within = self.field("arguments")
        if not within:
            return []
        return within.parts if within.kind in ("argument_list", "arguments") else [within]

    def keyword(self, name: str) -> Node | None:
        """The value of a call's keyword argument."""
        keywords = (node for node in self.arguments if node.kind == "keyword_argument")
        return next((node.field("value") for node in keywords if str(node.field("name")) == name), None)
