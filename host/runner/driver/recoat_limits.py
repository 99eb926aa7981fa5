"""Notices when one test takes too much time or memory."""

import sys

# Bound now, because tests replace such functions with mocks.
from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage
from signal import ITIMER_REAL, ITIMER_VIRTUAL, SIGALRM, SIGVTALRM, setitimer, siginterrupt, signal

MYPY = False
if MYPY:
    from typing import Any, Callable

ALARM_REPEAT = 0.25
LONGEST_ALARM = 1e8
# A test that outlasts this many alarms is swallowing them.
MOST_ALARMS = 4
# The first module to be collected pays for importing every large library.
COLLECTION_FACTOR = 4
# In processor time, so that a blocked call is not interrupted and a quick test sees no signal at all.
FIRST_MEMORY_CHECK, MEMORY_CHECK_REPEAT = 0.1, 0.01


class Timeout(BaseException):
    """Not an Exception, so that fewer handlers swallow it."""


def peak_mebibytes():
    # type: () -> int
    return getrusage(RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)


class Limits(object):
    def __init__(self, mebibytes, exceeded, give_up):
        # type: (int, Callable[[str, str, Any], bool], Callable[[], None]) -> None
        """`exceeded` takes a kind, a message and a frame, and says whether the project's code is running."""
        self.seconds = 0.0
        self.per_test = self.mebibytes = mebibytes
        self.exceeded, self.give_up = exceeded, give_up
        self.alarms = 0
        self.peak = peak_mebibytes()
        self.children = getrusage(RUSAGE_CHILDREN)

    def start(self, collecting, seconds):
        # type: (bool, float) -> None
        self.mebibytes = self.per_test * (COLLECTION_FACTOR if collecting else 1)
        self.alarms, self.peak = 0, peak_mebibytes()
        self.children = getrusage(RUSAGE_CHILDREN)
        signal(SIGALRM, self.on_alarm)
        signal(SIGVTALRM, self.on_memory_check)
        siginterrupt(SIGVTALRM, False)
        self.seconds = min(seconds, LONGEST_ALARM)
        setitimer(ITIMER_REAL, self.seconds, ALARM_REPEAT)
        setitimer(ITIMER_VIRTUAL, FIRST_MEMORY_CHECK, MEMORY_CHECK_REPEAT)

    def stop(self):
        # type: () -> None
        setitimer(ITIMER_REAL, 0)
        setitimer(ITIMER_VIRTUAL, 0)

    def is_memory_spent(self):
        # type: () -> bool
        return peak_mebibytes() - self.peak > self.mebibytes

    def has_had_subprocess(self):
        # type: () -> bool
        """What a process has used is added to its parent's account when it ends."""
        return getrusage(RUSAGE_CHILDREN) != self.children

    def on_memory_check(self, _number, frame):
        # type: (int, Any) -> None
        if self.is_memory_spent():
            self.exceeded("MemoryError", "took more than %d MiB" % self.mebibytes, frame)
            self.give_up()

    def on_alarm(self, _number, frame):
        # type: (int, Any) -> None
        self.alarms += 1
        message = "still running after %gs" % self.seconds
        # Raising in the runner's own code would end the run.
        can_raise = self.exceeded("Timeout", message, frame)
        if self.alarms > MOST_ALARMS:
            self.give_up()
        if can_raise:
            raise Timeout(message)
