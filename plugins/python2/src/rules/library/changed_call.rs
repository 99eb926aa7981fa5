use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str, Type, classes, is_guarded, remove_items, target};

rule! {
    /// Finds calls to the standard library with arguments that only Python 2 accepts.
    ///
    /// Each raises `TypeError` or `ValueError`. The rule knows the characters to delete in `str.translate`,
    /// `encoding` in `json`, `unicode` in `gettext.install`, `bufsize` in `tempfile`, the type code `c` of `array`,
    /// `raw` and `vars` by position in a config parser's `get`, `hmac.new` without a digest, and `types.CodeType`.
    ///
    /// ```python2
    /// import json
    ///
    /// print(json.dumps(number.translate(None, "- "), encoding="utf-8"))
    /// ```
    ///
    /// ```python
    /// import json
    ///
    /// print(json.dumps(number.translate(str.maketrans("", "", "- "))))
    /// ```
    id: "changed-call",
    risk: "`json` no longer decodes bytes for you. A value that is bytes still takes `translate`'s old arguments.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &["translate", "json", "install", "tempfile", "array", "onfigParser", "hmac", "CodeType", "new.code", "verbose"],
    dialects: &["python2"],
}

/// A function, a keyword that it no longer takes, and the new keyword if there is one.
const KEYWORDS: [(&str, &str, &str); 12] = [
    ("json.dump", "encoding", ""),
    ("json.dumps", "encoding", ""),
    ("json.JSONDecoder", "encoding", ""),
    ("json.JSONEncoder", "encoding", ""),
    ("gettext.install", "unicode", ""),
    ("tempfile.NamedTemporaryFile", "bufsize", "buffering"),
    ("tempfile.SpooledTemporaryFile", "bufsize", "buffering"),
    ("tempfile.TemporaryFile", "bufsize", "buffering"),
    ("threading.Condition", "verbose", ""),
    ("threading.Event", "verbose", ""),
    ("threading.RLock", "verbose", ""),
    ("threading.Thread", "verbose", ""),
];

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|it| it.list.is("argument_list") && !it.has_splat())?;
    let name = call.callee.field("attribute").unwrap_or(call.callee).text();
    let (what, fixes) = match name {
        "translate" => ("characters to delete", translate(call)?),
        "array" => ("the type code `c`", char_array(call)?),
        "get" => ("`raw` and `vars` by position", config_get(call)?),
        "new" | "HMAC" => ("a key without a digest", hmac(call)?),
        "CodeType" => ("Python 2's fields", code_object(call)?),
        _ => ("this keyword", keyword(call, name)?),
    };
    let finding = Finding::new(call.list, format!("Python 3's `{name}` does not take {what}"));
    (!is_guarded(node)).then(|| finding.fixes(fixes.into_iter().map(Fix::required)))
}

fn keyword(call: Call, name: &str) -> Option<Vec<Fix>> {
    let is_install = name == "install" && call.node.file().text().contains("gettext");
    let (_, old, new) = KEYWORDS.into_iter().find(|(function, old, _)| {
        function.ends_with(name) && call.keyword(old).is_some() && (is_install || call.callee.means(function))
    })?;
    let argument = call.keyword(old)?.parent()?;
    if !new.is_empty() {
        return Some(vec![Fix::safe(format!("Use `{new}`")).replace(argument.field("name")?, new)]);
    }
    let fix = Fix::risky(format!("Drop `{old}`"));
    Some(vec![
        remove_items(fix.clone(), &call.arguments(), &[argument]).unwrap_or_else(|| fix.delete(argument)),
    ])
}

fn translate(call: Call) -> Option<Vec<Fix>> {
    let receiver = call.method()?.receiver;
    let [table, unwanted] = call.exactly()?;
    if Type::of(receiver) == Some(Type::Bytes)
        || Type::of(unwanted) == Some(Type::Bytes)
        || receiver.qualified().is_some()
    {
        return None;
    }
    let made = Call::cast(table.binding().and_then(Binding::value).unwrap_or(table));
    let maker =
        made.map(|it| it.callee.text()).filter(|it| it.ends_with("maketrans") && !it.starts_with("bytes."));
    let arguments = Span::new(table.start(), unwanted.end());
    let fix = Fix::risky("Put them in the table");
    let text = match maker {
        _ if call.list.has_comment() => return None,
        None if table.is("none") => {
            fix.replace(arguments, code![builtin("str"), ".maketrans(\"\", \"\", ", unwanted, ")"])
        }
        None => return None,
        Some(_) => match Call::cast(table).and_then(Call::exactly) {
            Some([_, to]) => {
                fix.insert_after(to, code![", ", unwanted]).delete(Span::new(table.end(), unwanted.end()))
            }
            None => fix.replace(
                arguments,
                code!["{**", table, ", **", builtin("str"), ".maketrans(\"\", \"\", ", unwanted, ")}"],
            ),
        },
    };
    let literal = Str::cast(unwanted).filter(|it| it.body().is_ascii() && !it.is_unicode());
    let bytes =
        literal.map(|it| Fix::risky("Delete bytes").insert_before(it.node, "b").symptoms(&["not 'dict'"]));
    Some([text].into_iter().chain(bytes).collect())
}

fn char_array(call: Call) -> Option<Vec<Fix>> {
    let code = Str::cast(*call.positional().first()?)
        .filter(|it| it.body() == "c" && call.callee.means("array.array"))?;
    Some(
        ["u", "B"]
            .map(|new| Fix::risky(format!("Use the type code `{new}`")).replace(code.body_span(), new))
            .to_vec(),
    )
}

fn config_get(call: Call) -> Option<Vec<Fix>> {
    let arguments = Some(call.positional()).filter(|it| matches!(it.len(), 3 | 4))?;
    let receiver = call.method()?.receiver;
    let maker = match classes::of_self(receiver) {
        Some(class) if !classes::defines(class, "get") => classes::bases(class).next()?.qualified()?,
        _ => Call::cast(receiver.binding()?.value()?)?.callee.qualified()?,
    };
    let name = |fix: Fix, (argument, keyword): (&Node, &str)| fix.insert_before(*argument, keyword);
    let fix = arguments[2..].iter().zip(["raw=", "vars="]).fold(Fix::safe("Name the arguments"), name);
    maker.to_lowercase().starts_with("configparser.").then(|| vec![fix])
}

fn hmac(call: Call) -> Option<Vec<Fix>> {
    let last = *call.arguments().last().filter(|_| call.argument(2, "digestmod").is_none())?;
    let is_hmac = call.callee.means("hmac.new") || call.callee.means("hmac.HMAC");
    is_hmac.then(|| vec![Fix::safe("Name the old default, MD5").insert_after(last, ", digestmod=\"md5\"")])
}

/// The constructor's fields change with nearly every version, but a copy with changes needs only those.
fn code_object(call: Call) -> Option<Vec<Fix>> {
    const FIELDS: &str =
        "argcount nlocals stacksize flags code consts names varnames filename name firstlineno";
    let arguments = Some(call.positional())
        .filter(|it| matches!(it.len(), 12 | 14) && call.callee.means("types.CodeType"))?;
    let is_field =
        |it: &Node, field: &str| it.field("attribute").is_some_and(|it| it.text() == format!("co_{field}"));
    let original = Some(arguments[4])
        .filter(|it| is_field(it, "code") && target() >= (3, 8))
        .and_then(|it| it.field("object"));
    let Some(original) = original else { return Some(Vec::new()) };
    let is_same = |it: &Node, field: &str| {
        is_field(it, field) && it.field("object").is_some_and(|it| it.text() == original.text())
    };
    let changed = arguments.iter().zip(FIELDS.split(' ')).filter(|(it, field)| !is_same(it, field));
    let changes: Vec<String> = changed.map(|(it, field)| format!("co_{field}={}", it.text())).collect();
    let drop = |fix: Fix| fix.drop_import(import("types").name("CodeType")).drop_import(import("types"));
    let fix = Fix::risky("Use the code object's `replace`")
        .replace(call.node, code![original, ".replace(", changes.join(", "), ")"]);
    Some(Vec::from_iter((!call.node.has_comment()).then(|| drop(fix))))
}
