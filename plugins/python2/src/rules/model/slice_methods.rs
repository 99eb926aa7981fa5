use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call};

use super::lineage::Lineage;
use super::members::{self, Member};
use crate::classes;
use crate::duck_typing::has_other_way;

rule! {
    /// Finds `__getslice__`, `__setslice__` and `__delslice__`, which Python 3 does not have.
    ///
    /// Slices go to `__getitem__` and its kin, so the fix folds each method into that one.
    ///
    /// ```python2
    /// class Path(object):
    ///     def __getitem__(self, index):
    ///         return self.steps[index]
    ///
    ///     def __getslice__(self, i, j):
    ///         return Path(self.steps[i:j])
    /// ```
    ///
    /// ```python
    /// class Path(object):
    ///     def __getitem__(self, index):
    ///         if isinstance(index, slice):
    ///             return Path(self.steps[index])
    ///         return self.steps[index]
    /// ```
    ///
    /// A method that does more with its bounds becomes private, and gets them as Python 2 worked them out.
    id: "slice-methods",
    risk: "A slice with a step may now take the path that only simple slices took.",
    severity: Severity::Error,
    kinds: &["class_definition", "attribute"],
    triggers: &["slice__"],
    dialects: &["python2"],
}

const METHODS: [(&str, &str); 3] =
    [("__getslice__", "__getitem__"), ("__setslice__", "__setitem__"), ("__delslice__", "__delitem__")];

fn check(node: Node) -> Vec<Finding> {
    let find = |(old, new)| {
        if node.is("attribute") { reference(node, old, new) } else { definition(node, old, new) }
    };
    METHODS.into_iter().filter_map(find).collect()
}

fn reference(attribute: Node, old: &str, new: &str) -> Option<Finding> {
    let name = attribute.field("attribute").filter(|it| it.text() == old)?;
    let receiver = attribute.field("object")?;
    let is_own = classes::of_self(receiver).is_some_and(|class| Lineage::of(class).has(old));
    if is_own || receiver.means("operator") || attribute.is_target() || has_other_way(attribute, &[new]) {
        return None;
    }
    let fix = Call::of_callee(attribute).filter(|call| !call.has_splat()).and_then(|call| {
        let arguments = call.positional();
        let first = arguments.len().checked_sub(if old == "__setslice__" { 3 } else { 2 })?;
        let fix = Fix::safe(format!("Pass a slice to `{new}`")).required().replace(name, new);
        Some(
            fix.insert_before(arguments[first], code![builtin("slice"), "("])
                .insert_after(arguments[first + 1], ")"),
        )
    });
    Some(Finding::new(name, format!("sequences have no `{old}` in Python 3")).fixes(fix))
}

fn definition(class: Node, old: &str, new: &str) -> Option<Finding> {
    let slices = Member::of(class, old).filter(|it| !python::is_guarded(it.name))?;
    let items = Member::of(class, new);
    let handles_slices = |it: Member| it.value.subtree().any(|it| matches!(it.text(), "slice" | "SliceType"));
    // Its calls of the inherited method are ported first.
    let waits = slices.value.subtree().any(|it| {
        it.is("attribute")
            && reference(it, old, new).is_some()
            && Call::of_callee(it).is_some_and(|it| !it.has_splat())
    });
    if waits || items.is_some_and(|it| it.value == slices.value || it.value.text().contains(old)) {
        return None;
    }
    let finding = Finding::new(slices.name, format!("Python 3 does not call `{old}`"));
    let fix = Fix::risky(format!("Fold it into `{new}`")).required();
    let forwards = slices.value.subtree().filter_map(Call::cast).filter_map(Call::method).any(|it| {
        it.name.text() == new
            && classes::of_self(it.receiver).is_some()
            && it.call.list.text().contains("slice(")
    });
    let is_needless = forwards || items.is_some_and(handles_slices) || slices.value.text() == new;
    Some(finding.fixes(match is_needless {
        _ if slices.is_aliased() => None,
        true => Some(slices.remove(fix)),
        false => fold(fix, slices, items, new),
    }))
}

fn fold(fix: Fix, slices: Member, items: Option<Member>, new: &str) -> Option<Fix> {
    let old = slices.parameters().filter(|it| it.len() >= 3 && slices.value.is("function_definition"));
    let value = if new == "__setitem__" { "value" } else { "" };
    let names: Vec<&str> = match items {
        Some(items) => items
            .value
            .of_kind("function_definition")
            .and(items.parameters())?
            .iter()
            .map(|it| it.text())
            .collect(),
        None => ["self", "key", value].into_iter().filter(|it| !it.is_empty()).collect(),
    };
    let (this, key) = (*names.first()?, *names.get(1)?);
    let rest: String = names[2..].iter().flat_map(|name| [", ", name]).collect();
    let inlined = old.and_then(|old| inline(slices, &old, &names));
    let same = items.and_then(|it| members::only_statement(it.value)).map(Node::text);
    let lineage = Lineage::ancestors(slices.class);
    let inherits = lineage.has(new) || !lineage.foreign.is_empty();
    let otherwise = match inherits {
        true => format!("return super().{new}({key}{rest})"),
        false => "raise TypeError(\"only slices are supported\")".to_owned(),
    };
    let method = |branch: &str| {
        format!("def {new}({}):\n\t{}\n\t{otherwise}", names.join(", "), branch.replace('\n', "\n\t"))
    };
    match (inlined, items) {
        (Some(statement), _) if Some(statement.as_str()) == same => Some(slices.remove(fix)),
        (Some(statement), _) => {
            let leaves = statement.starts_with("return") || statement.starts_with("raise");
            let branch = format!(
                "if isinstance({key}, slice):\n\t{statement}{}",
                if leaves { "" } else { "\n\treturn" }
            );
            match items {
                Some(items) if python::docstring(slices.value).is_none() => {
                    members::prepend(slices.remove(fix), items.value, &branch, Code::from)
                }
                Some(_) => dispatch(fix, slices, items, &names, &method),
                None => {
                    let statement = members::only_statement(slices.value)?;
                    let Some(indent) = statement.indent() else {
                        return dispatch(fix, slices, items, &names, &method);
                    };
                    let body = members::lay_out(&format!("{branch}\n{otherwise}"), indent, statement);
                    let fix = fix.replace(slices.name, new).replace(statement, body.trim());
                    Some(fix.replace(slices.value.field("parameters")?, format!("({this}, {key}{rest})")))
                }
            }
        }
        (None, _) => dispatch(fix, slices, items, &names, &method),
    }
}

/// Keeps the old method under a private name, which a subclass's own cannot override.
fn dispatch(
    fix: Fix,
    slices: Member,
    items: Option<Member>,
    names: &[&str],
    method: &dyn Fn(&str) -> String,
) -> Option<Fix> {
    let (this, key, private) = (names[0], names[1], slices.name.text().trim_end_matches('_'));
    let rest: String = names[2..].iter().flat_map(|name| [", ", name]).collect();
    let (i, j) = if names.iter().any(|it| matches!(*it, "start" | "stop")) {
        ("low", "high")
    } else {
        ("start", "stop")
    };
    let lineage = Lineage::of(slices.class);
    let mut branch =
        format!("if isinstance({key}, slice) and {key}.step is None:\n\t{i} = {key}.start or 0\n");
    branch += &format!("\t{j} = sys.maxsize if {key}.stop is None else {key}.stop\n");
    if lineage.has("__len__") || !lineage.foreign.is_empty() {
        branch += &format!("\t{i}, {j} = (n + len({this}) if n < 0 else n for n in ({i}, {j}))\n");
    }
    branch += &format!("\treturn {this}.{private}({i}, {j}{rest})");
    let fix = slices.rename(fix, private);
    let with_sys = |text: String| {
        let (before, after) = text.split_once("sys.maxsize").unwrap_or_default();
        code![before, import("sys"), ".maxsize", after]
    };
    match items {
        Some(items) => members::prepend(fix, items.value, &branch, with_sys),
        None => {
            slices.below(&[method(&branch)]).map(|(place, text)| fix.insert_before(place, with_sys(text)))
        }
    }
}

/// The only statement of a slice method in terms of the item method's parameters, if it only ever uses
/// its bounds together as a slice.
fn inline(slices: Member, old: &[Node], names: &[&str]) -> Option<String> {
    let statement = members::only_statement(slices.value).filter(|it| !it.text().contains('\n'))?;
    let bounds = [old[1].text(), old[2].text()];
    let is_slice = |node: Node| match Call::cast(node).filter(|it| it.callee.text() == "slice") {
        Some(call) => call.arguments().into_iter().map(Node::text).eq(bounds),
        None => node.is("slice") && node.children().map(Node::text).eq([bounds[0], ":", bounds[1]]),
    };
    let (mut text, mut done) = (String::new(), statement.start());
    for node in statement.subtree() {
        let is_name = node.is("identifier") && node.field_name() != "attribute";
        let new = match old.iter().position(|it| is_name && it.text() == node.text()) {
            _ if node.start() < done => continue,
            _ if is_slice(node) => names[1],
            Some(0) => names[0],
            Some(3) => names.get(2)?,
            Some(_) => return None,
            None if is_name && names.contains(&node.text()) => return None,
            None => continue,
        };
        text += node.file().slice(Span::new(done, node.start()));
        text += new;
        done = node.end();
    }
    (!slices.value.has_comment()).then(|| text + statement.file().slice(Span::new(done, statement.end())))
}
