//! Edits to the arguments of a call.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Str, remove_in_place, remove_items};

/// The keyword arguments, each as its name and its value.
pub fn keywords(call: Call) -> Vec<(Node, Node)> {
    let pairs = call.list.parts().filter(|node| node.is("keyword_argument"));
    pairs.filter_map(|pair| pair.field("name").zip(pair.field("value"))).collect()
}

/// The text of a plain string literal.
pub fn text_of(node: Node) -> Option<&'static str> {
    Str::cast(node.unwrapped())
        .filter(|literal| !literal.is_formatted() && !literal.is_bytes())
        .map(Str::body)
}

/// Adds an argument at the end, or before `**options`, in the call's own layout.
pub fn append(fix: Fix, call: Call, argument: impl Into<Code>) -> Fix {
    let all = call.arguments();
    let separator = |beside: &Node| beside.indent().map_or(", ".to_owned(), |indent| format!(",\n{indent}"));
    match all.last() {
        None => fix.insert_after(Span::at(call.list.start() + 1), argument),
        Some(only) if *only == call.list => fix.wrap(call.list, "(", code![", ", argument, ")"]),
        Some(last) if last.is("dictionary_splat") => {
            fix.insert_before(*last, code![argument, separator(last)])
        }
        Some(last) => fix.insert_after(*last, code![separator(last), argument]),
    }
}

/// Removes arguments, each given as itself or as the value of a keyword.
pub fn remove(fix: Fix, call: Call, unwanted: &[Node]) -> Fix {
    let whole =
        |node: &Node| node.parent().and_then(|pair| pair.of_kind("keyword_argument")).unwrap_or(*node);
    let unwanted: Vec<Node> = unwanted.iter().map(whole).collect();
    match remove_items(fix.clone(), &call.arguments(), &unwanted) {
        Some(fix) => fix,
        None if call.list.has_comment() => unwanted.into_iter().fold(fix, remove_in_place),
        None if unwanted.is_empty() => fix,
        None => fix.delete(Span::new(call.list.start() + 1, call.list.end() - 1)),
    }
}

/// Gives a keyword argument, which is named by its value, another name.
pub fn rename(fix: Fix, value: Node, new: &str) -> Fix {
    let name = value.parent().and_then(|pair| pair.of_kind("keyword_argument")?.field("name"));
    name.into_iter().fold(fix, |fix, name| fix.replace(name, new))
}

/// Makes an expression the argument of a call, such as `list(` and `)`.
pub fn wrap(fix: Fix, node: Node, callee: impl Into<Code>) -> Fix {
    match Precedence::of(node) {
        Precedence::Tuple => fix.wrap(node, code![callee, "(("], "))"),
        // A generator may be using the parentheses of the call that it is passed to.
        _ if node.field_name() == "arguments" => fix.wrap(node, code!["(", callee], ")"),
        _ => fix.wrap(node, code![callee, "("], ")"),
    }
}

/// Adds code such as `.value` after an expression, which gets parentheses if it needs them.
pub fn follow(fix: Fix, node: Node, suffix: impl Into<Code>) -> Fix {
    match Precedence::of(node) < Precedence::Atom {
        true => fix.wrap(node, "(", code![")", suffix]),
        false => fix.insert_after(node, suffix),
    }
}

/// Whether evaluating an expression twice, or out of its turn, does no harm.
pub fn is_inert(node: Node) -> bool {
    node.subtree().all(|inner| !matches!(inner.kind(), "call" | "await" | "yield" | "named_expression"))
}

/// Code that names another thing in the module of `old`, in the same style: `pd.concat` beside `pd.Series`.
pub fn sibling(old: Node, module: &str, name: &str) -> Code {
    match old.field("object").filter(|object| object.means(module)) {
        Some(object) => code![object, ".", name],
        None => import(module).name(name).into(),
    }
}

/// Replaces a name from a module with its sibling, and drops an import that this leaves unused.
pub fn respell(fix: Fix, old: Node, module: &str, name: &str) -> Fix {
    drop_import(fix.replace(old, sibling(old, module, name)), old)
}

/// Drops the import that a name or a chain of attributes starts from, once nothing else needs it.
pub fn drop_import(fix: Fix, name: Node) -> Fix {
    let head = std::iter::successors(Some(name), |node| node.field("object")).last().unwrap_or(name);
    let imported = |definition: &Definition| {
        let (statement, full_name) = (definition.node.statement()?, definition.qualified.as_deref()?);
        if statement.is("import_statement") {
            return Some(import(
                definition.node.enclosing("dotted_name").map_or(full_name, |path| path.text()),
            ));
        }
        let (module, word) = full_name.rsplit_once('.')?;
        Some(import(module).name(word))
    };
    let definitions = head.binding().into_iter().flat_map(|variable| &variable.definitions);
    definitions.filter_map(imported).fold(fix, Fix::drop_import)
}
