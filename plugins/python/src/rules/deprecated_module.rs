use recoat_sdk::prelude::*;
use recoat_sdk::python::{is_guarded, remove_items, remove_statement};
use recoat_table_engine::{Hooks, Site};

recoat_table_engine::compiled!("deprecated-module", HOOKS);

const HOOKS: Hooks = Hooks {
    spares_import: |name, _| is_guarded(name),
    spares_use: |node, _| is_guarded(node),
    follows_exports: false,
    ..Hooks::DEFAULT
};

rule! {
    /// Finds imports of standard modules that the target has deprecated or removed.
    ///
    /// Python 3.12 removed `imp`, `distutils` and `asyncore`, and 3.13 some twenty more. Most successors
    /// have other interfaces, so the import has no fix: it goes once `deprecated-api` has replaced each use of the
    /// module. Each finding names the successor or a backport. If tests fail on the import and only functions use the
    /// module, it moves into those: they still fail, and are still reported, but the rest of the file runs.
    ///
    /// ```python
    /// from distutils.ccompiler import new_compiler
    /// from smtpd import SMTPServer
    /// ```
    ///
    /// A module that the target lacks is an error, and one that it only deprecates is a warning. An import
    /// behind a version check or a fallback is not reported, nor is a module of the project's own.
    ///
    #[doc = docs!()]
    id: "deprecated-module",
    tags: &["deprecation"],
    known_as: &["UP023"],
    kinds: &["import_statement", "import_from_statement"],
    words: WORDS,
    local: true,
    anchored: true,
}

fn check(statement: Node) -> Vec<Finding> {
    let with_last_resort = |site: Site| {
        let late = site.row.is_removed().then(|| import_late(statement, site.node)).flatten();
        site.finding.fixes(late)
    };
    TABLE.check(statement).into_iter().map(with_last_resort).collect()
}

/// Moves `import module` into the functions that use it, so that the rest of the file can run.
fn import_late(statement: Node, path: Node) -> Option<Fix> {
    statement.of_kind("import_statement")?.parent()?.of_kind("module")?;
    let variable = path
        .parts()
        .next()?
        .binding()
        .filter(|variable| variable.definitions.len() == 1 && !statement.file().is_test())?;
    let mut users = variable
        .uses
        .iter()
        .map(|usage| usage.scope().of_kind("function_definition"))
        .collect::<Option<Vec<_>>>()?;
    users.dedup();
    let (all, line) = (Vec::from_iter(statement.fields("name")), format!("import {}", path.text()));
    let fix = Fix::speculative("Import it only where it is used")
        .symptoms(&[&format!("No module named '{}'", variable.name)]);
    let fix = remove_items(fix.clone(), &all, &[path]).unwrap_or_else(|| remove_statement(fix, statement));
    users.into_iter().try_fold(fix.likelihood(0.3), |fix, function| {
        let is_first_use = |inner: &Node| variable.uses.iter().any(|usage| inner.holds(*usage));
        let user = function.field("body")?.parts().find(is_first_use)?;
        Some(fix.insert_before(user, format!("{line}\n{}", user.indent()?)))
    })
}
