"""Imports modules, and writes down each that fails with the package that is to blame.

With no modules named, it tries the top ones of every installed package.
"""

from __future__ import annotations

import importlib
import json
import os
import re
import signal
import sys
import sysconfig
import traceback
from pathlib import Path

SITE = Path(sysconfig.get_path("purelib"))
SECONDS_FOR_EACH = 60
TOP_MODULE = re.compile(r"(?!(?:tests?|docs?|examples?|setup)\b)([A-Za-z]\w*)(?:/__init__)?\.py")


def owners() -> dict[str, str]:
    """The package that installed each file."""
    found = {}
    for record in SITE.glob("*.dist-info/RECORD"):
        for line in record.read_text(errors="replace").splitlines():
            found[line.split(",")[0]] = record.parent.name.split("-")[0]
    return found


def blame(module: str, error: Exception, files: dict[str, str]) -> list[str | None]:
    """The package at fault, and an import that shows the fault where only that package is installed."""
    missing = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
    places = [os.path.relpath(frame.filename, SITE) for frame in traceback.extract_tb(error.__traceback__)]
    top = missing.partition(".")[0]
    lacking = files.get(f"{top}.py") or files.get(f"{top}/__init__.py")
    place = next((place for place in reversed(places) if place in files), None)
    if lacking and lacking != files.get(place or ""):
        return [lacking, missing]
    # A later release may no longer have the inner module that failed, so its top module stands for it.
    return [files[place], re.split(r"[/.]", place)[0]] if place else [None, module]


def main() -> None:
    result, *modules = sys.argv[1:]
    files = owners()
    tops = {found[1] for found in map(TOP_MODULE.fullmatch, files) if found}
    failures = {}
    for module in modules or sorted(tops):
        signal.alarm(SECONDS_FOR_EACH)
        try:
            importlib.import_module(module)
        except SystemExit:
            continue
        except Exception as error:
            failures[module] = blame(module, error, files)
    Path(result).write_text(json.dumps(failures))
    # A package may have started a thread that would keep the process alive.
    os._exit(0)


main()
