"""Prints what each full name among the arguments stands for.

It imports libraries, so it runs only in the sandbox.
"""

import enum
import importlib
import json
import sys
import warnings
from typing import Any, Dict

MOST_MEMBERS = 1500
DOC_LENGTH = 1000
PLAIN_TYPES = (bool, int, float, str, bytes, type(None))


def find(name: str) -> Any:
    words = name.split(".")
    value = importlib.import_module(words[0])
    for count, word in enumerate(words[1:], 2):
        module = ".".join(words[:count])
        value = getattr(value, word) if hasattr(value, word) else importlib.import_module(module)
    return value


def describe(name: str) -> Dict[str, Any]:
    value = find(name)
    if isinstance(value, enum.Enum):
        module, inner = type(value).__module__, f"{type(value).__qualname__}.{value.name}"
    else:
        module, inner = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
    is_plain = type(value) in PLAIN_TYPES
    doc = None if is_plain else getattr(value, "__doc__", None)
    members = [] if is_plain else [word for word in dir(value) if not word.startswith("__")]
    return {
        "name": name,
        "members": members[:MOST_MEMBERS],
        "defined": f"{module}.{inner}" if module and inner else None,
        "literal": repr(value)[:DOC_LENGTH] if is_plain else None,
        "doc": doc[:DOC_LENGTH] if isinstance(doc, str) else None,
    }


def main() -> None:
    warnings.simplefilter("ignore")
    for name in sys.argv[1:]:
        try:
            print("\n" + json.dumps(describe(name)), flush=True)
        except Exception:
            continue


main()
