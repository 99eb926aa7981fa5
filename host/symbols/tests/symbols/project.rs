//! A project in memory, which notes the files that had to be parsed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use recoat_symbols::{Expr, Family, Hints, Index, Installed, Question, Sources, Summary};
use recoat_syntax::{Document, Language};

struct Files {
    texts: BTreeMap<String, String>,
    paths: Vec<String>,
    parsed: Mutex<BTreeMap<String, Arc<Summary>>>,
}

impl Files {
    fn document(&self, path: &str) -> Option<Document> {
        Some(Document::new(self.texts.get(path)?.clone(), Language::of(path), None))
    }
}

impl Sources for Files {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn summary(&self, path: &str) -> Option<Arc<Summary>> {
        let document = self.document(path)?;
        let mut parsed = self.parsed.lock().unwrap();
        Some(Arc::clone(parsed.entry(path.into()).or_insert_with(|| Arc::new(Summary::of(&document)))))
    }

    fn hints(&self) -> Vec<Option<Arc<Hints>>> {
        self.paths.iter().map(|path| Some(Arc::new(Hints::of(&self.document(path)?)))).collect()
    }

    fn installed(&self, name: &str, _: &str) -> Option<Installed> {
        let returning = |class: &str| Installed::Function { returns: Some(class.into()) };
        Some(match name {
            "shop.till" => Installed::Class,
            "shop.open_till" => returning("shop.till"),
            "shop.till.total" => returning("builtins.int"),
            "shop.main" => Installed::Variable { holds: Some("shop.till".into()) },
            "shop.Capitalized" => Installed::Function { returns: None },
            _ => return None,
        })
    }

    fn configuration(&self, path: &str) -> Option<String> {
        self.texts.get(path).filter(|_| path.ends_with(".json")).cloned()
    }
}

pub struct Project {
    files: Arc<Files>,
    index: Index,
}

impl Project {
    pub fn new(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let texts = BTreeMap::from_iter(
            files.iter().map(|(path, text)| (path.as_ref().to_owned(), text.as_ref().to_owned())),
        );
        let paths = Vec::from_iter(texts.keys().filter(|path| !path.ends_with(".json")).cloned());
        let family = Family::of(Language::of(&paths[0])).unwrap();
        let files = Arc::new(Files { texts, paths, parsed: Mutex::default() });
        Self { index: Index::new(family, Arc::clone(&files) as Arc<dyn Sources>), files }
    }

    /// The innermost of the last nodes in a file that have this text.
    fn expr(&self, path: &str, text: &str) -> Expr {
        let document = self.files.document(path).unwrap();
        let nodes = document.tree().root().subtree();
        let node = nodes.filter(|node| node.is_named() && node.text(document.text()) == text).last();
        Expr::of(&document, node.unwrap_or_else(|| panic!("{path} has no `{text}`")))
    }

    /// The first line of each value, joined by spaces.
    pub fn ask(&self, question: Question) -> String {
        let answer = self.index.answer(&question);
        Vec::from_iter(answer.iter().map(|(path, value)| value.lines().next().unwrap_or(path))).join(" ")
    }

    pub fn origin(&self, path: &str, text: &str) -> String {
        self.ask(Question::Origin { path: path.into(), expr: self.expr(path, text) })
    }

    pub fn type_of(&self, path: &str, text: &str) -> String {
        self.ask(Question::Type { path: path.into(), expr: self.expr(path, text) })
    }

    pub fn record(&self, class: &str) -> String {
        self.index.answer(&Question::Class(class.into())).remove(0).1.replace('\t', " ").replace('\n', " | ")
    }

    pub fn parsed(&self) -> BTreeSet<String> {
        self.files.parsed.lock().unwrap().keys().cloned().collect()
    }
}

/// Holds each expression to its expected answer, and reports all that differ at once.
#[track_caller]
pub fn expect(answer: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(text, expected)| (text, expected, answer(text)));
    let wrong = Vec::from_iter(wrong.filter(|(_, expected, found)| found != *expected));
    assert!(wrong.is_empty(), "the expression, what was expected and what was found: {wrong:#?}");
}
