//! Finds the gaps that a failure points to, by its message and by the statement that raised it.

use std::collections::{BTreeMap, BTreeSet};

use recoat_derive::Gap;
use recoat_gate::{Record, Signature};
use recoat_model::{Failure, Surroundings, TestId};
use recoat_packages::python::STANDARD_LIBRARY;
use recoat_packages::{Ecosystem, Lookup, Packages, Side};
use recoat_syntax::Node;
use recoat_table::names;

use crate::code::{Code, File, callee_of};
use crate::overrides::{Misfit, Override};
use crate::repair::Repair;
use crate::symptom::{Symptom, mentions};
use crate::trouble::{Lead, Line, Trouble, add_lead};
use crate::{conversions, imports};

/// How libraries say that they do not take a keyword.
const REFUSALS: [&str; 11] = [
    "deprecated",
    "invalid keyword",
    "invalid parameter",
    "no longer",
    "not supported",
    "removed",
    "renamed",
    "unexpected",
    "unknown",
    "unrecogni",
    "unsupported",
];

/// One for each cause of the tests that ought to pass and do not, the weightiest first.
pub fn troubles(record: &Record, code: &Code, packages: &Packages) -> Vec<Trouble> {
    let mut by_cause = BTreeMap::<Signature, (usize, &Failure, Vec<TestId>)>::new();
    for (id, test) in &record.outcome.tests {
        let weight = record.held_back_by(id, test);
        if let Some(failure) = test.failure.as_ref().filter(|_| weight > 0) {
            let (total, _, tests) =
                by_cause.entry(Signature::of(failure)).or_insert((0, failure, Vec::new()));
            *total += weight;
            tests.push(id.clone());
        }
    }
    let mut causes = Vec::from_iter(by_cause);
    causes.sort_by_key(|(_, (weight, ..))| std::cmp::Reverse(*weight));
    let trouble = |(signature, (_, failure, tests)): (Signature, (usize, &Failure, Vec<TestId>))| {
        let key = format!("{signature:?}");
        let mut trouble = Trouble { key, tests, ..Trouble::default() };
        for link in std::iter::once(failure).chain(&failure.causes) {
            trouble.errors.push(link.message.clone());
            Scene::of(link, code, packages).read(&mut trouble);
        }
        trouble
    };
    causes.into_iter().map(trouble).collect()
}

/// Whether either version has something under a name.
pub fn is_offered(packages: &Packages, name: &str) -> bool {
    let has = |side| matches!(packages.look_up(Ecosystem::Python, side, name, ""), Lookup::Offered(_));
    has(Side::After) || has(Side::Before)
}

/// Whether a name's package has another version than it had. With no old environment, any installed one may.
pub fn may_be_upgraded(packages: &Packages, name: &str) -> bool {
    let Some(new) = packages.installation(Side::After) else { return false };
    new.distribution_of(name).is_some_and(|package| match packages.installation(Side::Before) {
        Some(old) => old.version_of(&package) != new.version_of(&package),
        None => package != STANDARD_LIBRARY,
    })
}

/// One error, and the project's last statement on the way to it.
struct Scene<'a> {
    failure: &'a Failure,
    code: &'a Code,
    packages: &'a Packages,
    file: Option<&'a File>,
    line: Option<Line>,
    nodes: Vec<Node<'a>>,
}

impl<'a> Scene<'a> {
    fn of(failure: &'a Failure, code: &'a Code, packages: &'a Packages) -> Self {
        let frame = failure.frames.last();
        let file = frame.and_then(|frame| code.files.get(&frame.path)).map(|file| &**file);
        let nodes = file.zip(frame).map(|(file, frame)| file.nodes_at(frame.line)).unwrap_or_default();
        Self {
            failure,
            code,
            packages,
            file,
            line: frame.map(|frame| (frame.path.clone(), frame.line)),
            nodes,
        }
    }

    fn read(&self, trouble: &mut Trouble) {
        let symptom = Symptom::of(&self.failure.message);
        let repairs = self.repairs(&symptom);
        let mut leads = match &symptom {
            Symptom::NoModule(module) => self.for_module(module),
            Symptom::NoName { .. } if !repairs.is_empty() => Vec::new(),
            Symptom::NoName { module, word } => self.for_name(module.as_deref(), word),
            Symptom::Undefined(word) => self.for_name(None, word),
            Symptom::NotList => Vec::new(),
            Symptom::NoMember { word, .. } => self.for_member(word),
            Symptom::Keyword { callee, keyword } => self.for_keyword(callee.as_deref(), keyword),
            Symptom::Arguments { callee } => self.for_arguments(callee),
            Symptom::NotCallable => self.for_uncallable(),
            Symptom::Other if self.failure.kind.ends_with("AssertionError") => return,
            Symptom::Other => self.in_upgraded(self.for_own_words()),
        };
        if let Symptom::NoMember { .. } | Symptom::Other = symptom {
            leads.extend(self.in_upgraded(self.for_entered()));
        }
        leads.into_iter().for_each(|lead| add_lead(&mut trouble.leads, lead));
        trouble.repairs.extend(repairs);
        let lacking = match symptom {
            Symptom::NoModule(_) => None,
            Symptom::NoName { word, .. } => Some(word),
            _ => return,
        };
        trouble.imports.extend(self.line.clone().map(|line| (line, lacking)));
    }

    /// An error that names no gap casts no suspicion on a package that has not changed.
    fn in_upgraded(&self, mut leads: Vec<Lead>) -> Vec<Lead> {
        leads.retain(|lead| may_be_upgraded(self.packages, &lead.gaps[0].name()));
        leads
    }

    fn lead(&self, gap: Gap) -> Lead {
        Lead::at(gap, self.line.clone())
    }

    fn for_module(&self, module: &str) -> Vec<Lead> {
        let imports = self.file.map(|file| file.imports(self.nodes.clone())).unwrap_or_default();
        let imports: Vec<_> =
            imports.iter().filter(|import| names::is_within(&import.module, module)).collect();
        let mut modules = BTreeSet::from([module.to_owned()]);
        modules.extend(imports.iter().map(|import| import.module.clone()));
        let mut leads: Vec<Lead> = modules.into_iter().map(|module| self.lead(Gap::Module(module))).collect();

        // The module's names may have gone separate ways, and the import fails until all have followed.
        let mut used = BTreeSet::from_iter(
            imports.iter().filter(|import| import.name.is_some()).map(|import| import.full_name()),
        );
        if let Some(file) = self.file.filter(|_| imports.iter().any(|import| import.name.is_none())) {
            let all =
                file.nodes().filter(|node| node.kind() == "attribute").flat_map(|node| file.full_names(node));
            used.extend(all.filter(|name| imports.iter().any(|import| import.module == names::parent(name))));
        }
        if !used.is_empty() {
            let gaps = used.into_iter().map(Gap::Name).collect();
            leads.push(Lead { gaps, lines: self.line.iter().cloned().collect(), receivers: Vec::new() });
        }
        leads
    }

    /// The name as the statement spells it comes first, since a module may go by another name than its own.
    fn for_name(&self, module: Option<&str>, word: &str) -> Vec<Lead> {
        let mut found = Vec::new();
        if let Some(file) = self.file {
            found.extend(file.imports(self.nodes.clone()).iter().map(|import| import.full_name()));
            found.extend(
                self.nodes
                    .iter()
                    .filter(|node| matches!(node.kind(), "attribute" | "identifier"))
                    .flat_map(|node| self.code.outside_names(file, *node)),
            );
            found.retain(|name| names::last(name) == word);
        }
        found.extend(module.map(|module| format!("{module}.{word}")));
        found.into_iter().map(|name| self.lead(Gap::Name(name))).collect()
    }

    fn for_member(&self, word: &str) -> Vec<Lead> {
        let named = &self.failure.surroundings.named;
        let had_it = |class: &&String| is_offered(self.packages, &format!("{class}.{word}"));
        let mut classes = Vec::from_iter(named.iter().find(had_it).cloned());
        if classes.is_empty() {
            let bases = named.iter().skip(1).filter(|base| may_be_upgraded(self.packages, base));
            classes.extend(named.iter().take(1).chain(bases.take(1)).cloned());
        }
        let mut leads: Vec<Lead> = classes.into_iter().map(|class| self.member_lead(class, word)).collect();
        leads.extend(self.for_name(None, word));
        leads
    }

    fn member_lead(&self, class: String, word: &str) -> Lead {
        Lead { receivers: self.receivers_of(word), ..self.lead(Gap::Member { class, word: word.into() }) }
    }

    fn receivers_of(&self, word: &str) -> Vec<(String, recoat_model::Span)> {
        let Some(file) = self.file else { return Vec::new() };
        let members = self.nodes.iter().filter_map(|node| file.member(*node));
        members
            .filter(|(_, other)| *other == word)
            .map(|(object, _)| (file.path.clone(), object.span()))
            .collect()
    }

    /// The statement's calls, each with the full names of what it may call outside the project.
    fn calls(&self) -> Vec<(Node<'a>, Vec<String>)> {
        let Some(file) = self.file else { return Vec::new() };
        let calls = self.nodes.iter().filter_map(|node| Some((*node, callee_of(*node)?)));
        calls.map(|(call, callee)| (call, self.callees(file, callee))).collect()
    }

    fn callees(&self, file: &File, callee: Node) -> Vec<String> {
        let (mut found, word) = (self.code.outside_names(file, callee), file.word(callee));
        found.retain(|name| {
            self.packages.installation(Side::After).is_some_and(|new| new.has_module(names::root(name)))
        });
        if found.is_empty() && file.member(callee).is_some() {
            found.extend(self.classes_with(word).map(|class| format!("{class}.{word}")));
        }
        let entered = self.failure.surroundings.entered.iter().filter(|entered| names::last(entered) == word);
        if found.is_empty() {
            found.extend(entered.cloned());
        }
        found
            .into_iter()
            .map(|name| name.strip_suffix(".__init__").map(str::to_owned).unwrap_or(name))
            .collect()
    }

    /// The first few classes at hand that have or had a member. One that the message names comes first.
    fn classes_with(&self, word: &str) -> impl Iterator<Item = &String> {
        let Surroundings { named, classes, .. } = &self.failure.surroundings;
        let has_it = move |class: &&String| is_offered(self.packages, &format!("{class}.{word}"));
        named.iter().chain(classes).filter(has_it).take(2)
    }

    fn call_lead(&self, gap: Gap) -> Lead {
        Lead { receivers: self.receivers_of(names::last(&gap.name())), ..self.lead(gap) }
    }

    /// The keyword may have been passed on, so the function that refused it need not be the one that is called.
    fn for_keyword(&self, refuser: Option<&str>, keyword: &str) -> Vec<Lead> {
        let mut calls = self.calls();
        let passes = |call: Node| self.file.is_some_and(|file| file.keywords(call).contains(&keyword));
        let is_passed = calls.iter().any(|(call, _)| passes(*call));
        calls.retain(|(call, _)| !is_passed || passes(*call));
        let mut callees: Vec<String> = calls.into_iter().flat_map(|(_, callees)| callees).collect();
        // One of the project's classes may have inherited its constructor.
        if callees.is_empty() && refuser == Some("__init__") {
            callees.extend(self.bases().into_iter().filter(|base| is_offered(self.packages, base)));
        }
        callees
            .into_iter()
            .map(|callee| self.call_lead(Gap::Keyword { callee, keyword: keyword.into() }))
            .collect()
    }

    fn for_arguments(&self, word: &str) -> Vec<Lead> {
        let mut callees: Vec<String> = self.calls().into_iter().flat_map(|(_, callees)| callees).collect();
        if callees.iter().any(|callee| names::last(callee) == word) {
            callees.retain(|callee| names::last(callee) == word);
        }
        callees.into_iter().map(|callee| self.call_lead(Gap::Arguments { callee })).collect()
    }

    fn repairs(&self, symptom: &Symptom) -> Vec<Repair> {
        let message = self.failure.message.as_str();
        match symptom {
            Symptom::NoMember { class, word }
                if matches!((&**class, &**word), ("str", "decode") | ("bytes", "encode")) =>
            {
                self.file.map(|file| conversions::repairs(file, &self.nodes, word)).unwrap_or_default()
            }
            Symptom::NoName { module: Some(module), word } => {
                Vec::from_iter(self.submodule_repair(&format!("{module}.{word}")))
            }
            Symptom::NotList => {
                self.file.map(|file| conversions::into_lists(file, &self.nodes)).unwrap_or_default()
            }
            Symptom::Keyword { callee: Some(method), keyword } => {
                self.override_repairs(method, Misfit::Keyword(keyword))
            }
            Symptom::Arguments { callee } if message.contains("() missing") => {
                self.override_repairs(callee, Misfit::TooFew(message))
            }
            Symptom::Arguments { callee } => self.override_repairs(callee, Misfit::TooMany),
            _ => Vec::new(),
        }
    }

    fn submodule_repair(&self, module: &str) -> Option<Repair> {
        let is_there = self.packages.installation(Side::After).is_some_and(|new| new.has_module(module));
        let file = self.file.filter(|_| is_there)?;
        let mut attributes = self.nodes.iter().filter(|node| node.kind() == "attribute");
        let attribute = attributes.find(|node| file.full_names(**node).iter().any(|name| name == module))?;
        imports::import_submodule(file, *attribute, module)
    }

    /// If the error was raised inside a library, that may have called one of the project's methods in a new way.
    fn override_repairs(&self, method: &str, misfit: Misfit) -> Vec<Repair> {
        if self.failure.surroundings.entered.is_none() {
            return Vec::new();
        }
        let parameters = |base: &String| match self.packages.look_up(
            Ecosystem::Python,
            Side::After,
            &format!("{base}.{method}"),
            "",
        ) {
            Lookup::Offered(offer) => offer.parameters,
            _ => None,
        };
        // A class may have its library's base by way of another of the project's.
        let of_any = self.bases().iter().find_map(parameters).filter(|_| method != "__init__");
        // Since 3.10, Python names the class.
        let message = &self.failure.message;
        let is_meant = |class: &str| !message.contains(&format!(".{method}()")) || mentions(message, class);
        let mut repairs = Vec::new();
        for file in self.code.files.values().filter(|file| file.document.text().contains(method)) {
            let name = |node: Node| node.field("name").map_or("", |name| file.text(name));
            for definition in
                file.nodes().filter(|node| node.kind() == "function_definition" && name(*node) == method)
            {
                let class = definition
                    .lineage()
                    .find(|outer| outer.kind() == "class_definition")
                    .filter(|class| is_meant(name(*class)));
                let Some(bases) = class.and_then(|class| class.field("superclasses")) else { continue };
                let own =
                    bases.parts().flat_map(|base| file.full_names(base)).find_map(|base| parameters(&base));
                if let Some(base) = own.as_ref().or(of_any.as_ref()) {
                    repairs.extend(Override { file, definition, base }.repair(misfit));
                }
            }
        }
        repairs
    }

    /// The full names of the classes that the project's own inherit from.
    fn bases(&self) -> BTreeSet<String> {
        let mut bases = BTreeSet::new();
        for file in self.code.files.values() {
            let lists = file
                .nodes()
                .filter(|node| node.kind() == "class_definition")
                .filter_map(|class| class.field("superclasses"));
            bases.extend(lists.flat_map(Node::parts).flat_map(|base| file.full_names(base)));
        }
        bases
    }

    /// What is called may have become a property, or a module.
    fn for_uncallable(&self) -> Vec<Lead> {
        let callees = self.calls().into_iter().flat_map(|(_, callees)| callees);
        callees.map(|callee| self.call_lead(Gap::Name(callee))).collect()
    }

    /// A library can say in its own words that something is gone, as when warnings are errors.
    fn for_own_words(&self) -> Vec<Lead> {
        let Some(file) = self.file else { return Vec::new() };
        let message = &self.failure.message;
        let mut leads: Vec<Lead> =
            spoken_of(file, &self.nodes, message).into_iter().map(|gap| self.lead(gap)).collect();
        // A class's own `__getattr__` need not use Python's words.
        if self.failure.kind.ends_with("AttributeError") {
            let words = self.nodes.iter().filter_map(|node| Some(file.member(*node)?.1));
            for word in words.filter(|word| mentions(message, word)) {
                leads.extend(self.classes_with(word).map(|class| self.member_lead(class.clone(), word)));
            }
        }
        for (call, callees) in self.calls() {
            for keyword in file.keywords(call).into_iter().filter(|keyword| mentions(message, keyword)) {
                let gap = |callee: &String| Gap::Keyword { callee: callee.clone(), keyword: keyword.into() };
                leads.extend(callees.iter().map(|callee| self.call_lead(gap(callee))));
            }
        }
        // An error that only quotes a keyword is about its value, and dropping that would hide the error.
        let lower = message.to_lowercase();
        let is_refusal = REFUSALS.iter().any(|words| lower.contains(words));
        leads.retain(|lead| is_refusal || !matches!(lead.gaps[0], Gap::Keyword { .. }));
        leads
    }

    /// A library's function that raises may be a stub which names its successor, or may need other arguments.
    fn for_entered(&self) -> Vec<Lead> {
        let Some(entered) = &self.failure.surroundings.entered else { return Vec::new() };
        let word = names::last(entered.strip_suffix(".__init__").unwrap_or(entered));
        let mut callees: Vec<String> = self.calls().into_iter().flat_map(|(_, callees)| callees).collect();
        if callees.iter().any(|callee| names::last(callee) == word) {
            callees.retain(|callee| names::last(callee) == word);
        } else if !word.starts_with('_') {
            callees.push(entered.clone());
        }
        let gaps =
            callees.into_iter().flat_map(|callee| [Gap::Name(callee.clone()), Gap::Arguments { callee }]);
        gaps.map(|gap| self.call_lead(gap)).collect()
    }
}

/// The imported names and the keywords of a statement that a message mentions.
pub fn spoken_of(file: &File, nodes: &[Node], message: &str) -> Vec<Gap> {
    let mut found: BTreeSet<String> =
        file.imports(nodes.iter().copied()).iter().map(|import| import.full_name()).collect();
    let is_whole =
        |node: &&Node| matches!(node.kind(), "attribute" | "identifier") && node.field_name() != "object";
    found.extend(nodes.iter().filter(is_whole).flat_map(|node| file.full_names(*node)));
    let mut gaps: Vec<Gap> =
        found.into_iter().filter(|name| mentions(message, names::last(name))).map(Gap::Name).collect();
    for (call, callee) in nodes.iter().filter_map(|node| Some((*node, callee_of(*node)?))) {
        for keyword in file.keywords(call).into_iter().filter(|keyword| mentions(message, keyword)) {
            gaps.extend(
                file.full_names(callee)
                    .into_iter()
                    .map(|callee| Gap::Keyword { callee, keyword: keyword.into() }),
            );
        }
    }
    gaps
}
