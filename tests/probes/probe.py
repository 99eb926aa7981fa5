"""Uses what the example plugin does not, as probe.js does. The name of the file says what to try."""

import re
from collections.abc import Iterator

from recoat_sdk import Finding, Fix, Import, Node, Rule, evidence, index, packages, project


def give_up(path: str) -> None:
    raise ValueError(f"no luck with {path} 🍰")


def describe(use: Node) -> str:
    binding, call, statement = use.binding, use.enclosing("call"), use.statement
    assert binding and call and statement and use.parent
    major, minor = project.oldest_python()
    return " | ".join(
        str(fact)
        for fact in [
            f"{use.file.module} {use.file.dialect} {project.target()} {major}.{minor}",
            f"{binding.kind} {binding.value} {binding.scope.kind} {len(binding.uses)}",
            f"{use.previous_part} {use.next_part} {call.keyword('end')}",
            f"{len(use.parent.children)} {len(call.arguments)} {binding.uses.index(use)}",
            f"{(call.field('function') or call).qualified} [{statement.indent}]",
            use.file.line_at(use.start).text.strip(),
        ]
    )


@Rule(
    "names", default=False, upgrade=True, languages=["typescript"], files=["src/*"], kinds=["call_expression"]
)
def names(call: Node) -> Finding:
    """Says what is called."""
    callee = call.field("function") or call
    return Finding(call, f"{callee.qualified or '?'} {len(call.arguments)} {int(project.is_asked_for())}")


@Rule("probe", default=False, kinds=["module"], triggers=["PROBE"])
def probe(root: Node) -> Iterator[Finding]:
    """Tries the SDK."""
    file = root.file
    print("printed from", file.path, "🍰")
    if file.path == "crash.py":
        give_up(file.path)
    elif file.path == "wrong.py":
        yield Finding(root, 5)  # type: ignore[arg-type]
    elif file.path == "missing.py":
        project.open("notes/none.txt")
    elif file.path == "seen.py":
        for call in (node for node in root.subtree() if node.kind == "call"):
            said = [f"{warning.category}/{warning.message}" for warning in evidence.warnings(call)]
            yield Finding(call, " ".join([*(evidence.seen_types(call) or ["unseen"]), *said]))
    elif file.path == "late.py":
        assert "é".encode("utf-16").decode("utf-16") == "\N{LATIN SMALL LETTER E WITH ACUTE}"
        import fractions  # noqa: F401
    elif file.path == "text.py" and (word := re.search("alt", file.text)):
        use = [node for node in root.subtree() if node.text == "größe"][-1]
        assert use.previous_part and use.next_part
        fix = Fix.risky("Try every edit").required().group("all").family("probes").symptoms("Error")
        fix.replace(file.span(*word.span()), "neu 🎉").delete(use.previous_part.span(2, -1))
        fix.wrap(use, [Import("math"), ".floor("], ")").insert_after(use.next_part, " + ", use)
        fix.add_import(Import("os", "sep")).create_file("notes/new.txt", "🍰\n")
        fix.move_file("notes/a.txt", "notes/b.txt").delete_file("notes/gone.txt")
        yield Finding(use, describe(use), fix, None, advice="Ask.", severity="error")


@Rule("index", default=False, kinds=["call"], triggers=["ask("])
def ask_index(call: Node) -> Finding | None:
    """Asks the project index every question about the `x` of `ask(x)`."""
    if not call.text.startswith("ask("):
        return None
    node = call.arguments[0]
    callee = node.field("function") or node
    own = index.class_named(index.type_of(node) or "")
    read, module = index.class_of(callee), index.locate(node.file, "base")
    assert own and read and module
    base = own.bases[0]
    said = [
        [index.origin(callee) or "?", read.path, index.resolve("base.Parent"), module.path],
        index.origins(callee),
        [*own.members, *own.attributes, *own.added],
        index.ancestors(own.name),
        [heir.name for heir in index.subclasses(base)],
        [heir.name for heir in index.overrides(base, "fetch")],
        [definer.name for definer in index.definers("fetch")],
        index.importers(module.name) + index.raisers(own.name),
        [name for name in (own.name, base) if index.is_own(name)],
        [name for name in (base, "other.Store") if index.is_subclass(own.name, name)],
    ]
    return Finding(node, " | ".join(" ".join(items) for items in said))


def describe_offer(offer: packages.Offer | None, is_lacking: bool) -> str:
    if offer is None:
        return "lacking" if is_lacking else "?"
    listed = [f"{one.name}:{one.kind}{'!' if one.is_required else ''}" for one in offer.parameters or []]
    parameters = "?" if offer.parameters is None else ",".join(listed)
    deprecation = "?" if offer.deprecation is None else offer.deprecation
    bases, members = ",".join(offer.bases), ",".join(offer.members)
    head = f"{offer.kind} {offer.defined}({parameters})"
    return f"{head} <{bases}> {offer.returns or '?'} [{deprecation}] {{{members}}}"


@Rule("packages", default=False, kinds=["comment"], triggers=["ABOUT"])
def ask_packages(comment: Node) -> Finding:
    """Asks every question about a comment such as `# ABOUT acme.name`."""
    name = comment.text.partition("ABOUT ")[2]
    versions = packages.versions(name.split(".")[0])
    said = [
        f"{versions.before or '?'} to {versions.after or '?'}",
        describe_offer(packages.offer_before(name), packages.lacked_before(name)),
        describe_offer(packages.offer(name), packages.lacks(name)),
    ]
    return Finding(comment, " | ".join(said))
