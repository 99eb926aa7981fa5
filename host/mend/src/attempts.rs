//! Turns a trouble into the changes that are worth a run of the tests, best first.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use recoat_derive::{Gap, Hints, Proposed, package_of, propose, table};
use recoat_model::{DERIVED, Warning};
use recoat_packages::python::STANDARD_LIBRARY;
use recoat_packages::{Packages, Side};
use recoat_table::names;

use crate::code::Code;
use crate::dictionaries;
use crate::imports::repair;
use crate::introspection::introspect;
use crate::project::Project;
use crate::repair::Repair;
use crate::symptom::mentions;
use crate::trouble::{Lead, Line, Trouble};

/// From this score on, the library itself speaks for a row. Below it, the row rests on a likeness.
const TRUSTED: u32 = 60;
/// From this score on, the old code itself names the successor.
const CERTAIN: u32 = 88;
const CLEAR_LEAD: u32 = 20;
/// An edit at one place is worse than a row that the library speaks for, and better than a guess.
const REPAIR_SCORE: u32 = TRUSTED - 1;
/// How many ways are tried to fill several gaps at once.
const COMBINATIONS: usize = 2;

#[derive(Clone)]
pub enum Attempt {
    Rows { package: String, rows: Vec<Proposed>, lead: Lead },
    Repair(Box<Repair>),
}

impl Attempt {
    /// The same whenever it is proposed.
    pub fn key(&self) -> String {
        match self {
            Self::Rows { package, rows, .. } => table(DERIVED, package, rows),
            Self::Repair(repair) => format!("{:?}", repair.finding.fixes[0].change),
        }
    }

    fn score(&self) -> u32 {
        match self {
            Self::Rows { rows, .. } => rows.iter().map(|row| row.score).min().unwrap_or(0),
            Self::Repair(_) => REPAIR_SCORE,
        }
    }

    /// Whether it is so much better founded than a rival that it wins even if it only uncovers the next error.
    pub fn eclipses(&self, rival: &Self) -> bool {
        self.score() >= CERTAIN && rival.score() + CLEAR_LEAD <= self.score()
    }

    pub fn is_trusted(&self) -> bool {
        match self {
            Self::Repair(repair) => !repair.is_guess,
            Self::Rows { .. } => self.score() >= TRUSTED,
        }
    }
}

#[derive(Default)]
pub struct Proposer {
    /// The deprecation warnings of the reference run.
    pub warnings: Vec<Warning>,
    proposed: HashMap<(Gap, Vec<String>), Vec<Proposed>>,
}

impl Proposer {
    pub fn attempts(&mut self, project: &mut impl Project, code: &Code, trouble: &Trouble) -> Vec<Attempt> {
        let _phase = tracing::info_span!("derive").entered();
        let files = Arc::clone(&project.weave().files);
        let (packages, mut attempts) = (&files.packages, Vec::new());
        for lead in &trouble.leads {
            let name = lead.gaps[0].name();
            let Some(package) = package_of(&lead.gaps[0], packages).filter(|_| !is_own(files.paths(), &name))
            else {
                continue;
            };
            let choices: Vec<Vec<Proposed>> =
                lead.gaps.iter().map(|gap| self.rows(project, packages, gap, trouble)).collect();
            let renames = choices
                .iter()
                .flatten()
                .flat_map(|row| row.change.keywords.iter().map(|pair| (pair, row.score)));
            for ((old, new), score) in renames {
                for (file, line) in
                    lead.lines.iter().filter_map(|(path, line)| Some((code.files.get(path)?, line)))
                {
                    let repairs = dictionaries::repairs(file, &file.nodes_at(*line), old, new);
                    attempts.extend(repairs.into_iter().map(|repair| {
                        Attempt::Repair(Box::new(Repair { is_guess: score < TRUSTED, ..repair }))
                    }));
                }
            }
            let most = choices.iter().map(Vec::len).max().unwrap_or(0);
            for rank in 0..if choices.len() == 1 { most } else { most.min(COMBINATIONS) } {
                let rows =
                    choices.iter().filter_map(|rows| rows.get(rank).or(rows.first())).cloned().collect();
                let attempt = Attempt::Rows { package: package.clone(), rows, lead: lead.clone() };
                if attempt.is_trusted() || is_upgraded(packages, &name) {
                    attempts.push(attempt);
                }
            }
        }
        attempts.extend(trouble.repairs.iter().map(|repair| Attempt::Repair(Box::new(repair.clone()))));
        for ((path, line), word) in &trouble.imports {
            let Some(file) = code.files.get(path) else { continue };
            let mut gone = file.imports(file.nodes_at(*line));
            gone.retain(|import| {
                let name = import.full_name();
                (word.is_none() || import.name == *word)
                    && is_upgraded(packages, &name)
                    && !is_own(files.paths(), &name)
            });
            // The error of a module that is there came from further in.
            let is_there =
                |module: &str| packages.installation(Side::After).is_some_and(|new| new.has_module(module));
            gone.retain(|import| word.is_some() || !is_there(&import.module));
            let module = Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
            let is_shared = |variable: &str| {
                let others = files.paths().iter().filter(|other| *other != path && other.ends_with(".py"));
                let mut texts = others.filter_map(|other| files.read_any(other).ok());
                module == "__init__"
                    || texts.any(|other| mentions(&other.text, variable) && mentions(&other.text, module))
            };
            attempts.extend(repair(file, &gone, is_shared).map(|repair| Attempt::Repair(Box::new(repair))));
        }
        attempts.sort_by_key(|attempt| (!attempt.is_trusted(), std::cmp::Reverse(attempt.score())));
        let mut keys = BTreeSet::new();
        attempts.retain(|attempt| keys.insert(attempt.key()));
        attempts
    }

    fn rows(
        &mut self,
        project: &mut impl Project,
        packages: &Packages,
        gap: &Gap,
        trouble: &Trouble,
    ) -> Vec<Proposed> {
        let key = (gap.clone(), trouble.errors.clone());
        if let Some(known) = self.proposed.get(&key) {
            return known.clone();
        }
        let warnings = self.warnings.iter().map(|warning| warning.message.clone()).collect::<BTreeSet<_>>();
        let mut hints = Hints {
            errors: trouble.errors.clone(),
            warnings: warnings.into_iter().collect(),
            seen: Vec::new(),
        };
        let mut rows = propose(gap, packages, &hints);
        let is_named = trouble.errors.iter().any(|error| mentions(error, gap.word()));
        if is_named && rows.first().is_none_or(|best| best.score < TRUSTED) {
            hints.seen = introspect(project, packages, gap);
            if !hints.seen.is_empty() {
                rows = propose(gap, packages, &hints);
            }
        }
        // A row with only advice changes nothing that a test could speak for.
        rows.retain(|row| row.score > 0);
        for row in &rows {
            project.log(&format!("{gap} has a row with a score of {}. {}", row.score, row.reason));
        }
        self.proposed.insert(key, rows.clone());
        rows
    }

    /// Each gap for which a row names a package to install, with that package.
    pub fn required_packages(&self) -> impl Iterator<Item = (&Gap, &String)> {
        self.proposed.values().flatten().filter_map(|row| Some((&row.gap, row.change.requires.as_ref()?)))
    }
}

/// A module of the project hides an installed one, which may be an earlier release of the project itself.
fn is_own(paths: &[String], name: &str) -> bool {
    let root = names::root(name);
    let own = [format!("{root}.py"), format!("{root}/__init__.py")];
    paths.iter().any(|path| own.iter().any(|own| path.strip_prefix("src/").unwrap_or(path) == own))
}

/// False where the package is simply not installed, for which the cure is to install it.
fn is_upgraded(packages: &Packages, name: &str) -> bool {
    let old = packages.installation(Side::Before).and_then(|old| old.distribution_of(name));
    packages.installation(Side::After).is_some_and(|new| new.has_module(names::root(name)))
        || old.as_deref() == Some(STANDARD_LIBRARY)
}

/// Whether a statement holds one of these lines.
pub fn holds_any(lines: &BTreeSet<Line>, place: &recoat_gate::Place) -> bool {
    lines.iter().any(|(path, line)| *path == place.path && place.statement.contains(line))
}
