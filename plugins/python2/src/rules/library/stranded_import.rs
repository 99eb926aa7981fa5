use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, insert_first, remove_statement};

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

fn check(statement: Node) -> Option<Finding> {
    let entries: Vec<Node> = statement.fields("name").collect();
    let only =
        entries.first().filter(|_| entries.len() == 1).map(|entry| entry.field("name").unwrap_or(*entry));
    let module = statement.field("module_name").or(only)?.text().split('.').next()?;
    let is_at_top =
        statement.parent()?.is("module") && !entries.is_empty() && !statement.text().contains('\n');
    if !MODULES.contains(&module) || !is_at_top {
        return None;
    }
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
    let mut fix = remove_statement(fix, statement);
    for function in &functions {
        let (place, text) = insert_first(*function, &[statement.text().to_owned()])?;
        fix = fix.insert_after(place, text);
    }
    (functions.len() <= MOST_FUNCTIONS && !python::is_guarded(statement))
        .then(|| Finding::new(statement, format!("Python 3 has no `{module}`")).fix(fix))
}
