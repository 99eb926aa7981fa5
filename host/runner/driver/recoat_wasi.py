"""Stands in for what WASI lacks: a working folder, a temporary one, inherited descriptors and signals."""

import os
import sys
import tempfile

MYPY = False
if MYPY:
    from typing import Any, Dict


def enter(job):
    # type: (Dict[str, Any]) -> None
    os.chdir(job["root"])
    tempfile.tempdir = job["temp"]
    sys.path[:] = [os.path.abspath(entry) for entry in sys.path]


def open_channel(path):
    # type: (str) -> int
    return os.open(path, os.O_WRONLY)


class Limits(object):
    """Does nothing, because Recoat itself ends a guest that takes too much time or memory."""

    def __init__(self, *_arguments):
        # type: (*Any) -> None
        pass

    def start(self, collecting, seconds):
        # type: (bool, float) -> None
        pass

    def stop(self):
        # type: () -> None
        pass

    def is_memory_spent(self):
        # type: () -> bool
        return False

    def has_had_subprocess(self):
        # type: () -> bool
        return False
