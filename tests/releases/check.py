"""Checks every row of the built-in tables against the real releases before and after its change.

    python3 tests/releases/check.py [TABLE]...

Where a name or a signature cannot show a change, proofs.toml has code that runs before it and fails after it.
"""

import re
import sys
import tomllib
from pathlib import Path

from installs import HERE, answers, series

PROOFS = tomllib.loads((HERE / "proofs.toml").read_text())
ARGUMENT_KEYS = ("keywords", "drop", "add", "order", "defaults")
EMPTY = "<class 'inspect._empty'>"
# No release between these is at hand, so a change that is dated there is checked against both.
GAP = ((2, 7), (3, 6))


def listed(value):
    return [value] if isinstance(value, str) else list(value or [])


def expand(pattern):
    found = re.search(r"\{([^}]*)\}", pattern)
    if not found:
        return [pattern]
    each = (pattern[: found.start()] + word.strip() + pattern[found.end() :] for word in found[1].split(","))
    return [name for partial in each for name in expand(partial)]


class Row:
    def __init__(self, table, keys):
        dated = "removed" in keys or "deprecated" in keys
        self.keys = {
            key: table[key] for key in ("removed", "deprecated") if key in table and not dated
        } | keys
        self.names = expand(keys.get("name") or keys["module"])
        self.proof = PROOFS["changes"].get(keys.get("id", self.names[0]))
        replaces = any(key in keys for key in ("to", "value", "define", "call"))
        self.keeps_name = not replaces and any(key in keys for key in ARGUMENT_KEYS)

    def version(self, key):
        return series(self.keys[key]) if key in self.keys else None

    def successors(self, name):
        """The full names that its fixes write."""
        owner, _, word = name.rpartition(".")
        found = []
        for to in listed(self.keys.get("to")):
            if "module" in self.keys:
                found.append(to.removesuffix(".*"))
            else:
                found.append(
                    to.replace("*", word).replace(":", ".") if re.search("[.:]", to) else f"{owner}.{to}"
                )
        codes = [code for key in ("call", "value", "define") for code in listed(self.keys.get(key))]
        for code in [*codes, *self.keys.get("add", {}).values()]:
            for module, imported, rest in re.findall(r"\$\{([\w.]*):?(\w*)\}((?:\.\w+)*)", code):
                found.append(".".join(filter(None, [module or "builtins", imported])) + rest)
            found += [f"{owner}.{member}" for member in re.findall(r"\$self\.(\w+)", code)]
        return found

    def is_old(self, name, release):
        """Whether a release still takes the old form."""
        if self.proof:
            return release["proofs"][self.proof]
        said = release["names"][name]
        if not said["exists"] or not self.keeps_name:
            return said["exists"]
        kinds = {name: kind for name, kind, _ in said.get("parameters", [])}
        defaults = {name: default for name, _, default in said.get("parameters", [])}
        if old := [*self.keys.get("keywords", {}), *listed(self.keys.get("drop"))]:
            return all(takes(said, keyword) for keyword in old)
        if "order" in self.keys:
            positional = [name for name, kind in kinds.items() if kind.startswith("POSITIONAL")]
            return positional[: len(self.keys["parameters"])] == self.keys["parameters"]
        if "add" in self.keys:
            return all(defaults.get(name) != EMPTY for name in self.keys["add"])
        return all(
            defaults.get(name) == value.replace('"', "'") for name, value in self.keys["defaults"].items()
        )


def takes(said, keyword):
    named = [name for name, kind, _ in said.get("parameters", []) if kind != "POSITIONAL_ONLY"]
    return keyword in named or keyword in said.get("quoted", [])


class History:
    """What each release of a package says."""

    def __init__(self, table):
        self.is_python = table["package"] == "python"
        self.rows = [Row(table, keys) for keys in table["change"]]
        names = {other for row in self.rows for name in row.names for other in [name, *row.successors(name)]}
        self.releases = answers(
            table["package"].lower(), names, {row.proof for row in self.rows if row.proof}
        )

    def around(self, version):
        """The last release before a version, and the one that it names."""
        before = max((each for each in self.releases if each < version), default=None)
        at = GAP[1] if self.is_python and GAP[0] < version < GAP[1] else version
        return self.releases.get(before), self.releases.get(at)

    def faults(self, row, name):
        if name in PROOFS["not-built"]:
            return ["is still there"] if row.is_old(name, self.releases[max(self.releases)]) else []
        # A function that makes an instance may stand among the classes.
        if any(release["names"][name]["in_function"] for release in self.releases.values()):
            return []
        faults = [*self.faults_of_removal(row, name), *self.faults_of_successors(row, name)]
        # A subclass that some releases lack is listed for what it inherits from the row's first class.
        is_heir = (
            name.endswith(row.names[0].rpartition(".")[2])
            and name != row.names[0]
            and "member" not in row.keys
        )
        owners = [release["names"][name]["in_class"] for release in self.releases.values()]
        return [] if is_heir and any(owners) and not all(owners) else faults

    def faults_of_removal(self, row, name):
        for key, expected in (("removed", [True, False]), ("restored", [False, True])):
            # A package that keeps some of its names is still there.
            is_due = key in row.keys and "removed" in row.keys and "keeps" not in row.keys
            pair = self.around(row.version(key)) if is_due else None
            if pair and (None in pair or [row.is_old(name, release) for release in pair] != expected):
                works = [
                    spelled(each) for each, release in self.releases.items() if row.is_old(name, release)
                ]
                yield f"was not {key} in {row.keys[key]}; it works in {', '.join(works) or 'none'}"
        if "removed" not in row.keys and not row.is_old(name, self.releases[max(self.releases)]):
            yield "has no `removed`, but fails in the last release"
        if "deprecated" in row.keys:
            at = min((each for each in self.releases if each >= row.version("deprecated")), default=None)
            is_after_removal = "removed" in row.keys and at >= row.version("removed")
            if not is_after_removal and not row.is_old(name, self.releases[at]):
                yield f"does not work in {spelled(at)}, where it is said to be deprecated"

    def faults_of_successors(self, row, name):
        first = (
            row.version("since") or row.version("deprecated") or row.version("removed") or max(self.releases)
        )
        due = {min(each for each in self.releases if each >= first), row.version("removed")} & set(
            self.releases
        )
        for version in due - {GAP[0]}:
            said = self.releases[version]["names"]
            missing = [
                new for new in row.successors(name) if not said[new]["exists"] and new not in PROOFS["unseen"]
            ]
            heir = said[row.successors(name)[0] if "to" in row.keys else name]
            if "call" not in row.keys and heir.get("parameters") and not row.proof:
                wanted = [*row.keys.get("keywords", {}).values(), *row.keys.get("add", {})]
                missing += [f"{keyword}=" for keyword in wanted if not takes(heir, keyword)]
            # Without its extras, the oldest Python lacks what is installed beside it.
            if missing and not (self.is_python and version == GAP[1] and "requires" in row.keys):
                yield f"leads to {', '.join(missing)}, which {spelled(version)} lacks"


def spelled(version):
    return ".".join(map(str, version))


def main(paths):
    count, faults = 0, []
    for path in map(Path, paths or sorted(HERE.parent.parent.glob("plugins/*/tables/*.toml"))):
        history = History(tomllib.loads(path.read_text()))
        for row in history.rows:
            count += len(row.names)
            faults += [
                f"{path.name}: {name} {fault}" for name in row.names for fault in history.faults(row, name)
            ]
    print(*faults, f"{count} names, {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
