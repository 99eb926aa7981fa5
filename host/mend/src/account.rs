//! Says what was worked out, which of its sites the tests ran, and which packages they miss.

use std::collections::{BTreeMap, BTreeSet};

use recoat_derive::{Gap, Proposed, row_id, table};
use recoat_gate::{Catalog, Record, Site, Support, reaches};
use recoat_model::{DERIVED, Status};
use recoat_packages::python::STANDARD_LIBRARY;
use recoat_packages::{Packages, Side};
use recoat_report::{Derived, DerivedSite, DerivedTable, Requirement};
use recoat_table::names;

use crate::attempts::{Attempt, holds_any};
use crate::mender::Mender;
use crate::symptom::Symptom;

pub struct Account {
    pub derived: Vec<Derived>,
    pub tables: Vec<DerivedTable>,
    pub requirements: Vec<Requirement>,
}

impl Mender {
    /// Records what speaks for the fixes at the places where a trouble showed. The others are judged by their lines.
    pub fn vouch(&self, catalog: &Catalog, record: &mut Record) {
        for step in &self.steps {
            for id in &step.changes {
                let candidate = catalog.candidate(*id);
                let has_shown = |place| match &step.attempt {
                    Attempt::Rows { lead, .. } => holds_any(&lead.lines, place),
                    Attempt::Repair(_) => true,
                };
                let Some(place) = candidate.places.iter().find(|place| has_shown(*place)) else { continue };
                let passes =
                    step.witness(place, &record.outcome).map(|test| format!("{test} passes with it"));
                let further =
                    || Some(format!("{} gets further with it", step.further_test(&record.outcome)?));
                let support = match passes.or_else(further) {
                    Some(text) => Support { text, is_tested: true },
                    None => Support {
                        text: "untested; tests confirmed its row elsewhere".into(),
                        is_tested: false,
                    },
                };
                record.vouched.insert(*id, support);
            }
        }
    }

    pub fn account(&self, catalog: &Catalog, record: &Record, packages: &Packages) -> Account {
        let mut derived: Vec<Derived> = Vec::new();
        let mut confirmed = BTreeMap::<&String, Vec<Proposed>>::new();
        for step in &self.steps {
            let sites = || step.sites.iter().map(|site| &catalog.sites[*site]);
            match &step.attempt {
                Attempt::Repair(repair) => {
                    let entry = entry(catalog, record, sites().collect(), &repair.subject, repair.reason);
                    derived.extend(entry);
                }
                Attempt::Rows { package, rows, .. } => {
                    for row in rows {
                        let rule = format!("{DERIVED}/{}", row_id(row, package));
                        let own = sites().filter(|site| site.rule == rule).collect();
                        let Some(mut entry) = entry(catalog, record, own, &row.gap.to_string(), &row.reason)
                        else {
                            continue;
                        };
                        entry.package = Some(package.clone());
                        let is_same = |known: &&mut Derived| {
                            (&known.subject, &known.reason) == (&entry.subject, &entry.reason)
                        };
                        if let Some(known) = derived.iter_mut().find(is_same) {
                            known.sites.append(&mut entry.sites);
                            known.sites.sort();
                            known.left = entry.left;
                        } else {
                            confirmed.entry(package).or_default().push(row.clone());
                            derived.push(entry);
                        }
                    }
                }
            }
        }
        let table = |(package, rows): (&String, Vec<Proposed>)| {
            let name = format!("{DERIVED}-{}", package.to_lowercase().replace(['_', '.'], "-"));
            DerivedTable { package: package.clone(), text: table(&name, package, &rows) }
        };
        Account {
            derived,
            tables: confirmed.into_iter().map(table).collect(),
            requirements: self.requirements(record, packages),
        }
    }

    fn requirements(&self, record: &Record, packages: &Packages) -> Vec<Requirement> {
        let failing = record.outcome.tests.iter().filter(|(id, test)| record.held_back_by(id, test) > 0);
        let failures = failing
            .flat_map(|(_, test)| &test.failure)
            .flat_map(|failure| failure.causes.iter().chain([failure]));
        let messages: BTreeSet<&String> = failures.map(|failure| &failure.message).collect();
        let mut found = BTreeSet::new();
        for message in messages {
            let missing = match Symptom::of(message) {
                Symptom::NoModule(module) => module,
                Symptom::NoName { module: Some(module), word } => format!("{module}.{word}"),
                _ => continue,
            };
            let is_absent = |package: &String| {
                package != STANDARD_LIBRARY
                    && packages.installation(Side::After).is_some_and(|new| new.version_of(package).is_none())
            };
            let had = packages
                .installation(Side::Before)
                .and_then(|old| old.distribution_of(&missing))
                .filter(is_absent);
            let is_about_it = |(gap, _): &(&Gap, &String)| names::is_within(&gap.name(), &missing);
            let named = || {
                self.proposer
                    .required_packages()
                    .filter(is_about_it)
                    .map(|(_, package)| package.clone())
                    .min()
            };
            if let Some(package) = had.or_else(named) {
                found.insert(Requirement { module: missing, package });
            }
        }
        found.into_iter().collect()
    }
}

/// `None` if no fix of these sites is in the best state.
fn entry(
    catalog: &Catalog,
    record: &Record,
    sites: Vec<&Site>,
    subject: &str,
    reason: &str,
) -> Option<Derived> {
    let (made, left): (Vec<&Site>, Vec<&Site>) =
        sites.into_iter().partition(|site| catalog.chosen(&record.state, site.id).is_some());
    let outcome = &record.outcome;
    let describe = |site: &&Site| {
        let mut passing = outcome.with_status(Status::Passed);
        let on_import = reaches(&outcome.shared_lines, &site.place);
        let ran = passing.any(|id| on_import || reaches(&outcome.tests[id].lines, &site.place));
        DerivedSite { path: site.place.path.clone(), line: site.line, ran }
    };
    let listed = |sites: &[&Site]| Vec::from_iter(sites.iter().map(describe).collect::<BTreeSet<_>>());
    // The fix of an import may only drop it, so that of a use says more.
    let fixes =
        made.iter().filter_map(|site| catalog.chosen(&record.state, site.id)).map(|id| catalog.candidate(id));
    Some(Derived {
        rule: made.first()?.rule.clone(),
        package: None,
        subject: subject.into(),
        title: fixes.min_by_key(|fix| fix.only_imports)?.title.clone(),
        reason: reason.into(),
        sites: listed(&made),
        left: listed(&left),
    })
}
