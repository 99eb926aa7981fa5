use recoat_sdk::prelude::*;
use recoat_sdk::python;

use crate::classes;
use crate::mappings::{METHODS, Successor};

rule! {
    /// Finds classes that imitate a dict with `has_key` or `iteritems`, and lack the successor.
    ///
    /// Ported callers that take any mapping use `in` and `items`. On such a class those would fail, or
    /// bypass its code for that of `dict`. The old method stays, for the callers that know the class.
    ///
    /// ```python2
    /// class Headers(object):
    ///     def has_key(self, name):
    ///         return name.lower() in self.names
    /// ```
    ///
    /// ```python
    /// class Headers(object):
    ///     def has_key(self, name):
    ///         return name.lower() in self.names
    ///
    ///     def __contains__(self, key):
    ///         return self.has_key(key)
    /// ```
    id: "dict-successor",
    risk: "Code that already used `in` or `items` on the class now reaches the old method.",
    kinds: &["class_definition"],
    triggers: &["has_key", "iteritems", "iterkeys", "itervalues", "viewitems", "viewkeys", "viewvalues"],
    dialects: &["python2"],
}

fn check(class: Node) -> Vec<Finding> {
    let defined: Vec<_> =
        METHODS.into_iter().filter(|(old, _)| classes::member(class, old).is_some()).collect();
    // `iteritems` and `viewitems` share one successor.
    let is_first =
        |(old, new): &&(&str, &str)| defined.iter().find(|it| it.1 == *new).is_some_and(|it| it.0 == *old);
    defined.iter().filter(is_first).filter_map(|(old, new)| add(class, old, new)).collect()
}

fn add(class: Node, old: &str, new: &str) -> Option<Finding> {
    let Successor::Missing(definition) = Successor::of(class, old, new) else { return None };
    let (indent, unit) = (definition.indent()?, python::indent_unit(class));
    let (parameters, result) = match old {
        "has_key" => ("self, key", code!["self.has_key(key)"]),
        _ => ("self", code![builtin("list"), "(self.", old, "())"]),
    };
    let method = code![format!("\n\n{indent}def {new}({parameters}):\n{indent}{unit}return "), result];
    let end = Span::at(class.file().line_at(definition.end()).end);
    let fix = Fix::risky(format!("Add `{new}`")).required().insert_after(end, method);
    let message =
        format!("Python 3 code uses `{new}` in place of `{old}`, and this class does not define it");
    Some(Finding::new(definition.field("name")?, message).fix(fix))
}
