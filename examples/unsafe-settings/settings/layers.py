"""Combines settings from several sources, and checks the result."""


def merge(layers, merged={}):
    """Later layers win. Pass `merged` to add to settings that you already have."""
    for layer in layers:
        merged.update(layer)
    return merged


def check_required(values, names, problems=[]):
    """Returns the problems found. Pass `problems` to collect those of several checks."""
    for name in names:
        if name not in values:
            problems.append(f"{name} is not set")
    return problems


def worker_count(values):
    """A service with a bad worker count should still start."""
    try:
        return max(1, int(values["workers"]))
    except:
        return 1
