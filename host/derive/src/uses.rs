//! Finds the places in a project's file that the new version breaks, without running it.

use recoat_model::Span;
use recoat_packages::python::is_for_python2;
use recoat_packages::{Lookup, OfferKind, Packages, ParameterKind};
use recoat_symbols::{Expr, Index, Question};
use recoat_syntax::{Document, Language, Node};
use recoat_table::{Only, names};

use crate::comparison::{Comparison, Presence, offer, presence};
use crate::gap::{Gap, Hints};
use crate::signatures::Signature;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub gap: Gap,
    /// The distribution, or `python` for the standard library.
    pub package: String,
    pub path: String,
    /// Counted from 1.
    pub line: u32,
}

/// A use of something that an installed package lacks or deprecates.
#[derive(Clone, Debug)]
pub struct Notice {
    pub gap: Gap,
    pub package: String,
    pub span: Span,
    /// What the package says, which may be nothing, if it still has the name.
    pub deprecation: Option<String>,
}

struct Scan<'a> {
    versions: Comparison<'a>,
    path: &'a str,
    document: &'a Document,
    index: Option<&'a Index>,
}

/// What one file uses and the new version lacks or no longer takes, in order. What the file guards against is left out,
/// and so is what the old version lacked too. With an index, names and classes are followed through other files.
pub fn broken_uses(path: &str, document: &Document, index: Option<&Index>, packages: &Packages) -> Vec<Use> {
    let found = scan(path, document, index, packages, false).into_iter();
    let located = |notice: Notice| Use {
        gap: notice.gap,
        package: notice.package,
        path: path.to_owned(),
        line: document.lines().line(notice.span.start),
    };
    let mut uses: Vec<Use> = found.map(located).collect();
    uses.dedup();
    uses
}

/// The same with their exact places, and with the uses of what the new version deprecates. It reads no other file of
/// the project.
pub fn notices(document: &Document, packages: &Packages) -> Vec<Notice> {
    scan("", document, None, packages, true)
}

fn scan(
    path: &str,
    document: &Document,
    index: Option<&Index>,
    packages: &Packages,
    with_deprecated: bool,
) -> Vec<Notice> {
    let hints = Hints::default();
    let is_readable = document.language() == Language::Python && document.excess().is_none();
    let Some(versions) = Comparison::new(packages, &hints).filter(|_| is_readable) else { return Vec::new() };
    let scan = Scan { versions, path, document, index };
    let mut found = Vec::new();
    for node in document.tree().root().subtree() {
        let (broken, named) = match node.kind() {
            "import_statement" | "import_from_statement" => {
                scan.imported(node).into_iter().partition(|(_, gap)| scan.is_gone(&gap.name()))
            }
            "attribute" => match scan.attribute(node) {
                Some(gap) => (vec![(node, gap)], Vec::new()),
                None => (
                    Vec::new(),
                    Vec::from_iter(
                        with_deprecated.then(|| scan.named(node)).flatten().map(|gap| (node, gap)),
                    ),
                ),
            },
            "call" => (
                scan.call(node)
                    .into_iter()
                    .flatten()
                    .map(|gap| (node.field("function").unwrap_or(node), gap))
                    .collect(),
                Vec::new(),
            ),
            _ => continue,
        };
        let noted =
            |(place, gap): (_, Gap)| Some((place, Some(offer(versions.new, &gap.name())?.deprecation?), gap));
        let deprecated = named.into_iter().filter(|_| with_deprecated).filter_map(noted);
        for (place, deprecation, gap) in
            broken.into_iter().map(|(place, gap)| (place, None, gap)).chain(deprecated)
        {
            let package = versions.package_of(&gap.name()).filter(|_| !scan.is_guarded(node, &gap));
            found.extend(package.map(|package| Notice { gap, package, span: place.span(), deprecation }));
        }
    }
    found
}

impl Scan<'_> {
    fn text(&self, node: Node) -> &str {
        node.text(self.document.text())
    }

    /// The one value of the index's answer.
    fn ask(&self, question: Question) -> Option<String> {
        let [(_, only)] = &self.index?.answer(&question)[..] else { return None };
        (!only.is_empty()).then(|| only.clone())
    }

    fn is_installed(&self, name: &str) -> bool {
        let (root, Comparison { old, new, .. }) = (names::root(name), self.versions);
        root != "builtins"
            && old.unwrap_or(new).has_module(root)
            && self.ask(Question::Own(root.to_owned())).is_none()
    }

    fn is_gone(&self, name: &str) -> bool {
        match self.versions.old {
            Some(old) if self.versions.presence(name) == Presence::Absent => {
                presence(old, name) > Presence::Absent
            }
            Some(_) => self.versions.has_lost(name),
            None => self.versions.new.look_up(name) == Lookup::Lacking,
        }
    }

    /// The full name in an installed package that an expression spells.
    fn name_of(&self, node: Node) -> Option<String> {
        let name = match Expr::of(self.document, node) {
            Expr::Import { name, .. } if self.is_installed(&name) => Some(name),
            Expr::Unknown => None,
            expr => self.ask(Question::Origin { path: self.path.to_owned(), expr }),
        };
        name.filter(|name| self.is_installed(name))
    }

    /// The installed class from which an object would get a member.
    fn class_of(&self, object: Node, word: &str) -> Option<String> {
        let expr = Expr::of(self.document, object);
        let made = match &expr {
            Expr::Unknown => return None,
            Expr::Call { callee, .. } => self.made_by(callee),
            _ => None,
        };
        let class = made.or_else(|| self.ask(Question::Type { path: self.path.to_owned(), expr }))?;
        if self.is_installed(&class) {
            return Some(class);
        }
        let index = self.index?;
        let ancestors = index.answer(&Question::Ancestors(class.clone())).into_iter().map(|(_, name)| name);
        let lineage: Vec<String> = [class].into_iter().chain(ancestors).collect();
        let definers = index.answer(&Question::Definers(word.to_owned()));
        let is_own =
            definers.iter().any(|(_, record)| lineage.iter().any(|name| record.lines().next() == Some(name)));
        let had_it =
            |name: &String| self.is_installed(name) && self.versions.was_there(&format!("{name}.{word}"));
        lineage.into_iter().find(had_it).filter(|_| !is_own)
    }

    fn made_by(&self, callee: &Expr) -> Option<String> {
        let Expr::Import { name, .. } = callee else { return None };
        let mut sides =
            self.versions.old.into_iter().chain([self.versions.new]).filter(|_| self.is_installed(name));
        sides.find_map(|side| {
            let found = offer(side, name)?;
            if found.kind == OfferKind::Class { Some(name.clone()) } else { found.returns }
        })
    }

    /// What a statement imports from installed packages, each with its place.
    fn imported<'n>(&self, statement: Node<'n>) -> Vec<(Node<'n>, Gap)> {
        let from = statement.field("module_name");
        let items = statement.parts().filter(|item| item.field_name() == "name");
        let asked = |item: Node<'n>| {
            let name = item.field("name").unwrap_or(item);
            match from {
                Some(module) => (name, Gap::Name(format!("{}.{}", self.text(module), self.text(name)))),
                None => (name, Gap::Module(self.text(name).to_owned())),
            }
        };
        let mut all: Vec<_> = items.map(asked).collect();
        if all.is_empty() {
            all.extend(from.map(|module| (module, Gap::Module(self.text(module).to_owned()))));
        }
        all.retain(|(_, gap)| self.is_installed(&gap.name()));
        all
    }

    /// What an attribute reads from an installed package, whether or not that is still there.
    fn named(&self, node: Node) -> Option<Gap> {
        let word = self.text(node.field("attribute")?);
        let member = || {
            Some(Gap::Member { class: self.class_of(node.field("object")?, word)?, word: word.to_owned() })
        };
        self.name_of(node).map(Gap::Name).or_else(member)
    }

    fn attribute(&self, node: Node) -> Option<Gap> {
        let (object, word) = (node.field("object")?, self.text(node.field("attribute")?));
        if node.field_name() == "left" && node.parent()?.kind() == "assignment" {
            return None;
        }
        let old = self.versions.old.unwrap_or(self.versions.new);
        let holder = self.name_of(object);
        let held = holder.as_ref().and_then(|holder| offer(old, holder));
        let class = match (holder, held) {
            (Some(_), Some(held)) if held.kind == OfferKind::Variable => held.returns?,
            (Some(holder), held) => {
                // What follows a name that is gone adds nothing.
                let name = Some(format!("{holder}.{word}"))
                    .filter(|name| !self.is_gone(&holder) && self.is_gone(name))?;
                let is_class = held.is_some_and(|held| held.kind == OfferKind::Class);
                return Some(if is_class {
                    Gap::Member { class: holder, word: word.to_owned() }
                } else {
                    Gap::Name(name)
                });
            }
            (None, _) => self.class_of(object, word)?,
        };
        // Anything may give an object an attribute, so only one that the old class had can be missed.
        let name = format!("{class}.{word}");
        let usage = if node.field_name() == "function" { Only::Calls } else { Only::Reads };
        let is_lost = self.versions.has_lost(&name) && !self.versions.has_lost(&class);
        (is_lost || self.versions.stale_uses(&name) == Some(usage))
            .then(|| Gap::Member { class, word: word.to_owned() })
    }

    fn call(&self, call: Node) -> Option<Vec<Gap>> {
        let (function, list) = (call.field("function")?, call.field("arguments")?);
        let is_class =
            |name: &str| offer(self.versions.new, name).is_some_and(|found| found.kind == OfferKind::Class);
        let callee = match self.name_of(function) {
            // A method that is called on its class may or may not be given the object.
            Some(name) => Some(name).filter(|name| !is_class(names::parent(name)))?,
            None => {
                let word = self.text(function.field("attribute")?);
                let class = self.class_of(function.field("object")?, word)?;
                if word == "__init__" { class } else { format!("{class}.{word}") }
            }
        };
        let arguments: Vec<Node> =
            if list.kind() == "argument_list" { list.parts().collect() } else { vec![list] };
        let old = self.versions.old.and_then(|old| Signature::of(old, &callee));
        let misfits_before =
            old.as_ref().map(|old| self.misfits(&callee, old, &arguments)).unwrap_or_default();
        let new = Signature::of(self.versions.new, &callee).filter(|new| !new.may_be_wrapped())?;
        let mut gaps = self.misfits(&callee, &new, &arguments);
        gaps.retain(|gap| !misfits_before.contains(gap));
        Some(gaps)
    }

    fn misfits(&self, callee: &str, signature: &Signature, arguments: &[Node]) -> Vec<Gap> {
        let keyword_arguments = arguments.iter().filter(|argument| argument.kind() == "keyword_argument");
        let keywords: Vec<&str> =
            keyword_arguments.filter_map(|argument| Some(self.text(argument.field("name")?))).collect();
        let is_refused =
            |keyword: &&&str| !signature.has(keyword) && !signature.has_kind(ParameterKind::MoreKeywords);
        let refused = keywords.iter().filter(is_refused);
        let mut gaps: Vec<Gap> = refused
            .map(|keyword| Gap::Keyword { callee: callee.to_owned(), keyword: (*keyword).to_owned() })
            .collect();
        if gaps.is_empty() && !arguments.iter().any(|argument| argument.kind().ends_with("splat")) {
            let (count, positional) = (arguments.len() - keywords.len(), signature.positional());
            let is_given = |name: &str| {
                keywords.contains(&name) || positional.iter().take(count).any(|own| *own == name)
            };
            let has_too_many = count > positional.len() && !signature.has_kind(ParameterKind::MorePositional);
            let has_too_few =
                signature.named().any(|parameter| !parameter.has_default && !is_given(&parameter.name));
            gaps.extend((has_too_many || has_too_few).then(|| Gap::Arguments { callee: callee.to_owned() }));
        }
        gaps
    }

    /// Whether the code around a use expects it to fail, or keeps it for another version.
    fn is_guarded(&self, node: Node, gap: &Gap) -> bool {
        let error = match (gap, node.kind()) {
            (Gap::Keyword { .. } | Gap::Arguments { .. }, _) => "TypeError",
            (_, "attribute") => "AttributeError",
            _ => "ImportError",
        };
        let catches = |part: Node| {
            let caught =
                part.field("value").map(|classes| self.text(classes).replace("ModuleNotFound", "Import"));
            part.kind() == "except_clause"
                && caught.map_or(error == "ImportError", |classes| classes.contains(error))
        };
        let asks = |condition: Node| {
            let text = self.text(condition);
            let is_about_it = text.contains("attr(") && text.contains(gap.word());
            !condition.holds(node)
                && (is_about_it || text.to_lowercase().contains("version") || text == "TYPE_CHECKING")
        };
        let guards = |outer: Node| match outer.kind() {
            "try_statement" => outer.parts().any(catches),
            "if_statement" | "elif_clause" => outer.field("condition").is_some_and(asks),
            "conditional_expression" => outer.parts().nth(1).is_some_and(asks),
            _ => false,
        };
        node.lineage().any(guards) || is_for_python2(node, self.document.text())
    }
}
