//! `recoat migrate`.

use std::fs;
use std::path::{Path, PathBuf};

use recoat_engine::report::{Report, counted};
use recoat_engine::{Error, Migration, Settings, Workspace};

use super::examples;
use crate::args::{Format, MigrateArgs};
use crate::output::{self, BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use crate::progress::Progress;
use crate::{Exit, built_in};

/// How many items of a list the terminal gets. The report has the rest.
const MOST: usize = 25;

pub fn run(args: MigrateArgs, progress: &Progress) -> Result<Exit, Error> {
    let example = args.example.as_deref().map(examples::unpack_to_temp).transpose()?;
    let paths: Vec<PathBuf> = example.iter().map(|(_, path)| path.clone()).chain(args.path).collect();
    let workspace =
        Workspace::open(&paths, with_runner(args.tests.settings(args.rules))?, built_in::PLUGINS)?;
    args.patch.iter().chain(&args.report).try_for_each(|file| check_output(file, &workspace))?;
    progress.catch_interrupts();
    let migration = workspace.migrate(progress.observer())?;
    progress.clear();

    let (report, saved) = (&migration.report, migration.save(&workspace)?);
    let write = |path: &PathBuf, bytes: &[u8]| fs::write(path, bytes).map_err(Error::io("write", path));
    args.patch.iter().try_for_each(|path| write(path, &migration.patch))?;
    if let Some(path) = &args.report {
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        write(path, if is_json { report.json() } else { report.markdown() }.as_bytes())?;
    }
    let applied = args.apply.then(|| migration.apply(&workspace));
    match args.format {
        Format::Text => summary(&migration, example.is_some()).print()?,
        Format::Json => output::json(report)?,
        Format::Markdown => output::document(&report.markdown())?,
    }
    let runner_notes = report.tests.runner.iter().flat_map(|about| about.notes.clone());
    output::troubles(
        &report.skipped,
        &runner_notes.chain(report.notes.clone()).collect::<Vec<_>>(),
        &report.errors,
    );

    output::aside(BOLD, "Report: ", &args.report.unwrap_or(saved.join("report.md")).display().to_string());
    let patch = args.patch.unwrap_or(saved.join("patch.diff"));
    if !report.changed.is_empty() {
        output::aside(BOLD, "Patch:  ", &patch.display().to_string());
        match applied.transpose()? {
            Some(()) => {
                output::aside(GREEN, "Applied ", &format!("to {}.", counted(report.changed.len(), "file")))
            }
            None if example.is_some() => {}
            None => output::aside(PLAIN, "", &how_to_apply(workspace.project.root())),
        }
    }
    Ok(match () {
        () if !report.errors.is_empty() => Exit::Error,
        () if !report.is_done() => Exit::Unfinished,
        () => Exit::Clean,
    })
}

/// Whoever names a module on the command line must not get a native run, whatever the project says.
fn with_runner(mut flags: Settings) -> Result<Settings, Error> {
    if flags.wasi_module.is_some()
        && (flags.test_cmd.is_some() || *flags.runner.get_or_insert_with(|| "wasi".into()) != "wasi")
    {
        return Err(Error::Setting("--wasi-module goes only with --runner wasi".into()));
    }
    Ok(flags)
}

/// A long run should not end on a mistyped folder, nor `--patch app.py` cost the user that file.
fn check_output(file: &Path, workspace: &Workspace) -> Result<(), Error> {
    const OWN_OPENINGS: [&str; 3] = ["diff --git ", "# Recoat ", "{\n  \"schema\": "];
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::read_dir(folder).map_err(Error::io("write into", folder))?;
    let is_the_projects = || {
        let is_own = |bytes: Vec<u8>| {
            bytes.is_empty() || OWN_OPENINGS.iter().any(|opening| bytes.starts_with(opening.as_bytes()))
        };
        workspace.project.relative(file).is_ok_and(|path| !workspace.project.read(&path).is_ok_and(is_own))
    };
    let reason = match () {
        () if file.is_dir() => "it is a folder",
        () if file == Path::new("-") => "stdout carries the summary",
        () if is_the_projects() => "it belongs to the project, and is no earlier patch or report",
        () => return Ok(()),
    };
    Err(Error::Setting(format!("cannot write to {}: {reason}; name a new file", file.display())))
}

/// The patch's paths start at the project's root, and git's at its repository's.
fn how_to_apply(root: &Path) -> String {
    let repository = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let inside = root.strip_prefix(repository).ok().filter(|inside| !inside.as_os_str().is_empty());
    let flag = inside.map_or_else(String::new, |inside| format!(" --directory={}", inside.display()));
    format!("Your files are unchanged. Use --apply, or `git apply{flag}` in {}.", repository.display())
}

fn list<T>(screen: &mut Screen, title: String, items: &[T], item: impl Fn(&mut Screen, &T)) {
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
    for line in String::from_utf8_lossy(&migration.patch).lines().filter(|_| with_patch) {
        let style = [("+++", BOLD), ("---", BOLD), ("+", GREEN), ("-", RED), (" ", PLAIN), ("", DIM)];
        screen.line(style.iter().find(|(start, _)| line.starts_with(start)).map_or(PLAIN, |it| it.1), line);
    }
    kept(&mut screen, report);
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
    list(&mut screen, format!("Still failing: {}", report.blocked()), &report.causes, |screen, cause| {
        let place = cause
            .path
            .as_ref()
            .zip(cause.line)
            .map_or(cause.tests[0].clone(), |(path, line)| format!("{path}:{line}"));
        screen
            .put(RED, format!("{:>6}", cause.blocks))
            .put(PLAIN, format!("  {place}  "))
            .line(DIM, &cause.error);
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

fn kept(screen: &mut Screen, report: &Report) {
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
        screen.put(GREEN, format!("{:>6}", rule.kept)).put(PLAIN, format!("  {id:width$}"));
        screen.line(DIM, format!("  {tested} run by tests{edits_tests}"));
    }
}
