//! Decides whether a variable that holds a moment can hold a `Date` instead.

use recoat_sdk::javascript::{is_function, meaning, outer};
use recoat_sdk::prelude::*;

use crate::Attempt;
use crate::chain::{Chain, Moments};

/// Whether nothing reads the value of the expression.
pub fn is_discarded(node: Node) -> bool {
    let node = outer(node);
    node.fills("for_statement", "increment").is_some()
        || node.parent().is_some_and(|it| it.is("expression_statement"))
}

pub fn is_exported(definition: &Definition) -> bool {
    definition.node.ancestors().nth(2).is_some_and(|it| it.is("export_statement"))
}

fn runs_again(name: Node, binding: &Binding, is_repeater: fn(Node) -> bool) -> bool {
    name.ancestors().take_while(|it| !it.holds(binding.definitions[0].node)).any(is_repeater)
}

/// Whether this is the variable's only use and runs once, so that nothing sees what it does to the moment.
pub fn is_only_use(name: Node) -> bool {
    let repeats = |node: Node| {
        is_function(node)
            || matches!(
                node.kind(),
                "for_statement" | "for_in_statement" | "while_statement" | "do_statement" | "class_body"
            )
    };
    name.binding().is_some_and(|it| {
        it.uses.len() == 1 && !it.scope.is("for_statement") && !runs_again(name, it, repeats)
    })
}

/// The edits that its declaration needs.
pub fn redeclare(binding: &Binding, moments: &Moments) -> Attempt<Vec<(Node, &'static str)>> {
    let name = &binding.name;
    let is_declared = |it: &&Definition| it.node.fills("variable_declarator", "name").is_some();
    let declared = binding.definitions.first().filter(is_declared);
    let declared = declared.ok_or_else(|| format!("`{name}` is not a plain local variable"))?;
    if is_exported(declared) {
        return Err(format!("`{name}` is exported, and other files expect a moment"));
    }
    for definition in &binding.definitions {
        let is_moment = |value: Node| moments.chain(value).is_some_and(Chain::is_moment);
        if !definition.value.map_or(is_declared(&definition), is_moment) {
            return Err(format!("`{name}` also holds values that are not known to be moments"));
        }
        if !is_declared(&definition) && !definition.node.parent().is_some_and(is_discarded) {
            return Err(format!("the moment assigned to `{name}` is also passed on"));
        }
    }
    let mut edits = Vec::new();
    if let Some(annotation) = declared.annotation {
        if meaning(annotation).as_deref() != Some("moment.Moment") {
            return Err(format!("`{name}` is declared as `{}`", annotation.text()));
        }
        edits.push((annotation, "Date"));
    }
    let is_changed = |name: &Node| {
        let chain = Chain::from(*name);
        chain.changes_original() && is_discarded(chain.node)
    };
    if binding.uses.iter().any(is_changed) {
        // Each turn of the loop has its own variable, where it had one moment for all.
        if binding.scope.is("for_statement")
            && binding.uses.iter().any(|it| runs_again(*it, binding, is_function))
        {
            return Err(format!("a function made in the loop sees later changes to `{name}`"));
        }
        let keyword = declared.node.ancestors().nth(1).and_then(|it| it.child("const"));
        edits.extend(keyword.map(|keyword| (keyword, "let")));
    }
    Ok(edits)
}
