"""Runs pytest, 4.6 onward, in one process and in a fixed order."""

import os
import re
import sys

import pytest
from _pytest import runner, unittest
from _pytest._code import ExceptionInfo
from _pytest.assertion import rewrite
from recoat_failure import cause_of, plain
from recoat_project import is_under
from recoat_report import WHOLE_SUITE
from recoat_selection import matches, module_in_place_of

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

    from recoat_report import Report
    from recoat_selection import Selection

MAJOR_VERSION = int(pytest.__version__.split(".")[0])
USAGE_ERROR = 4
# Set rather than removed along with their plugins, so that a project's `addopts` still parse.
OPTIONS = {
    "continue_on_collection_errors": True,
    "maxfail": 0,
    "tbstyle": "no",
    "usepdb": False,
    "trace": False,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "stepwise_skip": False,
    "stepwise_reset": False,
    # pytest-xdist and pytest-forked
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
    "forked": False,
    # pytest-cov
    "cov_source": [],
    # pytest-randomly and pytest-random-order
    "randomly_reorganize": False,
    "randomly_seed": 0,
    "random_order_enabled": False,
    "random_order_bucket": "none",
    "random_order_seed": "default:0",
}  # type: Dict[str, Any]

outermost = pytest.hookimpl(hookwrapper=True, tryfirst=True)


def run(job, report, selection):
    # type: (Dict[str, Any], Report, Selection) -> bool
    """Return whether pytest accepted its arguments."""
    plugin = Plugin(report, selection)
    wrap_calls(report)
    run_every_subtest(report)
    skip_rendering_import_errors(report)
    skip_needless_rewrites()
    cache_rewritten_plugins(job["cache"], report)
    if job["serve"]:
        skip_last_collection()
        accept_imported_plugins()
    if sys.version_info < (3,):
        remember_import_errors(plugin)
    cache = "cache_dir=" + os.path.join(job["temp"], ".pytest_cache")
    code = pytest.main(["--rootdir=" + job["root"], "-o", cache, "-q"] + job["args"], plugins=[plugin])
    # pytest also calls it a usage error when a broken module keeps it from finding a named file.
    return code != USAGE_ERROR or report.has_broken_module


def wrap_calls(report):
    # type: (Report) -> None
    """Take over the function through which pytest runs each collection, setup, call and teardown."""
    info = runner.CallInfo  # type: Any
    from_call = info.from_call.__func__

    def recorded(cls, func, when, reraise=None):
        # type: (Any, Any, str, Any) -> Any
        report.lines.arm()
        # Without `reraise`, KeyboardInterrupt, SystemExit and pytest.exit fail one test, not the run.
        call = from_call(cls, func, when)
        if not report.collecting:
            report.lines.pause()
        return call

    info.from_call = classmethod(recorded)


def run_every_subtest(report):
    # type: (Report) -> None
    """Before version 9, pytest stops at the first subtest that fails, and reports none that pass."""

    def add_subtest(self, test, _subtest, error):
        # type: (Any, Any, Any, Any) -> None
        report.subtests.append(not error)
        if error and not self._excinfo:
            self.addError(test, error)

    # The plugin pytest-subtests later puts its own in the place of this one.
    if not hasattr(unittest.TestCaseFunction, "addSubTest"):
        item = unittest.TestCaseFunction  # type: Any
        item.addSubTest, item.failfast = add_subtest, False


def skip_rendering_import_errors(report):
    # type: (Report) -> None
    """pytest parses every file in the traceback of a broken module, for text that nobody reads."""
    info = ExceptionInfo  # type: Any
    usual = info.getrepr

    def getrepr(self, *args, **options):
        # type: (Any, *Any, **Any) -> Any
        if report.collecting and isinstance(self.value, (SyntaxError, ImportError)):
            return self.exconly()
        return usual(self, *args, **options)

    info.getrepr = getrepr


def accept_imported_plugins():
    # type: () -> None
    """The server may have imported a plugin. pytest would warn of that, and a project may forbid warnings."""
    hook = rewrite.AssertionRewritingHook  # type: Any
    hook._warn_already_imported = lambda *args: None


def skip_last_collection():
    # type: () -> None
    """After the last test pytest collects garbage, for warnings that decide no test."""
    try:
        module = __import__("_pytest.unraisableexception").unraisableexception
    except ImportError:
        return
    module.gc_collect_harder = lambda *args, **options: None


def skip_needless_rewrites():
    # type: () -> None
    """pytest walks all of a test module to find its assert statements, and unittest's style has none."""
    module = rewrite  # type: Any
    usual = module.rewrite_asserts

    def rewrite_asserts(tree, source, *args, **options):
        # type: (Any, Any, *Any, **Any) -> None
        # pytest 4 passes a path instead of the source.
        if not isinstance(source, bytes) or re.search(b"assert(?![A-Za-z_])", source):
            usual(tree, source, *args, **options)

    module.rewrite_asserts = rewrite_asserts


def cache_rewritten_plugins(cache, report):
    # type: (str, Report) -> None
    """pytest rewrites each plugin's asserts, and cannot keep the result in a read-only environment."""
    usual = getattr(rewrite, "get_cache_dir", None)

    def get_cache_dir(file_path):
        # type: (Any) -> Any
        if usual and report.project.relative(str(file_path)):
            return usual(file_path)
        return type(file_path)(cache + "/plugins" + str(file_path.parent))

    if usual:
        rewrite.get_cache_dir = get_cache_dir


def remember_import_errors(plugin):
    # type: (Plugin) -> None
    """Python 2 has no chained exceptions, so pytest's wrapper would hide the real one."""
    local = sys.modules["py"].path.local
    pyimport = local.pyimport

    def remembering(*args, **options):
        # type: (*Any, **Any) -> Any
        try:
            return pyimport(*args, **options)
        except BaseException:
            plugin.import_error = sys.exc_info()
            raise

    local.pyimport = remembering


def raised(excinfo):
    # type: (Any) -> Any
    return (excinfo.type, excinfo.value, excinfo.tb)


class Plugin(object):
    def __init__(self, report, selection):
        # type: (Report, Selection) -> None
        self.report = report
        self.selection = selection
        self.import_error = None  # type: Any
        self.last_error = None  # type: Any
        # The arguments, if any of them names a class or function.
        self.named = None  # type: Optional[List[str]]

    def relative(self, path):
        # type: (Any) -> Optional[str]
        return self.report.project.inside(str(path), self.report.project.root)

    @outermost
    def pytest_load_initial_conftests(self, early_config):
        # type: (Any) -> Any
        # pytest-cov starts this early.
        early_config.known_args_namespace.cov_source = []
        self.report.begin(WHOLE_SUITE, collecting=True)
        info = (yield).excinfo
        if info and not isinstance(info[1], pytest.UsageError):
            self.fail_import(info)
            self.report.end()
            self.report.leave("done")
        self.report.end()

    @outermost
    def pytest_cmdline_main(self, config):
        # type: (Any) -> Any
        if getattr(config.option, "numprocesses", None):
            self.report.send("note", text="pytest-xdist is turned off, so that lines are recorded per test.")
        for name, value in OPTIONS.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        config.args[:] = self.narrow([str(argument) for argument in config.args])
        if not config.args:
            self.report.leave("done")
        yield

    def narrow(self, arguments):
        # type: (List[str]) -> List[str]
        """Drop the paths with no wanted test. Names are cut off, as a missing one would stop pytest."""
        kept, paths, named = [], [], []  # type: (List[str], List[str], List[str])
        for argument in arguments:
            file, separator, name = argument.partition("::")
            file = module_in_place_of(file)
            path = self.relative(file) if os.path.exists(file) else None
            if path is None:
                kept.append(argument)
                paths.append(".")
                named.append(".")
                continue
            if path not in paths and self.selection.wants_path(path):
                kept.append(file)
            paths.append(path)
            named.append(path + separator + name)
        if named != paths:
            self.named = named
        others = [file for file in self.selection.files if not any(is_under(file, path) for path in paths)]
        others = [file for file in others if os.path.basename(file) not in ("conftest.py", "__init__.py")]
        return kept + sorted(f for f in others if os.path.isfile(f) and self.selection.wants_path(f))

    def ignores(self, path):
        # type: (Any) -> Optional[bool]
        inside = self.relative(path)
        return True if inside and not self.selection.wants_path(inside) else None

    if MAJOR_VERSION >= 7:

        def pytest_ignore_collect(self, collection_path):
            # type: (Any) -> Optional[bool]
            return self.ignores(collection_path)

    else:

        def pytest_ignore_collect(self, path):  # type: ignore[misc]
            # type: (Any) -> Optional[bool]
            return self.ignores(path)

    def on_warning(self, warning_message):
        # type: (Any) -> None
        """pytest tells only of those that no test caught."""
        place = getattr(warning_message, "recoat_place", None)
        self.report.warnings.add(place, warning_message.category, warning_message.message)

    if MAJOR_VERSION >= 6:
        pytest_warning_recorded = on_warning
    else:
        pytest_warning_captured = on_warning

    @outermost
    def pytest_make_collect_report(self, collector):
        # type: (Any) -> Any
        # The session collects folders from within its own collection, so these calls nest.
        name = collector.nodeid or WHOLE_SUITE
        if name in self.selection.settled:
            collector.collect = list
        self.import_error = None
        collector.repr_failure = lambda *args, **options: "failed"
        self.report.begin(name, collecting=True)
        outcome = yield
        self.report.id, self.report.collecting, self.report.skipped = name, True, False
        if outcome.excinfo:
            self.report.end(wanted=False)
            return
        result = outcome.get_result()
        if result.failed:
            excinfo = getattr(getattr(result, "call", None), "excinfo", None)
            if excinfo:
                self.fail_import(raised(excinfo))
            else:
                self.report.failure = plain("import", "CollectError", str(result.longrepr))
        self.report.skipped = result.skipped
        self.report.end(wanted=self.selection.wants_path(self.report.id.split("::")[0]))

    def fail_import(self, info):
        # type: (Any) -> None
        error = info[1]
        wrapper = type(error).__name__
        if wrapper == "ConftestImportFailure":
            self.report.id = self.relative(error.path) or WHOLE_SUITE
        if wrapper in ("ConftestImportFailure", "CollectError"):
            cause = cause_of(error)
            info = (type(cause), cause, cause.__traceback__) if cause else self.import_error or info
        self.report.fail("import", info)

    @outermost
    def pytest_collection_modifyitems(self, items):
        # type: (List[Any]) -> Any
        yield
        items[:] = [item for item in items if self.selection.wants_test(item.nodeid)]
        if self.named is not None:
            items[:] = [item for item in items if any(matches(item.nodeid, name) for name in self.named)]

    @outermost
    def pytest_runtest_protocol(self, item):
        # type: (Any) -> Any
        # Rendering a traceback costs far more than running most tests.
        item.repr_failure = item._repr_failure_py = lambda *args, **options: "failed"
        self.report.begin(item.nodeid)
        self.report.lines.pause()
        info = (yield).excinfo
        if info:
            self.report.fail("call", info)
        self.last_error = None
        self.report.end()

    @outermost
    def pytest_runtest_makereport(self, call):
        # type: (Any) -> Any
        yield
        self.last_error = raised(call.excinfo) if call.excinfo else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report):
        # type: (Any) -> None
        # Only a subtest has a context.
        is_subtest = hasattr(report, "context")
        if is_subtest:
            self.report.subtests.append(report.passed)
        if report.failed and self.last_error:
            self.report.fail(report.when, self.last_error)
        elif report.failed:
            self.report.failure = self.report.failure or plain("call", "Failed", str(report.longrepr))
        elif report.skipped and not is_subtest:
            self.report.skipped = True

    @outermost
    def pytest_runtestloop(self):
        # type: () -> Any
        if not (yield).excinfo:
            self.report.send("finished")

    def pytest_internalerror(self, excinfo):
        # type: (Any) -> None
        self.report.fail_suite(raised(excinfo))

    def pytest_keyboard_interrupt(self, excinfo):
        # type: (Any) -> None
        self.report.fail_suite(raised(excinfo))
