//! What Python's packages offer.

use recoat_packages::Ecosystem::Python;
use recoat_packages::{Lookup, Side};

use crate::Disk;

const CLIENT: &str = r#"
import typing
from .base import Base

class Client(Base):
    LIMIT = 10
    def __init__(self, url, /, retries=3, *, verify=True, **more):
        self.url = url
    def list(self, *filters) -> "Page": ...
    @staticmethod
    def parse(text): return Client(text)
    @property
    def page(self) -> "Page": ...
    @page.setter
    def page(self, value): ...

class Page(typing.Generic[T]):
    size: int
"#;

#[test]
fn names_are_followed_through_reexports_and_bases() {
    let disk = Disk::new(&[
        (
            "SITE/acme/__init__.py",
            "from .client import Client as Session\nfrom .main import *\nfrom . import base\n",
        ),
        ("SITE/acme/client.py", CLIENT),
        ("SITE/acme/base.py", "class Base(object):\n    def close(self): ...\n"),
        (
            "SITE/acme/main.py",
            "__all__ = ['main', 'shared']\ndef main(): ...\ndef helper(a): ...\nfrom acme.client import Client\nshared = Client('')\n",
        ),
    ]);
    disk.answers(
        Python,
        "acme => module acme
        acme.base => module acme.base
        acme.Session => class acme.client.Client(/url, retries=, :verify=, **more) < acme.base.Base
        acme.Session.list => function acme.client.Client.list(*filters) -> acme.client.Page
        acme.Session.parse => function acme.client.Client.parse(text) -> acme.client.Client
        acme.Session.close => function acme.base.Base.close()
        acme.Session.page => variable acme.client.Client.page -> acme.client.Page
        acme.Session.url => variable acme.client.Client.url
        acme.Session.LIMIT => variable acme.client.Client.LIMIT -> builtins.int
        acme.client.Page.size => variable acme.client.Page.size -> builtins.int
        acme.main => function acme.main.main()
        acme.main.helper => function acme.main.helper(a)
        acme.shared => variable acme.main.shared -> acme.client.Client
        acme.shared.close => function acme.base.Base.close()
        acme.helper => lacking
        acme.db => lacking
        acme.db.connect => lacking
        acme.Session.fetch_all => lacking
        acme.client.Page.count => lacking
        acme.shared.fetch_all => cannot tell
        acme.Session.__eq__ => cannot tell
        other.thing => cannot tell",
    );
    let Lookup::Offered(offer) = disk.packages().look_up(Python, Side::After, "acme", "") else { panic!() };
    assert_eq!(offer.members, ["Session", "base", "client", "main"]);
}

#[test]
fn whatever_can_make_a_name_at_run_time_leaves_it_open() {
    for module in [
        "def __getattr__(name): ...",
        "from .fast import *",
        "from elsewhere import *",
        "globals().update(table)",
        "import sys\nsys.modules[__name__] = proxy",
        "__all__ = ['gone']",
        "__path__.append(more)",
        "for name in names: locals()[name] = 1",
        "gone = 1\nif old: del gone",
        "def broken(:",
    ] {
        let files =
            [("SITE/acme/__init__.py", module), ("SITE/acme/fast.cpython-311-x86_64-linux-gnu.so", "")];
        Disk::new(&files).answers(Python, "acme.gone => cannot tell\nacme.fast.any => cannot tell");
    }
    let files = [("SITE/acme/__init__.py", "from . import base\nbase.late = 1"), ("SITE/acme/base.py", "")];
    Disk::new(&files).answers(Python, "acme.base.late => cannot tell\nacme.base.gone => lacking");
    for class in [
        "class A:\n    def __getattr__(self, name): ...",
        "class A:\n    def fill(self, name): setattr(self, name, 1)",
        "class A(metaclass=Meta): ...",
        "class A(dict): ...",
        "class A(make_base()): ...",
        "@add_methods\nclass A: ...",
        "class A: ...\nfor name in names: setattr(A, name, 1)",
        "class B:\n    def __init_subclass__(cls): ...\nclass A(B): ...",
        "try:\n    from fast import A\nexcept ImportError:\n    class A: ...",
    ] {
        Disk::new(&[("SITE/acme.py", class)]).answers(Python, "acme.A.gone => cannot tell");
    }
    Disk::new(&[("SITE/space/part.py", "")])
        .answers(Python, "space.other => cannot tell\nspace.part.gone => lacking");
}

#[test]
fn stubs_describe_what_is_compiled_but_prove_no_lack() {
    let disk = Disk::new(&[
        ("SITE/acme/__init__.py", "from .fast import add, hidden\ndef untyped(a): return make(a)\n"),
        ("SITE/acme/__init__.pyi", "from .fast import add\ndef untyped(a) -> bytes: ...\ndef stale(): ...\n"),
        ("SITE/acme/fast.abi3.so", ""),
        (
            "SITE/acme/fast.pyi",
            "def add(a, b) -> int: ...\n@overload\ndef get(a): ...\n@overload\ndef get(a, b): ...\n",
        ),
        ("SITE/native.so", ""),
        ("SITE/native-stubs/__init__.pyi", "class Lock: ...\n"),
    ]);
    disk.answers(
        Python,
        "acme.add => function acme.fast.add(a, b) -> builtins.int
        acme.untyped => function acme.untyped(a) -> builtins.bytes
        acme.fast.get => function acme.fast.get
        acme.hidden => unknown acme.hidden
        native.Lock => class native.Lock()
        acme.stale => cannot tell
        acme.gone => lacking
        acme.fast.other => cannot tell",
    );
}

const DEPRECATED: &str = r#"
import warnings

@deprecated("Use `open`.")
def connect(): ...

def fetch():
    message = f"{__name__}.fetch is going; " "use list"
    warnings.warn(message, DeprecationWarning, stacklevel=2)

def sometimes(old=None):
    """Does it.

    old : int
        .. deprecated:: 1.2
    """
    if old:
        warnings.warn("old is going", DeprecationWarning)
    warnings.warn("slow", RuntimeWarning)

@deprecate_kwarg("a", "b")
def renamed(b): ...

class Old:
    def __init__(self):
        warnings.warn("Use New", FutureWarning)
    def keys(self):
        """Lists them.

        .. deprecated:: 1.4
            Iterate instead.

        More text.
        """
"#;

#[test]
fn deprecations_are_read_from_decorators_warnings_and_docstrings() {
    let disk = Disk::new(&[
        ("SITE/acme/__init__.py", "from .db import connect\n"),
        ("SITE/acme/db.py", DEPRECATED),
        ("SITE/acme/legacy.py", "from warnings import warn\nwarn('Use acme.db', DeprecationWarning)\n"),
    ]);
    disk.answers(
        Python,
        "acme.connect => function acme.db.connect() [deprecated: Use `open`.]
        acme.db.fetch => function acme.db.fetch() [deprecated: {__name__}.fetch is going; use list]
        acme.db.sometimes => function acme.db.sometimes(old=)
        acme.db.renamed => function acme.db.renamed(b)
        acme.db.Old => class acme.db.Old() [deprecated: Use New]
        acme.db.Old.keys => function acme.db.Old.keys() [deprecated: 1.4 Iterate instead.]
        acme.legacy => module acme.legacy [deprecated: Use acme.db]",
    );
}

#[test]
fn the_reference_environment_answers_for_before() {
    let mut disk = Disk::new(&[
        ("SITE/acme.py", ""),
        ("../old/lib/python3.8/site-packages/acme.py", "def connect(): ..."),
    ]);
    let ask = |disk: &Disk, side| crate::short(disk.packages().look_up(Python, side, "acme.connect", ""));
    assert_eq!(ask(&disk, Side::Before), "cannot tell");
    disk.virtualenv("../old", "3.8");
    disk.interpreters.reference_python = Some(disk.path("../old/bin/python"));
    assert_eq!([ask(&disk, Side::Before), ask(&disk, Side::After)], ["function acme.connect()", "lacking"]);
}

#[test]
fn the_standard_library_is_that_of_the_base_installation() {
    let disk = Disk::new(&[
        (
            "../base/lib/python3.11/unittest/__init__.py",
            "class TestCase:\n    def assertEqual(self, a, b): ...\n",
        ),
        (
            "../base/lib/python3.8/unittest/__init__.py",
            "class TestCase:\n    def assertEquals(self, a, b): ...\n",
        ),
        ("../base/lib/python3.11/site-packages/unseen.py", ""),
        ("../base/lib/python3.11/distutils/__init__.py", ""),
        ("SITE/_distutils_hack/__init__.py", ""),
        ("SITE/acme.py", "import unittest\nclass Case(unittest.TestCase): ...\n"),
    ]);
    disk.write(
        ".venv/pyvenv.cfg",
        &format!("home = {}\nversion = 3.11.2\n", disk.path("../base/bin").display()),
    );
    disk.answers(
        Python,
        "acme.Case.assertEqual => function unittest.TestCase.assertEqual(a, b)
        unittest.TestCase.assertEquals => lacking
        distutils.py38compat => cannot tell
        unseen => cannot tell",
    );
}
