"""Finds and runs unittest tests, under the ids that pytest would give them."""

import argparse
import os
import sys
import unittest
from fnmatch import fnmatchcase

from recoat_failure import plain
from recoat_selection import matches, module_in_place_of

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Tuple

    from recoat_report import Report
    from recoat_selection import Selection

PATTERNS = ["test*.py", "*_test.py", "*_tests.py"]
NOT_SEARCHED = ("__pycache__", "build", "dist", "node_modules", "site-packages", "venv")


def run(job, report, selection):
    # type: (Dict[str, Any], Report, Selection) -> bool
    """Return whether the arguments made sense."""
    parser = argument_parser()
    try:
        options = parser.parse_args([argument for argument in job["args"] if argument != "discover"])
        names = []
        for name in options.names + options.start or ["."]:
            names.append(resolve(name, report) or parser.error("no such file or module: " + name))
    except SystemExit:
        return False
    report.warnings.show_deprecations()
    if options.top:
        sys.path.insert(0, os.path.abspath(options.top))

    files = [file for name in names for file in discover(name.split("::")[0], options.pattern or PATTERNS)]
    files += [file for file in selection.files - set(files) if os.path.isfile(file)]
    keywords = [keyword if "*" in keyword else "*" + keyword + "*" for keyword in options.keywords]
    tests = []
    for path in sorted(filter(selection.wants_path, set(files))):
        narrowed = [name for name in names if matches(name, path) or matches(path, name)] or [path]
        for name, test in collect(path, report):
            is_named = any(matches(name, wanted) for wanted in narrowed)
            has_keyword = not keywords or any(fnmatchcase(test.id(), keyword) for keyword in keywords)
            if is_named and has_keyword and selection.wants_test(name):
                tests.append((name, test))

    result = Result(report)
    for index, (name, test) in enumerate(tests):
        report.begin(name)
        result.run(test, tests[index + 1][1] if index + 1 < len(tests) else None)
        report.end()
    report.send("finished")
    return True


def argument_parser():
    # type: () -> argparse.ArgumentParser
    parser = argparse.ArgumentParser(prog="unittest", add_help=False)
    parser.add_argument("names", nargs="*")
    parser.add_argument("-s", "--start-directory", dest="start", action="append", default=[])
    parser.add_argument("-t", "--top-level-directory", dest="top")
    parser.add_argument("-p", "--pattern", action="append")
    parser.add_argument("-k", dest="keywords", action="append", default=[])
    for ignored in ("verbose", "quiet", "buffer", "failfast", "catch"):
        parser.add_argument("-" + ignored[0], "--" + ignored, action="store_true")
    return parser


def resolve(name, report):
    # type: (str, Report) -> Optional[str]
    """Turn a path or a dotted name into `path` or `path::Class::test`."""
    file, separator, rest = name.partition("::")
    file = module_in_place_of(file)
    if os.path.exists(file):
        path = report.project.inside(file, report.project.root)
        return path and path + separator + rest
    parts = name.split(".")
    for base in ([], ["src"]):
        if os.path.isdir("/".join(base + parts)):
            return "/".join(base + parts)
        for length in range(len(parts), 0, -1):
            path = "/".join(base + parts[:length]) + ".py"
            if os.path.isfile(path):
                return "::".join([path] + parts[length:])
    return None


def discover(start, patterns):
    # type: (str, List[str]) -> Iterator[str]
    if os.path.isfile(start):
        yield start
    for folder, folders, files in os.walk(start):
        if "pyvenv.cfg" in files and folder != start:
            folders[:], files = [], []
        folders[:] = [name for name in folders if not name.startswith(".") and name not in NOT_SEARCHED]
        for name in files:
            if name.endswith(".py") and any(fnmatchcase(name, pattern) for pattern in patterns):
                yield os.path.normpath(os.path.join(folder, name))


def collect(path, report):
    # type: (str, Report) -> List[Tuple[str, Any]]
    report.begin(path, collecting=True)
    tests = []  # type: List[Tuple[str, Any]]
    try:
        module = import_file(os.path.join(report.project.root, path))
        # A class may be known by another name than its own, and pytest goes by that.
        aliases = {id(value): name for name, value in sorted(vars(module).items())}
        for test in flatten(unittest.TestLoader().loadTestsFromModule(module)):
            kind, method = type(test), getattr(test, "_testMethodName", "runTest")
            own = kind.__name__ if vars(module).get(kind.__name__) is kind else aliases.get(id(kind))
            if kind.__module__ in ("doctest", "unittest.case"):
                tests.append((path + "::" + test.id(), test))
            else:
                tests.append(("::".join([path, own or kind.__name__, method]), test))
    except unittest.SkipTest:
        report.skipped = True
    except BaseException:
        report.fail("import", sys.exc_info())
    report.end()
    return tests


def import_file(path):
    # type: (str) -> Any
    """Import a file from the first folder above it that is not a package."""
    base, name = os.path.split(os.path.splitext(path)[0])
    while os.path.isfile(os.path.join(base, "__init__.py")) and base != os.path.dirname(base):
        base, package = os.path.split(base)
        name = package + "." + name
    if sys.path[0] != base:
        sys.path.insert(0, base)
    top = name.split(".")[0]
    known = getattr(sys.modules.get(top), "__file__", None)
    if known and not os.path.abspath(known).startswith(os.path.join(base, top)):
        # Another folder had a module of this name.
        for other in [other for other in sys.modules if other.split(".")[0] == top]:
            SHADOWED.append(sys.modules.pop(other))
    __import__(name)
    return sys.modules[name]


# Python 2 clears the globals of a module that nothing refers to.
SHADOWED = []  # type: List[Any]


def flatten(suite):
    # type: (Any) -> List[Any]
    if not isinstance(suite, unittest.TestSuite):
        return [suite]
    return [test for part in suite for test in flatten(part)]


class Result(unittest.TestResult):
    """Runs one test at a time, so that class and module fixtures count toward the tests they serve."""

    def __init__(self, report):
        # type: (Report) -> None
        unittest.TestResult.__init__(self)
        self.report = report
        self.stage = "call"
        self.suite = unittest.TestSuite()  # type: Any
        self._previousTestClass = None  # type: Any
        # How the current class's or module's setup ended, if it stops their tests.
        self.blocked = None  # type: Any

    def run(self, test, following):
        # type: (Any, Any) -> None
        report = self.report
        self.attempt("setup", self.suite._handleModuleFixture, test, self)
        self.attempt("setup", self.suite._handleClassSetUp, test, self)
        self._previousTestClass = type(test)
        if report.failure or report.skipped:
            self.blocked = (report.failure, report.skipped)
        if self.blocked:
            report.failure, report.skipped = self.blocked
        else:
            self.attempt("call", test, self)
        self.attempt("teardown", self.suite._tearDownPreviousClass, following, self)
        if type(following) is not type(test) and not getattr(self, "_moduleSetUpFailed", False):
            self.blocked = None
        if type(following).__module__ != type(test).__module__:
            self.attempt("teardown", self.suite._handleModuleTearDown, self)
            self._previousTestClass = self.blocked = None

    def attempt(self, stage, step, *arguments):
        # type: (str, Any, *Any) -> None
        self.stage = stage
        try:
            step(*arguments)
        except BaseException:
            self.report.fail(stage, sys.exc_info())

    def addError(self, test, err):
        # type: (Any, Any) -> None
        self.report.fail(self.stage, err)

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        # type: (Any, Any, Any) -> None
        self.report.subtests.append(not err)
        if err:
            self.addError(test, err)

    def addSkip(self, test, reason):
        # type: (Any, str) -> None
        # Skipping a subtest does not skip the test.
        if not hasattr(test, "test_case"):
            self.report.skipped = True
        else:
            self.report.subtests.append(False)

    def addExpectedFailure(self, test, err):
        # type: (Any, Any) -> None
        self.report.skipped = True

    def addUnexpectedSuccess(self, test):
        # type: (Any) -> None
        self.report.failure = self.report.failure or plain("call", "Failed", "Unexpected success")
