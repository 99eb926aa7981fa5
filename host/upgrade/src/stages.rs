//! Takes one step of an upgrade through its stages: the attempt on the new versions, and what can be delivered of it.
//!
//! A step that needs no fix runs the suite twice, once on each side. Fixes cost the runs that the gate needs, and one
//! more on the old side if that decides the manifest's floor. Only a step that fails pays for the retreat.

use recoat_migrate::{Handover, Session};
use recoat_model::{Event, FileResult, MISSING_NAME, PortedFiles, Severity, TestId, counted};
use recoat_report::{Cause, Located, Migration, Outcome, Report, Tests, UpgradeStep};

use crate::backports::module_at;
use crate::context::Context;
use crate::ecosystem::{Ecosystem, Goal, Sides};
use crate::error::Error;
use crate::mender::Mender;
use crate::uses;

/// How often the new environment is built again for packages that an attempt has shown to be missing or too old.
const MOST_SUPPLIES: usize = 6;
/// How many packages a step's title names.
const MOST_TITLED: usize = 3;

/// What is delivered of a step that is not green.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFailure {
    Nothing,
    /// The fixes that work on both versions.
    Retreat,
    Attempt,
}

pub struct Stages<'a> {
    pub context: &'a Context<'a>,
    pub mender: Option<&'a dyn Mender>,
    pub on_failure: OnFailure,
    pub interactive: bool,
}

/// A step that has been taken.
pub struct Taken {
    pub step: UpgradeStep,
    /// Its tests and findings are the attempt's, and its kept fixes are those that are delivered.
    pub report: Option<Report>,
    /// What it delivers, on top of the steps before it.
    pub results: Vec<FileResult>,
}

enum Tried {
    Taken(Box<Taken>),
    /// The attempt lacked packages, which these sides have. `tests` counts the runs that it spent.
    Again {
        sides: Box<Sides>,
        tests: Box<Tests>,
    },
}

impl Taken {
    /// One in which no test ran.
    pub fn untried(step: UpgradeStep) -> Self {
        Self { step, report: None, results: Vec::new() }
    }

    /// Adds the runs of another attempt at the same step.
    pub fn count_runs(&mut self, spent: &Tests) {
        if let Some(Report { tests, .. }) = &mut self.report {
            tests.runs += spent.runs;
            tests.full_runs += spent.full_runs;
        }
    }
}

impl Stages<'_> {
    pub fn take(&self, ecosystem: &mut dyn Ecosystem, goal: &Goal) -> Result<Taken, Error> {
        let Some(mut sides) = ecosystem.bump(goal)? else {
            return Ok(Taken::untried(UpgradeStep::new(goal.title(), ecosystem.kind(), Outcome::Current)));
        };
        let mut spent: Vec<Tests> = Vec::new();
        loop {
            let step = UpgradeStep {
                moved: sides.moved.clone(),
                added: sides.added.clone(),
                ..UpgradeStep::new(title(&sides, goal), ecosystem.kind(), Outcome::Failing)
            };
            self.context.observer.tell(Event::Step(format!("Trying {}", step.title)));
            match self.attempt(ecosystem, &sides, step, spent.len() < MOST_SUPPLIES)? {
                Tried::Taken(mut taken) => {
                    spent.iter().for_each(|earlier| taken.count_runs(earlier));
                    return Ok(*taken);
                }
                Tried::Again { sides: supplied, tests } => {
                    sides = *supplied;
                    spent.push(*tests);
                }
            }
        }
    }

    fn attempt(
        &self,
        ecosystem: &mut dyn Ecosystem,
        sides: &Sides,
        mut step: UpgradeStep,
        may_supply: bool,
    ) -> Result<Tried, Error> {
        let (workspace, observer) = (&sides.new, self.context.observer);
        let mut session = Session::new(workspace, PortedFiles::default(), observer)?;
        session.upgrading(&Vec::from_iter(sides.moved.iter().map(|moved| moved.name.clone())));
        self.mender.iter().for_each(|mender| mender.advise(&mut session, workspace));
        if workspace.options.reference_python.is_none() && !workspace.options.no_tests {
            session.expect_as_on(&sides.old)?;
        }
        session.run_rules(&[])?;
        let mut attempt = session.snapshot(Handover::default())?;
        if may_supply && !attempt.report.stopped {
            match ecosystem.supply(&attempt.report) {
                Ok(Some(supplied)) => {
                    return Ok(Tried::Again {
                        sides: Box::new(supplied),
                        tests: Box::new(attempt.report.tests),
                    });
                }
                Ok(None) => {}
                Err(error) if error.is_refusal() || error.is_stop() => {
                    step.reason = Some(format!("A package that it needs cannot be had: {error}"));
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(mender) = self.mender.filter(|mender| mender.edits() && !is_green(&attempt.report, sides))
        {
            mender.mend(&mut session, workspace, &uses::remarks(workspace)?)?;
            attempt = session.snapshot(Handover::default())?;
        }
        let is_wanted = self.on_failure == OnFailure::Attempt || is_green(&attempt.report, sides);
        if self.interactive && is_wanted {
            attempt = session.snapshot(Handover { interactive: true, by_rule: false })?;
        }
        let mut results = FileResult::chain(&sides.files, &attempt.results);
        let mut is_sound = true;
        if is_wanted && !attempt.results.is_empty() && !attempt.report.stopped {
            match self.settle_floor(ecosystem, &mut session, sides, &attempt.report, &results)? {
                Ok(raised) => {
                    step.floor_raised = !raised.is_empty();
                    results = FileResult::chain(&results, &raised);
                }
                Err(reason) => (step.reason, is_sound) = (Some(reason), false),
            }
        }
        let Migration { mut report, .. } = attempt;
        report.causes.iter_mut().for_each(shorten_paths);
        step.outcome = match (is_sound && is_green(&report, sides), workspace.options.no_tests) {
            (true, false) => Outcome::Green,
            (true, true) => Outcome::Untested,
            (false, _) if report.stopped || session.is_stopped() => Outcome::Stopped,
            (false, _) => Outcome::Failing,
        };
        step.delivered = step.outcome.is_success()
            || (step.outcome == Outcome::Failing && self.on_failure == OnFailure::Attempt);
        if step.outcome == Outcome::Failing && step.reason.is_none() && report.causes.is_empty() {
            step.reason = Some(why_not_green(&report, &session.unrestored()?));
        }
        (step.tests, step.still_failing) = (report.tests.reference, report.causes.clone());
        step.broken_uses =
            report.remaining.iter().filter(|finding| is_broken_use(finding, sides)).cloned().collect();
        if !step.delivered {
            let delivered = self.retreat(&mut session, sides, &mut report)?;
            step.keep_attempt(
                &self.context.workspace.project.patch(&FileResult::between(&delivered, &results)),
            );
            results = delivered;
        }
        (report.tests.runs, report.tests.full_runs) = session.runs();
        Ok(Tried::Taken(Box::new(Taken { step, report: Some(report), results })))
    }

    /// The files that raise the manifests' floors, if the patched code needs that, or else why it cannot be delivered.
    fn settle_floor<'s>(
        &self,
        ecosystem: &mut dyn Ecosystem,
        session: &mut Session<'s>,
        sides: &'s Sides,
        attempt: &Report,
        results: &[FileResult],
    ) -> Result<Result<Vec<FileResult>, String>, Error> {
        let raised = match ecosystem.raise_floors(&sides.moved, results) {
            Ok(files) => Ok(files),
            Err(error) if error.is_refusal() || error.is_stop() => Err(format!(
                "The patched code needs the new version, but the manifest's floor cannot rise: {error}"
            )),
            Err(error) => return Err(error),
        };
        let has_floor = !raised.as_ref().is_ok_and(Vec::is_empty);
        // Nothing shows that a fix which no test ran works on the old version. Python's own rules see to that.
        let is_doubtful = attempt.kept.iter().any(|fix| !fix.tested) && !sides.keeps_old_python;
        if is_doubtful || !(has_floor || sides.keeps_old_python) || sides.new.options.no_tests {
            return Ok(raised);
        }
        Ok(match session.lost_on(&sides.old)? {
            None => Err("The patched code was not tried on the old version.".into()),
            Some(lost) if lost.is_empty() => Ok(Vec::new()),
            Some(_) if has_floor => raised,
            Some(lost) => Err(format!(
                "On the old Python, the patched code fails {}, such as {}. Pass --drop-older to give that version up.",
                counted(lost.len(), "test"),
                lost[0]
            )),
        })
    }

    /// The fixes of a failed attempt that are delivered. They take the place of the attempt's in its report.
    fn retreat<'s>(
        &self,
        session: &mut Session<'s>,
        sides: &'s Sides,
        report: &mut Report,
    ) -> Result<Vec<FileResult>, Error> {
        let may_help =
            self.on_failure == OnFailure::Retreat && !report.kept.is_empty() && !sides.new.options.no_tests;
        let mut results = Vec::new();
        (report.kept, report.tested_lines) = Default::default();
        if may_help && session.retreat_to(&sides.old)? {
            let both = session.snapshot(Handover { interactive: self.interactive, by_rule: false })?;
            (report.kept, report.tested_lines, results) =
                (both.report.kept, both.report.tested_lines, both.results);
        }
        report.derived.retain(|change| report.kept.iter().any(|fix| fix.rule == change.rule));
        for (id, rule) in &mut report.rules {
            rule.kept = report.kept.iter().filter(|fix| fix.rule == *id).count();
        }
        Ok(results)
    }
}

fn title(sides: &Sides, goal: &Goal) -> String {
    let mut named: Vec<String> =
        sides.moved.iter().filter(|moved| moved.asked).map(ToString::to_string).collect();
    if named.len() > MOST_TITLED {
        let more = named.split_off(MOST_TITLED).len();
        named.push(format!("and {more} more"));
    }
    if named.is_empty() { goal.title() } else { named.join(", ") }
}

/// A use that is known to break forbids an upgrade, whether or not a test runs it. A plugin that makes an upgrade
/// reports as an error each one that it could not rewrite.
fn is_green(report: &Report, sides: &Sides) -> bool {
    let forbids = |finding: &Located| {
        finding.severity == Severity::Error
            && sides.new.rules.find(&finding.rule).is_some_and(|(_, rule)| rule.upgrade)
    };
    report.is_done()
        && !report.remaining.iter().any(|finding| forbids(finding) || is_broken_use(finding, sides))
}

/// For an attempt in which no test fails.
fn why_not_green(report: &Report, unrestored: &[TestId]) -> String {
    match unrestored.first() {
        _ if report.tests.runner.is_some() && !report.tests.after.finished => {
            "The tests did not run to their end.".into()
        }
        Some(first) => format!("No test fails, but {first} is now flaky."),
        None => "A use that the new version breaks could not be rewritten.".into(),
    }
}

fn is_broken_use(finding: &Located, sides: &Sides) -> bool {
    finding.severity == Severity::Error
        && (finding.rule == MISSING_NAME || sides.new.rules.is_about_versions(&finding.rule))
        && !sides.backported.iter().any(|module| module == module_at(finding))
}

/// The new environment's folder means nothing to the user, and would push the rest of an error out of sight.
fn shorten_paths(cause: &mut Cause) {
    const PACKAGES: &str = "/site-packages/";
    let chained = cause.chain.iter_mut().map(|link| &mut link.error);
    for error in chained.chain([&mut cause.error]) {
        while let Some(end) = error.find(PACKAGES) {
            let start = error[..end].rfind(['(', '\'', '"', ' ']).map_or(0, |before| before + 1);
            error.replace_range(start..end + PACKAGES.len(), "");
        }
    }
}
