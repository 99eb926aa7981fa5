//! Reports what the rules find, and changes nothing.

use std::path::Path;
use std::sync::Arc;

use recoat_config::{Options, Workspace};
use recoat_model::{Finding, Observer, PortedFiles, Skipped};
use recoat_plugin::Source;
use recoat_report::{Audit, Located, SCHEMA, fingerprint};
use recoat_syntax::{Dialect, Language};
use serde_json::json;

use crate::analyzer::{Analyzer, Checked, Purpose};
use crate::error::Error;
use crate::files::{Overlay, Unread};
use crate::port_record::files_of;

fn locate(finding: &Finding, Source { document, .. }: &Source) -> Located {
    Located::new(finding, document.text(), document.lines())
}

/// `stored` is what the user's store knows of earlier ports.
pub fn audit(workspace: &Workspace, stored: &PortedFiles, observer: Observer) -> Result<Audit, Error> {
    let _phase = tracing::info_span!("audit").entered();
    let (walk, overlay) =
        (workspace.walk()?, Arc::new(Overlay::new(&Arc::new(files_of(workspace, stored, false)?))));
    let mut analyzer = Analyzer::for_audit(workspace, observer);
    let checked = analyzer.check(
        &overlay,
        &walk.files,
        Purpose::Report,
        |Checked { source, findings, plain_dialect, .. }| {
            let dialect = (source.document.language() == Language::Python).then_some(plain_dialect);
            (Vec::from_iter(findings.iter().map(|finding| locate(finding, &source))), dialect)
        },
    );
    let mut audit = Audit {
        schema: SCHEMA,
        project: workspace.project.root().file_name().unwrap_or_default().to_string_lossy().into(),
        folder: workspace.project.folder_in_repository(),
        shard: workspace.shard,
        selection: selection(workspace),
        skipped: walk.skipped,
        in_force: workspace.in_force(),
        ..Audit::default()
    };
    let (is_narrowed, mut dialects) = (workspace.only.is_some() || workspace.shard.is_some(), Vec::new());
    let mut unchecked: Vec<&String> = workspace.paths.iter().filter(|_| !is_narrowed).collect();
    for skipped in audit.skipped.iter().filter(|skipped| analyzer.is_due(&overlay, &skipped.path)) {
        audit.findings.extend(analyzer.unreadable(&overlay, skipped, false));
    }
    for (path, result) in walk.files.iter().zip(checked) {
        if !matches!(result, Err(Unread::OtherLanguage)) {
            unchecked.retain(|named| !Path::new(path).starts_with(named));
        }
        match result {
            Ok((findings, dialect)) => {
                audit.files += 1;
                audit.findings.extend(findings);
                dialects.extend(dialect);
            }
            Err(Unread::Skipped(reason)) => {
                let skipped = Skipped { path: path.clone(), reason };
                audit.findings.extend(analyzer.unreadable(&overlay, &skipped, true));
                audit.skipped.push(skipped);
            }
            Err(Unread::OtherLanguage) => {}
        }
    }
    for finding in
        analyzer.finish(&overlay, Purpose::Report).iter().filter(|finding| workspace.covers(&finding.path))
    {
        audit.findings.push(locate(finding, &overlay.source_of_any(&finding.path)?));
    }
    overlay.files.check_walk()?;
    audit.suppressed = analyzer.suppressed();
    audit.suppressed.retain(|silenced| workspace.covers(&silenced.finding.path));
    analyzer.save_cache((!is_narrowed && workspace.paths == [""]).then_some(&walk.files));
    audit.findings.sort_by(Located::by_place);
    fingerprint(&mut audit.findings);
    audit.skipped.sort();
    audit.errors = analyzer.errors();
    // A plugin that failed is the likelier reason, and is reported.
    if !audit.errors.is_empty() {
        unchecked.clear();
    }
    audit.notes.extend(unchecked.into_iter().map(|path| {
        let path = if path.is_empty() { "the project" } else { path };
        format!(
            "nothing was checked in {path}: it has no source for the selected rules, or all of it is left out"
        )
    }));
    audit.notes.extend(suggest_port(workspace, &dialects));
    audit.notes.extend(overlay.files.notes());
    audit.notes.extend(workspace.rules.notes.clone());
    Ok(audit)
}

/// Shards add up to a whole only if they agree on this.
fn selection(workspace: &Workspace) -> String {
    let Options { exclude, protect, per_path_ignores, plugin_options, is_port, target, baseline, .. } =
        &workspace.options;
    let scope =
        json!([workspace.paths, workspace.only, exclude, protect, per_path_ignores, baseline.is_some()]);
    let all = json!([
        workspace.rules.selected_ids(),
        plugin_options,
        is_port,
        target.map(|target| target.0),
        scope
    ]);
    blake3::hash(all.to_string().as_bytes()).to_hex()[..16].into()
}

/// Takes, for each Python file, the one dialect that accepts it, if only one does.
pub fn suggest_port(workspace: &Workspace, dialects: &[Option<Dialect>]) -> Option<String> {
    let count = |dialect| dialects.iter().filter(|found| **found == dialect).count();
    let (old, open) = (count(Some(Dialect::Python2)), count(None));
    // Among more files that are plainly Python 3, the old ones are strays or test data.
    let is_old = old > 0 && old >= count(Some(Dialect::Python3));
    (!workspace.options.is_port && is_old && open > 0).then(|| {
        format!(
            "{old} of {} Python files have syntax that only Python 2 accepts, and the rest were read as \
                 Python 3. If the project is written for Python 2, pass `--from python2`.",
            dialects.len()
        )
    })
}
