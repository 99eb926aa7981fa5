"""Write Recoat plugins in Python.

A rule is a function under `@Rule(...)`, and `plugin.py` lists the rules in `plugin = Plugin(...)`.
"""

from . import evidence, index, packages, project
from .binding import Binding, Definition
from .file import File, Span
from .finding import Finding, Severity
from .fix import Code, Fix, Grade, Import, Place, builtin
from .manifest import Option, Plugin, Rule
from .node import Node

__all__ = [
    "Binding",
    "Code",
    "Definition",
    "File",
    "Finding",
    "Fix",
    "Grade",
    "Import",
    "Node",
    "Option",
    "Place",
    "Plugin",
    "Rule",
    "Severity",
    "Span",
    "builtin",
    "evidence",
    "index",
    "packages",
    "project",
]
