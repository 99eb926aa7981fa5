"""Offers the modules that a project's build made, such as its `_version.py`, where its own folders lack them."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, all_suffixes
from importlib.util import spec_from_file_location

FOLDER = os.path.join(os.path.dirname(__file__), "recoat-built")


class BuiltModules:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        files = (os.path.join(FOLDER, name + suffix) for suffix in all_suffixes())
        return next((spec_from_file_location(name, file) for file in files if os.path.isfile(file)), None)


sys.meta_path.append(BuiltModules)
