"""A variable, as the host resolved it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from wit_world.imports import types

if TYPE_CHECKING:
    from .node import Node


class Definition:
    """One place that gives a name a value."""

    def __init__(self, raw: types.Definition, node: Callable[[int], Node]) -> None:
        self.node = node(raw.node)
        self.kind: str = raw.kind
        """`assignment`, `parameter`, `import`, `function`, `class`, `loop` and others."""
        self.value = None if raw.value is None else node(raw.value)
        """What is assigned, a parameter's default, or the function or class itself."""
        self.annotation = None if raw.annotation is None else node(raw.annotation)
        self.qualified: str | None = raw.qualified


class Binding:
    def __init__(self, raw: types.Binding, node: Callable[[int], Node]) -> None:
        self.kind: str = raw.kind.name.lower()
        """`builtin`, `imported`, `local` or `unknown`."""
        self.name: str = raw.name
        self.qualified: str | None = raw.qualified
        """For an import on which all definitions agree, the full name, such as `os.path.join`."""
        self.scope = node(raw.scope)
        self.definitions = [Definition(definition, node) for definition in raw.definitions]
        self.uses = [node(use) for use in raw.uses]
        self.star_imports: list[str] = [value for key, value in raw.attributes if key == "star-import"]
        """For a name that the file does not define: the modules it imports with `*`, which might."""

    @property
    def value(self) -> Node | None:
        """The one value that the variable ever has, if it has only one."""
        is_fixed = len(self.definitions) == 1 and self.definitions[0].kind != "parameter"
        return self.definitions[0].value if is_fixed else None

    @property
    def meanings(self) -> list[str]:
        """Every full name that it may stand for."""
        if self.kind == "builtin":
            return [f"builtins.{self.name}"]
        if self.kind == "unknown":
            return [f"{module}.{self.name}" for module in self.star_imports]
        # `except ImportError: yaml = None` leaves the import as the name's only real value.
        real = [
            d for d in self.definitions if d.kind != "delete" and not (d.value and d.value.kind == "none")
        ]
        names = [definition.qualified for definition in real if definition.qualified]
        return list(dict.fromkeys(names)) if len(names) == len(real) else []
