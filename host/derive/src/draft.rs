//! Lists all that a library's new version took from its users, and drafts a table of it.

use std::collections::BTreeSet;

use recoat_packages::python::{Definition, Form, Installation, normalised};
use recoat_packages::{Packages, ParameterKind, Side};
use recoat_table::{Change, Kind, MOST_ROWS, names};

use crate::comparison::{Comparison, Presence, alias_of, is_private, offer, only_complains};
use crate::gap::{Gap, Hints};
use crate::propose::{UNKNOWN_VERSION, propose};
use crate::signatures::Signature;
use crate::table::Proposed;

/// From this score on, the library itself vouches for a row. A draft gives a weaker guess only as advice.
pub const CONFIDENT: u32 = 60;

/// A row for each of a distribution's gaps, in the order of their names, but no more than a table may have.
pub fn draft(distribution: &str, packages: &Packages) -> Vec<Proposed> {
    let mut rows: Vec<Proposed> = Vec::new();
    for gap in gaps_of(distribution, packages) {
        let Some(mut row) = best_row(&gap, packages) else { continue };
        if !rows.iter().any(|earlier| covers(&earlier.change, &row.change)) {
            row.change.removed.take_if(|version| version == UNKNOWN_VERSION);
            rows.push(row);
        }
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.score));
    rows.truncate(MOST_ROWS);
    rows.sort_by_key(|row| row.gap.name());
    rows
}

fn best_row(gap: &Gap, packages: &Packages) -> Option<Proposed> {
    let rows = propose(gap, packages, &Hints::default());
    let whole = rows.iter().find(|row| {
        row.change.call.is_empty() && !row.change.parameters.is_empty() && row.score >= CONFIDENT
    });
    let best = whole.filter(|_| matches!(gap, Gap::Arguments { .. })).or(rows.first())?;
    if best.score >= CONFIDENT {
        return Some(best.clone());
    }
    let mut last = rows.last().filter(|row| row.score == 0)?.clone();
    if let Some(guess) = best.change.replacement(&gap.name()) {
        last.reason = format!("It is gone. A weak guess is `{guess}`. {}", best.reason);
    }
    Some(last)
}

/// Whether a module's row says all that the row of a name in it would.
fn covers(module: &Change, name: &Change) -> bool {
    let old = &name.names[0];
    let Some(path) = old
        .strip_prefix(&module.names[0])
        .filter(|path| module.kind == Kind::Module && path.starts_with('.'))
    else {
        return false;
    };
    let moved = module.to.first().map(|home| format!("{home}{path}"));
    name.call.is_empty()
        && name.value.is_empty()
        && name.successors(old).first().map(|to| to.replace(':', ".")) == moved
}

/// The gaps in a distribution's public modules, names, members and signatures. It needs both environments.
pub fn gaps_of(distribution: &str, packages: &Packages) -> Vec<Gap> {
    let hints = Hints::default();
    let Some((versions, old)) = Comparison::new(packages, &hints).and_then(|both| Some((both, both.old?)))
    else {
        return Vec::new();
    };
    let mut gaps = Vec::new();
    let tops = tops_of(distribution, old);
    for module in
        tops.iter().flat_map(|top| old.modules_in(top).to_vec()).filter(|module| !is_private(module))
    {
        let is_owned =
            old.distribution_of(&module).is_none_or(|owner| same_distribution(&owner, distribution));
        if !is_owned {
            continue;
        }
        let parent = names::parent(&module);
        if !versions.new.has_module(&module) && (parent.is_empty() || versions.new.has_module(parent)) {
            gaps.push(Gap::Module(module.clone()));
        }
        for word in offered_words(old, &module) {
            versions.compare(old, &format!("{module}.{word}"), &mut gaps);
        }
    }
    gaps
}

/// Whether the old version had a name, and the new one lacks it.
pub fn is_lost(name: &str, packages: &Packages) -> bool {
    Comparison::new(packages, &Hints::default()).is_some_and(|versions| versions.has_lost(name))
}

/// Whether one side has a distribution to compare.
pub fn is_installed_in(distribution: &str, packages: &Packages, side: Side) -> bool {
    packages.installation(side).is_some_and(|installed| !tops_of(distribution, installed).is_empty())
}

fn tops_of(distribution: &str, installed: Installation) -> Vec<String> {
    let recorded = installed.tops_of(distribution);
    // A folder of sources records nothing of what it holds, so the name must be that of its package.
    let spellings = [distribution.to_owned(), normalised(distribution).replace('-', "_")];
    if recorded.is_empty() {
        Vec::from_iter(spellings.into_iter().find(|top| installed.has_module(top)))
    } else {
        recorded
    }
}

fn same_distribution(one: &str, other: &str) -> bool {
    normalised(one) == normalised(other)
}

/// What a module defines, and what it imports for its users: in a package, anything of the library's own.
fn offered_words(old: Installation, module: &str) -> BTreeSet<String> {
    let outline = old.outline(module);
    let is_package = !old.submodules(module).is_empty();
    let is_offered = |word: &str, found: &Definition| match (outline.listed.as_ref(), alias_of(found)) {
        (Some(listed), _) if listed.contains(word) => true,
        (_, Some(target)) if found.form == Form::Import => {
            (module.contains("compat") && target.contains('.'))
                || (is_package && names::root(target) == names::root(module))
        }
        // A variable with no heading is that of a loop.
        (listed, _) => found.form != Form::Variable || (listed.is_none() && !found.heading.is_empty()),
    };
    let own = outline.members("").filter(|(word, found)| !is_private(word) && is_offered(word, found));
    own.map(|(word, _)| word.to_owned()).filter(|word| !old.has_module(&format!("{module}.{word}"))).collect()
}

impl Comparison<'_> {
    fn compare(&self, old: Installation, name: &str, gaps: &mut Vec<Gap>) {
        if self.has_lost(name) {
            gaps.push(Gap::Name(name.to_owned()));
            return;
        }
        gaps.extend(self.takes_less(old, name).then(|| Gap::Arguments { callee: name.to_owned() }));
        let Some(class) = offer(old, name).filter(|found| found.defined == name) else { return };
        for word in class.members.iter().filter(|word| !is_private(word)) {
            let member = format!("{name}.{word}");
            if self.has_lost(&member) || self.stale_uses(&member).is_some() {
                gaps.push(Gap::Member { class: name.to_owned(), word: word.clone() });
            } else if self.takes_less(old, &member) {
                gaps.push(Gap::Arguments { callee: member });
            }
        }
    }

    /// Whether the old version had a name, and the new one lacks it or only raises an error for it.
    pub fn has_lost(&self, name: &str) -> bool {
        let raises = |installed| only_complains(installed, name);
        self.was_there(name)
            && (self.presence(name) == Presence::Absent
                || (raises(self.new) && !self.old.is_some_and(raises)))
    }

    /// Whether some call that fitted the old signature does not fit the new one.
    fn takes_less(&self, old: Installation, callee: &str) -> bool {
        let Some((old, new)) = Signature::of(old, callee).zip(Signature::of(self.new, callee)) else {
            return false;
        };
        let was_required = |name: &str| old.named().any(|other| other.name == name && !other.has_default);
        let loses_keyword =
            !new.has_kind(ParameterKind::MoreKeywords) && old.named().any(|kept| !new.has(&kept.name));
        let moves =
            !new.has_kind(ParameterKind::MorePositional) && !new.positional().starts_with(&old.positional());
        let is_open =
            old.has_kind(ParameterKind::MorePositional) || old.has_kind(ParameterKind::MoreKeywords);
        loses_keyword
            || moves
            || (!is_open && new.named().any(|asked| !asked.has_default && !was_required(&asked.name)))
    }
}
