"""Runs a project's tests and reports them to Recoat. Every file here works on Python 2.7 and 3.6 onward.

Usage: python recoat_main.py JOB_FILE RESULT_CHANNEL

The channel is a descriptor's number, or under WASI a file.
"""

import gc
import io
import json
import os
import sys

MYPY = False
if MYPY:
    from typing import Any


def native(value):
    # type: (Any) -> Any
    """Turn JSON's text into `str`, which on Python 2 is bytes."""
    if isinstance(value, list):
        return [native(item) for item in value]
    if isinstance(value, dict):
        return {native(key): native(item) for key, item in value.items()}
    return value.encode("utf-8") if type(value).__name__ == "unicode" else value


def read_job():
    # type: () -> Any
    with io.open(sys.argv[1], encoding="utf-8") as file:
        return native(json.load(file))


def identity():
    # type: () -> Any
    """The `platform` module would say the same, but is slow to import."""
    name = getattr(getattr(sys, "implementation", None), "name", None) or getattr(sys, "subversion", "?")[0]
    return {"implementation": "CPython" if name == "cpython" else name, "release": sys.version.split()[0]}


def main():
    # type: () -> None
    # Starting up makes many objects and frees none, so looking for cycles among them is wasted time.
    gc.disable()
    if sys.version_info < (3,):
        # Python 2 puts bytecode beside the source, where Python 3 would find it too.
        sys.dont_write_bytecode = True
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path.insert(0, here)
    import recoat_failure
    import recoat_project
    import recoat_report
    import recoat_selection

    job = read_job()
    if sys.platform == "wasi":
        import recoat_wasi

        recoat_wasi.enter(job)
    name, reason = job["runner"], None
    # The project may be, or have a module named like, something that the runner needs.
    project = recoat_project.Project(job)
    # A WASI module may be a snapshot, in which much more is imported than at a real start.
    whole_path, earlier = sys.path[:], set() if sys.platform == "wasi" else set(sys.modules)
    sys.path[:] = [entry for entry in sys.path if not project.inside(entry, project.root)]
    if name != "unittest":
        try:
            import recoat_pytest

            name, run = "pytest", recoat_pytest.run
        except Exception as error:
            name, reason = "unittest", recoat_failure.message_of(error)
    if name == "unittest":
        import recoat_unittest

        run = recoat_unittest.run
    sys.path[:] = whole_path
    for_runner = set(sys.modules) - earlier
    getattr(gc, "freeze", lambda: None)()
    if job["serve"]:
        import recoat_preload
        import recoat_server

        # The runner may have imported some of the project, which the next job could have changed.
        is_stale = any(map(project.relative, recoat_project.module_files()))
        prepare = recoat_preload.Preloader(project, job["cache"]).catch_up
        recoat_server.serve(int(sys.argv[2]), job["root"], job["private_folders"], not is_stale, prepare)
        getattr(gc, "freeze", lambda: None)()
        job = read_job()
    gc.enable()

    project = recoat_project.Project(job)
    report = recoat_report.Report(sys.argv[2], project, job)
    if reason is not None and job["runner"] == "pytest":
        report.leave("no_pytest", reason=reason)
    if reason is not None and reason.replace("'", "") != "No module named pytest":
        report.send("note", text="pytest is installed but cannot be used: " + reason)
    report.send("hello", runner=name, version=sys.version_info[:2], **identity())
    sys.path[:] = [entry for entry in sys.path if entry != here]
    sys.argv[:] = [name] + job["args"]
    project.put_first()
    project.reclaim(for_runner)
    at_start = set(sys.modules), dict(os.environ)
    try:
        understood = run(job, report, recoat_selection.Selection(job["only"], job["settled"]))
    except BaseException:
        report.fail_suite(sys.exc_info())
        understood = True
    report.share(report.lines.take())
    if job["serve"]:
        recoat_preload.note_imports(project, job["cache"], *at_start)
    stray = project.imported_original()
    if stray:
        report.leave("imported_original", path=stray)
    report.leave("done" if understood else "usage")


if __name__ == "__main__":
    main()
