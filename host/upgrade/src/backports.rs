//! Finds the packages that bring back the removed standard modules which a project still imports.
//!
//! A table about `python` names one with a row that has a `module`, `removed` and `requires`, and no successor.

use std::collections::{BTreeMap, BTreeSet};

use recoat_config::Workspace;
use recoat_manifest::normalised;
use recoat_model::{Severity, without_bom};
use recoat_report::{Located, Report};
use recoat_syntax::Language;
use recoat_table::{Kind, Table, Version};

const STANDARD: &str = include_str!("../../../plugins/python/tables/backports.toml");

pub struct Backports(Vec<Backport>);

struct Backport {
    module: String,
    /// With a marker, so that older versions of Python go without it.
    requirement: String,
}

impl Backports {
    /// Those for the modules that Python 3.`minor` lacks. A table that was loaded goes before the standard one.
    pub fn up_to(minor: u32, workspace: &Workspace) -> Self {
        let loaded = workspace.rules.plugins().filter(|plugin| plugin.table_package() == Some("python"));
        let texts = loaded.filter_map(|plugin| str::from_utf8(plugin.bytes()).ok()).chain([STANDARD]);
        let rows =
            texts.filter_map(|text| Table::parse(without_bom(text)).ok()).flat_map(|table| table.changes);
        let (target, mut all) = (Version::parse(&format!("3.{minor}")), Vec::new());
        for row in rows.filter(|row| row.kind == Kind::Module && row.to.is_empty()) {
            let (Some(removed), Some(package)) = (row.removed, row.requires) else { continue };
            if Version::parse(&removed) <= target {
                let requirement = format!("{package}; python_version >= '{removed}'");
                all.extend(
                    row.names.into_iter().map(|module| Backport { module, requirement: requirement.clone() }),
                );
            }
        }
        Self(all)
    }

    /// The requirements for the imports that a report's findings or failures show to be left.
    pub fn needed(&self, report: &Report) -> BTreeSet<String> {
        let found = report.remaining.iter().filter(|finding| is_needed_to_run(finding));
        let modules = found.map(module_at).chain(missing_modules(report));
        let backports = modules.filter_map(|module| self.0.iter().find(|backport| backport.module == module));
        backports.map(|backport| backport.requirement.clone()).collect()
    }

    /// The modules whose backports are among these packages.
    pub fn installed(self, packages: &BTreeMap<String, String>) -> Vec<String> {
        let installed =
            self.0.into_iter().filter(|backport| packages.contains_key(&name_in(&backport.requirement)));
        installed.map(|backport| backport.module).collect()
    }
}

/// The packages whose absence the report's failures name.
pub fn missing_modules(report: &Report) -> impl Iterator<Item = &str> {
    let errors = report
        .causes
        .iter()
        .flat_map(|cause| std::iter::once(&cause.error).chain(cause.chain.iter().map(|link| &link.error)));
    errors.filter_map(|error| error.strip_prefix("ModuleNotFoundError: No module named '")).map(root_module)
}

/// The module that a finding marks, if it marks one.
pub fn module_at(finding: &Located) -> &str {
    root_module(finding.snippet.text.get(finding.snippet.marked.clone()).unwrap_or_default())
}

fn root_module(text: &str) -> &str {
    text.split(['.', '\'', ' ']).next().unwrap_or_default()
}

/// The normalised name of a requirement's package.
pub fn name_in(requirement: &str) -> String {
    normalised(requirement.split([';', '[', '<', '>', '=', '~', '!', ' ']).next().unwrap_or_default())
}

/// What only the tests or the build import is no reason for a dependency, unless a test then fails.
fn is_needed_to_run(Located { path, severity, .. }: &Located) -> bool {
    *severity == Severity::Error && path != "setup.py" && !Language::of(path).is_test_path(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_standard_table_names_a_backport() {
        let rows = Table::parse(STANDARD).unwrap().changes;
        assert!(!rows.is_empty());
        assert!(
            rows.iter()
                .all(|row| row.kind == Kind::Module && row.removed.is_some() && row.requires.is_some())
        );
    }
}
