//! `recoat upgrade`.

use std::path::{Path, PathBuf};

use recoat_agent::repair::{self, Help};
use recoat_config::Workspace;
use recoat_engine::{Plan, examples};
use recoat_model::counted;
use recoat_project::find_root;
use recoat_report::{Migration, Outdated, OutdatedPackage, UpgradeStep};
use recoat_runs::{Delivery, Kind, Runs};
use serde_json::json;

use super::migrate::{derived, failing, kept, list, present};
use crate::args::{Format, RunFlags};
use crate::delivery::DeliveryFlags;
use crate::error::Error;
use crate::output::{self, BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use crate::progress::Progress;
use crate::save_table::SaveTable;
use crate::{Exit, built_in};

#[derive(clap::Args)]
pub struct Args {
    /// What moves together: NAME, NAME==2.0, NAME@2 for npm, or python3.N. With none, list what is outdated
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Upgrade every outdated package in turn, and keep each that ends green
    #[arg(long)]
    all: bool,
    /// Mend the code for the dependencies that have changed since this git reference
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Deliver the best attempt, even if tests still fail
    #[arg(long)]
    allow_failing: bool,
    /// Stop supporting the Pythons before python3.N, or those that a new release cannot run on
    #[arg(long)]
    drop_older: bool,
    /// Upgrade the project that holds this folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Upgrade a copy of a built-in example
    #[arg(long, value_name = "NAME", conflicts_with_all = ["project", "since", "apply", "branch", "interactive"])]
    example: Option<String>,
    /// Have the model also write edits for the failing tests that the rules leave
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

pub fn run(args: Args, progress: &Progress) -> Result<Exit, Error> {
    let Args { targets, all, since, allow_failing, drop_older, .. } = args;
    let plan = Plan { targets, all, since, allow_failing, drop_older };
    let (settings, model) = args.run.split()?;
    let example = args.example.as_deref().map(examples::unpack_to_temp).transpose()?;
    let folder = example.as_ref().map(|(_, path)| path).or(args.project.as_ref());
    let root = find_root(folder.map_or(Path::new("."), PathBuf::as_path))?;
    let workspace = Workspace::open_at(&root, &[], settings, built_in::PLUGINS)?;
    let wanted = Delivery { dry_run: example.is_some(), ..args.delivery.delivery() };
    if plan == Plan::default() {
        let idle = [
            ("--apply", wanted.apply),
            ("--branch", wanted.branch.is_some()),
            ("--patch", wanted.patch.is_some()),
            ("--report", wanted.report.is_some()),
            ("--interactive", wanted.interactive),
            ("--model-edits", args.model_edits),
            ("--save-table", args.save_table.is_wanted()),
            ("any --format but text and json", !matches!(args.format, Format::Text | Format::Json)),
        ];
        return match idle.into_iter().find(|(_, is_given)| *is_given) {
            Some((flag, _)) => Err(Error::OnlyListing(flag)),
            None => list_outdated(&workspace, args.format, progress),
        };
    }
    plan.check().map_err(recoat_engine::Error::from)?;
    let model = if args.model_edits { Some(model.required()?) } else { model.optional()? };
    wanted.check(&workspace.project)?;
    args.save_table.check()?;
    progress.check_attended(&wanted)?;
    progress.catch_interrupts();
    let request = json!({ "upgrade": plan, "select": workspace.options.select, "example": args.example });
    let run = Runs::open(&workspace.home.data)?.start(Kind::Upgrade, &root, "", request)?;
    let help = model.as_ref().map(|model| Help { model, edits: args.model_edits });
    let concluded = run.watch(progress.observer(), |observer| match help {
        Some(help) => repair::upgrade(&run, &workspace, help, &plan, &wanted, observer).map_err(Error::from),
        None => Ok(recoat_engine::upgrade(&run, &workspace, &plan, &wanted, observer)?),
    })?;
    progress.clear();
    args.save_table.write(&concluded.migration.report)?;
    let screen = summary(&concluded.migration, &plan, example.is_some());
    present(&workspace, &run, concluded, args.format, screen)
}

fn summary(migration: &Migration, plan: &Plan, with_patch: bool) -> Screen {
    let (mut screen, report) = (Screen::default(), &migration.report);
    let steps = report.upgrade.as_ref().map_or(&[][..], |upgrade| &upgrade.steps);
    for step in steps {
        failing(&mut screen, format!("Still failing with {}", step.title), &step.still_failing);
    }
    if with_patch {
        screen.diff(&String::from_utf8_lossy(&migration.patch));
    }
    for step in steps {
        let title = format!("Broken by {} until rewritten by hand", step.title);
        list(&mut screen, title, &step.broken_uses, |screen, finding| {
            screen
                .put(PLAIN, format!("  {}:{}  ", finding.path, finding.line))
                .line(YELLOW, &finding.message);
        });
    }
    if !report.kept.is_empty() {
        kept(&mut screen, report);
    } else if !report.changed.is_empty() {
        screen.heading(format!("Changed only {}", report.changed.join(", ")));
    }
    list(&mut screen, "Worked out from the libraries".into(), &report.derived, derived);
    screen.line(PLAIN, "");
    steps.iter().for_each(|step| verdict(&mut screen, step));
    match &plan.since {
        _ if !steps.is_empty() => {}
        Some(reference) => _ = screen.line(GREEN, format!("No dependency has changed since {reference}.")),
        None => _ = screen.line(GREEN, "Nothing is outdated."),
    }
    if !report.kept.is_empty() && steps.iter().all(|step| !step.delivered) {
        screen.line(PLAIN, "The patch holds only the fixes that work on both versions.");
    }
    if !plan.all && steps.iter().any(|step| step.attempt.is_some()) && !report.stopped {
        screen.line(PLAIN, "With --allow-failing, it would hold the best attempt.");
    }
    let tests = &report.tests;
    if tests.runs > 0 {
        let runs = counted(tests.runs as usize, "run");
        screen.line(DIM, format!("{runs} of the tests, {} of the whole suite", tests.full_runs));
    }
    screen
}

fn verdict(screen: &mut Screen, step: &UpgradeStep) {
    screen.line(if step.outcome.is_success() { GREEN } else { RED }, step.verdict());
    for line in step.details().iter().flat_map(|detail| detail.lines()) {
        screen.line(PLAIN, format!("  {line}"));
    }
}

fn list_outdated(workspace: &Workspace, format: Format, progress: &Progress) -> Result<Exit, Error> {
    let outdated = recoat_engine::outdated(workspace, progress.observer())?;
    progress.clear();
    match format {
        Format::Json => output::json(&outdated)?,
        _ => table(&outdated).print()?,
    }
    output::troubles(&[], &outdated.notes, &[]);
    Ok(Exit::Clean)
}

fn table(Outdated { packages, .. }: &Outdated) -> Screen {
    let mut screen = Screen::default();
    if packages.is_empty() {
        screen.line(GREEN, "Nothing is outdated.");
        return screen;
    }
    let cells =
        |package: &OutdatedPackage| [package.name.clone(), package.from.clone(), package.latest.clone()];
    let header = ["Package", "Now", "Latest"].map(String::from);
    let width = |column: usize| {
        packages.iter().map(|package| cells(package)[column].len()).fold(header[column].len(), usize::max)
    };
    let widths = [0, 1, 2].map(width);
    let row = |cells: &[String; 3]| {
        String::from_iter(cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")))
    };
    screen.line(BOLD, row(&header) + "Would break");
    for package in packages {
        screen.put(PLAIN, row(&cells(package)));
        match package.broken_uses.as_deref() {
            None => screen.line(DIM, "not known"),
            Some([]) => screen.line(GREEN, "no use that is in sight"),
            Some(all @ [first, ..]) => screen
                .put(YELLOW, counted(all.len(), "use"))
                .line(DIM, format!(", such as {} at {}:{}", first.what, first.path, first.line)),
        };
    }
    screen
}
