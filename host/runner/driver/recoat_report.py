"""Follows the test or module in progress, and sends its result to Recoat."""

import sys

# Bound now, because tests replace such functions with mocks.
from json import dumps
from os import _exit, getpid, write
from timeit import default_timer

from recoat_failure import describe, own_frames, plain, text
from recoat_lines import recorder
from recoat_probes import PROBES
from recoat_project import module_files
from recoat_warnings import Warnings

if sys.platform == "wasi":
    from recoat_wasi import Limits, open_channel
else:
    import fcntl
    from os import close

    from recoat_limits import Limits

    # Out of the way of tests that assume or close the low numbers.
    LOWEST_DESCRIPTOR = 200

    def open_channel(number):
        # type: (str) -> int
        descriptor = fcntl.fcntl(int(number), fcntl.F_DUPFD, LOWEST_DESCRIPTOR)
        fcntl.fcntl(descriptor, fcntl.F_SETFD, fcntl.FD_CLOEXEC)
        close(int(number))
        return descriptor


MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Set

    from recoat_project import Project

WHOLE_SUITE = "."
# Tests that hang together mostly share a cause, and waiting for each takes longer than all the rest.
HANGS_BEFORE_IMPATIENCE = 2


class Report(object):
    def __init__(self, channel, project, job):
        # type: (str, Project, Dict[str, Any]) -> None
        self.descriptor = open_channel(channel)
        self.pid = PROBES.driver = getpid()
        self.project = project
        self.lines = recorder(project, job["coverage"])
        self.warnings = Warnings(project)
        self.warnings.watch()
        self.limits = Limits(job["mebibytes"], self.exceeded, self.give_up)
        self.timeout, self.timeouts = job["timeout"], job["timeouts"]
        self.hung = set()  # type: Set[str]
        self.has_broken_module = False
        self.id = WHOLE_SUITE
        self.collecting = True
        self.started = default_timer()
        self.failure = None  # type: Optional[Dict[str, Any]]
        self.skipped = False
        # Whether each subtest so far has passed.
        self.subtests = []  # type: List[bool]

    def send(self, event, **fields):
        # type: (str, **Any) -> None
        if getpid() != self.pid:
            # A test forked and its child came back here. It must neither report nor run more tests.
            _exit(1 if self.failure else 0)
        data = (dumps({event: fields}) + "\n").encode("ascii")
        while data:
            data = data[write(self.descriptor, data) :]

    def leave(self, event, **fields):
        # type: (str, **Any) -> None
        """Exit without waiting for threads or exit handlers."""
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except Exception:
                continue
        self.send(event, **fields)
        _exit(0)

    def share(self, lines):
        # type: (Dict[str, List[int]]) -> None
        if lines:
            self.send("shared", lines=by_text(lines))
        cut_short = self.lines.take_cut_short()
        if cut_short:
            self.send("shared_cut_short", lines=by_text(cut_short))
        observed = self.take_observed()
        if any(observed.values()):
            self.send("shared_observed", **observed)

    def take_observed(self):
        # type: () -> Dict[str, Any]
        return {"probes": by_text(PROBES.take()), "warnings": self.warnings.take()}

    def begin(self, name, collecting=False):
        # type: (str, bool) -> None
        self.share(self.lines.take())
        self.id, self.collecting, self.failure, self.skipped = name, collecting, None, False
        self.subtests = []
        self.send("begin", id=text(name), collecting=collecting)
        self.started = default_timer()
        self.limits.start(collecting, min(self.own_limit(name), self.timeout))
        self.lines.arm()

    def own_limit(self, name):
        # type: (str) -> Any
        usual, impatient = self.timeouts.get(name, (self.timeout, self.timeout))
        return usual if len(self.hung) < HANGS_BEFORE_IMPATIENCE else impatient

    def fail(self, stage, info):
        # type: (str, Any) -> None
        """The first failure is the one that counts."""
        self.failure = self.failure or describe(self.project, stage, info)

    def end(self, wanted=True):
        # type: (bool) -> None
        self.limits.stop()
        lines = self.lines.take()
        if self.collecting:
            if not (wanted and (self.failure or self.skipped)):
                self.share(lines)
                self.send("collected")
                return
            self.has_broken_module = self.has_broken_module or bool(self.failure)
            # A module that was imported on the way will not run again for the tests that use it.
            imported = {self.project.relative(name) for name in module_files()} if lines else set()
            self.share({path: numbers for path, numbers in lines.items() if path in imported})
        seconds = default_timer() - self.started
        result = {"skipped": self.skipped, "failure": self.failure, "lines": by_text(lines)}  # type: Any
        result["cut_short"] = by_text(self.lines.take_cut_short())
        result["observed"] = dict(self.take_observed(), has_subprocess=self.limits.has_had_subprocess())
        result["passed_subtests"] = [index for index, passed in enumerate(self.subtests) if passed]
        self.send("outcome", id=text(self.id), seconds=max(seconds, 0), **result)
        if self.failure and self.limits.is_memory_spent():
            # Whatever holds the memory would starve the tests that follow.
            self.leave("restart")
        self.failure = None

    def fail_suite(self, info):
        # type: (Any) -> None
        """Report an exception that ended the runner itself."""
        self.id, self.collecting, self.failure = WHOLE_SUITE, True, None
        self.fail("import", info)
        self.end()

    def exceeded(self, kind, message, frame):
        # type: (str, str, Any) -> bool
        """Fail the test where it stands. Return whether that is inside the project's code."""
        if kind == "Timeout":
            self.hung.add(self.id)
        places = []  # type: List[Any]
        while frame is not None:
            places.append((frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name))
            frame = frame.f_back
        frames = own_frames(self.project, places[::-1])
        self.failure = self.failure or plain("import" if self.collecting else "call", kind, message, frames)
        return bool(frames) or any(place[0].startswith("<doctest") for place in places)

    def give_up(self):
        # type: () -> None
        """Report the test in progress, and leave the others to a fresh interpreter."""
        self.end()
        self.leave("restart")


def by_text(lines):
    # type: (Dict[str, List[int]]) -> Dict[str, List[int]]
    return {text(path): numbers for path, numbers in lines.items()}
