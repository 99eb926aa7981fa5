"""Turns the host's three calls into calls of the selected rules."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from wit_world.imports import host, types

from . import _checks, project
from .file import File
from .finding import Finding
from .manifest import Found, Plugin, Rule
from .node import KIND_MASK, WORDS, Node


def survey(plugin: Plugin, handle: host.File) -> list[tuple[str, str]]:
    facts = (plugin.survey(File(handle, under_check=True)) if plugin.survey else None) or ()
    pairs = facts.items() if isinstance(facts, Mapping) else facts
    return [
        (_checks.text(key, "a fact's key"), _checks.text(value, "a fact's value")) for key, value in pairs
    ]


def check(plugin: Plugin, handle: host.File) -> list[types.Finding]:
    checks = [(rule, rule.check) for rule in plugin.rules if rule.check and project.is_selected(rule.id)]
    if not checks:
        return []
    file = File(handle, under_check=True)
    wanted = {kind for rule, _ in checks for kind in rule.kinds}
    by_kind = {
        index: [(rule, check) for rule, check in checks if kind.name in rule.kinds]
        for index, kind in enumerate(file._tree.kinds)
        if kind.name in wanted and kind.named
    }
    findings = []
    for id, word in enumerate(file._tree.nodes[::WORDS]):
        if word & KIND_MASK in by_kind:
            for rule, check in by_kind[word & KIND_MASK]:
                findings += _collect(rule, check(Node(file, id)))
    return findings


def finish(plugin: Plugin) -> list[types.Finding]:
    findings = []
    for rule in plugin.rules:
        if rule.finish and project.is_selected(rule.id):
            findings += _collect(rule, rule.finish())
    return findings


def _collect(rule: Rule, found: Found) -> list[types.Finding]:
    if found is None:
        return []
    each = found if isinstance(found, Iterable) and not isinstance(found, str) else [found]
    what = f"a result of the rule `{rule.id}`"
    return [replace(_checks.typed(finding, Finding, what)._raw, rule=rule.id) for finding in each]
