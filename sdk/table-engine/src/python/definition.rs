//! Writes a few lines into a file, in place of a function that has no successor.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{docstring, indent_unit};
use recoat_table::template::defined_name;

use crate::template::expand;

pub(crate) fn title(code: &str) -> String {
    format!("Define `{}`", defined_name(code).unwrap_or_default())
}

/// Makes sure that the file of `user` has the definition, and gives the name that it has there.
pub fn provide(fix: Fix, code: &str, user: Node) -> Option<(Fix, String)> {
    let name = defined_name(code)?;
    let own_doc = code.lines().nth(1)?.trim();
    for name in [name.to_owned(), format!("_{name}")] {
        let Some(taken) = user.lookup(&name) else {
            return Some((insert(fix, &[(code, &name)], user)?, name));
        };
        let doc = taken.value().and_then(docstring);
        if doc.is_some_and(|doc| doc.text() == own_doc) {
            return Some((fix, name));
        }
    }
    None
}

/// Defines each under the name that an import has bound so far.
pub(crate) fn in_place_of_import(fix: Fix, definitions: &[(&str, &str)], statement: Node) -> Option<Fix> {
    let root = statement.file().root();
    let is_free = |(_, name): &(&str, &str)| statement.scope() == root || root.is_free(name);
    match definitions {
        [] => Some(fix),
        _ if definitions.iter().all(is_free) => insert(fix, definitions, statement),
        _ => None,
    }
}

/// They go below the imports that the file begins with, and above the code that needs them.
fn insert(fix: Fix, definitions: &[(&str, &str)], user: Node) -> Option<Fix> {
    let (file, unit) = (user.file(), indent_unit(user));
    let is_import = |statement: &Node| statement.kind().contains("import");
    let is_definition = |statement: &Node| statement.kind().ends_with("definition");
    let statements = file.root().parts().take_while(|statement| {
        !is_definition(statement) && (is_import(statement) || !statement.holds(user))
    });
    let above = statements.filter(is_import).last().or_else(|| docstring(file.root()));
    let start = match above {
        Some(above) => file.line_at(above.end()).end + 1,
        None => file.line_at(file.root().parts().next()?.start()).start,
    };
    let below = file.text().get(start as usize..)?;
    let mut text = String::new();
    for (code, name) in definitions {
        text += if start == 0 && text.is_empty() { "" } else { "\n\n" };
        for line in renamed(code, name)?.lines() {
            let words = line.trim_start_matches(' ');
            text += &format!("{}{words}\n", unit.repeat((line.len() - words.len()) / 4));
        }
    }
    let blank_lines = below.len() - below.trim_start_matches('\n').len();
    text += &"\n".repeat(if below.is_empty() { 0 } else { 2usize.saturating_sub(blank_lines) });
    Some(fix.insert_after(Span::at(start), expand(&text)))
}

/// A class may name itself in its methods. A function's name may also be that of something which it calls.
fn renamed(code: &str, name: &str) -> Option<String> {
    let times = if code.starts_with("class ") { usize::MAX } else { 1 };
    Some(code.replacen(defined_name(code)?, name, times))
}
