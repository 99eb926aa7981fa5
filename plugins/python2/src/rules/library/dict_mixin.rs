//! Turns `UserDict.DictMixin` into an abstract mapping class, which asks more of its subclasses.

use recoat_sdk::prelude::*;
use recoat_sdk::python::indent_unit;

use crate::classes;

pub fn fixes(node: Node, _: &str) -> Vec<Fix> {
    let begin = |base: &str| {
        Fix::risky(format!("Use `{base}`")).required().replace(node, import("collections.abc").name(base))
    };
    if let Some(method) = node.fills("attribute", "object").and_then(|it| it.field("attribute")) {
        let new = match method.text() {
            "has_key" => "__contains__",
            "iteritems" | "iterkeys" | "itervalues" => &method.text()["iter".len()..],
            _ => return vec![begin("MutableMapping")],
        };
        return vec![begin("MutableMapping").replace(method, new)];
    }
    let class = node.parent().and_then(|list| list.fills("class_definition", "superclasses"));
    let Some(class) = class else { return vec![begin("MutableMapping")] };
    let has = |name: &str| has_method(class, name, 4);
    let is_open = classes::bases(class).any(|base| base != node && local_class(base).is_none());
    // A class without `__getitem__` leaves all of it to its subclasses.
    let is_mutable = is_open || has("__setitem__") || has("__delitem__") || !has("__getitem__");
    let fix = begin(if is_mutable { "MutableMapping" } else { "Mapping" });
    let body = class.field("body").into_iter().flat_map(Node::parts).last();
    let Some((last, indent)) = body.and_then(|last| Some((last, last.indent()?))) else { return vec![fix] };
    let end = Span::at(class.file().line_at(last.end()).end);
    if let Some(store) =
        classes::bases(class).find(|base| base.start() > node.start() && base.is_builtin("dict"))
    {
        // The mixin had none of these, whereas the abstract class would hide those of `dict`.
        let hidden = ["__getitem__", "__setitem__", "__delitem__", "__iter__", "__len__"]
            .into_iter()
            .filter(|name| !has(name));
        let lines: String =
            hidden.map(|name| format!("\n{indent}{name} = {}.{name}", store.text())).collect();
        return vec![if lines.is_empty() { fix } else { fix.insert_after(end, format!("\n{lines}")) }];
    } else if is_open {
        return vec![fix];
    }
    let size = if has("keys") { "return len(self.keys())" } else { "return sum(1 for _ in self)" };
    let is_partial = is_mutable && has("__getitem__");
    let missing = [
        ("__iter__", "", "return iter(self.keys())", true),
        ("__len__", "", size, true),
        ("__setitem__", ", key, value", "raise TypeError(\"items cannot be set\")", is_partial),
        ("__delitem__", ", key", "raise TypeError(\"items cannot be deleted\")", is_partial),
    ];
    let unit = indent_unit(class);
    let mut methods = String::new();
    for (name, parameters, code, _) in missing.into_iter().filter(|(name, .., needed)| *needed && !has(name))
    {
        methods += &format!("\n\n{indent}def {name}(self{parameters}):\n{indent}{unit}{code}");
    }
    vec![if methods.is_empty() { fix } else { fix.insert_after(end, methods) }]
}

fn local_class(base: Node) -> Option<Node> {
    base.of_kind("identifier")?.binding()?.value()?.of_kind("class_definition")
}

/// `fuel` bounds how many bases are followed.
fn has_method(class: Node, name: &str, fuel: u32) -> bool {
    classes::member(class, name).is_some()
        || (fuel > 0
            && classes::bases(class).filter_map(local_class).any(|base| has_method(base, name, fuel - 1)))
}
