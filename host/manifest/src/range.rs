//! A range of versions in pip's or Poetry's spelling, which can be changed and written back as it was laid out.

use std::fmt;
use std::ops::Bound;
use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifier};
use regex::Regex;
use version_ranges::Ranges;

use crate::Python;
use crate::marker::latest_patch;

static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<before>[\s,\\]*)(?<operator>===|[<>=!~]=|[<>=^~]|)(?<gap>[\s\\]*)(?<version>v?\d(?:[\w.+*-]|!\d)*|\*)")
        .expect("the pattern is valid")
});

/// What becomes of the lowest version that a requirement allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    /// The code now needs the new version.
    Raise,
    /// Only what excludes the new version changes.
    Keep,
}

/// Alternatives, which Poetry joins with `||`. Each allows what all of its clauses allow.
#[derive(Clone, PartialEq)]
pub struct VersionRange(Vec<Vec<Clause>>);

#[derive(Clone, PartialEq)]
struct Clause {
    /// What parts it from the clause before it.
    before: String,
    operator: String,
    gap: String,
    /// As written, so perhaps ending in `*`.
    version: String,
}

impl VersionRange {
    pub fn parse(text: &str) -> Option<Self> {
        text.replace("||", "|")
            .split('|')
            .map(|alternative| clauses(alternative.trim()))
            .collect::<Option<_>>()
            .map(Self)
    }

    pub fn versions(&self) -> Ranges<Version> {
        self.0.iter().fold(Ranges::empty(), |any, clauses| any.union(&versions_of(clauses)))
    }

    /// Each alternative's clauses as PEP 440 spells them.
    pub fn standard_alternatives(&self) -> Vec<Vec<String>> {
        self.0.iter().map(|clauses| clauses.iter().flat_map(Clause::standard).collect()).collect()
    }

    /// PEP 440 has no alternatives, so several become the one range that spans them.
    pub fn standard(&self) -> String {
        if let [only] = self.standard_alternatives().as_slice() {
            return only.join(",");
        }
        let versions = self.versions();
        let Some((lowest, highest)) = versions.bounding_range() else { return String::new() };
        let spell = |bound: Bound<&Version>, operator: &str| match bound {
            Bound::Included(version) => Some(format!("{operator}={}", version.only_release())),
            Bound::Excluded(version) => Some(format!("{operator}{}", version.only_release())),
            Bound::Unbounded => None,
        };
        Vec::from_iter(spell(lowest, ">").into_iter().chain(spell(highest, "<"))).join(",")
    }

    /// The range that allows `target`, in the same style.
    pub fn moved(&self, target: &Version, floor: Floor) -> Self {
        self.changed(&target.clone().without_local(), floor, |clauses, floor| moved(clauses, target, floor))
    }

    /// The range that allows every release of that Python.
    pub fn with_python(&self, python: Python, floor: Floor) -> Self {
        self.changed(&latest_patch(python), floor, |clauses, floor| with_python(clauses, python, floor))
    }

    fn changed(
        &self,
        wanted: &Version,
        floor: Floor,
        change: impl Fn(&[Clause], Floor) -> Vec<Clause>,
    ) -> Self {
        let allowing = self.0.iter().position(|clauses| versions_of(clauses).contains(wanted));
        let (last, mut changed) = (self.0.len() - 1, self.0.clone());
        match (floor, allowing) {
            (Floor::Keep, Some(_)) => {}
            (Floor::Keep, None) if last > 0 => changed.push(change(&self.0[last], Floor::Raise)),
            _ => {
                let index = allowing.unwrap_or(last);
                changed.splice(..=index, [change(&self.0[index], floor)]);
            }
        }
        Self(changed)
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, clauses) in self.0.iter().enumerate() {
            out.write_str(if index > 0 { " || " } else { "" })?;
            for (index, Clause { before, operator, gap, version }) in clauses.iter().enumerate() {
                let separator = if before.is_empty() { "," } else { before };
                write!(out, "{}{operator}{gap}{version}", if index > 0 { separator } else { "" })?;
            }
        }
        Ok(())
    }
}

fn clauses(mut text: &str) -> Option<Vec<Clause>> {
    let mut all = Vec::new();
    while !text.trim_matches([',', ' ']).is_empty() {
        let (whole, parts) = CLAUSE.captures(text)?.extract();
        let [before, operator, gap, version] = parts.map(str::to_owned);
        let clause = Clause { before, operator, gap, version };
        clause.versions().filter(|_| all.is_empty() || !clause.before.is_empty())?;
        all.push(clause);
        text = &text[whole.len()..];
    }
    Some(all)
}

fn versions_of(clauses: &[Clause]) -> Ranges<Version> {
    clauses
        .iter()
        .filter_map(Clause::versions)
        .fold(Ranges::full(), |all, versions| all.intersection(&versions))
}

impl Clause {
    fn number(&self) -> Option<Version> {
        self.version.trim_end_matches(".*").parse().ok()
    }

    fn release(&self) -> Vec<u64> {
        self.number().map(|number| number.release().to_vec()).unwrap_or_default()
    }

    fn is_cap(&self) -> bool {
        self.operator.starts_with('<')
    }

    /// Whether it sets a lowest version.
    fn is_floor(&self) -> bool {
        !self.is_cap() && self.operator != "!=" && self.version != "*"
    }

    fn standard(&self) -> Vec<String> {
        let (release, version) = (self.release(), self.version.trim_end_matches(".*"));
        let up_to =
            |level: usize| vec![format!(">={version}"), format!("<{}", dotted(&next(&release, level)))];
        let last = release.len().saturating_sub(1);
        match self.operator.as_str() {
            _ if version == "*" => Vec::new(),
            "^" => up_to(release.iter().position(|number| *number != 0).unwrap_or(last)),
            "~" => up_to(last.min(1)),
            "" | "=" | "==" => vec![format!("=={}", self.version)],
            "!=" => vec![format!("!={}", self.version)],
            // Old projects write `>=1.2.*`, which installers once took for `>=1.2`.
            operator => vec![format!("{operator}{version}")],
        }
    }

    /// `None` if it is not valid. A local label, as in `2.1+cpu`, names a build of the same version.
    fn versions(&self) -> Option<Ranges<Version>> {
        self.standard().iter().try_fold(Ranges::full(), |all: Ranges<Version>, text| {
            let specifier: VersionSpecifier = text.split('+').next()?.parse().ok()?;
            // The conversion adds one to a number.
            let is_countable = specifier.version().release().iter().all(|number| *number < u64::MAX);
            is_countable.then(|| all.intersection(&specifier.into()))
        })
    }

    fn allows(&self, version: &Version) -> bool {
        self.versions().is_some_and(|versions| versions.contains(version))
    }

    fn with(&self, operator: &str, version: impl ToString) -> Self {
        Self { operator: operator.into(), version: version.to_string(), ..self.clone() }
    }
}

/// The first `length` numbers of a release, filled up with zeros.
fn cut(release: &[u64], length: usize) -> Vec<u64> {
    release.iter().copied().chain(std::iter::repeat(0)).take(length).collect()
}

/// The first release that differs at that level: 2.4 for 2.3.1 at level 1.
fn next(release: &[u64], level: usize) -> Vec<u64> {
    let mut numbers = cut(release, level + 1);
    numbers[level] = numbers[level].saturating_add(1);
    numbers
}

fn dotted(numbers: &[u64]) -> String {
    Vec::from_iter(numbers.iter().map(u64::to_string)).join(".")
}

fn moved(clauses: &[Clause], target: &Version, floor: Floor) -> Vec<Clause> {
    let public = target.clone().without_local();
    let is_raising = floor == Floor::Raise;
    let change = |clause: &Clause| {
        let (operator, old, is_allowed) =
            (clause.operator.as_str(), clause.release(), clause.allows(&public));
        let as_precise = dotted(&cut(public.release(), old.len()));
        Some(match operator {
            "!=" if !is_allowed || (is_raising && clause.number()? < public) => return None,
            _ if is_allowed && !(is_raising && clause.is_floor()) => clause.clone(),
            _ if is_allowed && clause.number()?.without_local() == public => clause.clone(),
            // A cap is as tight as its last number that is not zero: `<2.0` allowed a major version, and `<1.5` a minor one.
            "<" => {
                let level = old.iter().rposition(|number| *number != 0).unwrap_or(0);
                clause.with("<", dotted(&cut(&next(public.release(), level), old.len())))
            }
            ">" | ">=" => clause.with(">=", &public),
            "<=" => clause.with("<=", &public),
            // In these, how many numbers are written says how much is allowed.
            "~=" => clause.with(operator, as_precise),
            "~" if old.len() == 1 => clause.with(operator, as_precise),
            "~" | "^" => clause.with(operator, &public),
            _ if clause.version.ends_with('*') => clause.with(operator, format!("{as_precise}.*")),
            _ if clause.version.contains('+') => clause.with(operator, target),
            _ => clause.with(operator, &public),
        })
    };
    let changed = with_floor(clauses.iter().filter_map(change).collect(), &public, floor);
    // A pre-release or an epoch may not fit the style.
    if versions_of(&changed).contains(&public) {
        changed
    } else {
        with_floor(Vec::new(), &public, Floor::Raise)
    }
}

fn with_python(clauses: &[Clause], python: Python, floor: Floor) -> Vec<Clause> {
    let series = Version::new([u64::from(python.0), python.1.into()]);
    let (latest, cap) = (latest_patch(python), dotted(&next(series.release(), 1)));
    let change = |clause: &Clause| {
        let is_allowed = clause.allows(&latest);
        let is_older = clause.number().is_some_and(|number| number < series);
        let is_raised = floor == Floor::Raise && is_older;
        let is_in_series = cut(&clause.release(), 2) == series.release();
        match clause.operator.as_str() {
            "!=" if is_raised || !is_allowed => Vec::new(),
            _ if is_allowed && !(is_raised && clause.is_floor()) => vec![clause.clone()],
            "<" | "<=" => vec![clause.with("<", &cap)],
            _ if is_in_series => vec![clause.clone()],
            ">" | ">=" => vec![clause.with(">=", &series)],
            operator if is_allowed => vec![clause.with(operator, &series)],
            // What pins one older series, such as `~3.8`, has to become a range to allow both.
            _ => {
                let kept = is_older && !is_raised;
                let lowest =
                    if kept { clause.version.trim_end_matches(".*").to_owned() } else { series.to_string() };
                vec![clause.with(">=", lowest), clause.with("<", &cap)]
            }
        }
    };
    with_floor(clauses.iter().flat_map(change).collect(), &series, floor)
}

fn with_floor(mut clauses: Vec<Clause>, lowest: &Version, floor: Floor) -> Vec<Clause> {
    if floor == Floor::Raise && !clauses.iter().any(Clause::is_floor) {
        clauses.retain(|clause| clause.version != "*");
        let gap = clauses.first().map(|clause| clause.gap.clone()).unwrap_or_default();
        clauses.insert(
            0,
            Clause { before: String::new(), operator: ">=".into(), gap, version: lowest.to_string() },
        );
    }
    clauses
}
