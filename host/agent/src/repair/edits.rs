//! Has the model write edits for the failing tests and the findings that the rules left.

use std::collections::{BTreeMap, BTreeSet};

use recoat_config::Workspace;
use recoat_engine::Remark;
use recoat_llm::{Model, quote, strict_object};
use recoat_migrate::{Author, Error, Failing, Proposal, Replacement, Session, Verdict};
use recoat_model::{Event, Grade, Severity, counted};
use recoat_report::Located;
use recoat_search::guides_of;
use serde::Deserialize;
use serde_json::{Value, json};

use super::consultant::{Consultant, Heard, Question};
use crate::excerpt::{Excerpts, clipped};
use crate::retrieval;

const ATTEMPTS: usize = 5;
const AROUND: usize = 25;
/// How many tests of one cause are named.
const TESTS_SHOWN: usize = 4;
pub(crate) const EDITING: &str = "Reply with JSON: a short `title`, and `edits`, each with a file's `path`, \
    `old` text that occurs exactly once in it (copied without line numbers), and the `new` text to put \
    there. Change as little as will do, and never a test. If you see no sound fix, give no edits.";

/// The edits of one reply, which apply together or not at all.
#[derive(Deserialize)]
pub(crate) struct Proposed {
    #[serde(default)]
    title: String,
    pub edits: Vec<Replacement>,
}

/// What the model is to mend beside failing tests.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    /// Every finding.
    Migration,
    /// The uses that the new versions break, of which the libraries say this.
    Upgrade(&'a [Remark]),
}

/// One thing to mend, in the files as they now stand.
struct Cause {
    /// The same however lines shift.
    key: String,
    told: String,
    /// The likeliest place first.
    places: Vec<(String, usize)>,
    query: String,
    /// What the library that changed says of it.
    remarks: Vec<String>,
    /// `None` for failing tests.
    finding: Option<Located>,
}

impl Proposed {
    pub fn schema() -> Value {
        let text = json!({ "type": "string" });
        let edit = strict_object(json!({ "path": text, "old": text, "new": text }));
        strict_object(json!({ "title": text, "edits": { "type": "array", "items": edit } }))
    }

    pub fn proposal(self, model: &Model, grade: Grade) -> Proposal {
        let title = clipped(&model.redact(self.title.lines().next().unwrap_or_default().trim()), 120);
        let title = if title.is_empty() { "A model's edit".into() } else { title };
        let plain = |it: Replacement| Replacement { path: it.path.trim_start_matches("./").into(), ..it };
        let edits = self.edits.into_iter().map(plain).collect();
        Proposal {
            author: Author::Model,
            rule: "model/edit".into(),
            title,
            edits,
            operations: Vec::new(),
            grade,
        }
    }
}

pub(super) fn mend(
    consultant: &Consultant,
    workspace: &Workspace,
    session: &mut Session,
    scope: Scope,
) -> Result<(), Error> {
    let (mut history, mut closed) = (BTreeMap::<String, Vec<String>>::new(), BTreeSet::new());
    // Every kept edit may uncover a cause, or reword one, so the whole has a bound too.
    let mut turns = 0..(causes(workspace, session, scope)?.len() + 20) * ATTEMPTS;
    while consultant.is_available() && !session.is_stopped() && turns.next().is_some() {
        let Some(cause) = causes(workspace, session, scope)?.into_iter().find(|it| !closed.contains(&it.key))
        else {
            break;
        };
        let earlier = history.entry(cause.key.clone()).or_default();
        let subject = clipped(cause.told.lines().next().unwrap_or_default(), 100);
        consultant.tell(Event::Step(format!("Asking the model, attempt {}: {subject}", earlier.len() + 1)));
        let lesson = attempt(consultant, workspace, session, &cause, earlier)?;
        earlier.extend(lesson.clone());
        if lesson.is_none() || earlier.len() >= ATTEMPTS {
            closed.insert(cause.key);
        }
        if let Some(last) = lesson.filter(|_| earlier.len() >= ATTEMPTS) {
            let last = last.lines().next().unwrap_or_default();
            consultant.note(format!("The model had {ATTEMPTS} attempts at {subject}. Of the last: {last}"));
        }
    }
    Ok(())
}

/// What the next attempt should know, or `None` if another would be of no use.
fn attempt(
    consultant: &Consultant,
    workspace: &Workspace,
    session: &mut Session,
    cause: &Cause,
    earlier: &[String],
) -> Result<Option<String>, Error> {
    let text = scene(consultant, workspace, session, cause, earlier);
    let method = format!("You mend one problem in a project that is being migrated. {EDITING}");
    let proposed: Proposed =
        match consultant.ask(Question { method: &method, name: "edits", schema: Proposed::schema(), text }) {
            Heard::Answer(proposed) => proposed,
            Heard::Nonsense(why) => return Ok(Some(clipped(&why, 300))),
            Heard::Nothing => return Ok(None),
        };
    if proposed.edits.is_empty() {
        return Ok(None);
    }
    let sent = clipped(&json!(proposed.edits).to_string(), 600);
    let lesson = |why: &str| Some(format!("{}\nThe edits were: {sent}", clipped(why, 400)));
    let alike = |session: &mut Session, of: &Located| {
        session.findings().iter().filter(|it| it.rule == of.rule && it.path == of.path).count()
    };
    let before = cause.finding.as_ref().map(|it| alike(session, it));
    // An edit for a failing test must help that test, and not merely do no harm.
    let grade = if cause.finding.is_some() { Grade::Risky } else { Grade::Speculative };
    if let Verdict::Refused { reason } = session.stage(proposed.proposal(consultant.model, grade)) {
        consultant.tell(Event::Note(consultant.model.redact(&format!("Refused a model's edit: {reason}"))));
        return Ok(lesson(&reason));
    }
    if cause
        .finding
        .as_ref()
        .map(|it| alike(session, it))
        .zip(before)
        .is_some_and(|(now, before)| now >= before)
    {
        session.unstage();
        return Ok(lesson("the finding was still there afterwards"));
    }
    Ok(match session.judge_staged()? {
        // No other wording would make a test run that line.
        Verdict::Rejected { broke, .. } if broke.is_empty() && cause.finding.is_some() => None,
        Verdict::Rejected { reason, .. } | Verdict::Refused { reason } => lesson(&reason),
        Verdict::Kept { .. } | Verdict::Staged => {
            lesson("it was kept, and the code below has it, but more is needed")
        }
    })
}

/// Failing tests first, the cause that blocks the most of them leading.
fn causes(workspace: &Workspace, session: &mut Session, scope: Scope) -> Result<Vec<Cause>, Error> {
    let mut by_cause = BTreeMap::<String, Vec<Failing>>::new();
    for failing in if workspace.options.no_tests { Vec::new() } else { session.failing()? } {
        by_cause.entry(failing.cause.clone()).or_default().push(failing);
    }
    let mut groups: Vec<_> = by_cause.into_iter().collect();
    groups.sort_by_key(|(_, tests)| std::cmp::Reverse(tests.len()));
    let of_tests = groups.into_iter().map(|(key, tests)| {
        let Failing { kind, message, traceback, .. } = &tests[0];
        let mut told = format!("{kind}: {}\n", clipped(message, 1500));
        told.extend(traceback.iter().map(|at| format!("  at {}:{} in {}\n", at.path, at.line, at.function)));
        let ids: Vec<&str> = tests.iter().take(TESTS_SHOWN).map(|it| it.id.as_str()).collect();
        told += &format!("It fails {}: {}", counted(tests.len(), "test"), ids.join(", "));
        let places = traceback.iter().rev().map(|at| (at.path.clone(), at.line as usize)).collect();
        Cause {
            key,
            told,
            places,
            query: format!("{} {message:.200}", ids[0]),
            remarks: Vec::new(),
            finding: None,
        }
    });
    let mut all: Vec<Cause> = of_tests.collect();
    let is_wanted = |finding: &Located| {
        matches!(scope, Scope::Migration)
            || (finding.severity == Severity::Error && workspace.rules.is_about_versions(&finding.rule))
    };
    for finding in
        session.findings().into_iter().filter(|it| is_wanted(it) && session.is_open_to_model(&it.path))
    {
        let Located { rule, path, line, message, advice, held, snippet, .. } = &finding;
        let mut told =
            format!("{rule} at {path}:{line}: {message}\n{}", advice.as_deref().unwrap_or_default());
        told.extend(held.iter().map(|why| format!("\nThe rule's own fix was not kept: {why}")));
        let key = format!("{rule} {path} {}", snippet.text.lines().next().unwrap_or_default());
        all.push(Cause {
            key,
            told,
            places: vec![(path.clone(), *line as usize)],
            query: message.clone(),
            remarks: Vec::new(),
            finding: Some(finding),
        });
    }
    if let Scope::Upgrade(remarks) = scope {
        all.iter_mut().for_each(|cause| cause.remarks = remarks_on(cause, remarks));
    }
    Ok(all)
}

/// Those that the problem names come first, and then those about the files in which it arose.
fn remarks_on(cause: &Cause, remarks: &[Remark]) -> Vec<String> {
    let is_near = |remark: &&Remark| cause.places.iter().any(|(path, _)| remark.paths.contains(path));
    let (named, others): (Vec<&Remark>, Vec<&Remark>) =
        remarks.iter().partition(|remark| cause.told.contains(&remark.word));
    named.into_iter().chain(others.into_iter().filter(is_near)).map(|remark| remark.text.clone()).collect()
}

fn scene(
    consultant: &Consultant,
    workspace: &Workspace,
    session: &Session,
    cause: &Cause,
    earlier: &[String],
) -> String {
    let (room, observer) = (consultant.room(), consultant.observer);
    let mut code = Excerpts::new(room / 2);
    let near = |reach: usize| {
        cause.places.iter().map(move |(path, line)| (path.clone(), line.saturating_sub(reach), line + reach))
    };
    let imports = cause.places.first().map(|(path, _)| (path.clone(), 1, AROUND));
    let retrieved = retrieval::places(session, workspace.project.root(), &cause.query, observer);
    for (path, first, last) in near(4).chain(near(AROUND)).chain(imports).chain(retrieved) {
        code.add(&path, first..=last, || session.read(&path).ok());
    }
    let mut parts = vec![quote("the problem", &clipped(&cause.told, room / 6)), code.quoted()];
    if !cause.remarks.is_empty() {
        parts.push(quote("what changed in the library", &clipped(&cause.remarks.join("\n\n"), room / 6)));
    }
    let guide = guides_of(workspace).ok().and_then(|all| recoat_index::guides::nearest(&all.0, &cause.query));
    parts.extend(
        guide
            .filter(|_| cause.remarks.is_empty())
            .map(|text| quote("a migration guide", &clipped(&text, room / 6))),
    );
    parts
        .extend(earlier.iter().map(|it| quote("an earlier attempt", &clipped(it, room / 6 / earlier.len()))));
    parts.join("\n\n")
}
