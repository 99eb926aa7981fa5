//! A module's default export that has become a named one, as `uuid/v4` became `v4` of `uuid`.

use recoat_sdk::prelude::*;

use crate::syntax::{self, Call};
use crate::target::Target;
use crate::{Engine, Row, Site};

/// `string` names the module `path`, between quotes at `span`.
pub fn check(engine: &'static Engine, string: Node, span: Span, path: &str) -> Option<Site> {
    let row = engine.replacement(&format!("{path}.default"))?;
    let call = string.parent().and_then(|list| Call::cast(list.parent()?));
    let loaded = call.filter(|call| syntax::required(call.node) == Some(string)).map(|call| call.node);
    let clause =
        string.fills("import_statement", "source").and_then(|statement| statement.child("import_clause"));
    let variable = clause.and_then(|clause| clause.child("identifier"));
    // Braces after `require`, or `.default`, name what they take, and are seen to where they do.
    let is_taken_apart = |call: Node| {
        syntax::member_of(call).is_some_and(|(_, member)| member.word.text() == "default")
            || call
                .fills("variable_declarator", "value")
                .is_some_and(|outer| outer.child("object_pattern").is_some())
    };
    if (loaded.is_none_or(is_taken_apart) && variable.is_none()) || (engine.hooks.spares_import)(string, row)
    {
        return None;
    }
    let fix = |target: &Target| {
        let fix = row.fix(target.title(row)).replace(span, target.module.as_str());
        match (loaded, variable) {
            (Some(call), _) => Some(fix.insert_after(call, format!(".{}", target.path))),
            (_, Some(variable)) if clause?.parts().count() == 1 && target.is_importable() => {
                let alias = if variable.text() == target.word() {
                    String::new()
                } else {
                    format!("{} as ", target.word())
                };
                Some(fix.wrap(variable, format!("{{ {alias}"), " }"))
            }
            _ => None,
        }
    };
    let targets = if is_plain_move(row) { row.targets() } else { Vec::new() };
    Some(row.site(string, targets.iter().filter(|target| !target.is_builtin()).filter_map(fix)))
}

fn is_plain_move(row: Row) -> bool {
    !row.is_successor_too_new() && !row.change.changes_arguments() && row.change.call.is_empty()
}
