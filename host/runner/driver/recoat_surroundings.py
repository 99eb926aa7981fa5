"""Names what a failing line had at hand from outside the project. It runs none of those objects' code."""

import re
import sys
from itertools import islice

from recoat_probes import name_of

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

    from recoat_project import Project

MOST_VALUES = 60
MOST_CLASSES = 40
NAMED_CLASS = re.compile(r"'([\w.]+)' object|type object '([\w.]+)'|^(\w+)\.\w+\(\) ")
FULL_NAME = re.compile(r"[A-Za-z0-9_.]{1,200}$")
INSTALLED = re.compile(r"/(site|dist)-packages/")
ANCESTRY = vars(type)["__mro__"].__get__
SHORT_NAME = vars(type)["__name__"].__get__

lineages = {}  # type: Dict[int, Any]
namesakes = {}  # type: Dict[str, List[Any]]


def surroundings(project, message, frames):
    # type: (Project, str, List[Any]) -> Dict[str, Any]
    own = [index for index, frame in enumerate(frames) if project.relative(frame.f_code.co_filename)]
    if sys.version_info < (3,):
        return {}
    try:
        if not own:
            return {"raised_in": innermost_library(frames)}
        kinds = classes_in(frames[own[-1]])
        called = frames[own[-1] + 1 :]
        return {
            "entered": function_of(called[0]) if called else None,
            "raised_in": innermost_library(called),
            "named": foreign(project, classes_named(message, kinds)),
            "classes": foreign(project, kinds),
        }
    except Exception:
        return {}


def innermost_library(frames):
    # type: (List[Any]) -> Optional[str]
    for frame in reversed(frames):
        module = frame.f_globals.get("__name__")
        if INSTALLED.search(frame.f_code.co_filename) and type(module) is str and FULL_NAME.match(module):
            return module
    return None


def class_of(value):
    # type: (Any) -> Any
    return value if issubclass(type(value), type) else type(value)


def classes_in(frame):
    # type: (Any) -> List[Any]
    values = list(islice(frame.f_locals.values(), MOST_VALUES))
    if frame.f_code.co_name != "<module>":
        shared = [frame.f_globals.get(name) for name in frame.f_code.co_names[:MOST_VALUES]]
        for holder in values[:]:
            try:
                values.extend(islice(object.__getattribute__(holder, "__dict__").values(), MOST_VALUES))
            except Exception:
                continue
        values.extend(shared)
    return list({id(kind): kind for kind in map(class_of, values)}.values())


def classes_named(message, at_hand):
    # type: (str, List[Any]) -> List[Any]
    """A message gives only a class's own name. One that the frame holds is the likeliest to be meant."""
    match = NAMED_CLASS.search(message)
    word = "".join(match.groups("")).rpartition(".")[2] if match else None
    if word is None or word == "NoneType" or word in vars(sys.modules["builtins"]):
        return []
    near = [kind for kind in at_hand if SHORT_NAME(kind) == word]
    if not near and word not in namesakes:
        namesakes[word] = [kind for kind in all_classes() if SHORT_NAME(kind) == word]
    return near or namesakes[word]


def all_classes():
    # type: () -> List[Any]
    found, waiting = {}, [object]  # type: (Dict[int, Any], List[Any])
    while waiting:
        kind = waiting.pop()
        if id(kind) not in found:
            found[id(kind)] = kind
            waiting.extend(type.__subclasses__(kind))
    return list(found.values())


def foreign(project, kinds):
    # type: (Project, List[Any]) -> List[str]
    names = []  # type: List[str]
    for kind in kinds:
        if id(kind) not in lineages:
            # The class is kept too, so that no other gets its id.
            lineage = [name for name in map(name_of, ANCESTRY(kind)) if is_foreign(project, name)]
            lineages[id(kind)] = (kind, lineage)
        names.extend(name for name in lineages[id(kind)][1] if name not in names)
    return names[:MOST_CLASSES]


def is_foreign(project, name):
    # type: (Project, str) -> bool
    module = sys.modules.get(name.rpartition(".")[0])
    if module is None or name.startswith("builtins.") or not FULL_NAME.match(name):
        return False
    source = object.__getattribute__(module, "__dict__").get("__file__")
    return not (type(source) is str and project.relative(source))


def function_of(frame):
    # type: (Any) -> Optional[str]
    code = frame.f_code
    owner = frame.f_globals.get("__name__")
    if code.co_argcount and code.co_varnames[0] in ("self", "cls") and code.co_varnames[0] in frame.f_locals:
        lineage = ANCESTRY(class_of(frame.f_locals[code.co_varnames[0]]))
        inherited = [name for name in map(name_of, lineage) if name.rpartition(".")[0] == owner]
        owner = inherited[0] if inherited else owner
    name = "%s.%s" % (owner, code.co_name) if type(owner) is str else ""
    return name if FULL_NAME.match(name) else None
