"""A WASI command that acts as `python -V` and `python SCRIPT ARGS` do.

Everything outside `run` happens once, while the module is built.
"""

import os
import runpy
import sys
import traceback
import unittest.mock  # noqa: F401 (most suites import it, and it is slow to start)

from wasi_python_library import Library
from wit_world import exports

# Last, so that a project's module can have the name of a standard one.
sys.meta_path.append(Library())


def main(arguments: list[str]) -> None:
    if arguments in (["-V"], ["--version"]):
        print("Python", sys.version.split()[0])
    elif not arguments or arguments[0].startswith("-"):
        sys.exit("usage: python.wasm -V | SCRIPT [ARGS]")
    else:
        sys.argv[:] = arguments
        searched = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        sys.path[:] = [os.path.dirname(arguments[0]), *filter(None, searched)]
        runpy.run_path(arguments[0], run_name="__main__")


class Run(exports.Run):
    def run(self) -> None:
        failed = True
        try:
            main(sys.argv[1:])
            failed = False
        except SystemExit as stop:
            failed = bool(stop.code)
            if isinstance(stop.code, str):
                print(stop.code, file=sys.stderr)
        except BaseException:
            traceback.print_exc()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(failed)
