use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, insert_first, remove_items, remove_statement};

rule! {
    /// Guesses that a file can do without a module that Python 3 lacks, or needs it in only a few functions.
    ///
    /// An unused import is removed. One that only functions use moves into them, so that the rest of the file can run
    /// and be tested. Those functions still fail, and `python/deprecated-module` goes on reporting each import.
    ///
    /// ```python2
    /// import mimetools
    /// import os
    ///
    /// def boundary():
    ///     return mimetools.choose_boundary() + str(os.getpid())
    /// ```
    ///
    /// ```python
    /// import os
    ///
    /// def boundary():
    ///     import mimetools
    ///     return mimetools.choose_boundary() + str(os.getpid())
    /// ```
    id: "stranded-import",
    risk: "The functions that use the module now fail when they are called, and no longer on import.",
    kinds: &["import_statement", "import_from_statement"],
    words: MODULES,
    dialects: &["python2"],
    on_failure: true,
}

/// Those of Python 2's modules that have no successor with the same interface.
const MODULES: &[&str] = &[
    "Bastion",
    "MimeWriter",
    "bsddb",
    "compiler",
    "dbhash",
    "dircache",
    "fpformat",
    "hotshot",
    "htmllib",
    "ihooks",
    "imputil",
    "mhlib",
    "mimetools",
    "mimify",
    "multifile",
    "mutex",
    "parser",
    "popen2",
    "posixfile",
    "rexec",
    "sgmllib",
    "statvfs",
    "symbol",
    "user",
    "xmllib",
    "formatter",
];

/// With more copies than this, the module is too much a part of the file.
const MOST_FUNCTIONS: usize = 4;

fn check(statement: Node) -> Vec<Finding> {
    let entries: Vec<Node> = statement.fields("name").collect();
    let is_at_top = statement.parent().is_some_and(|it| it.is("module")) && !statement.text().contains('\n');
    if !is_at_top || entries.is_empty() || python::is_guarded(statement) {
        return Vec::new();
    }
    match statement.field("module_name") {
        Some(module) => Vec::from_iter(moved(statement, module, &entries)),
        None => {
            let each = |entry: &Node| moved(statement, entry.field("name").unwrap_or(*entry), &[*entry]);
            entries.iter().filter_map(each).collect()
        }
    }
}

/// The guess for those entries of the statement that come from the module at `path`.
fn moved(statement: Node, path: Node, entries: &[Node]) -> Option<Finding> {
    let module = path.text().split('.').next().filter(|module| MODULES.contains(module))?;
    let mut functions = Vec::new();
    for entry in entries {
        let variable = entry.field("alias").or_else(|| entry.parts().next())?.binding()?;
        for usage in &variable.uses {
            let runs_it = |outer: &Node| outer.field("body").is_some_and(|body| body.holds(*usage));
            functions.push(
                usage.ancestors().filter(|outer| outer.is("function_definition")).filter(runs_it).last()?,
            );
        }
    }
    functions.sort_by_key(|function| function.id());
    functions.dedup();
    let title =
        if functions.is_empty() { "Remove the unused import" } else { "Import it only where it is used" };
    let fix = Fix::speculative(title).symptoms(&[&format!("No module named '{module}'")]);
    let all: Vec<Node> = statement.fields("name").collect();
    let (mut fix, place, line) = match entries {
        [entry] if all.len() > 1 => {
            (remove_items(fix, &all, entries)?, *entry, format!("import {}", entry.text()))
        }
        _ => (remove_statement(fix, statement), statement, statement.text().to_owned()),
    };
    for function in &functions {
        let (start, text) = insert_first(*function, std::slice::from_ref(&line))?;
        fix = fix.insert_after(start, text);
    }
    (functions.len() <= MOST_FUNCTIONS)
        .then(|| Finding::new(place, format!("Python 3 has no `{module}`")).fix(fix))
}
