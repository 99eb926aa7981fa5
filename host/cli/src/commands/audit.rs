//! `recoat audit`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use recoat_analysis::{apply_baseline, update_baseline};
use recoat_config::{Rules, Workspace};
use recoat_engine::audit_all;
use recoat_model::{Severity, Shard, counted};
use recoat_project::find_root;
use recoat_report::{Audit, RuleHelp};

use crate::args::{Format, RuleFlags};
use crate::error::Error;
use crate::output::{self, BOLD, DIM, GREEN, PLAIN, Screen};
use crate::progress::Progress;
use crate::{Exit, built_in, findings};

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    verdict: VerdictFlags,
    /// Check only the files that have changed since the work parted from this commit or branch
    #[arg(long, value_name = "REF")]
    changed_since: Option<String>,
    /// Check only the Ith of N parts of the project
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Suppress the findings that this file records
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the present findings in the baseline first
    #[arg(long)]
    update_baseline: bool,
    /// Treat the named files as an audit of the current folder's project would, leaving out those that it excludes
    #[arg(long)]
    force_exclude: bool,
    /// The interpreter whose packages the rules judge by. It is not run [default: the project's virtualenv]
    #[arg(long, value_name = "EXE")]
    python: Option<PathBuf>,
    /// The interpreter that has the packages' old versions. It is not run either
    #[arg(long, value_name = "EXE")]
    reference_python: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleFlags,
}

#[derive(clap::Args)]
pub struct VerdictFlags {
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The least severity that makes the exit code 1 [default: info]
    #[arg(long, value_name = "SEVERITY", value_parser = PossibleValuesParser::new(["info", "warning", "error"]).try_map(|word| serde_json::from_value::<Severity>(word.into())))]
    pub fail_on: Option<Severity>,
}

pub fn run(args: Args, progress: &Progress) -> Result<Exit, Error> {
    let mut flags = args.rules.settings();
    (flags.shared.baseline, flags.shared.fail_on) = (args.baseline, args.verdict.fail_on);
    (flags.shared.python, flags.shared.reference_python) = (args.python, args.reference_python);
    let mut workspace = match args.force_exclude {
        true => Workspace::open_at(&find_root(Path::new("."))?, &args.paths, flags, built_in::PLUGINS),
        false => Workspace::open(&args.paths, flags, built_in::PLUGINS),
    }?;
    let changed =
        args.changed_since.map(|reference| workspace.project.changed_since(&reference)).transpose()?;
    (workspace.only, workspace.shard) = (changed, args.shard);
    if args.force_exclude {
        workspace.force_exclude()?;
    }
    let mut audit = audit_all(&workspace, progress.observer())?;
    if args.update_baseline {
        update_baseline(&workspace, &audit)?;
    }
    apply_baseline(&workspace, &mut audit)?;
    print(&audit, args.verdict.format, &workspace.rules)?;
    Ok(conclude(&audit, workspace.options.fail_on))
}

pub fn print(audit: &Audit, format: Format, rules: &Rules) -> Result<(), Error> {
    match format {
        Format::Text => text(audit).print(),
        Format::Json => output::json(audit),
        Format::Markdown => output::document(&audit.markdown()),
        Format::Sarif => output::json(&audit.sarif(|id| {
            let (_, rule) = rules.find(id)?;
            Some(RuleHelp {
                summary: rule.summary(),
                docs: &rule.docs,
                severity: rule.severity,
                tags: &rule.tags,
            })
        })),
        Format::Github => output::document(&audit.annotations()),
    }
}

/// Tells of what could not be done, and gives the exit code.
pub fn conclude(audit: &Audit, fail_on: Option<Severity>) -> Exit {
    output::troubles(&audit.skipped_in_silence(), &audit.notes, &audit.errors);
    if !audit.errors.is_empty() {
        Exit::Error
    } else if audit.findings.iter().any(|finding| Some(finding.severity) >= fail_on) {
        Exit::Unfinished
    } else {
        Exit::Clean
    }
}

fn text(audit: &Audit) -> Screen {
    let (mut screen, mut files) = (Screen::default(), counted(audit.files, "file"));
    files.extend(
        (!audit.suppressed.is_empty()).then(|| format!(", with {} suppressed", audit.suppressed.len())),
    );
    files.extend(
        (!audit.skipped.is_empty()).then(|| format!("; {} skipped", counted(audit.skipped.len(), "other"))),
    );
    if audit.findings.is_empty() {
        screen.line(
            if audit.errors.is_empty() && audit.skipped.is_empty() { GREEN } else { PLAIN },
            format!("No findings in {files}."),
        );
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
    for part in &audit.parts {
        screen
            .put(PLAIN, format!("{:>6}  {}", part.findings, part.project))
            .line(DIM, format!("  in {}", counted(part.files, "file")));
    }
    screen.put(BOLD, format!("\n{} in {files}.", counted(audit.findings.len(), "finding")));
    let has_fixes = by_rule.values().any(|(_, fixable)| *fixable > 0);
    screen.line(PLAIN, if has_fixes { " `recoat migrate` tries the fixes against your tests." } else { "" });
    screen
}
