//! Turns a plan into steps, and takes them one after another.

use recoat_config::Workspace;
use recoat_environment::NpmProject;
use recoat_migrate::Handover;
use recoat_model::{Event, Observer};
use recoat_packages::python::normalised;
use recoat_report::{Ecosystem as Kind, Migration, Outcome, Outdated, SCHEMA, UpgradeStep};
use recoat_venv::is_dependency_file;

use crate::context::Context;
use crate::ecosystem::{Ecosystem, Goal};
use crate::error::Error;
use crate::mender::Mender;
use crate::npm::Npm;
use crate::plan::{Plan, Target};
use crate::python::{Python, declared_names};
use crate::stages::{OnFailure, Stages, Taken};
use crate::tally::Tally;

/// Makes the upgrades that a plan asks for, as far as the tests allow.
pub fn upgrade(
    workspace: &Workspace,
    plan: &Plan,
    mender: Option<&dyn Mender>,
    handover: Handover,
    observer: Observer,
) -> Result<Migration, Error> {
    let (targets, context) = (plan.parse()?, Context::new(workspace, observer)?);
    let goals = match &plan.since {
        Some(reference) => goals_since(&context, reference)?,
        None if plan.all => ecosystems(&context)?.into_iter().map(|kind| (kind, None)).collect(),
        None => goals_of(&context, targets)?,
    };
    let on_failure = match (plan.all, plan.allow_failing) {
        (true, _) => OnFailure::Nothing,
        (false, false) => OnFailure::Retreat,
        (false, true) => OnFailure::Attempt,
    };
    let stages = Stages {
        context: &context,
        mender: mender.map(|mender| mender as _),
        on_failure,
        interactive: handover.interactive,
    };
    let mut tally = Tally::new(&context);
    for (kind, goal) in goals {
        let mut ecosystem = open(&context, kind, plan.drop_older)?;
        let goals = match goal {
            Some(goal) => vec![goal],
            None => each_outdated(&mut *ecosystem)?,
        };
        let mut series = Series { stages: &stages, ecosystem: &mut *ecosystem, tally: &mut tally, plan };
        series.take_all(&goals)?;
        tally.notes.extend(ecosystem.take_notes());
    }
    tally.finish()
}

/// The steps of one ecosystem.
struct Series<'s, 'a> {
    stages: &'s Stages<'s>,
    ecosystem: &'s mut dyn Ecosystem,
    tally: &'s mut Tally<'a>,
    plan: &'s Plan,
}

impl Series<'_, '_> {
    /// A package may fail only until another has moved, as a test runner does with an old plugin. So under `--all`, one
    /// that fails is tried once more at the end, if any step has been delivered since.
    fn take_all(&mut self, goals: &[Goal]) -> Result<(), Error> {
        let (mut failed, mut delivered) = (Vec::new(), 0);
        for goal in goals {
            let taken = self.take(goal, goals.len() > 1)?;
            if self.plan.all && taken.step.outcome == Outcome::Failing {
                failed.push((goal, taken, delivered));
            } else {
                delivered += usize::from(taken.step.delivered);
                self.record(taken);
            }
        }
        for (goal, mut taken, delivered_then) in failed {
            if delivered > delivered_then && !self.stages.context.must_stop() {
                let mut again = self.take(goal, true)?;
                if again.step.outcome == Outcome::Stopped {
                    std::mem::swap(&mut again, &mut taken);
                }
                taken.report.iter().for_each(|spent| again.count_runs(&spent.tests));
                taken = again;
            }
            delivered += usize::from(taken.step.delivered);
            self.record(taken);
        }
        Ok(())
    }

    fn take(&mut self, goal: &Goal, tells_verdict: bool) -> Result<Taken, Error> {
        let (context, kind) = (self.stages.context, self.ecosystem.kind());
        let untried = |outcome, reason| {
            Taken::untried(UpgradeStep { reason, ..UpgradeStep::new(goal.title(), kind, outcome) })
        };
        let taken = match (!context.must_stop()).then(|| self.stages.take(self.ecosystem, goal)) {
            None => untried(Outcome::Stopped, None),
            Some(Ok(taken)) => taken,
            Some(Err(error)) if error.is_stop() => untried(Outcome::Stopped, None),
            // What the earlier steps have reached must outlast whatever goes wrong in a later one.
            Some(Err(error)) if (self.plan.all && error.is_refusal()) || self.tally.has_delivery() => {
                untried(Outcome::Unresolved, Some(error.to_string()))
            }
            Some(Err(error)) => return Err(error),
        };
        if tells_verdict {
            context.observer.tell(Event::Note(taken.step.verdict()));
        }
        Ok(taken)
    }

    fn record(&mut self, taken: Taken) {
        // Under `--all`, an earlier step may have taken a package along.
        if self.plan.all && taken.step.outcome == Outcome::Current {
            return;
        }
        self.stages.context.keep(&taken.results);
        if taken.step.delivered {
            self.ecosystem.adopt(&taken.step, &taken.results);
        }
        self.tally.add(taken);
    }
}

/// The packages that have a later release, each with the project's uses that it would break.
pub fn outdated(workspace: &Workspace, observer: Observer) -> Result<Outdated, Error> {
    let context = Context::new(workspace, observer)?;
    let mut all = Outdated { schema: SCHEMA, packages: Vec::new(), notes: Vec::new() };
    for kind in ecosystems(&context)? {
        let mut ecosystem = open(&context, kind, false)?;
        for mut package in ecosystem.outdated()? {
            match ecosystem.broken_uses(&package) {
                Ok(uses) => package.broken_uses = uses,
                Err(error) if error.is_refusal() => {
                    all.notes.push(format!(
                        "What {} {} would break is not known: {error}",
                        package.name, package.latest
                    ));
                }
                Err(error) => return Err(error),
            }
            all.packages.push(package);
        }
        all.notes.extend(ecosystem.take_notes());
    }
    Ok(all)
}

fn open<'a>(
    context: &'a Context<'a>,
    kind: Kind,
    drop_older: bool,
) -> Result<Box<dyn Ecosystem + 'a>, Error> {
    Ok(match kind {
        Kind::Python => Box::new(Python::open(context, drop_older)?),
        Kind::Npm => Box::new(Npm::open(context)?),
    })
}

/// Those of which the project names a package.
fn ecosystems(context: &Context) -> Result<Vec<Kind>, Error> {
    let project = &context.workspace.project;
    let (of_python, has_npm) = (declared_names(project)?, project.exists("package.json"));
    if of_python.is_none() && !has_npm {
        return Err(Error::NoManifest(project.root().display().to_string()));
    }
    let python = of_python.filter(|names| !names.is_empty()).map(|_| Kind::Python);
    Ok(python.into_iter().chain(has_npm.then_some(Kind::Npm)).collect())
}

fn each_outdated(ecosystem: &mut dyn Ecosystem) -> Result<Vec<Goal>, Error> {
    Ok(ecosystem
        .outdated()?
        .into_iter()
        .map(|package| Goal::Targets(vec![Target::Bare(package.name)]))
        .collect())
}

/// One goal for each ecosystem that the targets name.
fn goals_of(context: &Context, targets: Vec<Target>) -> Result<Vec<(Kind, Option<Goal>)>, Error> {
    let (workspace, mut python, mut npm) = (context.workspace, Vec::new(), Vec::new());
    let of_python = declared_names(&workspace.project)?;
    let of_npm = NpmProject::open(workspace, context.observer, context.started)?.names();
    for target in targets {
        let is_npm = match &target {
            Target::Bare(name) => match (&of_python, of_npm.contains(name)) {
                (Some(names), true) if names.contains(&normalised(name)) => {
                    return Err(Error::Ambiguous(name.clone()));
                }
                (_, true) => true,
                (names, false) => names.is_none() && workspace.project.exists("package.json"),
            },
            Target::Npm { .. } => true,
            Target::Python(_) | Target::Requirement { .. } => false,
        };
        if is_npm { &mut npm } else { &mut python }.push(target);
    }
    let named =
        [(Kind::Python, python), (Kind::Npm, npm)].into_iter().filter(|(_, targets)| !targets.is_empty());
    Ok(named.map(|(kind, targets)| (kind, Some(Goal::Targets(targets)))).collect())
}

/// One goal for each ecosystem whose manifests or lockfiles differ from those at a git reference.
fn goals_since(context: &Context, reference: &str) -> Result<Vec<(Kind, Option<Goal>)>, Error> {
    let (project, mut goals) = (&context.workspace.project, Vec::new());
    let changed = project.changed_since(reference)?;
    for kind in [Kind::Python, Kind::Npm] {
        let is_own = match kind {
            Kind::Python => is_dependency_file,
            Kind::Npm => NpmProject::is_dependency_file,
        };
        if changed.iter().any(|path| is_own(path)) {
            goals.push((kind, Some(Goal::Since(project.files_at(reference, is_own)?))));
        }
    }
    Ok(goals)
}
