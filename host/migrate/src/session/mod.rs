//! One piece of work on a project, in which plugins' fixes and proposals share a weave, a guard and a gate.

pub(crate) mod baseline;
pub(crate) mod command;
pub(crate) mod derived;
pub(crate) mod finish;
pub(crate) mod proposal;
pub(crate) mod stage;
pub(crate) mod upgrade;
pub(crate) mod work;

use recoat_config::{Selection, Workspace, without_key};
use recoat_gate::{Advisor, Signature};
use recoat_model::{Frame, Observer, PortedFiles};
use recoat_plugin::Snapshot;
use recoat_report::Located;

use crate::decision::Decision;
use crate::error::Error;
use crate::session::proposal::{Failing, Proposal, Verdict};
use crate::session::work::Work;

/// It writes nothing to the project, and runs none of its code until a verdict needs the tests.
pub struct Session<'a> {
    work: Work<'a>,
    stage: Stage,
}

enum Stage {
    /// No project code has run. Files can be read and edits staged, but nothing can be kept.
    Exploring,
    /// The baseline has been taken. The gate cannot be had without the decision that only a baseline gives.
    Judging(Box<Decision>),
}

impl<'a> Session<'a> {
    /// `stored_ports` is what the user's store knows of earlier ports.
    pub fn new(
        workspace: &'a Workspace,
        stored_ports: PortedFiles,
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        Ok(Self { work: Work::new(workspace, stored_ports, observer)?, stage: Stage::Exploring })
    }

    /// Lets `advisor` order the search's moves.
    pub fn advise(&mut self, advisor: Advisor<'a>) {
        self.work.advisor = Some(advisor);
    }

    /// Makes it an upgrade of these packages, where `python` stands for the interpreter. It then makes no fix of style,
    /// and ends no other package's deprecation warnings, unless the rule is named. Call it before any verdict.
    pub fn upgrading(&mut self, packages: &[String]) {
        self.work.upgraded = Some(packages.into());
        self.work.trials.live.limit_to(self.work.upgraded.clone());
    }

    /// A file's present text, with `\n` for its line ends. What is staged counts, here as in `paths`,
    /// `findings`, `diff` and `run_command`.
    pub fn read(&self, path: &str) -> Result<String, Error> {
        let Work { texts, walk, .. } = &self.work;
        texts.check_allowed(path)?;
        let text = texts.source_of_any(path)?.document.text().to_owned();
        // An ignored file is where people keep their local secrets.
        if !texts.paths().iter().chain(&walk.files).any(|known| known == path) {
            return Err(Error::Excluded(path.into()));
        }
        Ok(without_key(path, text)?)
    }

    /// The whole project's files in order, but for protected, ignored and excluded ones.
    pub fn paths(&self) -> Vec<String> {
        self.work.texts.paths().to_vec()
    }

    pub fn findings(&mut self) -> Vec<Located> {
        match &self.stage {
            Stage::Exploring => self.work.present_findings(&Decision::untried()),
            Stage::Judging(decision) => self.work.present_findings(decision),
        }
    }

    pub fn diff(&mut self) -> Result<Vec<u8>, Error> {
        Ok(self.work.workspace.project.patch(&self.work.results()?))
    }

    /// It runs the baseline if that is still due.
    pub fn failing(&mut self) -> Result<Vec<Failing>, Error> {
        let (work, decision) = self.judging()?;
        let gate = &decision.gate;
        let rendered = work.trials.live.weave.render(&gate.result(), |_| true);
        let now = |at: &Frame| Frame {
            line: rendered.get(&at.path).map_or(at.line, |file| file.line_from(at.line)),
            ..at.clone()
        };
        let tests = gate.outcome.tests.iter().filter(|(id, test)| gate.held_back_by(id, test) > 0);
        let failing = tests.filter_map(|(id, test)| {
            let failure = test.failure.as_ref()?;
            Some(Failing {
                id: id.clone(),
                kind: failure.kind.clone(),
                message: failure.message.clone(),
                traceback: failure.frames.iter().map(now).collect(),
                cause: Signature::of(failure).to_string(),
            })
        });
        Ok(failing.collect())
    }

    /// Whether an interrupt or the time limit has come, after which nothing more is kept.
    pub fn is_stopped(&self) -> bool {
        matches!(&self.stage, Stage::Judging(decision) if decision.stopped) || self.work.must_stop()
    }

    /// Fails unless each word names a plugin or a rule that the workspace has selected.
    pub fn check_selected(&self, select: &[String]) -> Result<(), Error> {
        let is_on = |word: &&String| {
            let mut on = self.work.workspace.rules.having(Selection::On);
            on.any(|(plugin, rule)| {
                plugin.name() == *word || format!("{}/{}", plugin.name(), rule.id) == **word
            })
        };
        select.iter().find(|word| !is_on(word)).map_or(Ok(()), |word| Err(Error::NotSelected(word.clone())))
    }

    /// Puts through the gate the fixes of these plugins and rules, and of those named in earlier calls.
    /// An empty list stands for all that are selected.
    pub fn run_rules(&mut self, select: &[String]) -> Result<(), Error> {
        self.check_selected(select)?;
        if !self.work.staged.is_empty() {
            return Err(Error::EditsAreStaged);
        }
        let (work, decision) = self.judging()?;
        work.note_findings_before(decision);
        let (has_tests, baseline) = (work.trials.suite.is_some(), decision.gate.outcome.clone());
        match &mut decision.gate.rules {
            Some(words) if !select.is_empty() => words.extend_from_slice(select),
            rules => *rules = None,
        }
        work.with_gate(
            decision,
            |gate| if has_tests { gate.decide(baseline) } else { gate.decide_untested() },
        )?;
        work.mend(decision)?;
        work.show(decision.gate.result());
        Ok(())
    }

    /// Answers `Staged` or `Refused`, and runs no test.
    pub fn stage(&mut self, proposal: Proposal) -> Verdict {
        self.work.stage(proposal)
    }

    /// Forgets all that is staged.
    pub fn unstage(&mut self) {
        self.work.staged.clear();
        self.work.show(match &self.stage {
            Stage::Exploring => Default::default(),
            Stage::Judging(decision) => decision.gate.result(),
        });
    }

    /// Whether a model's edit to this file could be kept.
    pub fn is_open_to_model(&self, path: &str) -> bool {
        self.work.check_open_to_model(path).is_ok()
    }

    /// Has the gate keep all that is staged, or none of it.
    pub fn judge_staged(&mut self) -> Result<Verdict, Error> {
        let (work, decision) = self.judging()?;
        work.judge_staged(decision)
    }

    /// Stages a proposal, and has it judged with whatever else is staged.
    pub fn propose(&mut self, proposal: Proposal) -> Result<Verdict, Error> {
        match self.stage(proposal) {
            Verdict::Staged => self.judge_staged(),
            refused => Ok(refused),
        }
    }

    /// Takes the baseline, unless that has been done.
    fn judging(&mut self) -> Result<(&mut Work<'a>, &mut Decision), Error> {
        match self.stage {
            Stage::Judging(ref mut decision) => Ok((&mut self.work, decision)),
            Stage::Exploring => {
                self.stage = Stage::Judging(Box::new(self.work.take_baseline()?));
                self.judging()
            }
        }
    }
}
