//! Declares what a row `requires`, in a project whose code imports the successor.

use recoat_sdk::RuleFinding;
use recoat_sdk::javascript::{Package, string_value};
use recoat_sdk::prelude::*;
use recoat_table::{Change, Language, names};
use recoat_table_engine::{Engine, imported_names, python_manifests};

fn key(change: &Change) -> String {
    format!("needs {}", change.id)
}

pub fn survey(engine: &'static Engine, file: &'static File) -> Vec<(String, String)> {
    let imports = |module: &String| {
        let is_import = |node: Node| match (engine.language, node.kind()) {
            (Language::Python, "import_statement" | "import_from_statement") => {
                imported_names(node).iter().any(|name| names::is_within(name, module))
            }
            (Language::JavaScript, "string") => {
                let is_loaded =
                    node.field_name() == "source" || node.parent().is_some_and(|list| list.is("arguments"));
                is_loaded
                    && string_value(node)
                        .is_some_and(|path| format!("{path}/").starts_with(&format!("{module}/")))
            }
            _ => false,
        };
        file.text().contains(names::last(module)) && file.root().subtree().any(is_import)
    };
    let needed = engine
        .changes()
        .filter(|change| change.requires.is_some() && engine.new_modules(change).iter().any(imports));
    needed.map(|change| (key(change), String::new())).collect()
}

pub fn finish(engine: &'static Engine) -> Vec<RuleFinding> {
    let (mut findings, mut added) = (Vec::new(), Vec::new());
    for change in engine.changes() {
        let Some(requirement) = &change.requires else { continue };
        for user in project::facts(&key(change)) {
            let begin = Fix::safe(format!("Add `{requirement}`"));
            let additions = match engine.language {
                Language::Python if added.iter().any(|(_, known)| *known == requirement) => Vec::new(),
                Language::Python => python_manifests::add(&begin, requirement),
                Language::JavaScript => {
                    Vec::from_iter(add_to_package(begin, requirement, &user.path, engine.package))
                }
            };
            for (file, fix) in additions {
                if !added.contains(&(file.path(), requirement)) {
                    added.push((file.path(), requirement));
                    let message =
                        format!("the code needs `{requirement}`, which is not among the dependencies");
                    findings.push(RuleFinding {
                        rule: &change.id,
                        finding: Finding::new((file, Span::at(0)), message).fix(fix),
                    });
                }
            }
        }
    }
    findings
}

fn add_to_package(fix: Fix, requirement: &str, user: &str, beside: &str) -> Option<(&'static File, Fix)> {
    let (name, range) =
        requirement.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((requirement, "*"));
    if Package::above(user).any(|package| package.dependency(name).is_some()) {
        return None;
    }
    let package = Package::above(user)
        .find(|package| package.dependency(beside).is_some())
        .or_else(|| Package::nearest(user))?;
    Some((package.file, package.add(fix, name, range, beside)))
}
