//! Fixes for old names whose successor depends on how they are used. Each takes the use and the old name.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Str, Type, operand, remove_statement};
use recoat_table_engine::template::rewrite;
use recoat_table_engine::{Hooks, Rewriter, Row};

use super::{dict_mixin, fallbacks};

pub const HOOKS: Hooks = Hooks {
    spares_import: |name, _| name.statement().is_some_and(fallbacks::is_spared),
    spares_use: fallbacks::is_use_spared,
    rewriter,
    import_instead,
    follows_exports: false,
    ..Hooks::DEFAULT
};

fn rewriter(row: Row) -> Option<Rewriter> {
    Some(match (row.owner(), row.word()) {
        ("commands", "getstatusoutput") => wait_status,
        ("itertools", "imap") => imap,
        ("new", "instancemethod") | ("types", "MethodType" | "UnboundMethodType") => method_type,
        ("operator", "__div__" | "div" | "__idiv__" | "idiv") => division,
        ("string", "maketrans") => maketrans,
        ("string", _) if row.change.id == "string-methods" => string_method,
        ("sys", "exc_clear" | "setdefaultencoding") => remove_call,
        ("sys", "exitfunc") => exitfunc,
        ("types", "InstanceType") => instance_type,
        ("types", "StringType" | "StringTypes") => string_type,
        ("UserDict", "DictMixin") => dict_mixin::fixes,
        _ => return None,
    })
}

fn import_instead(row: Row, variable: &Binding) -> Option<&'static str> {
    match row.name {
        "cStringIO" | "StringIO" if variable.name.contains("Bytes") => Some("io.BytesIO"),
        "commands.getstatusoutput" if !variable.uses.iter().copied().any(reads_status) => {
            Some("subprocess.getstatusoutput")
        }
        _ => None,
    }
}

fn imap(node: Node, _: &str) -> Vec<Fix> {
    let call = Call::of_callee(node).filter(|call| !call.node.has_comment());
    let fix = |new: &str| Fix::safe(format!("Use `{new}`")).required().replace(node, builtin(new));
    let is_callable = |function: &Node| function.is("lambda") || function.builtin().is_some();
    vec![match call.map(Call::arguments).as_deref() {
        Some([function, first, ..]) if function.is("none") => {
            fix("zip").delete(Span::new(function.start(), first.start()))
        }
        Some([function, ..]) if is_callable(function) => fix("map"),
        // A function that turns out to be `None` made tuples, and now raises.
        _ => fix("map").at_best(Grade::Risky),
    }]
}

/// A method no longer records a class, and one with no instance is the plain function.
fn method_type(node: Node, name: &str) -> Vec<Fix> {
    let call = Call::of_callee(node).filter(|call| !call.node.has_comment());
    let fix = Fix::risky("Use `types.MethodType`").required();
    let fix = match name {
        "MethodType" => fix,
        _ => fix.replace(node, code![import("types"), ".MethodType"]),
    };
    match call.and_then(|call| Some((call, call.exactly()?))) {
        Some((call, [function, instance, _])) if instance.is("none") => {
            vec![
                Fix::risky("Use the function itself")
                    .required()
                    .replace(call.node, operand(function, Precedence::Atom)),
            ]
        }
        Some((_, [_, instance, class])) => vec![fix.delete(Span::new(instance.end(), class.end()))],
        None if name == "MethodType" => Vec::new(),
        None if name == "UnboundMethodType" => {
            [fix].into_iter().chain(rewrite("${types}.FunctionType", &[], node)).collect()
        }
        None => vec![fix],
    }
}

fn string_method(node: Node, name: &str) -> Vec<Fix> {
    let name = name.trim_end_matches("fields");
    let call = Call::of_callee(node).filter(|call| call.list.is("argument_list"));
    let arguments = call.map(Call::arguments).unwrap_or_default();
    let subject = call.and_then(|call| call.positional().first().copied()).filter(|it| *it == arguments[0]);
    let head = call.zip(subject).map(|(call, subject)| {
        let end = arguments.get(1).map_or(call.node.end() - 1, |next| next.start());
        (Span::new(node.start(), end), subject)
    });
    let Some((head, subject)) = head.filter(|_| call.is_some_and(|it| !it.node.has_comment())) else {
        return Vec::from_iter(rewrite(&format!("${{:str}}.{name}"), &[], node));
    };
    // `string.zfill` took numbers too.
    let receiver = match name == "zfill" && Type::of(subject) != Some(Type::Str) {
        true => code![builtin("str"), "(", subject, ")"],
        false => code![operand(subject, Precedence::Atom)],
    };
    // Text has more blanks and more letters than Python 2's bytes had.
    let mut fix = Fix::risky(format!("Call the `{name}` method"))
        .required()
        .replace(head, code![receiver, ".", name, "("]);
    // Only `split` and `expandtabs` take their arguments by name.
    let keywords = arguments.iter().filter(|it| it.is("keyword_argument") && !name.ends_with("split"));
    let position = |keyword: &&Node| {
        let key = keyword.field("name").map_or("", Node::text);
        ["old", "new", "maxreplace", "table", "deletions"].iter().position(|parameter| *parameter == key)
    };
    let mut in_order: Vec<&Node> = keywords.clone().collect();
    in_order.sort_by_key(position);
    for (place, keyword) in keywords.zip(in_order) {
        fix = match keyword.field("value") {
            Some(value) if place == keyword => fix.delete(Span::new(keyword.start(), value.start())),
            Some(value) => fix.replace(*place, value),
            None => fix,
        };
    }
    vec![fix]
}

/// `operator.div` rounded down only where both operands were integers.
fn division(node: Node, name: &str) -> Vec<Fix> {
    let in_place = if name.contains("idiv") { "i" } else { "" };
    let [exact, floor] =
        ["truediv", "floordiv"].map(|function| format!("${{operator}}.{in_place}{function}"));
    let otherwise = if in_place.is_empty() { "a / b".to_owned() } else { format!("{exact}(a, b)") };
    let classic = format!(
        "lambda a, b: a // b if ${{:isinstance}}(a, int) and ${{:isinstance}}(b, int) else {otherwise}"
    );
    let operands = Call::of_callee(node).and_then(Call::exactly::<2>).map(|pair| pair.map(Type::of));
    // Two lambdas are never equal, so they cannot stand for a function that is looked up or compared.
    let is_compared = |other: Node| {
        let place = other.parent().filter(|parent| parent.is("tuple")).unwrap_or(other);
        other.text() == node.text()
            && (matches!(place.field_name(), "key" | "subscript")
                || place.parent().is_some_and(|parent| parent.is("comparison_operator")))
    };
    let templates = match operands {
        Some([Some(Type::Int), Some(Type::Int)]) => vec![floor],
        Some([Some(Type::Float), _] | [_, Some(Type::Float)]) => vec![exact],
        None if node.file().root().subtree().any(is_compared) => vec![exact, floor],
        _ => vec![classic, exact, floor],
    };
    templates
        .iter()
        .filter(|_| !node.is_target())
        .filter_map(|template| rewrite(template, &[], node))
        .collect()
}

/// `commands.getstatusoutput` gave the status as `wait` does, with the exit code in its second byte.
fn wait_status(node: Node, _: &str) -> Vec<Fix> {
    let template = if reads_status(node) {
        "lambda command: next((code << 8 if code > 0 else -code, output) \
         for code, output in [${subprocess}.getstatusoutput(command)])"
    } else {
        "${subprocess}.getstatusoutput"
    };
    Vec::from_iter(rewrite(template, &[], node))
}

/// Whether a use of `getstatusoutput` may want more of the status than whether it is zero.
fn reads_status(function: Node) -> bool {
    let Some(call) = Call::of_callee(function) else { return true };
    let tests_for_zero = |usage: &Node| {
        let is_zero_test = |parent: Node| match parent.kind() {
            "comparison_operator" => parent.parts().any(|operand| operand.text() == "0"),
            kind => kind == "not_operator",
        };
        usage.wrapped().field_name() == "condition" || usage.parent().is_some_and(is_zero_test)
    };
    if let Some(item) = call.node.fills("subscript", "value") {
        return item.field("subscript").is_none_or(|index| index.text() != "1") && !tests_for_zero(&item);
    }
    let targets = call.node.fills("assignment", "right").and_then(|assignment| assignment.field("left"));
    let status = targets.filter(|left| left.kind().contains("pattern")).and_then(|left| left.parts().next());
    match status.and_then(Node::binding) {
        Some(variable) => !variable.uses.iter().all(tests_for_zero),
        None => !call.node.parent().is_some_and(|parent| parent.is("expression_statement")),
    }
}

fn maketrans(node: Node, _: &str) -> Vec<Fix> {
    let arguments = Call::of_callee(node).map(Call::positional).unwrap_or_default();
    let as_bytes = |fix: Fix, argument: &Node| match Str::all(*argument) {
        Some(all) if all.iter().all(|it| it.is_bytes()) => fix,
        Some(all) if all.iter().all(|it| it.body().is_ascii() && !it.is_unicode()) => {
            all.iter().fold(fix, |fix, literal| fix.insert_before(literal.node, "b"))
        }
        _ if Precedence::of(*argument) == Precedence::Atom => {
            fix.insert_after(*argument, ".encode(\"latin-1\")")
        }
        _ => fix.wrap(*argument, "(", ").encode(\"latin-1\")"),
    };
    let text = rewrite("${:str}.maketrans", &[], node);
    let bytes = rewrite("${:bytes}.maketrans", &[], node).map(|fix| {
        arguments.iter().fold(fix, as_bytes).symptoms(&["a bytes-like object is required, not 'dict'"])
    });
    let is_binary = arguments.iter().any(|it| Type::of(*it) == Some(Type::Bytes));
    if is_binary { Vec::from_iter(bytes) } else { text.into_iter().chain(bytes).collect() }
}

fn remove_call(node: Node, _: &str) -> Vec<Fix> {
    let statement =
        Call::of_callee(node).and_then(|call| call.node.parent()?.of_kind("expression_statement"));
    let fix = match statement.filter(|it| !it.has_comment()) {
        Some(statement) => Some(remove_statement(Fix::risky("Remove the call").required(), statement)),
        None => rewrite("lambda *args: None", &[], node).filter(|_| !node.is_target()),
    };
    Vec::from_iter(fix)
}

fn exitfunc(node: Node, _: &str) -> Vec<Fix> {
    let assignment = node
        .fills("assignment", "left")
        .filter(|it| it.parent().is_some_and(|it| it.is("expression_statement")));
    let function =
        assignment.and_then(|it| it.field("right")).filter(|it| !it.is("assignment") && !it.is("none"));
    let fix = |function: Node| {
        let fix = Fix::risky("Use `atexit.register`").required().insert_after(function, ")");
        fix.replace(Span::new(node.start(), function.start()), code![import("atexit"), ".register("])
    };
    Vec::from_iter(function.map(fix))
}

/// Whether the node is the class, or one of the classes, that `isinstance` asks about.
fn is_checked_class(node: Node) -> bool {
    let classes = node.parent().filter(|it| it.is("tuple")).unwrap_or(node);
    Call::of_argument(classes).is_some_and(|(call, index)| {
        index == 1 && matches!(call.callee.builtin(), Some("isinstance" | "issubclass"))
    })
}

fn string_type(node: Node, name: &str) -> Vec<Fix> {
    let templates: &[&str] = match (name, is_checked_class(node)) {
        ("StringType", true) => &["${:str}", "(${:str}, ${:bytes})", "${:bytes}"],
        ("StringType", false) => &["${:str}", "${:bytes}"],
        (_, true) => &["${:str}", "(${:str}, ${:bytes})"],
        (_, false) => &["(${:str},)", "(${:str}, ${:bytes})"],
    };
    templates.iter().filter_map(|it| rewrite(it, &[], node)).collect()
}

/// No object is an instance of a classic class any more, but the code may have meant any instance at all.
fn instance_type(node: Node, _: &str) -> Vec<Fix> {
    let has_attributes = |subject: Node, at: Node| rewrite("${:hasattr}($0, \"__dict__\")", &[subject], at);
    if let Some((call, 1)) = Call::of_argument(node).filter(|(call, _)| call.callee.is_builtin("isinstance"))
    {
        let other = call.exactly().and_then(|[subject, _]| has_attributes(subject, call.node));
        return other.into_iter().chain(rewrite("()", &[], node)).collect();
    }
    let comparison = node.parent().filter(|it| it.is("comparison_operator") && it.parts().count() == 2);
    let guess = comparison.and_then(|asked| {
        let [subject] =
            Call::cast(asked.parts().next()?).filter(|it| it.callee.is_builtin("type"))?.exactly()?;
        match asked.field("operators")?.text() {
            "is" | "==" => has_attributes(subject, asked),
            "is not" | "!=" | "<>" => rewrite("not ${:hasattr}($0, \"__dict__\")", &[subject], asked),
            _ => None,
        }
    });
    guess.into_iter().chain(rewrite("${:object}", &[], node)).collect()
}
