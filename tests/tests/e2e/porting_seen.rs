//! Ports that go by what the tests did on Python 2, and ports of the code that strings hold.

use recoat_tests::{Project, python_with_pytest, python2};
use serde_json::Value;

use crate::sample::migrate;

/// Ports `app.py` with no search, so that every fix rests on the reference run.
fn port(app: &str, test: &str, flags: &[&str]) -> (String, Value) {
    let test =
        format!("import unittest, app\nclass T(unittest.TestCase):\n    def test(self):\n        {test}\n");
    let project = Project::new(&[("app.py", app), ("test_app.py", &test)]);
    let (old, new) = (python2(), python_with_pytest());
    let port = ["--from=python2", "--apply", "--search-runs=1", "--reference-python", &old, "--python", &new];
    let report = migrate(&project, &[&port, flags].concat(), 0);
    (project.read("app.py"), report)
}

#[test]
fn the_reference_run_settles_divisions_that_no_assertion_would_notice() {
    let app = "\
def share(total, people):
    return total / people
def ratio(part, whole):
    return part / whole
def either(a, b):
    return a / b
";
    let (ported, report) =
        port(app, "app.share(4, 2), app.ratio(1.0, 4), app.either(4, 2), app.either(1.0, 2)", &[]);
    assert_eq!(ported, app.replace("total / people", "total // people"));
    let doubted: Vec<&Value> =
        report["remaining"].as_array().unwrap().iter().map(|finding| &finding["line"]).collect();
    assert_eq!(doubted, [6]);
}

#[test]
fn without_a_reference_python_3_does_not_speak_for_python_2() {
    let app = "def quarter(n):\n    half = n / 2\n    return half / 2\n";
    let test = "import unittest, app\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(app.quarter(6), 1)\n";
    let project = Project::new(&[("app.py", app), ("test_app.py", test)]);
    migrate(&project, &["--from=python2", "--apply"], 0);
    assert!(project.read("app.py").ends_with("return half // 2\n"), "{}", project.read("app.py"));
}

#[test]
fn the_reference_run_tells_data_from_text() {
    let app = "\
import hashlib
def size(path):
    with open(path) as stream:
        return len(stream.read())
def greeting(path):
    with open(path) as stream:
        return stream.read()
def digest(name):
    return hashlib.md5(name).hexdigest()
def clean(name):
    return name.decode('utf-8')
";
    let test = "open('data', 'wb').write(b'\\xff\\x00'), open('text', 'wb').write(b'caf\\xc3\\xa9')
        app.size('data'), app.greeting('text'), app.digest(u'a'), app.clean(u'a')";
    let expected = app
        .replacen("open(path)", "open(path, 'rb')", 1)
        .replace("md5(name)", "md5(name.encode('utf-8'))")
        .replace("name.decode('utf-8')", "name");
    assert_eq!(port(app, test, &["--test-env=LANG=C.UTF-8"]).0, expected);
}

#[test]
fn the_reference_run_finds_none_in_comparisons_and_unbound_methods() {
    let app = "\
import inspect
class Handler(object):
    def run(self): pass
def is_late(delay):
    return delay > 10
def is_small(size):
    return size < 10
def is_method(value):
    return inspect.ismethod(value)
def is_bound(value):
    return inspect.ismethod(value)
";
    let test =
        "app.is_late(None), app.is_small(1), app.is_method(app.Handler.run), app.is_bound(app.Handler().run)";
    let expected =
        app.replace("delay > 10", "delay is not None and delay > 10").replacen("ismethod", "isroutine", 1);
    assert_eq!(port(app, test, &[]).0, expected);
}

#[test]
fn examples_and_compiled_strings_are_ported_and_other_strings_are_not() {
    let app = r#"# coding: utf-8
import re
def double(n):
    """Use print x, or xrange. Café.

    >>> for n in xrange(2):
    ...     print double(n), 'items'
    0 items
    2 items
    >>> reduce(max, [1L, 2])
    2
    """
    return 2 * n
def run(name):
    source = "total = 0\nfor n in xrange(3): total += n"
    exec source in {}
    exec "print %s, len(unicode(1))," % name
    re.compile("`a` <> 1L")
    return eval("`1L`"), "print 1"
"#;
    let expected = r#"# coding: utf-8
import re
def double(n):
    """Use print x, or xrange. Café.

    >>> from functools import reduce
    >>> for n in range(2):
    ...     print(double(n), 'items')
    0 items
    2 items
    >>> reduce(max, [1, 2])
    2
    """
    return 2 * n
def run(name):
    source = "total = 0\nfor n in range(3): total += n"
    exec(source, {})
    exec("print(%s, len(str(1)))" % name)
    re.compile("`a` <> 1L")
    return eval("repr(1)"), "print 1"
"#;
    let test = "import doctest; self.assertEqual(tuple(doctest.testmod(app))[0], 0); app.run('name')";
    assert_eq!(port(app, test, &[]).0, expected);
}

#[test]
fn a_string_that_tells_the_version_by_its_syntax_is_left_alone() {
    let app = "\
try:
    exec \"raise TypeError, 'a'\"
except SyntaxError:
    IS_OLD = False
except TypeError:
    IS_OLD = True
try:
    eval('1L // 0')
except ZeroDivisionError:
    pass
";
    let project = Project::new(&[("app.py", app)]);
    migrate(&project, &["--from=python2", "--no-tests", "--apply"], 0);
    let expected = app.replace("exec \"", "exec(\"").replace("'a'\"", "'a'\")").replace("1L", "1");
    assert_eq!(project.read("app.py"), expected);
}
