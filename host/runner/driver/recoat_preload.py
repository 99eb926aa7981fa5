"""Imports in the server what its jobs imported of other people's code, so that later jobs need not.

A module qualifies only if importing it leaves no mark that a test could miss: no warning, error or thread, no
change to the environment, and none of the project's code. That is tried first in a process of its own.
"""

import io
import os
import signal
import sys
import threading
import time
import warnings

from recoat_project import module_files

MYPY = False
if MYPY:
    from typing import Dict, List, Set

    from recoat_project import Project

LIST = "imported.txt"
# Each refusal costs another try of all the rest.
MOST_REFUSALS = 3
MOST_ROUNDS = 3
REHEARSAL_SECONDS = 10
SLEEP = time.sleep


def note_imports(project, cache, earlier, environment):
    # type: (Project, str, Set[str], Dict[str, str]) -> None
    """Leave the server the names of what this job imported, unless it prepared the ground for them."""
    if any(not key.startswith("PYTEST_") for key, _ in set(os.environ.items()) ^ set(environment.items())):
        return
    # Green threads must patch the standard library before anything else imports it.
    if time.sleep is not SLEEP:
        return
    names = []
    for name, module in list(sys.modules.items()):
        try:
            members = object.__getattribute__(module, "__dict__")
        except Exception:
            continue
        file = members.get("__file__")
        if name not in earlier and isinstance(file, str) and not project.inside(file, project.root):
            names.append(name)
    try:
        with io.open(os.path.join(cache, LIST), "wb") as out:
            out.write(" ".join(names).encode("utf-8"))
    # A test may have left a mock in the place of any of these.
    except Exception:
        return


class Preloader(object):
    def __init__(self, project, cache):
        # type: (Project, str) -> None
        self.project, self.list = project, os.path.join(cache, LIST)
        self.refused = set()  # type: Set[str]
        self.rounds = 0

    def catch_up(self):
        # type: () -> None
        """Import what the last job did."""
        if self.rounds == MOST_ROUNDS or not os.path.isfile(self.list):
            return
        with io.open(self.list, encoding="ascii", errors="ignore") as file:
            names = [str(name) for name in file.read().split() if name not in sys.modules]
        os.remove(self.list)
        for attempt in range(MOST_REFUSALS + 1):
            names = [name for name in names if name.partition(".")[0] not in self.refused]
            if not names:
                return
            self.rounds += attempt == 0
            marking = self.rehearse(names)
            if not marking:
                self.load(names)
                return
            self.refused.add(marking.partition(".")[0])

    def rehearse(self, names):
        # type: (List[str]) -> str
        """The first of the modules that leaves a mark, if any does."""
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                signal.alarm(REHEARSAL_SECONDS)
                os.write(writer, (self.load(names) or " ").encode("ascii"))
            finally:
                os._exit(0)
        os.close(writer)
        os.waitpid(child, 0)
        answer = str(os.read(reader, 4096).decode("ascii"))
        os.close(reader)
        return answer.strip() if answer else names[0]

    def load(self, names):
        # type: (List[str]) -> str
        """Import as a test would, up to the first module that leaves a mark, whose name is returned."""
        path, inherited = sys.path[:], dict(os.environ)
        self.project.put_first()
        environment, own = dict(os.environ), self.own_modules()
        marking = ""
        for name in (name for name in names if name not in sys.modules):
            with warnings.catch_warnings(record=True) as raised:
                warnings.simplefilter("always")
                try:
                    __import__(name)
                    is_clean = not raised and threading.active_count() == 1 and self.own_modules() == own
                except BaseException:
                    is_clean = False
            if not is_clean or dict(os.environ) != environment:
                marking = name
                break
        sys.path[:] = path
        os.environ.clear()
        os.environ.update(inherited)
        return marking

    def own_modules(self):
        # type: () -> int
        return sum(1 for file in module_files() if self.project.relative(file))
