//! The project's Python files as the best state leaves them, by the lines of the originals that tests speak of.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use recoat_gate::ChangeSet;
use recoat_model::{Edit, Span, SuiteOutcome};
use recoat_syntax::{Binding, BindingKind, Document, Language, Node};
use recoat_weave::Weave;

/// How many of the project's files a name is followed through.
const MOST_EXPORTS: usize = 4;

pub struct File {
    pub path: String,
    pub document: Document,
    pub is_test: bool,
    /// For each line, the original line that it comes from.
    origins: Vec<u32>,
}

/// The files that the tests have run.
#[derive(Default)]
pub struct Code {
    pub files: BTreeMap<String, Arc<File>>,
}

impl Code {
    /// A file whose text is as it was keeps its tree.
    pub fn update(&mut self, weave: &mut Weave, scope: &[String], state: &ChangeSet, outcome: &SuiteOutcome) {
        let lines = outcome.tests.values().map(|test| &test.lines).chain([&outcome.shared_lines]);
        let failures = outcome.tests.values().flat_map(|test| &test.failure);
        let frames = failures
            .flat_map(|failure| failure.causes.iter().chain([failure]))
            .flat_map(|failure| &failure.frames);
        let run: BTreeSet<&String> =
            lines.flat_map(BTreeMap::keys).chain(frames.map(|frame| &frame.path)).collect();
        let mut known = std::mem::take(&mut self.files);
        for path in scope.iter().filter(|path| !outcome.has_coverage || run.contains(path)) {
            if Language::of(path) != Language::Python || weave.open(path).is_err() {
                continue;
            }
            let view = weave.view(path, state);
            let file =
                known.remove(path).filter(|file| file.document.text() == &*view.text).unwrap_or_else(|| {
                    let original = weave.original(path);
                    let document = original.source(Some(&view.text)).document;
                    let origin = |line| {
                        *weave.lines(path, &view, Span::empty(document.lines().span(line).start)).start()
                    };
                    let origins = (1..=document.lines().count()).map(origin).collect();
                    Arc::new(File { path: path.clone(), document, is_test: original.is_test, origins })
                });
            if file.document.excess().is_none() {
                self.files.insert(path.clone(), file);
            }
        }
    }

    /// The full names that an expression may have outside the project, whose own files may have passed it on.
    pub fn outside_names(&self, file: &File, node: Node) -> Vec<String> {
        file.spelled_names(node).iter().flat_map(|name| self.follow(file, name, 0)).collect()
    }

    fn follow(&self, file: &File, name: &str, depth: usize) -> Vec<String> {
        let words: Vec<&str> = name.trim_start_matches('.').split('.').collect();
        let dots = name.len() - name.trim_start_matches('.').len();
        let folders: Vec<&Path> = match Path::new(&file.path).ancestors().nth(dots) {
            Some(package) if dots > 0 => vec![package],
            _ => vec![Path::new(""), Path::new("src")],
        };
        let exporter = |count: usize| {
            let modules =
                folders.iter().map(|folder| folder.join(words[..count].iter().collect::<PathBuf>()));
            let mut paths =
                modules.flat_map(|module| [module.join("__init__.py"), module.with_extension("py")]);
            Some((paths.find_map(|path| self.files.get(path.to_str()?))?, count))
        };
        let Some((other, count)) = (usize::from(dots == 0)..words.len()).rev().find_map(exporter) else {
            return Vec::from_iter((dots == 0).then(|| name.to_owned()));
        };
        let names = other.document.names();
        let binding = names.lookup(words[count], 0).and_then(|number| names.binding(number));
        let definitions =
            binding.filter(|_| depth < MOST_EXPORTS).into_iter().flat_map(|found| &found.definitions);
        let imported = definitions.filter_map(|definition| definition.qualified.as_deref());
        let whole = imported.map(|head| [&[head], &words[count + 1..]].concat().join("."));
        whole.flat_map(|name| self.follow(other, &name, depth + 1)).collect()
    }
}

impl File {
    #[cfg(test)]
    pub fn of(path: &str, text: &str) -> Self {
        let document = Document::new(text.into(), Language::Python, None);
        Self {
            path: path.into(),
            origins: (1..=document.lines().count()).collect(),
            document,
            is_test: false,
        }
    }

    pub fn text(&self, node: Node) -> &str {
        node.text(self.document.text())
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.document.tree().root().subtree()
    }

    pub fn origin(&self, line: u32) -> u32 {
        self.origins.get(line.wrapping_sub(1) as usize).copied().unwrap_or(line)
    }

    /// The original line on which a node begins.
    pub fn line_of(&self, node: Node) -> u32 {
        self.origin(self.document.lines().line(node.span().start))
    }

    /// The nodes of the statements at an original line. Of a compound statement, only the head counts.
    pub fn nodes_at(&self, line: u32) -> Vec<Node<'_>> {
        let words = self.nodes().filter(|node| node.kind() == "identifier" && self.line_of(*node) == line);
        let statements: BTreeSet<Span> =
            words.map(|word| self.document.evidence(word.span()).statement).collect();
        self.nodes()
            .filter(|node| statements.iter().any(|statement| statement.contains(node.span())))
            .collect()
    }

    pub fn binding(&self, node: Node) -> Option<&Binding> {
        let names = self.document.names();
        names.binding(names.resolve(node.id())?)
    }

    /// The full names that an expression may have by way of imports. Fallbacks for an import give it several.
    pub fn full_names(&self, node: Node) -> Vec<String> {
        let mut names = self.spelled_names(node);
        names.retain(|name| !name.starts_with('.'));
        names
    }

    /// The same with those of relative imports.
    fn spelled_names(&self, node: Node) -> Vec<String> {
        if let Some((object, word)) = self.member(node) {
            return self.spelled_names(object).into_iter().map(|owner| format!("{owner}.{word}")).collect();
        }
        let Some(binding) = self.binding(node) else { return Vec::new() };
        if binding.definitions.is_empty() && binding.kind != BindingKind::Builtin {
            let stars = self.document.names().star_imports.iter();
            return stars.map(|module| format!("{module}.{}", binding.name)).collect();
        }
        let mut names: Vec<String> =
            binding.definitions.iter().filter_map(|definition| definition.qualified.clone()).collect();
        names.dedup();
        names
    }

    /// The object and the word of an attribute.
    pub fn member<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, &str)> {
        let object = node.field("object").filter(|_| node.kind() == "attribute")?;
        Some((object, self.text(node.field("attribute")?)))
    }

    /// The last word of a name or of an attribute.
    pub fn word(&self, node: Node) -> &str {
        self.text(node.field("attribute").unwrap_or(node))
    }

    /// What the import statements among some nodes import.
    pub fn imports<'a>(&self, nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Imported<'a>> {
        let mut all = Vec::new();
        for statement in nodes
            .into_iter()
            .filter(|node| matches!(node.kind(), "import_statement" | "import_from_statement"))
        {
            let from = statement.field("module_name").map(|module| self.text(module));
            for item in statement.children().filter(|child| child.field_name() == "name") {
                let imported = item.field("name").unwrap_or(item);
                let Some(bound) = item.field("alias").or_else(|| imported.parts().next()) else { continue };
                let text = self.text(imported).to_owned();
                let (module, name) = from.map_or((text.clone(), None), |from| (from.to_owned(), Some(text)));
                all.push(Imported { statement, bound, module, name });
            }
        }
        all.retain(|import| !import.module.starts_with('.'));
        all
    }

    pub fn keywords(&self, call: Node) -> Vec<&str> {
        let arguments = call.field("arguments").into_iter().flat_map(Node::parts);
        let keywords = arguments.filter(|argument| argument.kind() == "keyword_argument");
        keywords.filter_map(|argument| Some(self.text(argument.field("name")?))).collect()
    }
}

/// One item of an import statement.
pub struct Imported<'a> {
    pub statement: Node<'a>,
    /// The identifier that it defines.
    pub bound: Node<'a>,
    pub module: String,
    pub name: Option<String>,
}

impl Imported<'_> {
    pub fn full_name(&self) -> String {
        self.name.as_ref().map_or_else(|| self.module.clone(), |name| format!("{}.{name}", self.module))
    }
}

pub fn callee_of(node: Node) -> Option<Node> {
    node.field("function").filter(|_| node.kind() == "call")
}

/// Deletes one of a list's items, with its comma.
pub fn without_item(items: &[Node], item: Node) -> Option<Edit> {
    let span = match items.iter().position(|other| other.id() == item.id())? {
        0 => Span::new(item.span().start, items.get(1).map_or(item.span().end, |next| next.span().start)),
        at => Span::new(items[at - 1].span().end, item.span().end),
    };
    Some(Edit { span, text: String::new() })
}
