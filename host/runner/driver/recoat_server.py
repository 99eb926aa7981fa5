"""Forks a process for each of a series of small jobs, so that the runner is imported only once.

This needs a process namespace of its own, in which it can end whatever a job left running.
"""

import json
import os
import shutil
import signal
import sys

MYPY = False
if MYPY:
    from typing import Callable, List

# Preparing costs about two jobs, and most migrations have no more.
JOBS_BEFORE_PREPARING = 3


def serve(descriptor, root, private_folders, reusable, prepare):
    # type: (int, str, List[str], bool, Callable[[], None]) -> None
    """Return in a new process for each line of standard input, and report how that process ended.

    `prepare` does in the server what would otherwise be done for each job.
    """
    at_first, jobs = leftovers(), 0
    while os.read(0, 1):
        jobs += 1
        if jobs > JOBS_BEFORE_PREPARING:
            prepare()
        child = os.fork()
        if child == 0:
            nothing = os.open(os.devnull, os.O_RDONLY)
            os.dup2(nothing, 0)
            os.close(nothing)
            os.setpgid(0, 0)
            os.chdir(root)
            sys.path_importer_cache.clear()
            return
        status = os.waitpid(child, 0)[1]
        end_all_others()
        for folder in private_folders:
            empty(folder)
        code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
        reusable = reusable and leftovers() == at_first and not any(map(os.listdir, private_folders))
        event = json.dumps({"exited": {"code": code, "reusable": reusable}})
        os.write(descriptor, ("\n" + event + "\n").encode("ascii"))
    os._exit(0)


def leftovers():
    # type: () -> List[List[str]]
    """These folders hold the sandbox's own mounts, so they cannot simply be emptied."""
    folders = ("/tmp", "/var/tmp", "/dev/shm")
    return [sorted(os.listdir(folder)) for folder in folders if os.path.isdir(folder)]


def end_all_others():
    # type: () -> None
    # Outside a namespace this would reach the user's processes. In one, this is the second process.
    if os.getppid() != 1 or os.getpid() != 2:
        os._exit(1)
    try:
        os.kill(-1, signal.SIGKILL)
    except OSError:
        return


def empty(folder):
    # type: (str) -> None
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path, ignore_errors=True)
        else:
            os.unlink(path)
