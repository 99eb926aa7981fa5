"""The component's entry point. componentize-py imports it once, at build time, and snapshots the result."""

import gc
import importlib
import json
import sys
import tomllib
from pathlib import Path

import wit_world
from recoat_sdk import Plugin, _dispatch, _sandbox
from wit_world.imports import host, types

# componentize-py mounts each `--python-path` under its number.
PLUGIN, SCRATCH = Path("/1"), Path("/2")


def load() -> Plugin:
    """Imports the author's `plugin.py`, and leaves its manifest for `recoat plugin build` to embed."""
    sys.dont_write_bytecode = True
    plugin = getattr(importlib.import_module("plugin"), "plugin", None)
    if not isinstance(plugin, Plugin):
        raise TypeError("plugin.py must set `plugin = Plugin(...)`")
    package = tomllib.loads((PLUGIN / "pyproject.toml").read_text("utf-8-sig")).get("project", {})
    if "version" not in package:
        raise ValueError("pyproject.toml must give a `version` under [project]")
    manifest = plugin.manifest(package["version"], package.get("description", ""))
    (SCRATCH / "manifest.json").write_text(json.dumps(manifest))
    return plugin


try:
    plugin = load()
except Exception as error:
    (SCRATCH / "error.txt").write_text(_sandbox.describe(error), "utf-8")
    raise
_sandbox.seal(PLUGIN)
# A collection would write to every page of the snapshot, which instances otherwise share.
gc.freeze()


class WitWorld(wit_world.WitWorld):
    def survey(self, context: types.Context, file: host.File) -> list[tuple[str, str]]:
        return _sandbox.call(context, lambda: _dispatch.survey(plugin, file))

    def check(self, context: types.Context, file: host.File) -> list[types.Finding]:
        return _sandbox.call(context, lambda: _dispatch.check(plugin, file))

    def finish(self, context: types.Context) -> list[types.Finding]:
        return _sandbox.call(context, lambda: _dispatch.finish(plugin))
