//! `recoat migrate`.

use std::path::PathBuf;

use recoat_agent::repair::{self, Help};
use recoat_config::Workspace;
use recoat_engine::{Concluded, examples};
use recoat_model::counted;
use recoat_report::{Cause, Derived, DerivedSite, Migration, Report};
use recoat_runs::{Delivered, Delivery, Kind, Run, Runs};
use serde::Serialize;
use serde_json::json;

use crate::args::{Format, RunFlags};
use crate::delivery::{self, DeliveryFlags};
use crate::error::Error;
use crate::output::{self, BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use crate::progress::Progress;
use crate::save_table::SaveTable;
use crate::{Exit, built_in};

/// How many items of a list the terminal gets. The report has the rest.
const MOST: usize = 25;

#[derive(clap::Args)]
pub struct Args {
    /// Change only this file or folder. The project's root is found above it
    path: Option<PathBuf>,
    /// Migrate a copy of a built-in example
    #[arg(long, value_name = "NAME", conflicts_with_all = ["path", "apply", "branch", "interactive"])]
    example: Option<String>,
    /// Have the model also write edits for the findings and failing tests that the rules leave
    #[arg(long)]
    model_edits: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    save_table: SaveTable,
    #[command(flatten)]
    delivery: DeliveryFlags,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(Serialize)]
struct WithDelivery<'a> {
    #[serde(flatten)]
    report: &'a Report,
    delivery: &'a Delivered,
}

pub fn run(args: Args, progress: &Progress) -> Result<Exit, Error> {
    let (settings, model) = args.run.split()?;
    let example = args.example.as_deref().map(examples::unpack_to_temp).transpose()?;
    let paths: Vec<PathBuf> = example.iter().map(|(_, path)| path.clone()).chain(args.path).collect();
    let workspace = Workspace::open(&paths, settings, built_in::PLUGINS)?;
    let model = if args.model_edits { Some(model.required()?) } else { model.optional()? };
    let wanted = Delivery { dry_run: example.is_some(), ..args.delivery.delivery() };
    wanted.check(&workspace.project)?;
    args.save_table.check()?;
    progress.check_attended(&wanted)?;
    progress.catch_interrupts();
    let request = json!({ "select": workspace.options.select, "example": args.example });
    let run =
        Runs::open(&workspace.home.data)?.start(Kind::Migrate, workspace.project.root(), "", request)?;
    let help = model.as_ref().map(|model| Help { model, edits: args.model_edits });
    let concluded = run.watch(progress.observer(), |observer| match help {
        Some(help) => repair::migrate(&run, &workspace, help, &wanted, observer).map_err(Error::from),
        None => Ok(recoat_engine::migrate(&run, &workspace, &wanted, observer)?),
    })?;
    progress.clear();
    args.save_table.write(&concluded.migration.report)?;
    let screen = summary(&concluded.migration, example.is_some());
    present(&workspace, &run, concluded, args.format, screen)
}

/// Prints a run's report, for which `screen` is the text, and says where its change went.
pub(super) fn present(
    workspace: &Workspace,
    run: &Run,
    Concluded { migration, delivered }: Concluded,
    format: Format,
    screen: Screen,
) -> Result<Exit, Error> {
    let (report, stored) = (&migration.report, Runs::open(&workspace.home.data)?.delivered(run.id())?);
    match format {
        Format::Text => screen.print()?,
        Format::Json => output::json(&WithDelivery { report, delivery: &stored })?,
        Format::Markdown => output::document(&report.markdown())?,
        format => super::audit::print(
            &report.as_audit(
                workspace.project.folder_in_repository(),
                delivered.as_ref().is_ok_and(|it| it.applied),
            ),
            format,
            &workspace.rules,
        )?,
    }
    let runner_notes = report.tests.runner.iter().flat_map(|about| about.notes.clone());
    output::troubles(
        &report.skipped,
        &runner_notes.chain(report.notes.clone()).collect::<Vec<_>>(),
        &report.errors,
    );
    output::usage(report.model.as_ref());
    if !stored.report.is_empty() {
        delivery::tell(&stored);
    }
    if stored.approval.is_some() && stored.commit.is_none() {
        delivery::tell_how_to_apply(&workspace.project);
    }
    delivered?;
    if !report.errors.is_empty() {
        return Ok(Exit::Error);
    }
    Ok(if report.is_done() { Exit::Clean } else { Exit::Unfinished })
}

pub(super) fn list<T>(screen: &mut Screen, title: String, items: &[T], item: impl Fn(&mut Screen, &T)) {
    if items.is_empty() {
        return;
    }
    screen.heading(title);
    items.iter().take(MOST).for_each(|it| item(screen, it));
    if items.len() > MOST {
        screen.line(DIM, format!("  and {} more in the report", items.len() - MOST));
    }
}

fn summary(migration: &Migration, with_patch: bool) -> Screen {
    let (mut screen, report) = (Screen::default(), &migration.report);
    if with_patch {
        screen.diff(&String::from_utf8_lossy(&migration.patch));
    }
    failing(&mut screen, format!("Still failing: {}", report.blocked()), &report.causes);
    for step in report.upgrade.iter().flat_map(|upgrade| &upgrade.steps) {
        failing(&mut screen, format!("Failing with the upgrade {}", step.title), &step.still_failing);
    }
    list(&mut screen, "Missing packages".into(), &report.requirements, |screen, needed| {
        screen.put(PLAIN, format!("  {}", needed.package)).line(DIM, format!("  for {}", needed.module));
    });
    kept(&mut screen, report);
    list(&mut screen, "Worked out from the libraries".into(), &report.derived, derived);
    list(
        &mut screen,
        format!("Rejected {}", counted(report.rejected.len(), "fix")),
        &report.rejected,
        |screen, fix| {
            screen
                .put(PLAIN, format!("  {}:{}  ", fix.path, fix.line))
                .put(DIM, &fix.rule)
                .line(RED, format!("  {}", fix.reason));
            fix.broke
                .iter()
                .take(3)
                .filter(|_| fix.broke.len() > 1)
                .for_each(|test| _ = screen.line(DIM, format!("      {test}")));
        },
    );
    list(
        &mut screen,
        format!("Remaining: {}", counted(report.remaining.len(), "finding")),
        &report.remaining,
        |screen, it| {
            screen
                .put(PLAIN, format!("  {}:{}  ", it.path, it.line))
                .put(DIM, &it.rule)
                .line(PLAIN, format!("  {}", it.message));
            it.held
                .as_ref()
                .or(it.advice.as_ref())
                .inspect(|why| _ = screen.line(DIM, format!("      {why}")));
            it.guide.iter().for_each(|guide| _ = screen.line(DIM, format!("      {}", guide.command())));
        },
    );
    list(&mut screen, "Warnings that no rule can fix".into(), &report.warnings, |screen, cause| {
        let (first, said) = (&cause.places[0], cause.message.lines().next().unwrap_or_default());
        screen
            .put(YELLOW, format!("{:>6}", cause.places.len()))
            .put(PLAIN, format!("  {}:{}  ", first.path, first.line))
            .line(DIM, format!("{}: {said}", cause.category));
    });
    if !report.undecided.is_empty() {
        screen.heading(format!(
            "No test decided {}, which the report lists",
            counted(report.undecided.len(), "doubtful place")
        ));
    }
    list(&mut screen, "Set aside as flaky".into(), &report.tests.flaky, |screen, test| {
        _ = screen.line(YELLOW, format!("  {test}"))
    });

    list(
        &mut screen,
        "Broken by the upgrade until rewritten by hand".into(),
        &report.broken_uses(),
        |screen, it| _ = screen.line(RED, format!("  {}:{}  {}", it.path, it.line, it.message)),
    );

    let tests = &report.tests;
    screen.line(PLAIN, "");
    for upgrade in &report.upgrades_not_made {
        screen
            .line(RED, format!("The upgrade {upgrade} was not made. Its errors and rejected fixes say why."));
    }
    if report.stopped {
        screen.line(YELLOW, "The run ended early. This is the best state that it had verified.");
    }
    if let Some(reason) = tests.absence() {
        screen.line(YELLOW, reason);
        return screen;
    }
    if let Some(origin) = tests.runner.as_ref().filter(|it| it.module.is_some()).and_then(|it| it.origin()) {
        screen.put(BOLD, "Tests ran on: ").line(PLAIN, origin);
    }
    screen.put(BOLD, "Tests before: ").line(PLAIN, tests.before);
    screen.put(BOLD, "Tests after:  ").put(if report.is_done() { GREEN } else { RED }, tests.after);
    screen.line(
        DIM,
        format!("  ({}, {} of the whole suite)", counted(tests.runs as usize, "run"), tests.full_runs),
    );
    if let Some(reference) = tests.reference {
        screen.put(BOLD, "Restored:     ").line(
            PLAIN,
            format!("{} of the {} that pass on the reference", reference.restored, reference.passed),
        );
    }
    screen
}

pub(super) fn failing(screen: &mut Screen, title: String, causes: &[Cause]) {
    let place = |path: &Option<String>, line: Option<u32>| Some(format!("{}:{}", path.as_ref()?, line?));
    list(screen, title, causes, |screen, cause| {
        screen
            .put(RED, format!("{:>6}", cause.blocks))
            .put(PLAIN, format!("  {}  ", place(&cause.path, cause.line).unwrap_or(cause.tests[0].clone())))
            .line(DIM, &cause.error);
        for link in &cause.chain {
            let at = place(&link.path, link.line).map(|place| format!("{place}  ")).unwrap_or_default();
            screen.line(DIM, format!("          after {at}{}", link.error));
        }
    });
}

pub(super) fn derived(screen: &mut Screen, change: &Derived) {
    screen.line(PLAIN, format!("  {}: {}", change.subject, change.title));
    screen.line(DIM, format!("      {}", change.reason));
    let untested: Vec<&DerivedSite> = change.sites.iter().filter(|site| !site.ran).collect();
    for (what, sites) in [("Run by no passing test", untested), ("Left alone", change.left.iter().collect())]
    {
        let places: Vec<String> =
            sites.iter().take(3).map(|site| format!("{}:{}", site.path, site.line)).collect();
        let more = if sites.len() > places.len() {
            format!(" and {} more", sites.len() - places.len())
        } else {
            String::new()
        };
        if !places.is_empty() {
            screen.line(YELLOW, format!("      {what}: {}{more}", places.join(", ")));
        }
    }
}

pub(super) fn kept(screen: &mut Screen, report: &Report) {
    screen.heading(format!(
        "Kept {} in {}",
        counted(report.kept.len(), "fix"),
        counted(report.changed.len(), "file")
    ));
    let rules = || report.rules.iter().filter(|(_, rule)| rule.kept > 0);
    let width = rules().map(|(id, _)| id.len()).max().unwrap_or(0);
    for (id, rule) in rules() {
        let fixes = || report.kept.iter().filter(|fix| fix.rule == *id);
        let (tested, in_tests) =
            (fixes().filter(|fix| fix.tested).count(), fixes().filter(|fix| fix.in_tests).count());
        let edits_tests = if in_tests > 0 { format!(", {in_tests} in test files") } else { String::new() };
        let weak = fixes().filter(|fix| fix.weak).count();
        let on_import =
            if weak > 0 { format!(" ({weak} only as a class body on import)") } else { String::new() };
        screen.put(GREEN, format!("{:>6}", rule.kept)).put(PLAIN, format!("  {id:width$}"));
        screen.line(DIM, format!("  {tested} run by tests{on_import}{edits_tests}"));
    }
}
