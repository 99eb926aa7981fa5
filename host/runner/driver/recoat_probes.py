"""Notes the class of each value that passes through a probe. It never keeps a value or runs its code.

The driver imports this, and so does a file with probes in whatever process it is loaded.
"""

import os
import re
import sys
from json import dumps, loads

# Bound now, because tests replace such functions with mocks.
from os import O_APPEND, O_CREAT, O_RDONLY, O_WRONLY, close, getpid, lseek, read, write
from os import open as open_descriptor

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Set, Tuple

FOLDER = os.path.dirname(os.path.abspath(__file__))
# Every process but the driver's own appends here, one line of JSON for each thing that it sees.
JOURNAL = os.path.join(FOLDER, "recoat-observed.jsonl")
IS_PYTHON_2 = sys.version_info < (3,)
# Python 2 has one class for text and for data. An odd byte is in no ASCII text, and a control byte is in no
# text at all.
ODD_BYTE = re.compile(b"[^\\t-\\r\\x1b\\x20-\\x7e]")
CONTROL_BYTE = re.compile(b"[^\\t-\\r\\x1b\\x20-\\x7e\\x80-\\xff]")
# A loop over a long string would otherwise read all of it at every turn.
LONG_STRING, MOST_LONG_STRINGS = 256, 100


class OldStyle:
    def method(self):
        # type: () -> None
        pass


def name_of(kind):
    # type: (Any) -> str
    """The descriptors of `type` itself are used, so that a metaclass has no say."""
    if issubclass(type(kind), type):
        fields = vars(type)
        name = fields["__name__" if IS_PYTHON_2 else "__qualname__"].__get__(kind)
        try:
            module = fields["__module__"].__get__(kind)
        except AttributeError:
            module = None
    else:
        name, module = kind.__name__, vars(kind).get("__module__")
    if type(module) is not str:
        return str(name)
    return "%s.%s" % ("builtins" if module in ("__builtin__", "exceptions") else module, name)


def is_data(value):
    # type: (bytes) -> bool
    is_utf8 = value.decode("utf-8", "ignore").encode("utf-8") == value
    return not is_utf8 or bool(CONTROL_BYTE.search(value))


class Probes(object):
    def __init__(self):
        # type: () -> None
        # By a probe's id and a class's identity. Each value holds its class, so that no other gets its id.
        self.seen = {}  # type: Dict[Tuple[int, Any], Any]
        self.long_strings = {}  # type: Dict[int, int]
        self.news = []  # type: List[Tuple[str, int]]
        self.driver = None  # type: Optional[int]
        self.journal_read = 0

    def note(self, number, key, kind):
        # type: (int, Any, Any) -> None
        """`kind` is a class, or the name that stands for one."""
        self.seen[number, key] = kind
        # A test may have left no descriptor free, and must not hear of that from here.
        try:
            name = kind if type(kind) is str else name_of(kind)
            if getpid() == self.driver:
                self.news.append((name, number))
                return
            line = dumps({"probes": {name: [number]}}) + "\n"
            descriptor = open_descriptor(JOURNAL, O_WRONLY | O_APPEND | O_CREAT, 0o600)
            write(descriptor, line.encode("ascii"))
            close(descriptor)
        except Exception:
            return

    def note_string(self, number, value):
        # type: (int, Any) -> None
        if len(value) > LONG_STRING:
            self.long_strings[number] = count = self.long_strings.get(number, 0) + 1
            if count > MOST_LONG_STRINGS:
                return
        name = "builtins.bytes" if ODD_BYTE.search(value) and is_data(value) else "builtins.str"
        if (number, name) not in self.seen:
            self.note(number, name, name)

    def take(self):
        # type: () -> Dict[str, List[int]]
        """For the driver: the probes that each class has passed since the last call, in any process."""
        taken = {}  # type: Dict[str, List[int]]
        self.seen.clear()
        self.long_strings.clear()
        while self.news:
            name, number = self.news.pop()
            taken.setdefault(name, []).append(number)
        for line in self.new_journal_lines():
            try:
                for name, numbers in loads(line.decode("ascii"))["probes"].items():
                    taken.setdefault(name, []).extend(numbers)
            except Exception:
                continue
        return taken

    def new_journal_lines(self):
        # type: () -> List[bytes]
        try:
            descriptor = open_descriptor(JOURNAL, O_RDONLY)
        except OSError:
            return []
        lseek(descriptor, self.journal_read, 0)
        data = b"".join(iter(lambda: read(descriptor, 1 << 20), b""))
        close(descriptor)
        whole = data[: data.rfind(b"\n") + 1]
        self.journal_read += len(whole)
        return whole.splitlines()


def make_probe(probes):
    # type: (Probes) -> Any
    """The function uses only its closure, which is quick, and outlasts the module when Python 2 exits."""
    seen, note, note_string, type_of, identity = probes.seen, probes.note, probes.note_string, type, id
    string, instance, method, any_error = str, type(OldStyle()), type(OldStyle().method), Exception

    def probe(number, value):
        # type: (int, Any) -> Any
        kind = type_of(value)
        if (number, identity(kind)) not in seen:
            note(number, identity(kind), kind)
        return value

    def probe_python_2(number, value):
        # type: (int, Any) -> Any
        kind = type_of(value)  # type: Any
        try:
            if kind is string:
                note_string(number, value)
                return value
            if kind is instance:
                kind = value.__class__
            elif kind is method and value.im_self is None:
                kind = "builtins.unboundmethod"
            if (number, identity(kind)) not in seen:
                note(number, identity(kind), kind)
        except any_error:
            pass
        return value

    return probe_python_2 if IS_PYTHON_2 else probe


def install():
    # type: () -> None
    """A file with probes calls this first, so a run without any has no further builtin."""
    vars(sys.modules["__builtin__" if IS_PYTHON_2 else "builtins"])["__recoat__"] = probe


PROBES = Probes()
probe = make_probe(PROBES)
if sys.path[-1:] == [FOLDER]:
    sys.path.pop()
