"""A named piece of work and its options."""

import collections
import string
import time


def slug(name):
    """A form of the name that is safe in a file name."""
    allowed = string.letters + string.digits
    return "".join(char if char in allowed else "-" for char in name).lower()


def flatten(options, prefix=""):
    """Turns nested options into dotted names."""
    flat = {}
    for key, value in options.items():
        if isinstance(value, collections.Mapping):
            flat.update(flatten(value, prefix + key + "."))
        else:
            flat[prefix + key] = value
    return flat


class Job(object):
    def __init__(self, name, work):
        self.name = name
        self.work = work
        self.seconds = None

    def run(self):
        started = time.clock()
        result = self.work()
        self.seconds = time.clock() - started
        return result
