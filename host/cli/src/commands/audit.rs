//! `recoat audit`.

use std::collections::BTreeMap;

use recoat_engine::report::{Audit, counted};
use recoat_engine::{Error, Workspace};

use crate::args::{AuditArgs, Format};
use crate::output::{self, BOLD, DIM, GREEN, PLAIN, Screen};
use crate::progress::Progress;
use crate::{Exit, built_in, findings};

pub fn run(args: AuditArgs, progress: &Progress) -> Result<Exit, Error> {
    let audit =
        Workspace::open(&args.paths, args.rules.settings(), built_in::PLUGINS)?.audit(progress.observer())?;
    match args.format {
        Format::Text => text(&audit).print()?,
        Format::Json => output::json(&audit)?,
        Format::Markdown => output::document(&audit.markdown())?,
    }
    output::troubles(&audit.skipped, &audit.notes, &audit.errors);
    Ok(match () {
        () if !audit.errors.is_empty() => Exit::Error,
        () if !audit.findings.is_empty() => Exit::Unfinished,
        () => Exit::Clean,
    })
}

fn text(audit: &Audit) -> Screen {
    let (mut screen, files) = (Screen::default(), counted(audit.files, "file"));
    if audit.findings.is_empty() {
        screen.line(if audit.errors.is_empty() { GREEN } else { PLAIN }, format!("No findings in {files}."));
        return screen;
    }
    let mut by_rule = BTreeMap::<&str, (usize, usize)>::new();
    for finding in &audit.findings {
        screen.rendered(&findings::render(finding));
        let (all, fixable) = by_rule.entry(&finding.rule).or_default();
        *all += 1;
        *fixable += usize::from(finding.fix.is_some());
    }
    let width = by_rule.keys().map(|rule| rule.len()).max().unwrap_or(0);
    for (rule, (all, fixable)) in &by_rule {
        screen.put(PLAIN, format!("{all:>6}  {rule:width$}")).line(DIM, format!("  {fixable} with a fix"));
    }
    screen.put(BOLD, format!("\n{} in {files}.", counted(audit.findings.len(), "finding")));
    let has_fixes = by_rule.values().any(|(_, fixable)| *fixable > 0);
    screen.line(PLAIN, if has_fixes { " `recoat migrate` tries the fixes against your tests." } else { "" });
    screen
}
