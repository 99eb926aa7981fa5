use recoat_symbols::Question::{Ancestors, Definers, Importers, Own, Raisers, Resolve, Subclasses};
use recoat_symbols::{ParameterKind, Summary};
use recoat_syntax::{Document, Language};

use crate::project::{Project, expect};

#[test]
fn a_name_is_followed_through_aliases_and_reexports() {
    let project = Project::new(&[
        ("src/app/__init__.py", "from . import db\nfrom .Tool import Tool\n"),
        ("src/app/Tool.py", "class Tool:\n    def run(self): pass\n"),
        (
            "src/app/db.py",
            "import acme.db as d\nfrom acme.db import connect as dial\nagain = d.connect\ndef own(): pass\n",
        ),
        ("src/app/listed.py", "__all__ = ['a']\n__all__ += ['b']\na = b = c = 1\n"),
        ("src/app/open.py", "from acme.io import *\nfrom .db import *\n_private = 1\ndef input(): pass\n"),
        (
            "src/app/use.py",
            "import app, os.path\nfrom .db import dial\nfrom . import db as base\nfrom .listed import *\n\
             from .open import *\nfrom app.Tool import Tool as T\n\
             try:\n    import fast as json\nexcept ImportError:\n    import json\n\
             try:\n    import yaml\nexcept ImportError:\n    yaml = None\n\
             def f():\n    local = base.again\n    local, dial, app.db.own, b, c, own, _private, input, len, read\n\
             \x20   os.path.join, json.loads, yaml.load, app.Tool.run, T, T().run\n",
        ),
    ]);
    expect(
        |text| project.origin("src/app/use.py", text),
        &[
            ("dial", "acme.db.connect"),
            ("local", "acme.db.connect"),
            ("app.db.own", "app.db.own"),
            ("b", "app.listed.b"),
            ("c", "acme.io.c"),
            ("own", "app.db.own"),
            ("_private", ""),
            ("input", "app.open.input"),
            ("len", "builtins.len"),
            ("read", "acme.io.read"),
            ("os.path.join", "os.path.join"),
            ("json.loads", "fast.loads json.loads"),
            ("yaml.load", "yaml.load"),
            ("app.Tool.run", "app.Tool.Tool.run"),
            ("T", "app.Tool.Tool"),
            ("T().run", ""),
        ],
    );
    assert_eq!(project.origin("src/app/db.py", "connect"), "acme.db.connect");
    assert_eq!(project.origin("src/app/db.py", "acme.db"), "acme.db");
    assert_eq!(project.ask(Resolve("app.db.dial".into())), "acme.db.connect");
    expect(
        |name| project.ask(Own(name.into())),
        &[("app.db", "app.db"), ("app.db.own", "app.db.own"), ("app.db.dial", ""), ("acme", "")],
    );
}

#[test]
fn an_import_finds_what_python_would() {
    let project = Project::new(&[
        ("pkg/__init__.py", ""),
        ("pkg/string.py", "import string\nstring.digits\n"),
        ("pkg/old.py", "import string\nprint string.digits\n"),
        ("pkg/future.py", "from __future__ import absolute_import\nimport string\nprint string.digits\n"),
        (
            "pkg/new.py",
            "import string, json, email, ns.part, far\nstring.digits, json.loads, email.Utils, ns.part.x, far.x\n",
        ),
        ("tools/json.py", "def parse(): pass\n"),
        ("tools/run.py", "import json\njson.parse\n"),
        ("contrib/email/__init__.py", ""),
        ("packages/one/far/__init__.py", "from acme import x\n"),
        ("ns/part.py", "from acme import y as x\n"),
    ]);
    assert_eq!(project.origin("pkg/old.py", "string.digits"), "pkg.string.digits");
    assert_eq!(project.origin("pkg/future.py", "string.digits"), "string.digits");
    assert_eq!(project.origin("pkg/string.py", "string.digits"), "string.digits");
    assert_eq!(project.origin("tools/run.py", "json.parse"), "tools.json.parse");
    expect(
        |text| project.origin("pkg/new.py", text),
        &[
            ("string.digits", "string.digits"),
            ("json.loads", "json.loads"),
            ("email.Utils", "email.Utils"),
            ("ns.part.x", "acme.y"),
            ("far.x", "acme.x"),
        ],
    );
}

fn family() -> Project {
    Project::new(&[
        ("app/__init__.py", "from acme import Client as Parent\n"),
        (
            "app/base.py",
            "import app\nclass Base(app.Parent):\n    def fetch(self):\n        self.a, self.b = 1, 2\n",
        ),
        ("app/other.py", "class Base(object):\n    def fetch(self): pass\n"),
        (
            "app/heirs.py",
            "import six\nfrom .base import Base\nRoot = Base\nclass Left(Root): pass\n\
             class Right(six.with_metaclass(type, Base)): pass\nclass Both(\n    Left,\n    Right,\n    make()): pass\n\
             def f():\n    class Local(Left): pass\n",
        ),
        ("app/patch.py", "from app.base import Base as B\nB.__div__ = len\nsetattr(B, 'extra', len)\n"),
        ("app/idle.py", "from .base import Base\ndef g():\n    return Base().fetch()\n"),
    ])
}

#[test]
fn classes_of_one_name_are_told_apart() {
    let project = family();
    assert_eq!(
        project.ask(Subclasses("acme.Client".into())),
        "app.base.Base app.heirs.Left app.heirs.Right app.heirs.Both app.heirs.f.Local"
    );
    assert_eq!(project.ask(Subclasses("app.other.Base".into())), "");
    assert_eq!(
        project.ask(Ancestors("app.heirs.Both".into())),
        "app.heirs.Left app.heirs.Right app.base.Base acme.Client ?.make"
    );
    assert_eq!(
        project.record("app.base.Base"),
        "app.base.Base | acme.Client | __div__ extra fetch | a b | __div__ extra"
    );
    assert_eq!(project.record("app.other.Base"), "app.other.Base | builtins.object | fetch |  | ");
    expect(
        |member| project.ask(Definers(member.into())),
        &[
            ("fetch", "app.base.Base app.other.Base"),
            ("__div__", "app.base.Base"),
            ("extra", "app.base.Base"),
            ("a", "app.base.Base"),
        ],
    );
    assert!(!project.parsed().contains("app/idle.py"), "a file that only uses the class was parsed");
}

#[test]
fn a_question_about_one_name_parses_only_the_files_on_its_way() {
    let project = family();
    assert_eq!(project.origin("app/idle.py", "Base"), "app.base.Base");
    assert_eq!(Vec::from_iter(project.parsed()), ["app/base.py"]);
}

#[test]
fn a_file_with_a_namesake_is_parsed_only_if_it_may_mean_the_class() {
    let project = Project::new(&[
        ("a.py", "class A: pass\nOther = A\n"),
        ("aliased.py", "from a import Other\nclass B(Other): pass\n"),
        ("dotted.py", "import a\nclass A(a.A): pass\n"),
        (
            "fallback.py",
            "try:\n    from a import A\nexcept ImportError:\n    class A: pass\nclass B(A): pass\n",
        ),
        ("namesake.py", "class A: pass\nclass B(A): pass\nA.x = 1\nraise A\n"),
    ]);
    assert_eq!(project.ask(Subclasses("a.A".into())), "aliased.B dotted.A fallback.B");
    assert!(!project.parsed().contains("namesake.py"));
}

#[test]
fn importers_are_found_however_they_spell_the_module() {
    let project = family();
    assert_eq!(project.ask(Importers("app.base".into())), "app/heirs.py app/idle.py app/patch.py");
    assert_eq!(project.ask(Importers("app/other.py".into())), "");
    assert_eq!(project.ask(Importers("acme".into())), "app/__init__.py");
}

#[test]
fn a_class_is_raised_only_where_it_is_meant() {
    let project = Project::new(&[
        ("a.py", "class Stop: pass\n"),
        ("b.py", "class Stop: pass\nraise Stop()\n"),
        ("c.py", "from a import Stop as Halt\nif x: raise Halt, 'why'\n"),
    ]);
    assert_eq!(project.ask(Raisers("a.Stop".into())), "c.py");
    assert_eq!(project.ask(Raisers("b.Stop".into())), "b.py");
}

#[test]
fn types_come_from_constructors_annotations_and_returns() {
    let library = "import acme\nfrom typing import Optional\nshared = acme.Client()\n\
        def make():\n    if shared:\n        return None\n    return acme.Client()\n\
        def declared() -> 'Optional[Store]': ...\nasync def later():\n    return Store()\n\
        def many():\n    yield 1\n    return Store()\n\
        class Store(acme.Client):\n    def __init__(self, given: acme.Pool):\n        self.pool = given\n\
        \x20       self.unset = None\n        super().close()\n\
        \x20   @property\n    def size(self): return 1\n    @size.setter\n    def size(self, value): pass\n\
        \x20   @classmethod\n    def open(cls): return cls()\n    def __enter__(self): return self\n";
    let user = "import typing, lib\nfrom lib import *\nclass Heir(Store): pass\n\
        async def f(a: typing.Optional[Store], b: Store | None, c: typing.Any, d: list[int], e, g: type[Store]):\n\
        \x20   mixed = make()\n    mixed = Store()\n    with Store.open() as entered: pass\n\
        \x20   try: pass\n    except KeyError as error: pass\n\
        \x20   a, b, c, d, e, g(), mixed, entered, error, lib.shared, make(), declared(), later(), await later()\n\
        \x20   many(), Heir().pool, a.size, a.unset, lib.acme.connect(), 'text', Store\n";
    let project = Project::new(&[("lib.py", library), ("user.py", user)]);
    expect(
        |text| project.type_of("user.py", text),
        &[
            ("a", "lib.Store"),
            ("b", "lib.Store"),
            ("c", ""),
            ("d", "builtins.list"),
            ("e", ""),
            ("g()", "lib.Store"),
            ("mixed", ""),
            ("entered", "lib.Store"),
            ("error", "builtins.KeyError"),
            ("lib.shared", "acme.Client"),
            ("make()", "acme.Client"),
            ("declared()", "lib.Store"),
            ("later()", ""),
            ("await later()", "lib.Store"),
            ("many()", ""),
            ("Heir().pool", "acme.Pool"),
            ("a.size", "builtins.int"),
            ("a.unset", ""),
            ("lib.acme.connect()", ""),
            ("'text'", "builtins.str"),
            ("Store", ""),
        ],
    );
    assert_eq!(project.type_of("lib.py", "self"), "lib.Store");
    assert_eq!(project.type_of("lib.py", "super()"), "acme.Client");
}

#[test]
fn types_come_from_installed_packages() {
    let user = "import shop, acme\nclass Own(acme.Mixin, shop.till): pass\n\
        shop.till(), shop.open_till().total(), shop.main, shop.Capitalized(), Own().total()\n";
    let project = Project::new(&[("user.py", user)]);
    expect(
        |text| project.type_of("user.py", text),
        &[
            ("shop.till()", "shop.till"),
            ("shop.open_till().total()", "builtins.int"),
            ("shop.main", "shop.till"),
            ("shop.Capitalized()", ""),
            ("Own().total()", "builtins.int"),
        ],
    );
}

#[test]
fn a_class_method_binds_members_on_its_class() {
    let project =
        Project::new(&[("a.py", "class A:\n    @classmethod\n    def load(cls):\n        cls.rows = []\n")]);
    assert_eq!(project.record("a.A"), "a.A |  | load rows |  | rows");
}

#[test]
fn circles_end() {
    let project = Project::new(&[
        (
            "a.py",
            "from b import *\nfrom b import x, B\nclass A(B): pass\nclass N(N.N, N.M): pass\ndef f(): return f() or f()\nx, y, f()\n",
        ),
        ("b.py", "from a import *\nfrom a import x, A\nclass B(A): pass\n"),
    ]);
    assert_eq!(project.origin("a.py", "y"), "");
    assert_eq!(project.type_of("a.py", "x"), "");
    assert_eq!(project.type_of("a.py", "f()"), "");
    assert_eq!(project.ask(Ancestors("a.A".into())), "b.B");
    assert_eq!(project.ask(Subclasses("a.A".into())), "b.B");
    assert_eq!(project.ask(Ancestors("a.N".into())), "?.N ?.M");
}

#[test]
fn long_chains_overflow_no_stack() {
    let module = |number: usize| {
        let before = number.wrapping_sub(1);
        (
            format!("m{number}.py"),
            format!("from m{before} import x, C{before}\nclass C{number}(C{before}): pass\n"),
        )
    };
    let mut files = Vec::from_iter((1..3000).map(module));
    files.push(("deep.py".into(), format!("import m1\nm1{}\n", ".a".repeat(5000))));
    let project = Project::new(&files);
    assert_eq!(project.origin("m50.py", "x"), "m0.x");
    assert_ne!(project.origin("m2999.py", "x"), "m0.x");
    assert_eq!(project.ask(Ancestors("m2999.C2999".into())).split(' ').count(), 2999);
    assert_eq!(project.ask(Subclasses("m0.C0".into())).split(' ').count(), 2999);
    assert_eq!(project.origin("deep.py", &format!("m1{}", ".a".repeat(4999))), "");
}

#[test]
fn a_summary_has_each_signature() {
    let document = Document::new("def f(a, /, b=1, *c, d: int, **e): pass\n".into(), Language::Python, None);
    let parameters = Summary::of(&document).functions.remove("f").unwrap().parameters;
    let found =
        parameters.iter().map(|parameter| (parameter.name.as_str(), parameter.kind, parameter.has_default));
    assert_eq!(
        Vec::from_iter(found),
        [
            ("a", ParameterKind::Positional, false),
            ("b", ParameterKind::PositionalOrKeyword, true),
            ("c", ParameterKind::MorePositional, false),
            ("d", ParameterKind::Keyword, false),
            ("e", ParameterKind::MoreKeywords, false),
        ]
    );
}
