"""A plugin's declarations, from which its manifest is derived while it is built."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, TypeAlias

from .file import File
from .finding import Finding, Severity
from .node import Node

Found: TypeAlias = Finding | Iterable[Finding] | None
Facts: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]] | None


@dataclass
class Rule:
    """Decorates a check function, whose docstring is then the rule's `docs`. A rule that only has
    `finish` is declared without one."""

    id: str
    """Lower case with hyphens. Users write it as `plugin/id`."""
    _: KW_ONLY
    docs: str = ""
    """Markdown. The first code block must have a finding, and a second must be what the fixes make of it."""
    risk: str = ""
    """What can go wrong when its fixes are applied. Reports quote this."""
    severity: Severity = "warning"
    default: bool = True
    """Whether it runs without being selected by name."""
    on_request: bool = False
    """Though it is off by default, selecting its plugin turns it on."""
    languages: Sequence[str] = ()
    """It runs only on files in these of the plugin's languages. With none, it runs on all."""
    files: Sequence[str] = ()
    """It runs only on paths that match one of these globs, and no other file is read for it."""
    kinds: Sequence[str] = ()
    """The kinds of node that `check` is called with. The root's kind calls it once per file."""
    triggers: Sequence[str] = ()
    """It runs only on files that hold one of these or of its `words`. With neither, it runs on all."""
    words: Sequence[str] = ()
    """Triggers that count only as whole words."""
    local: bool = False
    """A node with a finding touches one of its triggers, and it needs no function that holds none."""
    broken_files: bool = False
    """It runs only on files that have a syntax error."""
    dialects: Sequence[str] = ()
    tags: Sequence[str] = ()
    known_as: Sequence[str] = ()
    """Its codes in ruff, flake8 and Bandit, such as `E722`. Their comments then suppress it."""
    once: bool = False
    """It never sees its own output as input again."""
    on_failure: bool = False
    """Its findings are only guesses for `migrate` to try where a test fails."""
    upgrade: bool = False
    """It moves code off a library or up a major version, so `migrate` runs it only when it is selected."""
    survey: bool = False
    """It reads facts, so the plugin's survey must run first."""
    check: Callable[[Node], Found] | None = None
    finish: Callable[[], Found] | None = None
    """Returns findings about the project as a whole."""

    def __call__(self, check: Callable[[Node], Found]) -> Rule:
        return replace(self, check=check, docs=self.docs or check.__doc__ or "")

    def manifest(self) -> dict[str, Any]:
        if not (self.check or self.finish):
            raise ValueError(f"the rule `{self.id}` needs a check function or `finish`")
        if self.check and not self.kinds:
            raise ValueError(f"the rule `{self.id}` needs `kinds`, or its check is never called")
        declared = {key.replace("_", "-"): value for key, value in vars(self).items() if key != "check"}
        return declared | {"docs": inspect.cleandoc(self.docs) + "\n", "finish": self.finish is not None}


@dataclass
class Option:
    """A setting that users give under `[options.PLUGIN]`, as a value of the default's type."""

    default: Any
    description: str = ""


@dataclass(kw_only=True)
class Plugin:
    """Its version and description are those in pyproject.toml."""

    name: str
    rules: Sequence[Rule]
    languages: Sequence[str]
    guide: str = ""
    """A migration guide in Markdown, for `recoat docs`."""
    libraries: Mapping[str, str] = field(default_factory=dict)
    """The packages that it is about, each with its module. It is idle where none is used."""
    options: Mapping[str, Option] = field(default_factory=dict)
    read: Sequence[str] = ()
    """Globs of other files that it asks to read."""
    edit: Sequence[str] = ()
    """Globs of other files that it asks to edit, create, move or delete."""
    survey: Callable[[File], Facts] | None = None
    """Returns facts about one file, as keys and values."""

    def manifest(self, version: str, description: str) -> dict[str, Any]:
        for rule in self.rules:
            if not isinstance(rule, Rule):
                raise TypeError(f"`rules` must list functions under `@Rule(...)`, not {rule!r}")
            if rule.survey and not self.survey:
                raise ValueError(f"the rule `{rule.id}` asks for a survey, and the plugin has no `survey`")
        return {
            "schema": 1,
            "name": self.name,
            "version": version,
            "description": description,
            "guide": self.guide,
            "languages": self.languages,
            "libraries": dict(self.libraries),
            "capabilities": {"read": self.read, "edit": self.edit},
            "options": {name: vars(option) for name, option in self.options.items()},
            "rules": [rule.manifest() for rule in self.rules],
        }
