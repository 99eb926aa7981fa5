"""Builds CPython and its standard library into one WASI command, for `recoat migrate --runner wasi`."""

import argparse
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = ["command.wit", "wasi_python.py", "wasi_python_library.py"]
COMPONENTIZE = [sys.executable, "-c", "import componentize_py; componentize_py.script()"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the file to write, such as python.wasm")
    output = parser.parse_args().output.resolve()
    if not importlib.util.find_spec("componentize_py"):
        parser.error(f"componentize-py is missing; run `{sys.executable} -m pip install componentize-py`")
    # The build writes bytecode beside its sources.
    with tempfile.TemporaryDirectory() as folder:
        for name in SOURCES:
            shutil.copy(Path(__file__).with_name(name), folder)
        arguments = ["-d", "command.wit", "-w", "command", "componentize", "wasi_python", "-o", str(output)]
        return subprocess.run(COMPONENTIZE + arguments, cwd=folder).returncode


if __name__ == "__main__":
    sys.exit(main())
