"""Makes a project's packages importable in this environment, and compiles what is installed.

The environment points at the project's real folders. The tests' sandbox shows its scratch copy in their place.
"""

from __future__ import annotations

import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

SITE = Path(sysconfig.get_path("purelib"))
SCRIPT = """#!/bin/sh
'''exec' "{python}" "$0" "$@"
' '''
import sys
import {module}
sys.exit({module}.{function}())
"""


def build(package: dict[str, Any], job: dict[str, Any]) -> str | None:
    """Installs the package as editable, and returns the installer's output if that fails."""
    copy = Path(job["copy"])
    sources, installed = modules(copy), set(SITE.iterdir())
    # The copy has no history for a version to be read from.
    version = package["version"] or "999"
    variables = dict(os.environ, SETUPTOOLS_SCM_PRETEND_VERSION=version, PBR_VERSION=version)
    variables.update(POETRY_DYNAMIC_VERSIONING_BYPASS=version, UV_DYNAMIC_VERSIONING_BYPASS=version)
    variables.update(PDM_BUILD_SCM_VERSION=version)
    command = [*job["command"], str(copy / package["folder"])]
    ran = subprocess.run(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if ran.returncode:
        return ran.stdout.decode(errors="replace")
    for entry in set(SITE.iterdir()) - installed:
        for file in [entry, entry / "direct_url.json"]:
            if file.is_file() and file.suffix in (".pth", ".py", ".egg-link", ".json"):
                file.write_bytes(file.read_bytes().replace(os.fsencode(copy), os.fsencode(job["root"])))
    for made in modules(copy) - sources:
        keep(made)
    return None


def modules(folder: Path) -> set[Path]:
    found: set[Path] = set()
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("build", "target") and name[0] != "."]
        found.update(Path(parent, name) for name in files if name.endswith((".py", ".so")))
    return found


def keep(module: Path) -> None:
    """Saves a module that the build wrote among the sources, under its dotted name."""
    name, folder = module.name, module.parent
    while (folder / "__init__.py").exists():
        name, folder = f"{folder.name}.{name}", folder.parent
    (SITE / "recoat-built").mkdir(exist_ok=True)
    shutil.copy(module, SITE / "recoat-built" / name)
    shutil.copy(Path(__file__).with_name("recoat_built.py"), SITE)
    (SITE / "recoat-built.pth").write_text("import recoat_built\n")


def describe(package: dict[str, Any], root: Path) -> None:
    """Writes what an editable install would, from the manifest alone."""
    stem = (package["name"] or "project").replace("-", "_")
    (SITE / f"__editable__.{stem}.pth").write_text(f"{root / package['sources']}\n")
    if not package["name"]:
        return
    version = re.sub(r"[^\w.!+]", ".", package["version"] or "0")
    metadata = SITE / f"{stem}-{version}.dist-info"
    metadata.mkdir(exist_ok=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package['name']}\nVersion: {version}\n")
    origin = {"url": (root / package["folder"]).as_uri(), "dir_info": {"editable": True}}
    (metadata / "direct_url.json").write_text(json.dumps(origin))
    lines = []
    for group, entries in package["entry_points"].items():
        lines += [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items()), ""]
    (metadata / "entry_points.txt").write_text("\n".join(lines))
    for name, target in package["entry_points"].get("console_scripts", {}).items():
        module, _, function = (part.strip() for part in target.split("[")[0].partition(":"))
        script = Path(sysconfig.get_path("scripts"), Path(name).name)
        if not script.exists():
            script.write_text(SCRIPT.format(python=sys.executable, module=module, function=function))
            script.chmod(0o755)


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_bytes())
    failures = []
    for package in job["packages"]:
        failure = build(package, job) if package["needs_build"] else None
        if failure is not None:
            failures.append([package["name"] or "the project", failure])
        if failure is not None or not package["needs_build"]:
            describe(package, Path(job["root"]))
    # The tests cannot write here, so they would compile every module on every start.
    compileall.compile_dir(SITE, quiet=2, workers=0, rx=re.compile(r"site-packages/.*/tests/"))
    Path(job["result"]).write_text(json.dumps(failures))


if __name__ == "__main__":
    main()
