"""Describes an exception: its class, its message, the project's frames and its causes."""

from recoat_surroundings import surroundings

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Tuple

    from recoat_project import Project

    Failure = Dict[str, Any]
    Frame = Tuple[str, int, str]

MESSAGE_LENGTH = 2000
MOST_FRAMES = 60
MOST_CAUSES = 5
# unittest runs these as part of the call.
FIXTURE_STAGES = {"setUp": "setup", "tearDown": "teardown"}


def text(value):
    # type: (Any) -> str
    """Text that is valid in JSON, whatever bytes or lone surrogates it had."""
    data = value if isinstance(value, bytes) else value.encode("utf-8", "replace")
    return data.decode("utf-8", "replace")


def message_of(error):
    # type: (Any) -> str
    for show in (str, repr):
        try:
            return text(show(error)[:MESSAGE_LENGTH])
        except Exception:
            continue
    return ""


def plain(stage, kind, message, frames=()):
    # type: (str, str, str, Any) -> Failure
    frames = [(text(path), max(line or 0, 0), text(function)) for path, line, function in frames]
    if len(frames) > MOST_FRAMES:
        frames = frames[: MOST_FRAMES // 2] + frames[-MOST_FRAMES // 2 :]
    message = text(message[:MESSAGE_LENGTH])
    return {"stage": stage, "kind": kind, "message": message, "frames": frames, "causes": []}


def own_frames(project, places):
    # type: (Project, List[Frame]) -> List[Frame]
    located = [(project.relative(filename), line, function) for filename, line, function in places]
    return [(path, line, function) for path, line, function in located if path]


def describe(project, stage, info):
    # type: (Project, str, Any) -> Failure
    error, traceback = info[1], info[2]
    places = []  # type: List[Frame]
    if type(error).__name__ == "MultipleDoctestFailures":
        error = error.failures[0]
    if type(error).__module__ == "doctest" and hasattr(error, "example"):
        test, example = error.test, error.example
        places.append((test.filename or "<doctest>", (test.lineno or 0) + example.lineno + 1, test.name))
        if not hasattr(error, "exc_info"):
            message = "expected %r, got %r" % (example.want, error.got)
            return plain(stage, "DocTestFailure", message, own_frames(project, places))
        error, traceback = error.exc_info[1:]

    failure = describe_one(project, stage, error, traceback, places)
    if stage == "call" and failure["frames"]:
        failure["stage"] = FIXTURE_STAGES.get(failure["frames"][0][2], stage)
    cause = cause_of(error)
    while cause is not None and len(failure["causes"]) < MOST_CAUSES:
        failure["causes"].append(describe_one(project, stage, cause, cause.__traceback__, []))
        cause = cause_of(cause)
    return failure


def describe_one(project, stage, error, traceback, places):
    # type: (Project, str, Any, Any, List[Frame]) -> Failure
    frames = []  # type: List[Any]
    while traceback is not None:
        frames.append(traceback.tb_frame)
        code = traceback.tb_frame.f_code
        places.append((code.co_filename, traceback.tb_lineno, code.co_name))
        traceback = traceback.tb_next
    if isinstance(error, SyntaxError):
        stage = "compile" if stage == "import" else stage
        if isinstance(error.filename, str) and isinstance(error.lineno, int):
            places.append((error.filename, error.lineno, "<module>"))
    failure = plain(stage, error.__class__.__name__, message_of(error), own_frames(project, places))
    failure["surroundings"] = surroundings(project, failure["message"], frames)
    return failure


def cause_of(error):
    # type: (Any) -> Optional[BaseException]
    for name in ("__cause__", "__context__"):
        cause = getattr(error, name, None)
        # Python 2 libraries imitate chaining, but without tracebacks.
        if isinstance(cause, BaseException) and hasattr(cause, "__traceback__"):
            return cause
    return None
