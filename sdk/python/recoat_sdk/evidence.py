"""What the project's tests saw before any fix. Only `migrate` runs them, so an audit has nothing to tell."""

from dataclasses import dataclass

from . import _checks, project
from .node import Node


@dataclass(frozen=True)
class RaisedWarning:
    """A warning that the tests raised and did not catch."""

    category: str
    message: str


def _ask(topic: str, node: Node) -> list[str]:
    _checks.typed(node, Node, "what is asked about")
    return [fact.value for fact in project.facts(f"host:{topic} {node.start} {node.end} {node.file.path}")]


def seen_types(node: Node) -> list[str] | None:
    """The full names of the classes that an expression's values had, or `None` if no test evaluated it.

    The first answer is always `None`. The host then runs the tests with probes, and checks the file again.
    """
    return _ask("types", node) or None


def warnings(node: Node) -> list[RaisedWarning]:
    """The warnings that the tests raised on a node's lines."""
    parts = (value.partition(" ") for value in _ask("warnings", node))
    return [RaisedWarning(category, message) for category, _, message in parts]
