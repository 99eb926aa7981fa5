//! Has a session mend what no rule could, with fixes that are worked out from the libraries themselves.

use std::rc::Rc;

use recoat_mend::Account;
use recoat_report::Report;

use crate::decision::{Decision, limits_of};
use crate::error::Error;
use crate::session::work::Work;

/// How often the rules and the derived fixes take turns. Each can bring to light an error for the other.
const TURNS: usize = 5;

impl Work<'_> {
    fn wants_derived(&self, decision: &Decision) -> bool {
        let runs_python = self.trials.suite.as_ref().is_some_and(|suite| suite.python().is_some());
        runs_python
            && self.workspace.selects_derived()
            && decision.gate.rules.is_none()
            && !decision.gate.is_restored()
    }

    pub fn mend(&mut self, decision: &mut Decision) -> Result<(), Error> {
        if self.workspace.policy_against_derived().is_some() {
            return Ok(());
        }
        for _ in 0..TURNS {
            if decision.stopped || !self.wants_derived(decision) {
                break;
            }
            let (before, limits) = (decision.gate.state.clone(), limits_of(&self.workspace.options));
            let done = tracing::info_span!("mend")
                .in_scope(|| self.mender.mend(&mut self.trials, &mut decision.gate, limits));
            decision.unless_stopped(done)?;
            if decision.gate.state == before {
                break;
            }
            let (mended, outcome) = (decision.gate.state.clone(), Rc::clone(&decision.gate.outcome));
            self.with_gate(decision, |gate| gate.decide(outcome))?;
            if decision.gate.state == mended {
                break;
            }
        }
        self.mender.vouch(&self.trials.live.weave.catalog, &mut decision.gate);
        Ok(())
    }

    pub fn report_derived(&self, decision: &Decision, report: &mut Report) {
        let weave = &self.trials.live.weave;
        let Account { derived, tables, requirements } =
            self.mender.account(&weave.catalog, &decision.gate, &weave.files.packages);
        (report.derived, report.tables, report.requirements) = (derived, tables, requirements);
        if let Some(policy) = self.workspace.policy_against_derived().filter(|_| self.wants_derived(decision))
        {
            report.notes.push(format!(
                "No fixes were worked out from the libraries, since {policy} admits only listed plugins. \
                 A `[plugins.derived]` table there allows them."
            ));
        }
    }
}
