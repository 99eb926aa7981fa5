use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Type};

rule! {
    /// Guesses at calls where Python 3's library refuses what Python 2's let pass.
    ///
    /// `time.mktime` and its like need a tuple, `random.sample` and `random.choice` a sequence, and a config parser
    /// refuses repeated keys and stray `%` signs and keeps comments after values. `truncate` no longer moves the
    /// position. `HTMLParser` resolves character references itself, and its subclasses must call `__init__`.
    ///
    /// ```python2
    /// import time
    ///
    /// def stamp(fields):
    ///     return time.mktime(fields)
    /// ```
    ///
    /// ```python
    /// import time
    ///
    /// def stamp(fields):
    ///     return time.mktime(tuple(fields))
    /// ```
    id: "stricter-library",
    risk: "Each guess restores the old behaviour, which may hide a mistake in the data.",
    kinds: &["call"],
    triggers: &["time", "random", "ConfigParser", "truncate", "HTMLParser"],
    dialects: &["python2"],
    on_failure: true,
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|it| it.list.is("argument_list"))?;
    let name = call.callee.field("attribute").unwrap_or(call.callee).text();
    let convert = |module: &str, index: usize, class: &str, symptoms: &[&str]| {
        let value =
            *call.positional().get(index).filter(|_| call.callee.means(&format!("{module}.{name}")))?;
        let fix = Fix::speculative(format!("Pass a {class}")).wrap(value, code![builtin(class), "("], ")");
        let is_converted = Type::of(value) == Some(if class == "tuple" { Type::Tuple } else { Type::List });
        (!is_converted).then(|| vec![fix.symptoms(symptoms)])
    };
    let fixes = match name {
        "mktime" | "asctime" => convert("time", 0, "tuple", &["Tuple or struct_time argument required"])?,
        "strftime" => convert("time", 1, "tuple", &["Tuple or struct_time argument required"])?,
        "sample" | "choice" => {
            convert("random", 0, "list", &["Population must be a sequence", "not subscriptable"])?
        }
        "ConfigParser" | "RawConfigParser" | "SafeConfigParser" => lenient_parser(call)?,
        "truncate" => vec![rewind(call.method()?)?],
        "__init__" => vec![keep_references(call)?],
        "reset" => vec![initialise(call.method()?)?],
        _ => return None,
    };
    Some(Finding::new(node, format!("`{name}` is stricter in Python 3")).fixes(fixes))
}

fn lenient_parser(call: Call) -> Option<Vec<Fix>> {
    call.callee.qualified().filter(|it| it.starts_with("configparser."))?;
    let options: [(&str, &str, &[&str]); 3] = [
        ("strict", "False", &["DuplicateOptionError", "DuplicateSectionError"]),
        ("interpolation", "None", &["InterpolationSyntaxError", "invalid interpolation syntax"]),
        ("inline_comment_prefixes", "\";\"", &[" ;"]),
    ];
    let fix = |(keyword, value, symptoms): (&str, &str, &[&str])| {
        let fix = Fix::speculative(format!("Pass `{keyword}={value}`")).symptoms(symptoms);
        match call.arguments().last() {
            Some(last) => fix.insert_after(*last, format!(", {keyword}={value}")),
            None => fix.insert_before(Span::at(call.node.end() - 1), format!("{keyword}={value}")),
        }
    };
    Some(options.into_iter().filter(|(keyword, ..)| call.keyword(keyword).is_none()).map(fix).collect())
}

fn rewind(method: Method) -> Option<Fix> {
    let ([size], statement) =
        (method.call.exactly()?, method.call.node.parent()?.of_kind("expression_statement")?);
    let mut neighbours = [statement.previous_part(), statement.next_part()].into_iter().flatten();
    let line = format!("{}.seek({})\n{}", method.receiver.text(), size.text(), statement.indent()?);
    let fix = Fix::speculative("Seek there too")
        .insert_before(statement, line)
        .symptoms(&["\\x00", "AssertionError"]);
    (!neighbours.any(|it| it.text().contains(".seek("))).then_some(fix)
}

/// `HTMLParser.__init__` used to do nothing but call `reset`.
fn initialise(method: Method) -> Option<Fix> {
    let function = method.call.node.scope().field("name").filter(|it| it.text() == "__init__")?;
    let bases = function.enclosing("class_definition")?.field("superclasses")?;
    let base =
        bases.parts().find(|it| it.means("html.parser.HTMLParser") && method.receiver.text() == "self")?;
    let fix = Fix::speculative("Call `__init__`").symptoms(&["convert_charrefs"]);
    Some(fix.replace(method.call.node, code![base, ".__init__(self, convert_charrefs=False)"]))
}

/// Otherwise a subclass's `handle_charref` and `handle_entityref` are never called.
fn keep_references(call: Call) -> Option<Fix> {
    let [this] = call.exactly().filter(|_| call.callee.means("html.parser.HTMLParser.__init__"))?;
    let fix = Fix::speculative("Pass `convert_charrefs=False`").symptoms(&["AssertionError", "&"]);
    Some(fix.insert_after(this, ", convert_charrefs=False"))
}
