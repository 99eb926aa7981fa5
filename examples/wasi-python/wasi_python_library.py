"""Keeps the standard library in memory, because its files exist only while the module is built."""

import json
import marshal
import os
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

# These need a screen or an installer, or are Python's own tests and manual.
LEFT_OUT = {"curses", "ensurepip", "idlelib", "pydoc_data", "site-packages", "test", "tkinter", "turtledemo"}


class Library(Loader):
    """An importer. A module is compiled now and run when it is imported, as it would be from a file."""

    def __init__(self) -> None:
        # A frozen module, such as `os`, names a folder that does not exist.
        root = Path(json.__file__).parent.parent
        self.modules: dict[str, tuple[Path, bytes]] = {}
        for folder, folders, files in os.walk(root):
            folders[:] = [name for name in folders if name not in LEFT_OUT]
            for path in (Path(folder, name) for name in files if name.endswith(".py")):
                name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
                self.modules[name] = (path, marshal.dumps(compile(path.read_bytes(), path, "exec")))

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        path = self.modules[name][0]
        spec = ModuleSpec(name, self, origin=str(path), is_package=path.stem == "__init__")
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        exec(marshal.loads(self.modules[module.__name__][1]), vars(module))
