"""The rules that follow the project's table of renames."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache

from recoat_sdk import Finding, Fix, Import, Node, Rule, project

TABLE = "renames.toml"


@cache
def renames() -> dict[str, str]:
    """Each old full name with its new one. A project need not have the table."""
    table = tomllib.loads(project.open(TABLE).text) if project.files(TABLE) else {}
    for old, new in table.items():
        if not isinstance(new, str) or "." not in new:
            raise ValueError(f'the entry `{old}` of {TABLE} must look like "module.old" = "module.new"')
    return table


def latest(name: str) -> str:
    passed = []
    while name in renames():
        if name in passed:
            raise ValueError(f"{TABLE} renames `{name}` back to itself")
        passed.append(name)
        name = renames()[name]
    return name


@Rule("moved", risk="The new function may differ in more than its name.", kinds=["call"])
def moved(node: Node) -> Finding | None:
    """Finds calls of a function that `renames.toml` gives a new name.

    ```python
    # file: renames.toml
    "shop.util.slug" = "shop.text.slugify"
    # file: page.py
    from shop.util import slug

    slug("Hello")
    ```

    ```python
    # file: page.py
    from shop.text import slugify

    slugify("Hello")
    ```
    """
    callee = node.field("function") if renames() else None
    old = callee.qualified if callee else None
    if not callee or not old or old not in renames():
        return None
    module, _, name = old.rpartition(".")
    fix = Fix.risky(f"Call `{latest(old)}`").replace(callee, Import(*latest(old).rsplit(".", 1)))
    fix.drop_import(Import(module, name)).drop_import(Import(module))
    return Finding(callee, f"`{old}` is now `{latest(old)}`", fix)


def find_chains() -> Iterator[Finding]:
    if not renames():
        return
    table = project.open(TABLE)
    for entry in re.finditer(r'^"[^"]+" *= *"([^"]+)"', table.text, re.MULTILINE):
        if entry[1] in renames():
            place = table.span(*entry.span(1))
            fix = Fix.safe("Name the last of the chain").replace(place, latest(entry[1]))
            yield Finding(place, f"`{entry[1]}` was itself renamed", fix)


chain = Rule(
    "chain",
    docs="""Finds entries of `renames.toml` whose new name is out of date too.

    ```python
    # file: renames.toml
    "a.first" = "a.second"
    "a.second" = "a.third"
    ```

    ```python
    # file: renames.toml
    "a.first" = "a.third"
    "a.second" = "a.third"
    ```
    """,
    severity="info",
    finish=find_chains,
)
