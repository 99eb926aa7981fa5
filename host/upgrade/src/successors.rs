//! Finds the packages that a row's fix has made the code import, such as `pydantic-settings`.

use std::collections::BTreeSet;

use recoat_config::Workspace;
use recoat_environment::absent_package;
use recoat_manifest::normalised;
use recoat_model::without_bom;
use recoat_report::Report;
use recoat_table::Table;

use crate::backports::{missing_modules, name_in};

/// The built-in tables that have a row with a successor and `requires`.
const BUILT_IN: [&str; 5] = [
    include_str!("../../../plugins/django/tables/django.toml"),
    include_str!("../../../plugins/flask/tables/werkzeug.toml"),
    include_str!("../../../plugins/pydantic/tables/pydantic.toml"),
    include_str!("../../../plugins/python/tables/deprecated-api.toml"),
    include_str!("../../../plugins/python/tables/pkg-resources.toml"),
];

/// The requirements of those rows whose package the report shows to be missing: a test failed to import it, or a fix was
/// rejected for adding it to a manifest.
pub fn needed(workspace: &Workspace, report: &Report) -> BTreeSet<String> {
    let absent = report.rejected.iter().filter_map(|rejected| absent_package(&rejected.reason));
    let missing: BTreeSet<String> = missing_modules(report).chain(absent).map(normalised).collect();
    if missing.is_empty() {
        return BTreeSet::new();
    }
    let loaded = workspace.rules.plugins().filter(|plugin| plugin.table_package().is_some());
    let texts = loaded.filter_map(|plugin| str::from_utf8(plugin.bytes()).ok()).chain(BUILT_IN);
    let rows = texts.filter_map(|text| Table::parse(without_bom(text)).ok()).flat_map(|table| table.changes);
    let replacing = rows.filter(|row| row.replacement(&row.names[0]).is_some());
    replacing
        .filter_map(|row| row.requires)
        .filter(|requirement| missing.contains(&name_in(requirement)))
        .collect()
}
