//! What a table may say, and the error for what it may not.

use recoat_table::{Excerpt, Grade, Kind, MOST_BYTES, MOST_ROWS, Table, Version, template};
use serde_json::json;

const HEADER: &str = "schema = 1\nname = \"acme\"\npackage = \"acme\"\n";

const ACME: &str = r#"schema = 1
name = "acme"                     # the plugin's name
package = "acme"                  # whose version decides; "python" for the standard library

[[change]]
id = "connect"
name = "acme.db.connect"          # however it is imported, aliased or re-exported
to = "acme.store.open"
keywords = { timeout_s = "timeout" }
removed = "2.0"                   # required from this version on

[[change]]
id = "fetch-all"
name = "acme.Client.fetch_all"    # on instances, on subclasses, and in overrides
to = "acme.Client.list"
deprecated = "1.4"
removed = "2.0"
"#;

/// A table of one row, whose first key is on line 5.
fn with_row(row: &str) -> Result<Table, recoat_table::Error> {
    Table::parse(&format!("{HEADER}[[change]]\n{row}"))
}

#[test]
fn each_row_is_a_rule_with_docs_and_triggers() {
    let manifest = Table::parse(ACME).unwrap().manifest();
    assert_eq!(manifest["languages"], json!(["python"]));
    assert_eq!(manifest["capabilities"], json!({ "read": [], "edit": [] }));
    let [connect, fetch_all] = &manifest["rules"].as_array().unwrap()[..] else { panic!("{manifest}") };
    assert_eq!(connect["words"], json!(["connect", "timeout_s", "db"]));
    assert_eq!(
        connect["docs"],
        "Finds `acme.db.connect`. Use `acme.store.open`. `timeout_s` is now `timeout`.\n\n\
         acme 2.0 removed it. Its fixes are safe."
    );
    assert_eq!((&fetch_all["id"], &fetch_all["words"]), (&json!("fetch-all"), &json!(["fetch_all"])));
}

#[test]
fn a_call_gets_only_the_rows_that_it_asks_for() {
    let options = Table::parse(ACME).unwrap().options_for(&["fetch-all"]);
    let [(_, header), (_, rows)] = &options[..] else { panic!("{options:?}") };
    let excerpt = Excerpt::read(header, rows).unwrap();
    let [line] = &excerpt.lines().collect::<Vec<_>>()[..] else { panic!("{rows}") };
    assert_eq!(line.words().collect::<Vec<_>>(), ["Client", "fetch_all"]);
    let change = line.decode().unwrap();
    assert_eq!((excerpt.package.as_str(), change.kind, change.grade), ("acme", Kind::Member, Grade::Safe));
}

#[test]
fn a_short_row_is_filled_in() {
    let rows = r#"removed = "3"
change = [
    { name = "acme.{Map, FrozenSet}", to = "acme.abc.*" },
    { name = "acme.HTTPClient.getAll", to = "all", deprecated = "2.1" },
]"#;
    let table = Table::parse(&format!("{HEADER}{rows}")).unwrap();
    let [moved, renamed] = &table.changes[..] else { panic!() };
    assert_eq!(moved.successors(&moved.names[1]), ["acme.abc.FrozenSet"]);
    assert_eq!((moved.id.as_str(), moved.removed.as_deref()), ("map", Some("3")));
    assert_eq!(renamed.successors(&renamed.names[0]), ["acme.HTTPClient.all"]);
    assert_eq!((renamed.id.as_str(), renamed.removed.as_deref()), ("httpclient-get-all", None));
}

#[test]
fn a_bad_row_is_an_error_that_names_its_line() {
    let cases = [
        ("name = 'a.b'\nkeyword = {}", "line 6: unknown key `keyword`; did you mean `keywords`?"),
        ("to = 'a.b'", "line 4: a row needs a `name` or a `module`"),
        ("name = 'a.b'", "line 4: the row says nothing of what changed; add `to` or `advice`"),
        ("name = 'a b'", "line 5: \"a b\" is not a full name, such as `acme.db.connect`"),
        ("name = 'a.{b'", "line 5: in `name`, a `{` has no `}`"),
        ("name = 'a.b'\nto = 'c()'", "line 6: \"a.c()\" is not a valid successor"),
        (
            "name = 'a.b'\nto = 'b'",
            "line 6: `to` is the old name `a.b`; leave it out if only the arguments changed",
        ),
        ("name = 'a.b'\nremoved = 2.0", "line 6: `removed` must be a string, in quotes"),
        (
            "name = 'a.b'\nremoved = '2.x'",
            "line 6: \"2.x\" is not a version; write only numbers, such as \"2.0\"",
        ),
        ("name = 'a.b'\ndeprecated = '1.10'\nremoved = '1.9'", "line 7: `removed` is before `deprecated`"),
        ("name = 'a.b'\ncall = 'f($0'", "line 6: in the template \"f($0\", a `)` is missing"),
        (
            "name = 'a.b'\ncall = 'f($x)'",
            "line 6: in the template \"f($x)\", `$x` is not one of the row's `parameters`",
        ),
        ("name = 'a.b'\nvalue = '$0'", "line 6: in the template \"$0\", only `call` can use arguments"),
        ("name = 'a.b'\norder = ['x']", "line 6: `order` needs `parameters`, which gives the old order"),
        ("module = 'a'\ndrop = 'x'", "line 6: a row with `module` cannot have `drop`"),
        (
            "name = 'a.b'\nto = 'c'\n[[change]]\nid = 'a-b'\nname = 'a.d'\nto = 'e'",
            "line 8: the row on line 4 has the id `a-b` too; give this one another `id`",
        ),
        (
            "name = 'a.b'\nto = 'c'\nrequires = 'x @ https://example.com/x.whl'",
            "line 7: `requires` must be a package and a range, such as \"acme-store>=1.0\" or \"acme-store@^1.0\"",
        ),
    ];
    for (row, expected) in cases {
        assert_eq!(with_row(row).unwrap_err().to_string(), expected);
    }
    assert_eq!(with_row("name = 'a.b'\nto = ").unwrap_err().line, 6);
}

#[test]
fn a_newer_schema_asks_for_an_upgrade_whatever_keys_it_has() {
    let error = Table::parse("schema = 2\nnovelty = true").unwrap_err();
    assert_eq!(error.message, "it has schema 2, which this Recoat does not know; upgrade Recoat");
}

#[test]
fn a_table_past_its_limits_is_refused() {
    let rows = |count| {
        let row = |number| format!("[[change]]\nname = 'a.b{number}'\nto = 'c'\n");
        Table::parse(&[HEADER.to_owned()].into_iter().chain((0..count).map(row)).collect::<String>())
    };
    assert_eq!(rows(MOST_ROWS).unwrap().changes.len(), MOST_ROWS);
    assert_eq!(rows(MOST_ROWS + 1).unwrap_err().message, "a table may have at most 2000 rows");
    let long = Table::parse(&"#".repeat(MOST_BYTES + 1));
    assert_eq!(long.unwrap_err().message, "a table may have at most 1048576 bytes");
    let braces = with_row(&format!("name = 'a.{}'", "{b,c}".repeat(40)));
    assert_eq!(braces.unwrap_err().message, "in `name`, the braces stand for more than 256 names");
}

#[test]
fn versions_compare_by_their_numbers() {
    let version = |text| Version::parse(text).unwrap();
    assert!(version("1.9") < version("1.10"));
    for same in ["2.0.0", "2.0rc1", "v2.0.0-beta.1", "2.0.dev3"] {
        assert_eq!(version(same), version("2"), "{same}");
    }
    assert_eq!(Version::parse("latest"), None);
}

#[test]
fn a_template_is_described_without_its_notation() {
    assert_eq!(
        template::describe("${:len}(${os.path}.join($0, $*), '$$')"),
        "len(os.path.join(a, ...), '$')"
    );
    assert_eq!(template::outline("f(a + b)[')'] or $0").unwrap(), "f or x");
}
