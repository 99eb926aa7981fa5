"""Tells the project's files from all others, and makes imports find the copy."""

import os
import sys
from os import stat
from os.path import isfile, join, normpath

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Set


def is_under(path, folder):
    # type: (str, str) -> bool
    return folder == "." or path == folder or path.startswith(folder + "/")


class Project(object):
    def __init__(self, job):
        # type: (Dict[str, Any]) -> None
        self.root = job["root"]  # type: str
        self.original = job["original"]  # type: str
        self.dependencies = job["dependencies"]  # type: List[str]
        self.import_first = job["import_first"]  # type: List[str]
        self.known = {}  # type: Dict[str, Optional[str]]

    def relative(self, filename):
        # type: (str) -> Optional[str]
        """The path within the project, or None for anything but one of its own files."""
        if filename not in self.known:
            # Bytecode that was copied along still names the original.
            path = self.inside(filename, self.root) or self.inside(filename, self.original)
            try:
                stat(join(self.root, path or ""))
            except (OSError, TypeError, ValueError):
                path = None
            self.known[filename] = path
        return self.known[filename]

    def inside(self, filename, root):
        # type: (str, str) -> Optional[str]
        full = normpath(join(self.root, filename))
        if not is_under(full, root):
            return None
        path = full[len(root) + 1 :] or "."
        return None if any(is_under(path, folder) for folder in self.dependencies) else path

    def put_first(self):
        # type: () -> None
        if self.root != self.original:
            self.redirect_editable_installs()
        source = join(self.root, "src")
        if os.path.isdir(source) and not os.path.exists(join(source, "__init__.py")):
            # Ahead of an installed release, but behind the standard library, which it could shadow.
            sites = [index for index, entry in enumerate(sys.path) if entry.endswith("-packages")]
            sys.path.insert(sites[0] if sites else len(sys.path), source)
        sys.path[:0] = [self.root] + [folder for folder in self.import_first if folder != self.root]
        if self.import_first:
            inherited = [entry for entry in [os.environ.get("PYTHONPATH")] if entry]
            os.environ["PYTHONPATH"] = os.pathsep.join(self.import_first + inherited)

    def reclaim(self, modules):
        # type: (Set[str]) -> None
        """Forget those that the project has too, or its tests would run the runner's copy."""
        folders = [entry for entry in sys.path if self.inside(entry, self.root)]
        tops = {name.partition(".")[0] for name in modules} & modules
        paths = [(top, join(self.root, folder, top)) for top in tops for folder in folders]
        own = {top for top, path in paths if isfile(path + ".py") or isfile(join(path, "__init__.py"))}
        for name in modules:
            if name.partition(".")[0] in own - {"pytest", "_pytest", "pluggy", "unittest"}:
                sys.modules.pop(name, None)

    def redirect_editable_installs(self):
        # type: () -> None
        """Needed only where the copy could not be mounted over the original."""
        sys.path[:] = [self.in_copy(entry) for entry in sys.path]
        for name, module in list(sys.modules.items()):
            if name.startswith("__editable__"):
                mapping = getattr(module, "MAPPING", {})
                for package in mapping:
                    mapping[package] = self.in_copy(mapping[package])
                for folders in getattr(module, "NAMESPACES", {}).values():
                    folders[:] = [self.in_copy(folder) for folder in folders]

    def in_copy(self, path):
        # type: (str) -> str
        inside = self.inside(os.path.realpath(path), self.original) if os.path.isabs(path) else None
        return normpath(join(self.root, inside)) if inside else path

    def imported_original(self):
        # type: () -> Optional[str]
        if self.root == self.original:
            return None
        strays = (name for name in module_files() if not self.inside(name, self.root))
        return next((name for name in strays if self.inside(name, self.original)), None)


def module_files():
    # type: () -> List[str]
    """The source of every imported module, found without waking lazy ones."""
    files = []
    for module in list(sys.modules.values()):
        try:
            name = object.__getattribute__(module, "__dict__").get("__file__")
        except Exception:
            continue
        if isinstance(name, str):
            files.append(name[:-1] if name.endswith(".pyc") else name)
    return files
