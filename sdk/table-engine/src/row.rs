//! A row as it bears on the project: whether it is in force, and what its findings say.

use recoat_sdk::prelude::*;
use recoat_sdk::{index, packages, python};
use recoat_table::{Change, Kind, Version, names};

use crate::target::Target;
use crate::{Engine, Site};

/// A row, for one of its names.
#[derive(Clone, Copy)]
pub struct Row {
    pub engine: &'static Engine,
    pub change: &'static Change,
    pub name: &'static str,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Deprecated,
    Removed,
    /// Nothing tells which version of the package the project has.
    Unknown,
}

/// Where the project comes from and where it goes. For Python, those are the oldest that it declares and the target.
struct Versions {
    before: Option<Version>,
    after: Option<Version>,
}

impl Versions {
    fn of(engine: &Engine) -> Self {
        if engine.is_standard_library() {
            let version = |(major, minor)| Version::parse(&format!("{major}.{minor}"));
            return Self { before: version(project::oldest_python()), after: version(python::target()) };
        }
        let versions = packages::versions(engine.package);
        Self {
            before: versions.before.and_then(Version::parse),
            after: versions.after.and_then(Version::parse),
        }
    }
}

/// Whether a version is at or past one that a row gives. `None` if either is missing.
fn has_reached(version: &Option<Version>, mark: &Option<String>) -> Option<bool> {
    Some(*version.as_ref()? >= Version::parse(mark.as_ref()?)?)
}

/// Whether the package surely lacks a name, whether it is installed or is part of the project.
pub(crate) fn is_lacking(name: &str) -> bool {
    match index::class(index::resolve(names::parent(name))) {
        Some(class) => {
            let inherits = index::ancestors(class.name).iter().any(|base| *base != "builtins.object");
            !inherits && !class.defines(names::last(name)) && !class.defines("__getattr__")
        }
        None if index::is_own(names::root(name)) => !index::is_own(name) && index::resolve(name) == name,
        None => packages::lacks(name),
    }
}

impl Row {
    /// `None` if the project's version of the package has yet to make this change, or has undone it.
    pub(crate) fn in_force(
        engine: &'static Engine,
        change: &'static Change,
        name: &'static str,
    ) -> Option<Self> {
        let after = Versions::of(engine).after;
        let reached = |mark| has_reached(&after, mark);
        let stage = if (engine.hooks.is_gone)() {
            Stage::Removed
        } else if after.is_none() {
            if !change.keeps_name() && is_lacking(name) { Stage::Removed } else { Stage::Unknown }
        } else if reached(&change.restored) == Some(true) {
            return None;
        } else if reached(&change.removed) == Some(true) {
            Stage::Removed
        } else {
            let is_due =
                reached(&change.deprecated).or(reached(&change.since)).unwrap_or(change.removed.is_none());
            is_due.then_some(Stage::Deprecated)?
        };
        Some(Self { engine, change, name, stage })
    }

    /// The last word of the old name.
    pub fn word(self) -> &'static str {
        names::last(self.name)
    }

    /// The module or class that had the old name.
    pub fn owner(self) -> &'static str {
        names::parent(self.name)
    }

    pub fn is_removed(self) -> bool {
        self.stage == Stage::Removed
    }

    /// Whether the code is known to be written for a version before the change.
    pub(crate) fn is_crossed_now(self) -> bool {
        self.is_removed()
            && has_reached(&Versions::of(self.engine).before, &self.change.removed) == Some(false)
    }

    /// Whether the old environment lacked the name already, so that the upgrade is not what breaks its uses.
    fn is_old_news(self) -> bool {
        !self.engine.is_standard_library()
            && self.is_removed()
            && has_reached(&Versions::of(self.engine).before, &self.change.removed) == Some(true)
            && packages::has_reference()
    }

    pub(crate) fn is_deprecated(self) -> bool {
        self.stage == Stage::Deprecated
    }

    /// Whether the oldest Python that the project declares is older than a row of the standard library needs.
    fn outruns_oldest_python(self) -> bool {
        self.engine.is_standard_library()
            && has_reached(&Versions::of(self.engine).before, &self.change.since) == Some(false)
    }

    /// Whether the old name is gone, and its fix cannot also run on the oldest Python, since a fallback takes a name.
    fn gives_up_oldest_python(self) -> bool {
        self.is_removed() && self.change.to.is_empty() && self.outruns_oldest_python()
    }

    /// Whether a version that the code must run on lacks the successor.
    pub fn is_successor_too_new(self) -> bool {
        if self.engine.is_standard_library() {
            return self.outruns_oldest_python() && !self.gives_up_oldest_python();
        }
        let after = Versions::of(self.engine).after;
        // Once the old name is gone, a later row may have replaced the successor in its turn.
        let is_expected = !self.is_removed() && self.change.requires.is_none();
        let successors = self.change.successors(self.name);
        has_reached(&after, &self.change.since) == Some(false)
            || (is_expected
                && self.change.split_into().is_none()
                && !successors.is_empty()
                && successors.iter().all(|name| is_lacking(&name.replace(':', "."))))
    }

    /// Whether no one name works on both the oldest Python and the target.
    pub(crate) fn needs_fallback(self) -> bool {
        self.engine.is_standard_library() && self.is_removed() && self.is_successor_too_new()
    }

    /// Where the name went, best first.
    pub(crate) fn targets(self) -> Vec<Target> {
        self.change.successors(self.name).iter().map(|name| Target::new(self.engine, name)).collect()
    }

    /// For the row of a module: the new name of that module, or of one inside it.
    pub fn new_module(self, path: &str) -> Option<String> {
        let rest = path.strip_prefix(self.name)?;
        self.change
            .split_into()
            .map(str::to_owned)
            .or_else(|| Some(self.change.successors(self.name).pop()? + rest))
    }

    pub(crate) fn grade(self) -> Grade {
        match self.change.grade {
            recoat_table::Grade::Safe => Grade::Safe,
            recoat_table::Grade::Risky => Grade::Risky,
            recoat_table::Grade::Speculative => Grade::Speculative,
        }
    }

    /// A fix with no edits yet.
    pub(crate) fn fix(self, title: impl Into<String>) -> Fix {
        self.weigh(Fix::new(self.grade(), title))
    }

    pub(crate) fn weigh(self, fix: Fix) -> Fix {
        // Only a test can show that the successor is there.
        let is_in_doubt =
            self.stage == Stage::Unknown || (self.change.requires.is_some() && !self.is_removed());
        let is_required = self.is_removed() && self.grade().max(fix.grade()) != Grade::Speculative;
        let fix = fix.required_if(is_required).at_best(if is_in_doubt { Grade::Risky } else { Grade::Safe });
        let fix = match self.gives_up_oldest_python() || self.is_old_news() {
            true => fix.required_if(false).at_best(Grade::Speculative),
            false => fix,
        };
        let no_module = format!("No module named '{}'", names::root(self.name));
        let words = [self.word(), &no_module].into_iter().chain(self.change.old_keywords());
        fix.symptoms(&Vec::from_iter(words))
    }

    /// The group of the fixes that only work together, though they are in several files.
    pub(crate) fn group(self) -> String {
        format!("{} {}", self.change.id, self.word())
    }

    /// Says how things stand with a subject such as "`time.clock`".
    pub fn finding(self, place: impl Place, subject: &str) -> Finding {
        let Change { deprecated, removed, .. } = self.change;
        let package = if self.engine.is_standard_library() { "Python" } else { self.engine.package };
        let state = match (deprecated, removed) {
            _ if self.change.keeps_name() => match removed.as_ref().or(deprecated.as_ref()) {
                Some(version) => format!("takes other arguments in {package} {version}"),
                None => "takes other arguments now".to_owned(),
            },
            _ if (self.engine.hooks.is_gone)() => format!("needs {package}, which the project no longer has"),
            (_, Some(version)) if self.is_deprecated() => {
                format!("is deprecated, and {package} {version} removes it")
            }
            (_, Some(version)) => format!("was removed in {package} {version}"),
            (Some(version), None) => format!("is deprecated since {package} {version}"),
            (None, None) => "is outdated".to_owned(),
        };
        let severity = if self.is_removed() { Severity::Error } else { Severity::Warning };
        let finding = Finding::new(place, format!("{subject} {state}")).severity(severity);
        match self.advice() {
            advice if advice.is_empty() => finding,
            advice => finding.advice(advice),
        }
    }

    pub(crate) fn advice(self) -> String {
        let package = self.engine.package;
        let advice = match self.change.successors(self.name).pop().filter(|_| self.is_member_of_split()) {
            Some(new) => format!("Use `{}`.", new.strip_prefix("builtins.").unwrap_or(&new)),
            None => self.change.advice_for(self.name),
        };
        let caveat = if !self.is_successor_too_new() && !self.gives_up_oldest_python() {
            (self.stage == Stage::Unknown).then(|| format!("The project's version of {package} is unknown."))
        } else if self.engine.is_standard_library() {
            Some("The project declares a Python that lacks it.".to_owned())
        } else {
            Some(format!("The project's version of {package} lacks it."))
        };
        format!("{advice} {}", caveat.unwrap_or_default()).trim().to_owned()
    }

    pub(crate) fn is_about_module(self) -> bool {
        self.change.kind == Kind::Module
    }

    fn is_member_of_split(self) -> bool {
        self.is_about_module() && !self.change.names.iter().any(|name| name == self.name)
    }

    pub(crate) fn site(self, node: Node, fixes: impl IntoIterator<Item = Fix>) -> Site {
        let subject = match self.change.kind {
            Kind::Module if !self.is_member_of_split() => format!("the module `{}`", self.name),
            Kind::Member => format!("`{}`", self.word()),
            _ => format!("`{}`", self.name),
        };
        Site { row: self, node, finding: self.finding(node, &subject).fixes(fixes) }
    }
}
