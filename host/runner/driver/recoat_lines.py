"""Records which of the project's lines run, in every thread, and which of those an exception cuts short."""

import dis
import sys
import threading
from sys import _getframe, settrace

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Set, Tuple

    from recoat_project import Project

    Tracer = Tuple[Set[int], Any, Set[int], Any]

# When one of these raises, its statement has nothing left to evaluate.
LAST_STEPS = ("RAISE_VARARGS", "RERAISE", "FOR_ITER")


class Lines(object):
    """Records nothing. The subclasses fill `seen`."""

    def __init__(self, project):
        # type: (Project) -> None
        self.project = project
        # By file name, with None for other people's files. A set is emptied but never replaced,
        # because a thread that outlives its test still holds it.
        self.seen = {}  # type: Dict[str, Optional[Set[int]]]
        self.own = []  # type: List[Tuple[str, Set[int]]]
        self.cut_short = set()  # type: Set[Tuple[str, int]]

    def arm(self):
        # type: () -> None
        """Start recording, or resume after a test turned it off."""

    def pause(self):
        # type: () -> None
        """Spare the runner's own work the cost of recording, until the next `arm`."""

    def forget(self):
        # type: () -> None
        """Watch again for the lines that were already seen."""

    def take(self):
        # type: () -> Dict[str, List[int]]
        taken = {}  # type: Dict[str, List[int]]
        for path, seen in self.own:
            if seen:
                taken.setdefault(path, []).extend([line for line in list(seen) if line and line > 0])
                seen.clear()
        if taken:
            self.forget()
        return taken

    def take_cut_short(self):
        # type: () -> Dict[str, List[int]]
        taken = {}  # type: Dict[str, List[int]]
        while self.cut_short:
            filename, line = self.cut_short.pop()
            taken.setdefault(self.project.relative(filename) or filename, []).append(line)
        return taken

    def note_exception(self, frame, kind):
        # type: (Any, Any) -> None
        """An exception has reached a frame of the project, so the rest of its statement does not run."""
        code, offset = frame.f_code, max(frame.f_lasti, 0)
        step = dis.opname[bytearray(code.co_code[offset : offset + 1])[0]]
        # That is how `await` and `yield from` get their result.
        is_result = kind.__name__ in ("StopIteration", "StopAsyncIteration") and "CALL" not in step
        if frame.f_lineno and step not in LAST_STEPS and not (is_result and step != "CACHE"):
            self.cut_short.add((code.co_filename, frame.f_lineno))

    def meet(self, filename):
        # type: (str) -> Optional[Set[int]]
        if filename not in self.seen:
            self.seen[filename] = None
            path = self.project.relative(filename)
            if path:
                lines = set()  # type: Set[int]
                self.seen[filename] = lines
                self.own.append((path, lines))
        return self.seen[filename]


class Monitored(Lines):
    """Python 3.12 onward, where a line costs nothing after its first run in a test."""

    def __init__(self, project, monitoring, tool):
        # type: (Project, Any, int) -> None
        Lines.__init__(self, project)
        self.monitoring, self.tool = monitoring, tool
        monitoring.use_tool_id(tool, "recoat")
        monitoring.register_callback(tool, monitoring.events.PY_START, self.on_start)
        monitoring.register_callback(tool, monitoring.events.LINE, self.on_line)
        monitoring.register_callback(tool, monitoring.events.RAISE, self.on_raise)

    def arm(self):
        # type: () -> None
        events = self.monitoring.events
        self.monitoring.set_events(self.tool, events.PY_START | events.RAISE)

    def forget(self):
        # type: () -> None
        self.monitoring.restart_events()

    def on_start(self, code, _offset):
        # type: (Any, int) -> Any
        if self.meet(code.co_filename) is not None:
            self.monitoring.set_local_events(self.tool, code, self.monitoring.events.LINE)
        return self.monitoring.DISABLE

    def on_line(self, code, line):
        # type: (Any, int) -> Any
        seen = self.seen.get(code.co_filename)
        if seen is not None:
            seen.add(line)
        return self.monitoring.DISABLE

    def on_raise(self, code, _offset, error):
        # type: (Any, int, BaseException) -> None
        if self.seen.get(code.co_filename) is not None:
            self.note_exception(_getframe(1), type(error))


class Traced(Lines):
    """Older versions. A function stops being traced once all its lines were seen in this test."""

    def __init__(self, project):
        # type: (Project) -> None
        Lines.__init__(self, project)
        # Keyed by identity, because equal code objects can come from different files. A value has the lines
        # that this test has yet to run, the tracer, all the lines, and the code, so that its id stays taken.
        self.tracers = {}  # type: Dict[int, Tracer]
        # The same for the functions that this test has called, and for other people's, which lack no line.
        self.called = called = {}  # type: Dict[int, Tracer]
        self.own_called = []  # type: List[int]

        def on_call(frame, _event, _argument):
            # type: (Any, str, Any) -> Any
            try:
                entry = called[id(frame.f_code)]
            except KeyError:
                entry = self.watch(frame.f_code)
            return entry[1] if entry[0] else None

        self.on_call = on_call

    def arm(self):
        # type: () -> None
        threading.settrace(self.on_call)
        settrace(self.on_call)

    def pause(self):
        # type: () -> None
        settrace(None)

    def forget(self):
        # type: () -> None
        while self.own_called:
            self.called.pop(self.own_called.pop(), None)

    def watch(self, code):
        # type: (Any) -> Tracer
        seen, key = self.meet(code.co_filename), id(code)
        if seen is None:
            entry = (set(), None, set(), code)  # type: Tracer
            # Code that is made at run time could fill the memory.
            if not code.co_filename.startswith("<"):
                self.called[key] = entry
            return entry
        if key not in self.tracers:
            self.tracers[key] = self.tracer(code, seen)
        entry = self.called[key] = self.tracers[key]
        entry[0].update(entry[2])
        self.own_called.append(key)
        return entry

    def tracer(self, code, seen):
        # type: (Any, Set[int]) -> Tracer
        numbers = {line for _, line in dis.findlinestarts(code) if line}
        missing = set()  # type: Set[int]
        add, discard, can_skip_lines = seen.add, missing.discard, sys.version_info >= (3, 7)

        def on_event(frame, event, argument):
            # type: (Any, str, Any) -> Any
            if event == "line":
                line = frame.f_lineno
                if line not in seen:
                    add(line)
                if line in missing:
                    discard(line)
                    # This call is still watched for an exception on its last line.
                    if not missing and can_skip_lines:
                        frame.f_trace_lines = False
            elif event == "exception":
                self.note_exception(frame, argument[0])
            return on_event

        # The `def` line has instructions on some versions, but no event.
        return missing, on_event, numbers - {code.co_firstlineno} or numbers, code


def recorder(project, wanted):
    # type: (Project, bool) -> Lines
    if not wanted:
        return Lines(project)
    monitoring = getattr(sys, "monitoring", None)
    # The other ids are set aside for debuggers, coverage tools and profilers.
    for tool in (4, 3):
        if monitoring and monitoring.get_tool(tool) is None:
            return Monitored(project, monitoring, tool)
    return Traced(project)
