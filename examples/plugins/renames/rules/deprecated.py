"""The rule that carries a deprecation from its definition to its callers."""

from collections.abc import Iterator
from functools import cache

from recoat_sdk import File, Finding, Node, Rule, project


def survey(file: File) -> Iterator[tuple[str, str]]:
    """One fact for each marked function or class of a module: its full name, and on a second line why."""
    wanted = project.option("decorator")
    if wanted not in file.text:
        return
    for statement in file.root.parts:
        definition = statement.field("definition")
        if not definition:
            continue
        for decorator in statement.parts[:-1]:
            mark = decorator.parts[0]
            if (mark.field("function") or mark).text.rpartition(".")[2] == wanted:
                reason = "".join(node.text for node in mark.subtree() if node.kind == "string_content")
                yield "deprecated", f"{file.module}.{definition.field('name')}\n{reason}"


@cache
def reasons() -> dict[str, str]:
    return dict(fact.value.split("\n", 1) for fact in project.facts("deprecated"))


@Rule("deprecated", kinds=["call"], survey=True)
def deprecated(node: Node) -> Finding | None:
    """Finds calls of what another module of the project marks as deprecated.

    ```python
    # file: prices.py
    from warnings import deprecated

    @deprecated("use `total`")
    def add_up(items): ...
    # file: cart.py
    import prices

    prices.add_up([])
    ```
    """
    callee = node.field("function") if reasons() else None
    name = callee.qualified if callee else None
    if not callee or name not in reasons():
        return None
    return Finding(callee, f"`{name}` is deprecated", advice=reasons()[name] or None)
