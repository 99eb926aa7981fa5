use recoat_sdk::python::remove_items;
use recoat_table_engine::{Hooks, Rewriter, Row};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("six", HOOKS);

const HOOKS: Hooks = Hooks {
    rewriter,
    // `version-check` removes the whole branch.
    spares_use: |node, row| {
        row.word().starts_with("PY") && node.ancestors().any(|outer| outer.field_name() == "condition")
            || node.field_name() == "condition"
    },
    follows_exports: false,
    ..Hooks::DEFAULT
};

rule! {
    /// Finds uses of six in a project that runs only on Python 3.
    ///
    /// ```python
    /// import six
    ///
    /// class Node(six.with_metaclass(Registered, Base)):
    ///     def names(self, table):
    ///         return [key for key, _ in six.iteritems(table) if isinstance(key, six.string_types)]
    /// ```
    ///
    /// ```python
    /// class Node(Base, metaclass=Registered):
    ///     def names(self, table):
    ///         return [key for key, _ in table.items() if isinstance(key, str)]
    /// ```
    ///
    /// It leaves six among the project's dependencies.
    ///
    #[doc = docs!()]
    id: "six",
    default: false,
    on_request: true,
    severity: Severity::Info,
    dialects: &["python3"],
    kinds: &["import_statement", "import_from_statement"],
    words: WORDS,
}

fn check(statement: Node) -> Vec<Finding> {
    if project::oldest_python() < (3, 0) {
        return Vec::new();
    }
    urllib_import(statement).map_or_else(|| TABLE.findings(statement), |finding| vec![finding])
}

fn rewriter(row: Row) -> Option<Rewriter> {
    Some(match row.word() {
        "iteritems" | "iterkeys" | "itervalues" | "iterlists" => {
            |usage, word| Vec::from_iter(iterate(usage, word))
        }
        "string_types" | "integer_types" | "class_types" => |usage, word| vec![types(usage, word)],
        "b" => |usage, _| Vec::from_iter(bytes(usage)),
        "with_metaclass" => |usage, _| Vec::from_iter(with_metaclass(usage)),
        "add_metaclass" => |usage, _| Vec::from_iter(add_metaclass(usage)),
        "raise_from" => |usage, _| Vec::from_iter(raise_from(usage)),
        "urllib" => |usage, _| Vec::from_iter(urllib_module(usage)),
        "python_2_unicode_compatible" => {
            |usage, _| Vec::from_iter(bodies::remove_decorator(Fix::safe("Remove the decorator"), usage))
        }
        _ => return None,
    })
}

/// Replaces a call of one argument with that argument, and the code that follows it.
fn unwrap(fix: Fix, call: Call, suffix: &str) -> Option<Fix> {
    let [inner] = call.exactly().filter(|[inner]| *inner != call.list && !call.list.has_comment())?;
    let is_atom = operand(inner, Precedence::Atom).len() == inner.text().len();
    let (open, close) = if is_atom { ("", "") } else { ("(", ")") };
    let fix = fix.replace(Span::new(call.node.start(), inner.start()), open);
    Some(fix.replace(Span::new(inner.end(), call.node.end()), code![close, suffix]))
}

fn iterate(usage: Node, word: &str) -> Option<Fix> {
    let (call, method) = (Call::of_callee(usage)?, word.trim_start_matches("iter"));
    let consumers = [
        "all",
        "any",
        "dict",
        "enumerate",
        "frozenset",
        "list",
        "max",
        "min",
        "set",
        "sorted",
        "sum",
        "tuple",
    ];
    let is_consumed = matches!(call.node.parent()?.kind(), "for_statement" | "for_in_clause")
        || Call::of_argument(call.node)
            .is_some_and(|(outer, _)| outer.callee.builtin().is_some_and(|name| consumers.contains(&name)));
    let fix = Fix::safe(format!("Use `{method}`"));
    if is_consumed {
        return unwrap(fix, call, &format!(".{method}()"));
    }
    unwrap(fix.insert_before(call.node, code![builtin("iter"), "("]), call, &format!(".{method}())"))
}

fn types(usage: Node, word: &str) -> Fix {
    let class = builtin(match word {
        "string_types" => "str",
        "integer_types" => "int",
        _ => "type",
    });
    let is_asked_about = Call::of_argument(usage).is_some_and(|(call, index)| {
        index == 1 && matches!(call.callee.builtin(), Some("isinstance" | "issubclass"))
    });
    Fix::safe("Use the builtin")
        .replace(usage, if is_asked_about { class.into() } else { code!["(", class, ",)"] })
}

fn bytes(usage: Node) -> Option<Fix> {
    let call = Call::of_callee(usage)?;
    let is_plain = |literal: &Str| {
        matches!(literal.prefix, "" | "r")
            && literal.body().is_ascii()
            && !["\\u", "\\U", "\\N"].iter().any(|escape| literal.body().contains(escape))
    };
    match call.exactly().and_then(|[text]| Str::cast(text)).filter(is_plain) {
        Some(literal) => (!call.list.has_comment())
            .then(|| Fix::safe("Use a literal").replace(call.node, code!["b", literal.node])),
        None => unwrap(Fix::safe("Encode it"), call, ".encode(\"latin-1\")"),
    }
}

fn with_metaclass(usage: Node) -> Option<Fix> {
    let call = Call::of_callee(usage)
        .filter(|call| call.positional() == call.arguments() && !call.list.has_comment())?;
    let list = call.node.parent().filter(|list| list.field_name() == "superclasses")?;
    let all = call.positional();
    let (metaclass, bases) = all.split_first().filter(|_| list.parts().count() == 1)?;
    let bases =
        bases.iter().filter(|base| !classes::is_object(**base)).map(|base| format!("{}, ", base.text()));
    Some(
        Fix::safe("Use `metaclass=`")
            .replace(call.node, format!("{}metaclass={}", bases.collect::<String>(), metaclass.text())),
    )
}

fn add_metaclass(usage: Node) -> Option<Fix> {
    let ([metaclass], class) = (Call::of_callee(usage)?.exactly()?, bodies::decorated_by(usage)?);
    // A decorator below it would see another class.
    usage.enclosing("decorator")?.next_part().filter(|next| *next == class)?;
    let fix = bodies::remove_decorator(Fix::safe("Use `metaclass=`"), usage)?;
    let keyword = format!("metaclass={}", metaclass.text());
    Some(match (classes::arguments(class).last(), class.field("superclasses")) {
        (Some(last), _) => fix.insert_after(last, format!(", {keyword}")),
        (None, Some(empty)) => fix.replace(empty, format!("({keyword})")),
        (None, None) => fix.insert_after(class.field("name")?, format!("({keyword})")),
    })
}

fn raise_from(usage: Node) -> Option<Fix> {
    let call = Call::of_callee(usage).filter(|call| !call.list.has_comment())?;
    let [error, cause] = call
        .exactly()
        .filter(|_| call.node.parent().is_some_and(|outer| outer.is("expression_statement")))?;
    let [error, cause] = [error, cause].map(|part| operand(part, Precedence::Or));
    Some(Fix::safe("Use `raise ... from`").replace(call.node, format!("raise {error} from {cause}")))
}

fn submodule(usage: Node) -> Option<Node> {
    usage
        .fills("attribute", "object")
        .filter(|read| matches!(last_name(*read), "error" | "parse" | "request" | "response"))
}

fn urllib_module(usage: Node) -> Option<Fix> {
    let read = submodule(usage).filter(|_| usage.is("attribute"))?;
    Some(Fix::safe("Use `urllib`").replace(read, import(&format!("urllib.{}", last_name(read)))))
}

/// `from six.moves import urllib` gives way to an import of each module that the file reads from it.
fn urllib_import(statement: Node) -> Option<Finding> {
    statement.field("module_name").filter(|module| module.text() == "six.moves")?;
    let entries: Vec<Node> = statement.fields("name").collect();
    let entry = *entries.iter().find(|entry| entry.text() == "urllib")?;
    let uses = entry.parts().next()?.binding()?.uses.iter();
    let modules: std::collections::BTreeSet<&str> =
        uses.map(|usage| submodule(*usage).map(last_name)).collect::<Option<_>>()?;
    let separator = format!("\n{}", statement.indent()?);
    let lines =
        Vec::from_iter(modules.iter().map(|module| format!("import urllib.{module}"))).join(&separator);
    let fix = Fix::safe("Import from `urllib`");
    let fix = match remove_items(fix.clone(), &entries, &[entry]) {
        Some(fix) => fix.insert_before(statement, lines + &separator),
        None => fix.replace(statement, lines),
    };
    (!modules.is_empty()).then(|| Finding::new(entry, "`six.moves.urllib` is outdated").fix(fix))
}
