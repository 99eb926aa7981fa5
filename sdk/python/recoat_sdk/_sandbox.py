"""Makes Python usable where it has no files: imports, codecs and tracebacks."""

import codecs
import importlib
import linecache
import re
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NoReturn, TypeVar

from componentize_py_types import Err
from wit_world.imports import types

from . import project

T = TypeVar("T")

# The standard library and componentize-py import these only on first use, which would be too late.
LAZY_MODULES = "_strptime _suggestions ast copy difflib heapq random textwrap unicodedata warnings".split()
CODECS = """ascii cp1252 latin_1 raw_unicode_escape unicode_escape
    utf_16 utf_16_be utf_16_le utf_32 utf_32_be utf_32_le utf_8_sig""".split()
ABSENT = "a plugin holds only the modules imported while it was built"


class NoFinder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> NoReturn:
        raise ModuleNotFoundError(f"{ABSENT}; put `import {name}` at the top of a module", name=name)


def no_codec(name: str) -> NoReturn:
    raise LookupError(f"{ABSENT}; put `codecs.lookup({name!r})` at the top of a module")


def seal(folder: Path) -> None:
    """Loads what calls may need while there still are files, with the source of the modules in `folder`."""
    for name in [*LAZY_MODULES, *(f"encodings.{codec}" for codec in CODECS)]:
        importlib.import_module(name)
    for module in list(sys.modules.values()):
        path = getattr(module, "__file__", None)
        if path and Path(path).is_relative_to(folder):
            # With no time of modification, linecache keeps an entry though its file is gone.
            linecache.cache[path] = (0, None, linecache.getlines(path), path)
    sys.meta_path[:] = [NoFinder if finder is PathFinder else finder for finder in sys.meta_path]
    codecs.register(no_codec)


def describe(error: BaseException) -> str:
    """The message comes first, because the host cuts a long text short."""
    report = traceback.TracebackException.from_exception(error)
    own = ("/0/", "/python/importlib/", "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(own)]
    text = "".join(report.format())
    if report.stack:
        text = f"{type(error).__name__}: {error}\n{text}"
    return re.sub(r'File "/\d+/', 'File "', text).rstrip().encode(errors="backslashreplace").decode()


def call(context: types.Context, body: Callable[[], T]) -> T:
    """Runs one of the host's calls, and hands it any exception as the call's error."""
    project._context = context
    try:
        return body()
    except BaseException as error:
        raise Err(describe(error)) from None
