"""Upgrades a program for each plugin from one real release to another, with Recoat as a user would run it.

    python3 tests/releases/programs.py RECOAT PLUGIN [--update]

Each function of tests/fixtures/upgrades/PLUGIN/before.py whose name begins with `case_` must fail or answer
differently on the new release, and give its old answer again after `recoat migrate`. One that begins with
`kept_` must need no change. The result must be after.py.
"""

import difflib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from installs import HERE, releases

ANSWERS = """
import json, sys, warnings
warnings.simplefilter("ignore")
answers = {}
for name in json.loads(sys.argv[1]):
    try:
        import app
        answers[name] = str(getattr(app, name)())
    except Exception as error:
        answers[name] = "raises %r" % error
print(json.dumps(answers))
"""
TEST = """
    def test_{name}(self):
        self.assertEqual(str(app.{name}()), {answer!r})
"""


def answers(python, folder, names):
    done = subprocess.run([python, "-B", "-c", ANSWERS, json.dumps(names)], cwd=folder, capture_output=True)
    return json.loads(done.stdout.splitlines()[-1])


def main(recoat, plugin, update=False):
    fixture = HERE.parent / "fixtures/upgrades" / plugin
    source = (fixture / "before.py").read_text()
    _, package, *versions = source.splitlines()[0].split()
    installed = {release.version: release for release in releases(package)}
    old, new = (installed[version].install() for version in versions)
    headers = [line for line in source.splitlines() if line.startswith(("def case_", "def kept_"))]
    names = [header.removeprefix("def ").partition("(")[0] for header in headers]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "app.py")
        program.write_text(source)
        expected, untouched = answers(old, folder, names), answers(new, folder, names)
        faults = [
            f"{name} {answer} on the old release" for name, answer in expected.items() if "raises" in answer
        ]
        faults += [
            f"{name} needs no upgrade"
            for name in names
            if "case_" in name and untouched[name] == expected[name]
        ]
        tests = "".join(TEST.format(name=name, answer=answer) for name, answer in expected.items())
        Path(folder, "test_app.py").write_text(
            f"import unittest\n\nimport app\n\n\nclass Cases(unittest.TestCase):{tests}"
        )
        command = [
            recoat,
            "migrate",
            "--apply",
            "--runner",
            "unittest",
            "--python",
            new,
            "--reference-python",
            old,
        ]
        done = subprocess.run([*command, "--ignore", "derived"], cwd=folder, capture_output=True, text=True)
        result, restored = program.read_text(), answers(new, folder, names)
    faults += [
        f"{name} gives {restored[name]}, not {expected[name]}"
        for name in names
        if restored[name] != expected[name]
    ]
    faults += (
        [f"recoat exits {done.returncode}:\n{done.stdout}{done.stderr[-1000:]}"] if done.returncode else []
    )
    if update:
        (fixture / "after.py").write_text(result)
    after = (fixture / "after.py").read_text()
    faults += difflib.unified_diff(after.splitlines(), result.splitlines(), "after.py", "result", lineterm="")
    print(*faults, f"{len(names)} cases, {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2], "--update" in sys.argv))
