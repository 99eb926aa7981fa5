use recoat_sdk::prelude::*;

use super::bodies::{fresh_name, separator, variables};
use super::layout::Package;

rule! {
    /// Finds imports that name a module of the same package without saying so.
    ///
    /// Python 2 looks in the file's own package first. Python 3 does not, so the import fails, or finds a
    /// standard module of the same name.
    ///
    /// ```python2
    /// # file: lexer/tokens.py
    /// Name = "name"
    /// # file: lexer/__init__.py
    /// import tokens
    /// from tokens import Name
    /// ```
    ///
    /// ```python
    /// # file: lexer/__init__.py
    /// from . import tokens
    /// from .tokens import Name
    /// ```
    ///
    /// | Where | What happens |
    /// |---|---|
    /// | The file has a `__main__` block | It names the package in full, since a script cannot use dots. |
    /// | It also starts with `#!`, and nothing imports it | The import works as it is, so the fix is speculative. |
    /// | The sibling has a standard module's name | It is meant only if it defines a name that the file takes from it. |
    /// | `__init__.py` gives the sibling's name to something else | `importlib` fetches the module. |
    /// | Under `absolute_import`, or in the fallback for an explicit import | Nothing. |
    ///
    /// Only `.py` files count as siblings, so an extension module is not seen.
    id: "implicit-relative-import",
    risk: "A file with the new import can no longer be run by its path unless its package is importable.",
    severity: Severity::Error,
    kinds: &["import_statement", "import_from_statement"],
    triggers: &["import"],
    dialects: &["python2"],
    survey: true,
}

fn check(statement: Node) -> Option<Finding> {
    let file = statement.file();
    let package = Package::of(file).filter(|_| !file.has_future("absolute_import"))?;
    let source = statement.field("module_name");
    if let Some(init) = source.filter(|it| it.text() == "__init__" && !file.root().parts().any(is_main_block))
    {
        let fix = Fix::safe("Import from the package").required().replace(init, ".");
        return Some(Finding::new(init, "Python 3 does not look for `__init__` in this package").fix(fix));
    }
    let siblings: Vec<Node> = match source {
        Some(module) => {
            let wanted: Vec<&str> = statement.fields("name").map(|it| imported(it).text()).collect();
            let is_meant = |module: &Node| {
                is_sibling(package, *module, &wanted)
                    || (statement.child("wildcard_import").is_some() && is_starred_sibling(package, *module))
            };
            vec![module.of_kind("dotted_name").filter(is_meant)?]
        }
        None => statement
            .fields("name")
            .filter(|it| is_sibling(package, imported(*it), &attributes(*it)))
            .collect(),
    };
    let first = imported(*siblings.first().filter(|_| !is_for_scripts(statement))?);
    let is_script = file.root().parts().any(is_main_block);
    let stands_alone = is_script
        && file.text().starts_with("#!")
        && !file.is_test()
        && index::importers(file.path()).next().is_none();

    // What goes before a sibling's name.
    let mut prefixes = vec![".".to_owned()];
    // In `shapes`, which holds a module `shapes`, the package's name would read as one more implicit import.
    let is_ambiguous = |name: &str| package.holds(name.split('.').next().unwrap_or(name));
    if let Some(name) = package.name().filter(|name| is_script && !is_ambiguous(name)) {
        prefixes.insert(0, format!("{name}."));
    }
    let fixes = prefixes.iter().enumerate().map(|(index, prefix)| {
        let grade = if index > 0 || stands_alone { Grade::Speculative } else { Grade::Safe };
        let title = if prefix == "." { "Make the import relative" } else { "Name the package" };
        let fix = Fix::new(grade, title).required_if(!stands_alone).symptoms(&["No module named"]);
        match source {
            Some(module) => fix.insert_before(module, prefix.as_str()),
            None => split(fix, statement, &siblings, package, prefix),
        }
    });
    let finding =
        Finding::new(first, format!("Python 3 does not look for `{}` in this package", first.text()));
    Some(finding.severity(if stands_alone { Severity::Info } else { Severity::Error }).fixes(fixes))
}

fn imported(entry: Node) -> Node {
    entry.field("name").unwrap_or(entry)
}

fn is_sibling(package: Package, module: Node, wanted: &[&str]) -> bool {
    package.holds(module.text())
        && (module.parts().count() > 1 || !package.means_outer(module.text(), wanted))
}

/// Whether `from module import *` gives the file a name that it needs, or fills the package's own namespace.
fn is_starred_sibling(package: Package, module: Node) -> bool {
    let is_unbound = |name: &Node| name.binding().is_some_and(|it| it.kind == BindingKind::Unknown);
    let needed: Vec<&str> = variables(module.file().root()).filter(is_unbound).map(Node::text).collect();
    (package.is_init() && package.holds(module.text())) || is_sibling(package, module, &needed)
}

/// The attributes that the file reads of an imported module.
fn attributes(entry: Node) -> Vec<&'static str> {
    let binding = entry.field("alias").or_else(|| entry.parts().next()).and_then(Node::binding);
    let uses = binding.into_iter().flat_map(|binding| &binding.uses);
    uses.filter_map(|read| Some(read.fills("attribute", "object")?.field("attribute")?.text())).collect()
}

fn is_main_block(node: Node) -> bool {
    let condition = node.of_kind("if_statement").and_then(|it| it.field("condition")).map_or("", Node::text);
    condition.contains("__name__") && condition.contains("__main__") && condition.contains("==")
}

/// Whether the import runs only where the file is no part of a package, and so needs no change.
fn is_for_scripts(statement: Node) -> bool {
    let has_dots = |node: Node| node.subtree().any(|it| it.is("relative_import"));
    statement.ancestors().any(|outer| {
        let in_main = outer.fills("if_statement", "consequence").is_some_and(is_main_block);
        let attempt = outer.parent().and_then(|it| it.field("body").or_else(|| it.field("consequence")));
        let is_fallback = outer.is("except_clause")
            || (outer.is("else_clause")
                && outer
                    .parent()
                    .and_then(|it| it.field("condition"))
                    .is_some_and(|it| it.text().contains("__package__")));
        let repeats = |attempt: Node| {
            let last = statement.text().rsplit(' ').next().unwrap_or_default();
            has_dots(attempt) && attempt.text().contains(last)
        };
        in_main || (is_fallback && attempt.is_some_and(repeats))
    })
}

/// Gives the siblings in a plain `import` statements of their own, in the same order.
fn split(fix: Fix, statement: Node, siblings: &[Node], package: Package, prefix: &str) -> Fix {
    let parent = if prefix == "." { prefix } else { prefix.trim_end_matches('.') };
    let mut lines: Vec<Code> = Vec::new();
    let entries: Vec<Node> = statement.fields("name").collect();
    let is_plain = |entry: &Node| {
        let name = imported(*entry);
        let is_early = |it: &Binding| it.definitions.first().is_some_and(|it| entry.holds(it.node));
        let is_unhidden = package.is_init() && entry.lookup(name.text()).is_some_and(is_early);
        siblings.contains(entry) && name.parts().count() == 1 && (is_unhidden || !package.hides(name.text()))
    };
    let alike =
        |a: &Node, b: &Node| (is_plain(a) && is_plain(b)) || !(siblings.contains(a) || siblings.contains(b));
    for run in entries.chunk_by(alike) {
        let (entry, list) = (run[0], run.iter().map(|it| it.text()).collect::<Vec<_>>().join(", "));
        let (name, alias) = (imported(entry).text(), entry.field("alias").map(Node::text));
        match name.rsplit_once('.') {
            _ if !siblings.contains(&entry) => lines.push(code!["import ", list]),
            _ if is_plain(&entry) => lines.push(code!["from ", parent, " import ", list]),
            None => {
                let arguments = if prefix == "." {
                    format!("\".{name}\", __package__")
                } else {
                    format!("\"{prefix}{name}\"")
                };
                lines.push(code![
                    alias.unwrap_or(name),
                    " = ",
                    import("importlib"),
                    ".import_module(",
                    arguments,
                    ")"
                ]);
            }
            Some((path, last)) => {
                // `import a.b` loads `b` but binds `a`.
                let head = path.split('.').next().unwrap_or(path);
                if alias.is_none() && !is_imported_above(entry, head) {
                    lines.push(code!["from ", parent, " import ", head]);
                }
                let private = format!("_{last}");
                let wishes = &[last, private.as_str()][usize::from(package.has_module(last))..];
                let bound = alias.map_or_else(|| fresh_name(statement.file().root(), wishes), str::to_owned);
                let rename = if bound == last { String::new() } else { format!(" as {bound}") };
                lines.push(code!["from ", prefix, path, " import ", last, rename]);
            }
        }
    }
    let joined = lines.into_iter().reduce(|all, line| code![all, separator(statement), line]);
    fix.replace(statement, joined.unwrap_or_default())
}

/// Whether an earlier import in the same block binds `name`.
fn is_imported_above(entry: Node, name: &str) -> bool {
    let block = |node: Node| node.statement().and_then(Node::parent);
    entry.lookup(name).is_some_and(|binding| {
        binding.definitions.iter().any(|it| {
            it.kind == "import" && it.node.start() < entry.start() && block(it.node) == block(entry)
        })
    })
}
