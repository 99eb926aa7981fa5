//! What becomes of a call's arguments.

use recoat_derive::{Gap, Hints, propose, table};

use crate::Upgrade;

fn keyword(callee: &str, keyword: &str) -> Gap {
    Gap::Keyword { callee: callee.into(), keyword: keyword.into() }
}

fn reshaped(old: &str, new: &str) -> Vec<String> {
    let upgrade = Upgrade::new(&format!("def get({old}): ...\n"), &format!("def get({new}): ...\n"));
    upgrade.rows(&Gap::Arguments { callee: "acme.get".into() }, "")
}

#[test]
fn a_keyword_is_renamed_before_it_is_dropped() {
    let class = |list: &str| format!("class Client:\n    def __init__(self, {list}): ...\n");
    let upgrade = Upgrade::new(&class("*, proxies=None, strict=True"), &class("*, proxy=None, retries=0"));
    assert_eq!(
        upgrade.rows(&keyword("acme.Client", "proxies"), "")[..2],
        [r#"keywords = { proxies = "proxy" }"#, r#"drop = "proxies""#]
    );
    assert_eq!(upgrade.rows(&keyword("acme.Client", "strict"), ""), [r#"drop = "strict""#]);
}

#[test]
fn the_old_code_shows_where_a_keyword_went() {
    let old = "def get(url, check=True, wait=None, limit=None, options=None):\n\
               \x20   limit = wait\n    options.setdefault('verify', check)\n";
    let upgrade = Upgrade::new(old, "def get(url, limit=None, options=None, **rest): ...\n");
    assert_eq!(upgrade.rows(&keyword("acme.get", "wait"), "")[0], r#"keywords = { wait = "limit" }"#);
    assert!(
        upgrade.rows(&keyword("acme.get", "check"), "")[0].contains(r#"get($*, options={"verify": $check})"#)
    );
}

#[test]
fn two_signatures_give_one_row_for_all_calls() {
    assert_eq!(reshaped("a, b", "b, a"), [r#"parameters = ["a", "b"]; order = ["b", "a"]"#]);
    assert_eq!(reshaped("a, b=1", "a, *, b=1"), [r#"parameters = ["a", "b"]; order = "a""#]);
    assert_eq!(reshaped("a, b", "a"), [r#"parameters = ["a", "b"]; drop = "b""#]);
    assert_eq!(
        reshaped("a, kind=str", "a, kind"),
        [r#"parameters = ["a", "kind"]; add = { kind = "${:str}" }"#]
    );
    assert_eq!(reshaped("a", "a, context"), [r#"parameters = "a"; add = { context = "context" }"#]);
    assert_eq!(reshaped("a=1", "a=2"), [r#"parameters = "a"; defaults = { a = "1" }"#]);
    assert!(reshaped("a, b='x'", "a, b=\"x\", c=None").is_empty());
}

#[test]
fn without_the_old_version_the_error_shows_that_a_parameter_takes_only_keywords() {
    let upgrade = Upgrade::only_new("def get(a, *, b=1): ...\n");
    let rows = upgrade.rows(
        &Gap::Arguments { callee: "acme.get".into() },
        "get() takes 1 positional argument but 2 were given",
    );
    assert_eq!(rows, [r#"parameters = ["a", "b"]; order = "a""#]);
}

#[test]
fn rows_for_one_function_become_one() {
    let upgrade = Upgrade::new("def get(*, timeout_s=1, strict=True): ...\n", "def get(*, timeout=1): ...\n");
    let best = |word| propose(&keyword("acme.get", word), &upgrade.packages(), &Hints::default()).remove(0);
    let loaded =
        recoat_table::Table::parse(&table("t", "acme", &[best("timeout_s"), best("strict")])).unwrap();
    let [row] = &loaded.changes[..] else { panic!("{:?}", loaded.changes) };
    assert_eq!(row.keywords, [("timeout_s".to_owned(), "timeout".to_owned())]);
    assert_eq!(row.drop, ["strict"]);
}

#[test]
fn a_keyword_is_followed_to_the_function_or_the_field_that_takes_it() {
    let code = |word: &str| {
        format!(
            "def _send(url, {word}=1): ...\ndef get(url, **rest): ...\nclass Base:\n    def __init__(self, {word}=1): ...\n\
             class Client(Base):\n    def __init__(self, **rest): ...\n@dataclass\nclass Plan:\n    {word}: int = 1\n"
        )
    };
    let error = "_send() got an unexpected keyword argument 'wait'";
    for upgrade in [Upgrade::new(&code("wait"), &code("wait_time")), Upgrade::only_new(&code("wait_time"))] {
        for (callee, error) in [("acme.get", error), ("acme.Client", ""), ("acme.Plan", "")] {
            let rows = upgrade.rows(&keyword(callee, "wait"), error);
            assert_eq!(rows[0], r#"keywords = { wait = "wait_time" }"#, "{callee}");
        }
    }
}

#[test]
fn a_keyword_that_is_still_taken_is_not_dropped() {
    let upgrade = Upgrade::only_new("def get(url, strict=False): ...\n");
    assert_eq!(upgrade.rows(&keyword("acme.get", "strict"), "unknown host in strict mode"), [""; 0]);
}
