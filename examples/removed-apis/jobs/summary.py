"""The lines that a run writes to its log."""


def started(name, host):
    return "%s started on %s" % (name, host)


def progress(name, percent):
    return "%s is %d%% done" % (name, percent)


def finished(name, result):
    return "%s returned %r" % (name, result)


def failed(name, attempt, error):
    return "%s failed on attempt %s: %s" % (name, attempt, error)
