"""Tells the parts of a service that its settings have changed."""


def notify(hooks, values):
    """Calls every hook, even if some are broken, and returns those that failed."""
    failed = []
    for hook in hooks:
        try:
            hook(values)
        except:
            failed.append(hook)
    return failed
