//! Puts a migration's report together from what the gate decided.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use recoat_analysis::{Purpose, suggest_port};
use recoat_config::Workspace;
use recoat_gate::{Catalog, ChangeId, ChangeSet, Grounds, Role, Signature, Site, SiteId, TrialRunner};
use recoat_model::{Failure, FileResult, Finding, Grade, LineIndex, Status, TestId};
use recoat_plugin::Snapshot;
use recoat_report::{
    Cause, Counts, Kept, Link, Located, Reference, Rejected, Report, RuleSummary, SCHEMA, Tests, Undecided,
};
use recoat_weave::Rendered;

use crate::decision::{Decision, limits_of};
use crate::live_findings::LiveFindings;
use crate::trials::ProjectTrials;
use crate::warnings::{ended_warnings, unfixed_warnings};

const SNIPPET_LINES: u32 = 8;

struct Assembler<'a> {
    trials: &'a ProjectTrials<'a>,
    state: ChangeSet,
    live: &'a LiveFindings<'a>,
    catalog: &'a Catalog,
    decision: &'a Decision,
    rendered: BTreeMap<String, Arc<Rendered>>,
    grounds: Grounds,
    /// For each kept fix whose warning went away, at each such site, the warning's category.
    ended: HashMap<(ChangeId, SiteId), &'a str>,
}

/// The findings in a state.
pub fn remaining(trials: &mut ProjectTrials, decision: &Decision, state: ChangeSet) -> Vec<Located> {
    Assembler::new(trials, decision, state).remaining()
}

pub fn assemble(
    workspace: &Workspace,
    trials: &mut ProjectTrials,
    decision: &Decision,
    findings_before: Vec<Located>,
    results: &[FileResult],
    further_notes: Vec<String>,
) -> Report {
    let this = Assembler::new(trials, decision, decision.gate.result());
    let (trials, live) = (this.trials, this.live);
    let (kept, rejected, mut remaining) = (this.kept(), this.rejected(), this.remaining());
    remaining.extend(this.broken_by_libraries(&remaining));
    remaining.sort_by(Located::by_place);

    let mut rules = BTreeMap::<String, RuleSummary>::new();
    findings_before.iter().for_each(|finding| rules.entry(finding.rule.clone()).or_default().before += 1);
    kept.iter().for_each(|fix| rules.entry(fix.rule.clone()).or_default().kept += 1);
    rejected.iter().for_each(|fix| rules.entry(fix.rule.clone()).or_default().rejected += 1);
    remaining.iter().for_each(|finding| rules.entry(finding.rule.clone()).or_default().remaining += 1);
    for (id, summary) in &mut rules {
        summary.risk = workspace.rules.find(id).map(|(_, rule)| rule.risk.clone()).unwrap_or_default();
    }

    let mut notes: Vec<String> = suggest_port(workspace, &live.dialects).into_iter().collect();
    notes.extend(trials.suite.iter().flat_map(|suite| suite.advice(&decision.gate.outcome)));
    notes.extend(trials.prober.iter().flat_map(|prober| prober.notes.clone()));
    notes.extend(live.weave.files.notes());
    notes.extend(workspace.rules.notes.iter().cloned().chain(further_notes));
    if decision.gate.spent.ran_out {
        notes.push(
            "The search spent its budget with guesses left to try. --search-time and --search-runs raise it."
                .into(),
        );
    }
    let (before, after) = (&decision.before, &decision.gate.outcome);
    let restored = |wanted: &BTreeSet<TestId>| wanted.iter().filter(|id| after.passed(id)).count();
    let is_flaky = |id: &TestId| decision.gate.flaky.contains_key(id);
    let tests = trials.suite.as_ref().map(|suite| Tests {
        before: Counts::of(before, is_flaky),
        after: Counts::of(after, is_flaky),
        runs: suite.runs,
        full_runs: suite.full_runs,
        reference: decision
            .gate
            .wanted
            .as_ref()
            .map(|wanted| Reference { passed: wanted.len(), restored: restored(wanted) }),
        newly_passing: after.with_status(Status::Passed).filter(|id| !before.passed(id)).cloned().collect(),
        flaky: decision.gate.flaky.keys().cloned().collect(),
        runner: Some(suite.about()),
        other_runners: suite.other_runners(),
        withheld: suite.scratch.withheld().to_vec(),
    });
    Report {
        schema: SCHEMA,
        run: String::new(),
        model: None,
        findings_before,
        tested_lines: this.tested_lines(),
        suppressed: live.analyzer.suppressed(),
        target: (!live.dialects.is_empty()).then(|| live.analyzer.target.clone()),
        stopped: decision.stopped,
        tests: tests.unwrap_or_default(),
        changed: results.iter().map(|result| result.path.clone()).collect(),
        causes: this.causes(),
        derived: Vec::new(),
        tables: Vec::new(),
        requirements: Vec::new(),
        warnings: unfixed_warnings(&decision.gate, this.catalog, |path, line| this.line_now(path, line)),
        undecided: this.undecided(),
        upgrades_not_made: this.upgrades_not_made(),
        upgrade: None,
        skipped: live.skipped.clone(),
        errors: live.analyzer.errors(),
        kept,
        rejected,
        remaining,
        rules,
        notes,
        in_force: workspace.in_force(),
    }
}

/// The line of a test command's output that best says why it failed.
fn error_line(output: &str) -> Option<&str> {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let names_error = |line: &&str| line.split([' ', ':']).next().is_some_and(|word| word.ends_with("Error"));
    lines.clone().find(names_error).or_else(|| lines.next_back())
}

impl<'a> Assembler<'a> {
    fn new(trials: &'a mut ProjectTrials, decision: &'a Decision, state: ChangeSet) -> Self {
        trials.look_at(&state, Purpose::Fix);
        let rendered = trials.live.weave.render(&state, |_| true);
        let grounds = Grounds::new(
            &decision.gate,
            limits_of(&trials.live.analyzer.workspace.options),
            trials.can_select(),
        );
        let (catalog, live) = (trials.catalog(), &trials.live);
        let ended = ended_warnings(&decision.before, &decision.gate, catalog);
        Self { trials, state, live, catalog, decision, rendered, grounds, ended }
    }

    fn fixed_sites(&self) -> impl Iterator<Item = (ChangeId, &Site)> {
        let sites = move |id| {
            self.catalog.candidate(id).sites.iter().map(move |site| (id, &self.catalog.sites[*site]))
        };
        self.catalog.in_force(&self.state).flat_map(sites)
    }

    fn line_now(&self, path: &str, line: u32) -> u32 {
        self.rendered.get(path).map_or(line, |rendered| rendered.line_from(line))
    }

    /// What speaks for a kept fix at one of its sites, and whether that is a test.
    fn evidence(&self, id: ChangeId, site: &Site) -> (String, bool) {
        let candidate = self.catalog.candidate(id);
        if let Some(evidence) = self.decision.gate.vouched.get(&id) {
            return (evidence.text.clone(), evidence.is_tested);
        }
        let (gate, executed) = (&self.decision.gate, &self.grounds.executed);
        let witness = executed.for_site(candidate, site);
        let helped =
            gate.helped.get(&id).into_iter().flatten().filter(|test| !gate.flaky.contains_key(*test));
        if let Some(test) = helped.max_by_key(|test| gate.outcome.passed(test)) {
            let gain = if gate.outcome.passed(test) { "passes" } else { "gets further" };
            // Guesses are found in batches, and the budget may have ended before each was tried by itself.
            return match gate.needed.contains(id) || witness.is_some() {
                true => (format!("{test} {gain} with it"), true),
                false => (format!("{test} {gain} with it and others; untested by itself"), false),
            };
        }
        if let Some(category) = self.ended.get(&(id, site.id)) {
            return (format!("its {category} went away"), true);
        }
        match witness {
            Some(_) if self.is_weak(id, site) => ("weak: its class body merely ran on import".into(), true),
            Some(witness) if witness.tests == 0 => ("it ran, and the tests passed afterwards".into(), true),
            Some(witness) if witness.tests == 1 => (format!("run by {}", executed.example(witness)), true),
            Some(witness) => {
                (format!("run by {} and {} more", executed.example(witness), witness.tests - 1), true)
            }
            None if matches!(candidate.role, Role::Derived | Role::Forcing) => {
                ("it goes with the other kept fixes".into(), false)
            }
            None if candidate.role == Role::Forced && candidate.grade != Grade::Safe => {
                ("untested; the old form cannot work on the new version".into(), false)
            }
            None if candidate.grade == Grade::Safe => {
                ("untested; the rule shows that it behaves the same".into(), false)
            }
            None if candidate.required => ("untested; the old form cannot work on the target".into(), false),
            None => ("untested; kept by --allow-untested".into(), false),
        }
    }

    /// Whether all that speaks for a kept fix is that its class was defined.
    fn is_weak(&self, id: ChangeId, site: &Site) -> bool {
        let (gate, candidate) = (&self.decision.gate, self.catalog.candidate(id));
        site.place.is_in_class_body
            && !(gate.helped.contains_key(&id) || gate.vouched.contains_key(&id))
            && !self.ended.contains_key(&(id, site.id))
            && self.grounds.executed.for_site(candidate, site).is_some()
    }

    fn kept(&self) -> Vec<Kept> {
        let indexes: HashMap<&String, LineIndex> =
            self.rendered.iter().map(|(path, file)| (path, LineIndex::new(&file.text))).collect();
        let excerpt = |text: &str, lines: &LineIndex, first: u32, last: u32| {
            let last = last.min(first + SNIPPET_LINES - 1);
            let span = lines.span(first).start as usize..lines.span(last).end as usize;
            let shown = text.get(span).unwrap_or_default().trim_end();
            shown[..shown.floor_char_boundary(2000)].to_owned()
        };
        let entry = |(id, site): (ChangeId, &Site)| {
            let (candidate, path, weave) = (self.catalog.candidate(id), &site.place.path, &self.live.weave);
            let (first, last) = (*site.place.statement.start(), *site.place.statement.end());
            let first = if site.line >= first + SNIPPET_LINES { site.line } else { first };
            // A file that is only moved need not be text.
            let before = match weave.is_open(path) {
                true => excerpt(&weave.original(path).text, weave.original_lines(path), first, last),
                false => String::new(),
            };
            let after = self.rendered.get(path).map(|file| {
                excerpt(&file.text, &indexes[path], file.line_from(first), file.line_from(last + 1) - 1)
            });
            let (evidence, tested) = self.evidence(id, site);
            Kept {
                rule: site.rule.clone(),
                path: path.clone(),
                line: site.line,
                title: candidate.title.clone(),
                grade: candidate.grade,
                required: candidate.required,
                in_tests: candidate.paths.iter().any(|path| weave.files.is_test(path)),
                after: after.unwrap_or_else(|| before.clone()),
                before,
                evidence,
                tested,
                weak: self.is_weak(id, site),
            }
        };
        let mut kept: Vec<Kept> = self.fixed_sites().map(entry).collect();
        kept.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        kept
    }

    /// A site is listed only if none of its alternatives was kept.
    fn rejected(&self) -> Vec<Rejected> {
        let mut by_site = BTreeMap::new();
        for rejection in self.decision.gate.rejected.values() {
            let candidate = self.catalog.candidate(rejection.change);
            for (id, site) in candidate.sites.iter().map(|id| (*id, &self.catalog.sites[*id])) {
                if !site.is_guess && self.catalog.open.binary_search(&id).is_ok() {
                    by_site.entry((&site.place.path, site.line, id)).or_insert_with(|| Rejected {
                        rule: site.rule.clone(),
                        path: site.place.path.clone(),
                        line: site.line,
                        title: candidate.title.clone(),
                        reason: rejection.reason.clone(),
                        broke: rejection.broke.clone(),
                    });
                }
            }
        }
        by_site.into_values().chain(self.decision.turned_down.clone()).collect()
    }

    fn remaining(&self) -> Vec<Located> {
        let mut indexes = HashMap::new();
        let locate = |(finding, site): (&Finding, SiteId)| {
            let (span, text) = match self.rendered.get(&finding.path) {
                Some(rendered) => (rendered.follow(finding.span)?, &*rendered.text),
                None => (finding.span, self.live.weave.original(&finding.path).text.as_str()),
            };
            let lines = indexes.entry(finding.path.clone()).or_insert_with(|| LineIndex::new(text));
            Some(Located {
                held: self.held(site),
                ..Located::new(&Finding { span, ..finding.clone() }, text, lines)
            })
        };
        let reported = self.live.found().filter(|(_, site)| !self.catalog.sites[*site].is_guess);
        let mut remaining: Vec<Located> = reported.filter_map(locate).collect();
        remaining.sort_by(Located::by_place);
        remaining
    }

    /// The uses that the reference environment served and the new one does not, where no rule has `reported` them.
    fn broken_by_libraries(&self, reported: &[Located]) -> Vec<Located> {
        let LiveFindings { analyzer, weave, .. } = self.live;
        if weave.files.is_port() || analyzer.workspace.options.reference_python.is_none() {
            return Vec::new();
        }
        let is_about_versions =
            |finding: &&Located| analyzer.workspace.rules.is_about_versions(&finding.rule);
        let known: BTreeSet<_> =
            reported.iter().filter(is_about_versions).map(|found| (&found.path, found.line)).collect();
        let texts = self.rendered.iter().map(|(path, file)| (path.clone(), Arc::clone(&file.text)));
        let overlay = weave.overlay_of(&self.state, texts.collect());
        let mut broken = Vec::new();
        for source in self.live.scope().iter().filter_map(|path| overlay.open(path).ok()) {
            let (text, lines) = (source.document.text(), source.document.lines());
            broken.extend(
                analyzer
                    .missing_names(&overlay, &source)
                    .iter()
                    .map(|found| Located::new(found, text, lines)),
            );
        }
        broken.retain(|found| !known.contains(&(&found.path, found.line)));
        broken
    }

    fn held(&self, site: SiteId) -> Option<String> {
        if self.decision.gate.working.contains(&site) {
            return Some("passing tests ran it as it is".into());
        }
        let site = Some(&self.catalog.sites[site]).filter(|site| self.decision.gate.runs(&site.rule))?;
        let candidate = self.catalog.candidate(*site.alternatives.first()?);
        if let Some(rejection) = self.decision.gate.rejected.get(&candidate.key()) {
            return Some(rejection.reason.clone());
        }
        let hold = || {
            self.grounds.hold(&self.decision.gate, self.catalog, candidate).filter(|_| !candidate.required)
        };
        Some(match candidate.barred {
            Some(reason) => reason.into(),
            None if self.decision.stopped => "the run ended early".into(),
            None => hold().map_or("the rules had not settled when their rounds ran out".into(), |hold| {
                hold.to_string()
            }),
        })
    }

    fn upgrades_not_made(&self) -> Vec<String> {
        let upgrades: BTreeSet<&String> =
            self.catalog.candidates().filter_map(|(_, candidate)| candidate.upgrade()).collect();
        let abandoned = self.decision.gate.abandoned.iter().filter(|group| upgrades.contains(group));
        // A finding can forbid an upgrade for which no change of version was ever offered.
        let never_offered = self.catalog.blocked.keys().filter(|group| !upgrades.contains(group));
        abandoned.chain(never_offered).cloned().collect()
    }

    /// In each edited file, the lines that were changed only by fixes that a test speaks for.
    fn tested_lines(&self) -> BTreeMap<String, BTreeSet<u32>> {
        let untested: ChangeSet =
            self.fixed_sites().filter(|(id, site)| !self.evidence(*id, site).1).map(|(id, _)| id).collect();
        // An import is added for the sake of other lines, and has no evidence of its own.
        let is_tested =
            |id: &ChangeId| self.catalog.entries[*id].candidate.is_some() && !untested.contains(*id);
        let lines = |rendered: &Rendered| {
            rendered
                .editors
                .iter()
                .filter(|(_, ids)| ids.iter().all(is_tested))
                .map(|(line, _)| *line)
                .collect()
        };
        self.rendered.iter().map(|(path, rendered)| (path.clone(), lines(rendered))).collect()
    }

    fn link(&self, failure: &Failure) -> Link {
        let (frame, said) =
            (failure.frames.last(), failure.message.trim_start().lines().next().unwrap_or_default());
        Link {
            error: format!("{}: {}", failure.kind, &said[..said.floor_char_boundary(200)]),
            path: frame.map(|frame| frame.path.clone()),
            line: frame.map(|frame| self.line_now(&frame.path, frame.line)),
        }
    }

    fn causes(&self) -> Vec<Cause> {
        let mut causes = BTreeMap::<Signature, Cause>::new();
        for (id, test) in &self.decision.gate.outcome.tests {
            let Some(failure) = &test.failure else { continue };
            let blocks = self.decision.gate.held_back_by(id, test);
            if blocks == 0 {
                continue;
            }
            let cause = causes.entry(Signature::of(failure)).or_insert_with(|| {
                let Link { mut error, path, line } = self.link(failure);
                if failure.kind == "Exit" {
                    error.extend(
                        error_line(&self.decision.gate.outcome.output)
                            .map(|said| format!(", after {said:.200}")),
                    );
                }
                Cause {
                    error,
                    kind: failure.kind.clone(),
                    message: failure.message.clone(),
                    chain: failure.causes.iter().map(|cause| self.link(cause)).collect(),
                    path,
                    line,
                    raised_in: failure.surroundings.raised_in.clone(),
                    blocks: 0,
                    tests: Vec::new(),
                }
            });
            cause.blocks += blocks;
            cause.tests.push(id.clone());
        }
        let mut causes: Vec<Cause> = causes.into_values().chain(self.silenced()).collect();
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.blocks));
        causes
    }

    fn silenced(&self) -> Option<Cause> {
        let tests: Vec<TestId> = self.decision.gate.silenced().into_iter().cloned().collect();
        let message = format!("{} passed on the reference, and is now skipped or gone", tests.first()?);
        Some(Cause {
            error: format!("NotRun: {message}"),
            kind: "NotRun".into(),
            message,
            chain: Vec::new(),
            path: None,
            line: None,
            raised_in: None,
            blocks: tests.len(),
            tests,
        })
    }

    fn undecided(&self) -> Vec<Undecided> {
        let title = |id: &ChangeId| self.catalog.candidate(*id).title.clone();
        let is_doubtful = |id: ChangeId, site: &Site| match self.catalog.candidate(id).grade {
            Grade::Safe => false,
            grade => grade == Grade::Speculative || site.alternatives.len() > 1,
        };
        let chosen = self.fixed_sites().filter(|(id, site)| {
            self.catalog.candidate(*id).required && is_doubtful(*id, site) && !self.evidence(*id, site).1
        });
        let left = self.catalog.open.iter().map(|site| &self.catalog.sites[*site]).filter(|site| {
            let is_guess = |id: &ChangeId| self.catalog.candidate(*id).grade == Grade::Speculative;
            !site.is_guess
                && site.alternatives.first().is_some_and(is_guess)
                && self.grounds.executed.evaluated_site(site).is_none()
        });
        let sites = chosen.map(|(id, site)| (Some(id), site)).chain(left.map(|site| (None, site)));
        let mut undecided: Vec<Undecided> = sites
            .map(|(chosen, site)| Undecided {
                rule: site.rule.clone(),
                path: site.place.path.clone(),
                line: self.line_now(&site.place.path, site.line),
                chosen: chosen.as_ref().map(title),
                alternatives: site.alternatives.iter().filter(|id| Some(**id) != chosen).map(title).collect(),
            })
            .collect();
        undecided.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        undecided
    }
}
