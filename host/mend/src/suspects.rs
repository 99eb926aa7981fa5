//! Finds gaps on the lines that failing tests ran, though no error names them. An error is often swallowed, or
//! comes far from its cause.

use std::collections::{BTreeMap, BTreeSet};

use recoat_derive::{Gap, broken_uses, has_other_defaults, is_lost, is_read_only};
use recoat_gate::Record;
use recoat_model::{Failure, Warning};
use recoat_packages::{Ecosystem, Lookup, Offer, OfferKind, Packages, Side};

use recoat_syntax::Node;

use crate::code::{Code, File, callee_of};
use crate::failures::{may_be_upgraded, spoken_of};
use crate::repair::Repair;
use crate::setters::{self, COPIERS};
use crate::symptom::mentions;
use crate::trouble::{Lead, Line, Trouble, add_lead};

/// `warnings` are those of the reference run.
pub fn troubles(record: &Record, code: &Code, packages: &Packages, warnings: &[Warning]) -> Vec<Trouble> {
    let suspects = Suspects::new(record, code, packages);
    let mut leads = Vec::new();
    let all = suspects
        .broken_uses()
        .into_iter()
        .chain(suspects.warned_of(warnings))
        .chain(suspects.changed_members())
        .chain(suspects.changed_defaults());
    all.for_each(|lead| add_lead(&mut leads, lead));
    let trouble =
        |lead: Lead| Trouble { key: format!("{:?}", lead.gaps), leads: vec![lead], ..Trouble::default() };
    let repaired = |repair: Repair| Trouble {
        key: format!("{} {:?}", repair.finding.path, repair.finding.span),
        repairs: vec![repair],
        ..Trouble::default()
    };
    suspects.refused_assignments().into_iter().map(repaired).chain(leads.into_iter().map(trouble)).collect()
}

struct Suspects<'a> {
    code: &'a Code,
    packages: &'a Packages,
    failures: Vec<&'a Failure>,
    /// By path, the lines that failing tests ran and those that ran on import. `None` if no lines are known.
    run: Option<BTreeMap<&'a str, BTreeSet<u32>>>,
}

impl<'a> Suspects<'a> {
    fn new(record: &'a Record, code: &'a Code, packages: &'a Packages) -> Self {
        let outcome = &record.outcome;
        let failing = || {
            outcome.tests.iter().filter(|(id, test)| record.held_back_by(id, test) > 0).map(|(_, test)| test)
        };
        let mut run = BTreeMap::<&str, BTreeSet<u32>>::new();
        let own = failing().flat_map(|test| [&test.lines, &test.cut_short, &test.observed.partial_lines]);
        for (path, lines) in own.chain([&outcome.shared_lines, &outcome.shared_cut_short]).flatten() {
            run.entry(path).or_default().extend(lines);
        }
        let failures = failing().flat_map(|test| &test.failure).collect();
        Self { code, packages, failures, run: outcome.has_coverage.then_some(run) }
    }

    fn if_run(&self, file: &File, line: u32) -> Option<Line> {
        let was_run = self
            .run
            .as_ref()
            .is_none_or(|run| run.get(&*file.path).is_some_and(|lines| lines.contains(&line)));
        was_run.then(|| (file.path.clone(), line))
    }

    fn look_up(&self, side: Side, name: &str) -> Lookup {
        self.packages.look_up(Ecosystem::Python, side, name, "")
    }

    fn offer(&self, side: Side, name: &str) -> Option<Offer> {
        if let Lookup::Offered(offer) = self.look_up(side, name) { Some(offer) } else { None }
    }

    fn broken_uses(&self) -> Vec<Lead> {
        let mut leads = Vec::new();
        for file in self.code.files.values() {
            for broken in broken_uses(&file.path, &file.document, None, self.packages) {
                let line = self.if_run(file, file.origin(broken.line));
                leads.extend(line.map(|line| Lead::at(broken.gap, Some(line))));
            }
            // An import that has a fallback is no fault in itself, but this one used to succeed.
            for import in file.imports(file.nodes()) {
                let (name, line) = (import.full_name(), self.if_run(file, file.line_of(import.statement)));
                if line.is_some()
                    && self.offer(Side::Before, &name).is_some()
                    && self.look_up(Side::After, &name) == Lookup::Lacking
                {
                    leads.push(Lead::at(Gap::Name(name), line));
                }
            }
        }
        leads
    }

    fn warned_of(&self, warnings: &[Warning]) -> Vec<Lead> {
        let mut leads = Vec::new();
        for warning in warnings {
            let Some(file) = self.code.files.get(&warning.path) else { continue };
            if let Some(line) = self.if_run(file, warning.line) {
                let gaps = spoken_of(file, &file.nodes_at(warning.line), &warning.message);
                leads.extend(gaps.into_iter().map(|gap| Lead::at(gap, Some(line.clone()))));
            }
        }
        leads
    }

    /// The members that have gone or changed their form, whatever the class of the objects that they are read from.
    fn changed_members(&self) -> Vec<Lead> {
        let has_reference = self.packages.installation(Side::Before).is_some();
        if !has_reference && !self.failures.iter().any(|failure| mentions(&failure.message, "method")) {
            return Vec::new();
        }
        let mut words = BTreeMap::<&str, BTreeSet<Line>>::new();
        for file in self.code.files.values() {
            // With no old version to compare with, only a method that is not called is suspect.
            for node in file.nodes().filter(|node| has_reference || node.field_name() != "function") {
                // The library no longer calls an override of a method that it has lost.
                let defined = overridden(node).filter(|_| has_reference).map(|name| file.text(name));
                if let Some(word) = file.member(node).map(|(_, word)| word).or(defined) {
                    words.entry(word).or_default().extend(self.if_run(file, file.line_of(node)));
                }
            }
        }
        let side = if has_reference { Side::Before } else { Side::After };
        let mut leads = Vec::new();
        for (class, members) in self.classes(side) {
            for word in members.iter().filter(|word| !word.starts_with("__")) {
                let Some(lines) = words.get(word.as_str()).filter(|lines| !lines.is_empty()) else {
                    continue;
                };
                let member = format!("{class}.{word}");
                let gap = if self.has_changed(&member, has_reference) {
                    Gap::Member { class: class.clone(), word: word.clone() }
                } else if has_other_defaults(&member, self.packages) {
                    Gap::Arguments { callee: member }
                } else {
                    continue;
                };
                leads.push(Lead { gaps: vec![gap], lines: lines.clone(), receivers: Vec::new() });
            }
        }
        leads
    }

    fn refused_assignments(&self) -> Vec<Repair> {
        let classes = self.classes(Side::After);
        let copier_for = |word: &str| {
            let mut owners = classes.iter().filter(|(class, members)| {
                members.iter().any(|member| member == word)
                    && is_read_only(&format!("{class}.{word}"), self.packages)
            });
            owners.find_map(|(_, members)| {
                COPIERS.into_iter().find(|copier| members.iter().any(|member| member == copier))
            })
        };
        let mut repairs = Vec::new();
        for file in self.code.files.values() {
            let repair = |node: Node| {
                let (_, word) = setters::assigned(file, node)?;
                self.if_run(file, file.line_of(node))?;
                setters::repair(file, node, copier_for(word)?)
            };
            repairs.extend(file.nodes().filter_map(repair));
        }
        repairs
    }

    /// The calls of functions and classes that have other defaults than they had.
    fn changed_defaults(&self) -> Vec<Lead> {
        let mut leads = Vec::new();
        for file in self.code.files.values() {
            for node in file.nodes().filter_map(callee_of) {
                let Some(line) = self.if_run(file, file.line_of(node)) else { continue };
                for callee in self.code.outside_names(file, node) {
                    if may_be_upgraded(self.packages, &callee) && has_other_defaults(&callee, self.packages) {
                        leads.push(Lead::at(Gap::Arguments { callee }, Some(line.clone())));
                    }
                }
            }
        }
        leads
    }

    fn has_changed(&self, member: &str, has_reference: bool) -> bool {
        let is_callable = |offer: &Offer| offer.kind == OfferKind::Function;
        match (self.offer(Side::Before, member), self.look_up(Side::After, member)) {
            (Some(old), Lookup::Offered(new)) => is_callable(&old) != is_callable(&new),
            (None, Lookup::Offered(new)) => !has_reference && is_callable(&new),
            _ => is_lost(member, self.packages),
        }
    }

    /// The classes of upgraded libraries that the project imports, or that a failure had at hand, with their members.
    fn classes(&self, side: Side) -> BTreeMap<String, Vec<String>> {
        let mut names: BTreeSet<String> =
            self.failures.iter().flat_map(|failure| failure.surroundings.classes.clone()).collect();
        for file in self.code.files.values() {
            names.extend(file.imports(file.nodes()).iter().map(|import| import.full_name()));
            names.extend(
                file.nodes().filter(|node| node.kind() == "attribute").flat_map(|node| file.full_names(node)),
            );
        }
        names.retain(|name| may_be_upgraded(self.packages, name));
        let mut classes = BTreeMap::new();
        while let Some(name) = names.pop_first() {
            let Some(Offer { kind, defined, bases, returns, members, .. }) = self.offer(side, &name) else {
                continue;
            };
            // The module that defined it may have gone, while the name that the project uses has stayed.
            let defined = if is_lost(&defined, self.packages) { name.clone() } else { defined };
            if kind == OfferKind::Class && classes.insert(defined, members).is_none() {
                names.extend(bases);
            } else if kind != OfferKind::Class {
                names.extend(returns.filter(|class| !classes.contains_key(class) && *class != name));
            }
        }
        classes.retain(|class, _| !is_lost(class, self.packages));
        classes
    }
}

/// The name that a node defines in the body of a class.
fn overridden(node: Node) -> Option<Node> {
    let name = match node.kind() {
        "function_definition" => node.field("name"),
        "assignment" => node.field("left"),
        _ => None,
    }?;
    let mut outer = node.lineage().skip(1).map(|outer| outer.kind());
    (outer.find(|kind| matches!(*kind, "class_definition" | "function_definition"))? == "class_definition")
        .then_some(name)
}
