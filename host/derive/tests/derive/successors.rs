//! What takes the place of a name, a member or a module.

use recoat_derive::{Gap, Hints, Seen, draft, explain, package_of, propose, table};
use recoat_packages::Side;
use recoat_table::Table;

use crate::Upgrade;

#[test]
fn a_name_that_moved_is_spelled_as_users_import_it() {
    let old = "# file: acme/db.py\ndef connect(url): ...\ndef plot(): ...\n";
    let new = "# file: acme/store/__init__.py\nfrom ._core import connect\n\
               # file: acme/store/_core.py\ndef connect(url): ...\n# file: acme_plot.py\ndef plot(): ...\n";
    for upgrade in [Upgrade::new(old, new), Upgrade::only_new(new)] {
        assert_eq!(upgrade.best("acme.db.connect"), r#"to = "acme.store.connect""#);
        assert_eq!(upgrade.best("acme.db.plot"), r#"to = "acme_plot.plot""#);
    }
}

#[test]
fn a_copy_of_the_old_major_version_is_no_successor() {
    let moved_to = |module: &str| {
        let new = format!("# file: acme/{module}/__init__.py\ndef connect(url): ...\n");
        Upgrade::new("def connect(url): ...\n", &new).best("acme.connect")
    };
    assert_eq!(moved_to("db"), r#"to = "acme.db.connect""#);
    assert_eq!(moved_to("v1"), "");
}

#[test]
fn private_state_has_no_successor_in_its_first_value_or_its_public_twin() {
    let kept = "class Query:\n    def order_by(self, key): ...\n";
    let upgrade = Upgrade::new(&format!("{kept}    _order_by = False\n    LIMIT = 20\n"), kept);
    let rows = |word: &str| upgrade.rows(&Gap::Member { class: "acme.Query".into(), word: word.into() }, "");
    assert_eq!(rows("_order_by"), [""; 0]);
    assert!(rows("LIMIT")[0].starts_with(r#"value = "20""#));
}

#[test]
fn a_compatibility_module_gives_what_python_3_got_from_it() {
    let standard =
        "# file: ../operator.py\nclass methodcaller: ...\n# file: ../urls.py\ndef quote(text): ...\n";
    let old = format!(
        "# file: acme/compat.py\nimport operator\nif not PY3:\n    text = bytes\n    items = lambda d: d.iteritems()\n\
         else:\n    from urls import quote\n    text = str\n    texts = str,\n    items = operator.methodcaller('items')\n\
         \x20   keys = lambda d: iter(d.keys())\n{standard}"
    );
    let upgrade = Upgrade::new(&old, standard);
    assert_eq!(upgrade.best("acme.compat.quote"), r#"to = "urls.quote""#);
    assert_eq!(upgrade.rows(&Gap::Name("acme.compat.text".into()), ""), [r#"to = "builtins.str""#]);
    assert_eq!(upgrade.best("acme.compat.texts"), r#"value = "(${:str},)""#);
    assert!(upgrade.best("acme.compat.items").starts_with(r#"call = "$0.items()""#));
    assert_eq!(upgrade.best("acme.compat.keys"), r#"call = "${:iter}($d.keys())"; parameters = "d""#);
    assert_eq!(Upgrade::only_new(standard).best("acme.compat.quote"), r#"to = "urls.quote""#);
}

#[test]
fn a_constant_is_found_by_its_twin_or_in_an_enumeration() {
    let old = "SHARP = CRISP = 1\nLEFT = 1\nCOLOR_RED = 7\n";
    let upgrade = Upgrade::new(old, "SHARP = 1\nLEFT = 1\nclass Color:\n    RED = 7\n    BLUE = 8\n");
    assert_eq!(upgrade.best("acme.CRISP"), r#"to = "acme.SHARP""#);
    assert_eq!(upgrade.best("acme.COLOR_RED"), r#"to = "acme:Color.RED""#);
}

#[test]
fn a_thin_wrapper_becomes_a_rename_or_a_template_for_each_way_to_call_it() {
    let kept = "class Page:\n    def find(self, by, value, deep): ...\n";
    let old = format!(
        "{kept}    def look(self, by, value, deep):\n        return self.find(by, value, deep=deep)\n\
         \x20   def by_id(self, id, deep=False):\n        warnings.warn('Going.', DeprecationWarning)\n\
         \x20       return self.find(\n            'id',  # the kind\n            id, deep,\n        )\n"
    );
    let upgrade = Upgrade::new(&old, kept);
    assert_eq!(upgrade.best("acme.Page.look"), r#"to = "find""#);
    assert_eq!(
        upgrade.best("acme.Page.by_id"),
        r#"call = ["$self.find('id', $id, False)", "$self.find('id', $id, $deep)"]; parameters = ["id", "deep"]"#
    );
}

#[test]
fn a_note_or_a_module_getattr_names_the_successor() {
    let kept = "def store(): ...\ndef fetch(): ...\ndef close(): ...\n";
    let old = format!(
        "{kept}def put():\n    '''Saves.\n\n    .. deprecated:: 1.0\n       Use :func:`store` instead.\n    '''\n    a()\n    b()\n\
         @deprecated(replacement=fetch)\ndef grab():\n    a()\n    b()\n\
         _OLD = {{'shut': 'close'}}\ndef __getattr__(name): ...\n"
    );
    let upgrade = Upgrade::new(&old, kept);
    assert_eq!(upgrade.best("acme.put"), r#"to = "acme.store""#);
    assert_eq!(upgrade.best("acme.grab"), r#"to = "acme.fetch""#);
    assert_eq!(upgrade.best("acme.shut"), r#"to = "acme.close""#);
}

#[test]
fn an_error_that_spells_the_new_call_becomes_a_template() {
    let upgrade = Upgrade::only_new(
        "def load(): error_deprecation('load')\nclass Reader:\n    def read(self, file): ...\n",
    );
    let error =
        "\"load()\" has been removed, use\n\n  reader = Reader(mode='safe', pure=True)\n  reader.read(...)\n";
    let rows = upgrade.rows(&Gap::Name("acme.load".into()), error);
    assert!(rows[0].starts_with(r#"call = "${acme}.Reader(mode='safe', pure=True).read($*)""#), "{rows:?}");
}

#[test]
fn a_like_name_or_body_is_a_successor_and_an_unlike_one_is_not() {
    let body =
        "(rows):\n    total = sum(row.amount for row in rows)\n    return round(total / len(rows), DIGITS)\n";
    let old = format!(
        "def mean{body}def fetchAll(): ...\ndef zebra(): ...\nclass Page:\n    def getTitle(self): ...\n"
    );
    let new = format!(
        "def average{body}def fetch_all(): ...\nclass Page:\n    @property\n    def title(self): ...\n"
    );
    let upgrade = Upgrade::new(&old, &new);
    assert_eq!(upgrade.best("acme.mean"), r#"to = "acme.average""#);
    assert_eq!(upgrade.best("acme.fetchAll"), r#"to = "acme.fetch_all""#);
    assert_eq!(upgrade.best("acme.Page.getTitle"), r#"call = "$self.title"; only = "calls""#);
    assert_eq!(upgrade.best("acme.zebra"), "");
}

#[test]
fn a_property_that_became_a_method_is_called_or_replaced() {
    let old = "class Time:\n    @property\n    def stamp(self): ...\n";
    let new = "class Time:\n    def stamp(self): ...\n    @property\n    def int_stamp(self):\n        return int(self.stamp())\n";
    let gap = Gap::Member { class: "acme.Time".into(), word: "stamp".into() };
    let expected = [r#"to = "int_stamp"; only = "reads""#, r#"value = "$self.stamp()"; only = "reads""#];
    assert_eq!(Upgrade::new(old, new).rows(&gap, ""), expected);
    assert!(Upgrade::new(new, new).rows(&gap, "").iter().all(|row| !row.contains("stamp()")));
}

#[test]
fn a_module_is_found_by_its_names() {
    let code = "class Get: ...\nclass Post: ...\n";
    let upgrade =
        Upgrade::new(&format!("# file: acme/net.py\n{code}"), &format!("# file: acme/web.py\n{code}"));
    assert_eq!(upgrade.rows(&Gap::Module("acme.net".into()), ""), [r#"to = "acme.web""#]);
}

#[test]
fn the_standard_library_is_compared_like_any_package() {
    let kept = "# file: ../codes.py\ndef encodebytes(data): ...\n";
    let upgrade =
        Upgrade::new(&format!("{kept}def encodestring(data):\n    return encodebytes(data)\n"), kept);
    assert_eq!(upgrade.best("codes.encodestring"), r#"to = "codes.encodebytes""#);
    assert_eq!(package_of(&Gap::Name("codes.encodestring".into()), &upgrade.packages()).unwrap(), "python");
}

#[test]
fn introspection_fills_in_for_a_compiled_module() {
    let upgrade = Upgrade::only_new("# file: acme/fast.so\n");
    let members = vec!["to_bytes".to_owned(), "other".to_owned()];
    let seen = Seen {
        side: Side::After,
        name: "acme.fast".into(),
        members,
        defined: None,
        literal: None,
        doc: None,
    };
    let hints = Hints { seen: vec![seen], ..Hints::default() };
    let rows = propose(&Gap::Name("acme.fast.toBytes".into()), &upgrade.packages(), &hints);
    assert_eq!(rows[0].change.to, ["acme.fast.to_bytes"]);
}

#[test]
fn a_draft_loads_whatever_the_library_says() {
    let old = "def keep(): ...\nsame = keep\n@deprecated('''\x1b[2J \"\"\" ``` $''')\ndef gone():\n    a()\n    b()\n\
               # file: acme/net.py\nclass Get: ...\nclass Post: ...\n";
    let packages =
        &Upgrade::new(old, "def keep(): ...\n# file: acme/web.py\nclass Get: ...\nclass Post: ...\n");
    let text = table("acme", "acme", &draft("acme", &packages.packages()));
    let loaded = Table::parse(&text).unwrap();
    let said: Vec<_> = loaded.changes.iter().map(|row| (row.names[0].as_str(), row.to.join(" "))).collect();
    assert_eq!(
        said,
        [("acme.gone", "".into()), ("acme.net", "acme.web".into()), ("acme.same", "acme.keep".into())]
    );
    assert!(loaded.changes.iter().all(|row| row.removed.as_deref() == Some("2.0")) && !text.contains('\x1b'));
}

#[test]
fn an_explanation_has_both_signatures() {
    let upgrade = Upgrade::new("def get(url, timeout_s=1): ...\n", "def get(url, timeout=1): ...\n");
    assert_eq!(
        explain(&Gap::Arguments { callee: "acme.get".into() }, &upgrade.packages()),
        "In the old version (acme 1.0), `acme.get` is `def get(url, timeout_s=1)`.\n\
         In the new version (acme 2.0rc1), `acme.get` is `def get(url, timeout=1)`.\n\
         A guess: `timeout_s` is now `timeout`. The two signatures differ in this way."
    );
}

#[test]
fn an_expression_in_a_note_becomes_a_template() {
    let kept = "class Book:\n    pages = []\n";
    let old = format!(
        "{kept}    def count(self):\n        deprecate('count', 'len(book.pages)')\n        a()\n        b()\n\
         \x20   @deprecated('Use book.pages[number]')\n    def page(self, index):\n        a()\n        b()\n"
    );
    let upgrade = Upgrade::new(&old, kept);
    assert_eq!(upgrade.best("acme.Book.count"), r#"call = "${:len}($self.pages)""#);
    assert_eq!(upgrade.best("acme.Book.page"), r#"call = "$self.pages[$index]"; parameters = "index""#);
}

#[test]
fn a_function_that_still_works_has_no_successor_whatever_it_raises() {
    let code =
        "def check(value):\n    '''See `checker`.'''\n    raise Invalid(value)\ndef checker(value): ...\n";
    let gap = Gap::Name("acme.check".into());
    for upgrade in [Upgrade::new(code, code), Upgrade::only_new(code)] {
        assert_eq!(upgrade.rows(&gap, "3 is not valid for `checker`"), [""; 0]);
        assert_eq!(upgrade.rows(&gap, "`check` is deprecated, use `checker`"), [r#"to = "acme.checker""#]);
    }
}

#[test]
fn an_assertion_is_not_replaced_by_a_like_one() {
    let upgrade = Upgrade::only_new("def assert_not_close(a, b): ...\ndef assert_same(a, b): ...\n");
    assert_eq!(upgrade.best("acme.assert_close"), "");
    assert_eq!(upgrade.best("acme.assertSame"), r#"to = "acme.assert_same""#);
}

#[test]
fn a_new_docstring_may_look_back_on_the_old_name() {
    let new =
        "def mark(f):\n    '''Marks.\n\n    Replaces ``tag``.'''\ndef other():\n    '''Reads a ``tag``.'''\n";
    assert_eq!(Upgrade::only_new(new).rows(&Gap::Name("acme.tag".into()), ""), [r#"to = "acme.mark""#]);
}

#[test]
fn a_class_keeps_its_history_when_its_module_is_renamed() {
    let kept = "class Box:\n    def all(self): ...\n";
    let old = format!("# file: acme/box.py\n{kept}    def every(self):\n        return self.all()\n");
    let upgrade = Upgrade::new(&old, &format!("# file: acme/_box.py\n{kept}"));
    assert_eq!(upgrade.best("acme._box.Box.every"), r#"to = "all""#);
}

#[test]
fn the_old_version_number_is_never_copied() {
    let old = "__version__ = '1.0'\nVERSION = '1.0'\n";
    let upgrade = Upgrade::new(old, "# file: ../importlib/metadata.py\n");
    assert_eq!(upgrade.best("acme.__version__"), r#"value = '${importlib.metadata}.version("acme")'"#);
    assert_eq!(upgrade.best("acme.VERSION"), "");
}

#[test]
fn a_patched_import_follows_the_module_and_not_its_source() {
    let standard = "# file: ../clocks.py\ndef now(): ...\n";
    let old = format!("from clocks import now\n{standard}");
    let (gap, error) = (Gap::Name("acme.now".into()), "<module 'acme'> does not have the attribute 'now'");
    let renamed = Upgrade::new(&old, &format!("from clocks import now as clock_now\n{standard}"));
    assert_eq!(renamed.rows(&gap, error), [r#"to = "clock_now""#]);
    assert_eq!(Upgrade::new(&old, standard).rows(&gap, error), [""; 0]);
}
