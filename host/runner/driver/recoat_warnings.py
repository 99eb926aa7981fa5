"""Records the warnings that tests raise and do not catch, each at the project's own line that caused it."""

import os
import sys
import warnings
from sys import _getframe

from recoat_failure import message_of, text

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Set, Tuple

    from recoat_project import Project

    Place = Tuple[str, int]

MESSAGE_LENGTH = 300
# For one test. A message that quotes a value can differ every time.
MOST_WARNINGS = 200
HIDDEN_BY_DEFAULT = (DeprecationWarning, PendingDeprecationWarning)


class Warnings(object):
    def __init__(self, project):
        # type: (Project) -> None
        self.project = project
        self.raised = set()  # type: Set[Tuple[str, int, Any, str]]
        # The files that the compiler warned of.
        self.compiled = set()  # type: Set[str]

    def watch(self):
        # type: () -> None
        """Follow the warnings that get printed, and note the place of those that pytest collects."""
        module = warnings  # type: Any
        print_warning, deliver = module.showwarning, getattr(module, "_showwarnmsg", None)

        def showwarning(message, category, filename, lineno, *rest, **options):
            # type: (Any, Any, str, int, *Any, **Any) -> None
            self.add(self.place_of(filename, lineno), category, message)
            if not issubclass(category, HIDDEN_BY_DEFAULT):
                print_warning(message, category, filename, lineno, *rest, **options)

        def deliver_with_place(record):
            # type: (Any) -> None
            record.recoat_place = self.place_of(record.filename, record.lineno)
            if deliver:
                deliver(record)

        # Python 2 only ever serves as the reference, whose warnings nobody reads.
        if deliver:
            module.showwarning, module._showwarnmsg = showwarning, deliver_with_place
            # A library that names its own line would otherwise warn only its first caller.
            warnings.simplefilter("always", FutureWarning, append=True)

    def show_deprecations(self):
        # type: () -> None
        """Turn them on, as `python -m unittest` does."""
        if sys.version_info >= (3,) and not sys.warnoptions:
            for category in HIDDEN_BY_DEFAULT:
                warnings.simplefilter("always", category)

    def place_of(self, filename, line):
        # type: (str, int) -> Optional[Place]
        """Where the warning says it is, if that is in the project, and else the project's innermost frame."""
        own = []  # type: List[Place]
        frame = _getframe()  # type: Any
        while frame is not None:
            path = self.project.relative(frame.f_code.co_filename)
            if path:
                own.append((path, frame.f_lineno or 0))
            frame = frame.f_back
        named = self.project.relative(filename) if type(filename) is str and filename else None
        if not named:
            return own[0] if own else None
        if (named, line) not in own:
            self.compiled.add(named)
        return named, line or 0

    def add(self, place, category, message):
        # type: (Optional[Place], Any, Any) -> None
        # The garbage collector raises a ResourceWarning, on whatever line happens to be running.
        if place and category.__name__ != "ResourceWarning" and len(self.raised) < MOST_WARNINGS:
            self.raised.add((place[0], place[1], category, message_of(message).strip()[:MESSAGE_LENGTH]))

    def take(self):
        # type: () -> List[Dict[str, Any]]
        taken = []
        while self.raised:
            path, line, category, message = self.raised.pop()
            name = category.__name__
            is_deprecation = issubclass(category, HIDDEN_BY_DEFAULT + (FutureWarning,)) or "Deprecat" in name
            place = {"path": text(path), "line": max(line, 0)}
            taken.append(dict(place, category=text(name), message=message, is_deprecation=is_deprecation))
        while self.compiled:
            forget_bytecode(os.path.join(self.project.root, self.compiled.pop()))
        return taken


def forget_bytecode(source):
    # type: (str) -> None
    """The compiler's warning would seem to have gone away if the next run did not compile the file."""
    from importlib.util import cache_from_source

    try:
        folder, name = os.path.split(cache_from_source(source))
        # pytest keeps its own bytecode beside the interpreter's.
        for other in os.listdir(folder):
            if other.partition(".")[0] == name.partition(".")[0]:
                os.remove(os.path.join(folder, other))
    except Exception:
        return
