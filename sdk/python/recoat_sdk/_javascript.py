"""What a JavaScript expression names, through imports, `require` and constants."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .node import Node

WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
MEMBERS = ("member_expression", "nested_identifier", "nested_type_identifier")
GLOBAL_OBJECTS = ("global", "globalThis", "self", "window")


def meaning(node: Node) -> str | None:
    """A module and its default export have the module's name, and a global is under `globalThis`."""
    members: list[str] = []
    # Constants may be defined by each other.
    for _ in range(32):
        found = _step(node.unwrapped, members)
        if found is None:
            return None
        if isinstance(found, str):
            return ".".join([found, *(members[1:] if members[:1] == ["default"] else members)])
        node = found
    return None


def _step(head: Node, members: list[str]) -> Node | str | None:
    """The name at the root, or the expression to look at next. It prepends any member that it passes."""
    if head.kind in MEMBERS:
        members.insert(0, head.parts[-1].text)
        return head.parts[0]
    if head.kind == "subscript_expression":
        key = _plain_string(head.field("index"))
        members.insert(0, key or "")
        return head.field("object") if key else None
    if head.kind == "call_expression":
        is_require = str(head.field("function")) == "require"
        module = _plain_string(next(iter(head.arguments), None)) if is_require else None
        return module.removeprefix("node:") if module else None
    binding = head.binding
    if not binding:
        return None
    if binding.kind == "builtin":
        if binding.name not in GLOBAL_OBJECTS:
            members.insert(0, binding.name)
        return "globalThis"
    if binding.kind == "imported":
        return binding.qualified
    if len(binding.definitions) != 1:
        return None
    return binding.value or _destructured(binding.definitions[0].node, members)


def _destructured(name: Node, members: list[str]) -> Node | None:
    """For the `b` of `const { a: b } = object`, the object, whose member is `a`."""
    item = name.fills("pair_pattern", "value") or name
    pattern = item.parent
    is_member = pattern is not None and pattern.kind == "object_pattern"
    declarator = pattern.fills("variable_declarator", "name") if pattern and is_member else None
    members.insert(0, (item.field("key") or item).text)
    return declarator.field("value") if declarator else None


def _plain_string(node: Node | None) -> str | None:
    """The value of a string with no escape or substitution."""
    if not node or node.unwrapped.kind not in ("string", "template_string"):
        return None
    parts = node.unwrapped.parts
    return parts[0].text if [part.kind for part in parts] == ["string_fragment"] else None
