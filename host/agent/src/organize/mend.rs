//! Finds what refers to a file at the root, and rewrites the references that can follow a move.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use recoat_migrate::Replacement;
use recoat_project::{Project, Walk};
use recoat_syntax::{Language, decode};
use regex::Regex;

use super::concordance::Concordance;
use super::sort::{is_code, is_test};
use crate::Error;

/// The new path of each file, by its name.
pub(super) type Moves = BTreeMap<String, String>;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r##"(?m)\]\(<([^>\n#?]+)|\]\(([^)\s<#?]+)|^ {0,3}\[[^\]^\n]+\]:[ \t]+([^\s#?]+)|\b(?:src|href)="([^"#?]+)"##,
    )
});
static LINK_TEXT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[[^\]\n]*\][(\[:]"));
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"\b(?:from|import|require|resolve|mock)\s*\(?\s*["'](\.\.?(?:/[^"'\n]*)?)["']"#)
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^[ \t]*(?:from[ \t]+(\w+)[ \t]+import\b|(import[ \t]+(\w+))(?:[ \t]+as[ \t]+\w+)?[ \t]*(?:#|$))",
    )
});
static OWN_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)__file__|__dirname|__filename|import\.meta|^\s*from\s+\.|\b(?:require|import)\(\s*[^\s'\x22]",
    )
});

/// The project's text files, excluded ones too, since any of them may refer to a stray.
pub(super) struct Texts {
    files: BTreeMap<String, File>,
    links: Vec<(String, PathBuf)>,
    concordance: Concordance,
    /// The modules that Python files import.
    imported: HashSet<String>,
}

struct File {
    text: String,
    references: Vec<Reference>,
    /// The visible text of Markdown's links.
    labels: Vec<Range<usize>>,
}

struct Reference {
    span: Range<usize>,
    /// The project path that it means.
    target: String,
    form: Form,
}

enum Form {
    /// A relative path. What the target has beyond the written name, such as `.js`, is this long.
    Path { implied: usize },
    /// The `x` of `from x import y`.
    From,
    /// A whole `import x`.
    Import,
}

impl Texts {
    /// Only the files in `open` may be mended.
    pub fn read(project: &Project, open: &[String]) -> Result<Self, Error> {
        let Walk { files: paths, links, .. } = project.walk(&[], &[])?;
        let read = |path: &String| {
            let (text, _) = decode(&project.read(path).ok()?, Language::of(path)).ok()?;
            let references =
                if open.binary_search(path).is_ok() { references(path, &text, &paths) } else { Vec::new() };
            let labels =
                LINK_TEXT.find_iter(if is_markdown(path) { &text } else { "" }).map(|label| label.range());
            Some((path.clone(), File { references, labels: labels.collect(), text }))
        };
        let files: BTreeMap<String, File> = paths.iter().filter_map(read).collect();
        let imports = files.values().flat_map(|file| &file.references);
        let imports = imports.filter(|reference| !matches!(reference.form, Form::Path { .. }));
        let imported = imports.map(|reference| reference.target.clone()).collect();
        let concordance =
            Concordance::new(files.iter().map(|(path, file)| (path.as_str(), file.text.as_str())));
        Ok(Self { files, links, concordance, imported })
    }

    pub fn of(&self, path: &str) -> &str {
        self.files.get(path).map_or("", |file| &file.text)
    }

    /// Why a move would leave something pointing nowhere.
    pub fn obstacle(&self, name: &str) -> Option<String> {
        let link = self.links.iter().find(|(_, target)| target == Path::new(name));
        link.map(|(path, _)| format!("{path} is a symlink to it"))
            .or_else(|| self.dependence(name))
            .or_else(|| self.mention(name))
    }

    /// Why the file itself would not work elsewhere.
    fn dependence(&self, name: &str) -> Option<String> {
        let own = self.files.get(name).filter(|_| !is_markdown(name))?;
        let is_imported = self.imported.contains(name);
        let is_script =
            !is_test(name) && (own.text.contains("__main__") || own.text.starts_with("#!") || !is_imported);
        let is_markup =
            [".rst", ".adoc", ".html", ".svg", ".sh", ".ipynb"].iter().any(|it| name.ends_with(it));
        let names_neighbour =
            || name.ends_with(".ipynb") || self.concordance.paths_in(&own.text).any(|other| other != name);
        if (is_code(name) && OWN_PLACE.is_match(&own.text)) || (is_markup && names_neighbour()) {
            return Some("it finds other files from its own place".into());
        }
        let imports_project = own.references.iter().any(|it| !matches!(it.form, Form::Path { .. }));
        (is_script && imports_project)
            .then(|| "it is a script, and its imports work only from the root".into())
    }

    /// The first place that names the file, or may, and that no rewrite follows.
    fn mention(&self, name: &str) -> Option<String> {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, name));
        // A glob, or a name that is put together.
        let by_extension = format!(r#"(?:[*}}"']|%[sd])\.{}\b"#, regex::escape(extension));
        let suspects = self.concordance.files_with(stem, &by_extension, |path| self.of(path));
        let [whole, stem] = [name, stem].map(regex::escape);
        let by_name = format!(r"(?m)(?:^|[^[:word:].-]){whole}(?:$|[^[:word:]-])");
        let mut in_code = format!("{by_name}|{by_extension}");
        let mut elsewhere = in_code.clone();
        if is_code(name) {
            in_code +=
                &format!(r#"|["'/]{stem}["'.:]|-m\s+{stem}\b|\bimport\s.*\b{stem}\b|\bfrom\s+\.*{stem}\b"#);
            elsewhere = format!(r"{by_name}|\b{}\b", stem.replace('_', "[-_]"));
        }
        let [by_name, in_code, elsewhere] =
            [by_name, in_code, elsewhere].map(|text| LazyCell::new(move || pattern(&text)));
        suspects.into_iter().filter(|path| *path != name).find_map(|path| {
            let file = &self.files[path];
            let mention = if path.ends_with("ignore") || (is_markdown(path) && !is_code(name)) {
                &by_name
            } else if is_code(path) || is_markdown(path) {
                &in_code
            } else {
                &elsewhere
            };
            let is_followed = |found: &regex::Match| {
                let touches = |span: &Range<usize>| span.start < found.end() && found.start() < span.end;
                // A path that leads to another file of that name is harmless too.
                let is_known = |target: &String| target == name || self.files.contains_key(target);
                file.labels.iter().any(touches)
                    || file
                        .references
                        .iter()
                        .any(|reference| touches(&reference.span) && is_known(&reference.target))
            };
            let stray = mention.find_iter(&file.text).find(|found| !is_followed(found))?;
            let line = file.text[..stray.end()].trim_end().matches('\n').count() + 1;
            Some(format!("{path}:{line} refers to it in a way that cannot be mended"))
        })
    }

    /// One replacement of its whole text for each file that needs mending.
    pub fn edits(&self, moves: &Moves) -> Vec<Replacement> {
        let mend = |(path, file): (&String, &File)| {
            let mut new = file.text.clone();
            for Reference { span, target, form } in file.references.iter().rev() {
                let (here, there) = (moves.get(path), moves.get(target));
                let module = there.and_then(|to| to.strip_suffix(".py")?.split_once('/'));
                let written = match (form, module) {
                    (Form::From, Some((folder, stem))) => format!("{folder}.{stem}"),
                    (Form::Import, Some((folder, stem))) => format!("from {folder} import {stem}"),
                    (Form::Path { implied }, _) if here.or(there).is_some() => {
                        let to = there.unwrap_or(target);
                        relative(
                            here.unwrap_or(path),
                            &to[..to.len().saturating_sub(*implied)],
                            &file.text[span.clone()],
                        )
                    }
                    _ => continue,
                };
                new.replace_range(span.clone(), &written);
            }
            (new != file.text).then(|| Replacement { path: path.clone(), old: file.text.clone(), new })
        };
        self.files.iter().filter_map(mend).collect()
    }
}

fn is_markdown(path: &str) -> bool {
    path.ends_with(".md") || path.ends_with(".markdown")
}

fn references(path: &str, text: &str, paths: &[String]) -> Vec<Reference> {
    let exists = |path: &String| paths.binary_search(path).is_ok();
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    if path.ends_with(".py") {
        let reference = |found: regex::Captures| {
            let (module, whole) = (found.get(1).or(found.get(3))?, found.get(2));
            let target = format!("{}.py", module.as_str());
            let is_sibling = !folder.is_empty() && exists(&format!("{folder}/{target}"));
            let is_own = exists(&target) || exists(&format!("{}/__init__.py", module.as_str()));
            let form = if whole.is_some() { Form::Import } else { Form::From };
            (is_own && !is_sibling).then(|| Reference { span: whole.unwrap_or(module).range(), target, form })
        };
        return IMPORT.captures_iter(text).filter_map(reference).collect();
    }
    let Some(pattern) = [(is_markdown(path), &LINK), (is_code(path), &SPECIFIER)].into_iter().find(|it| it.0)
    else {
        return Vec::new();
    };
    let reference = |found: regex::Captures| {
        let written = found.iter().skip(1).flatten().next().filter(|it| !it.as_str().contains(':'))?;
        let named = joined(folder, &written.as_str().replace("%20", " "));
        let endings =
            ["", ".js", ".ts", ".jsx", ".tsx", ".json"].into_iter().take(if is_code(path) { 6 } else { 1 });
        // A path to a folder, or to a file that is ignored or outside the project, must follow a move too.
        let ending =
            endings.into_iter().find(|ending| exists(&format!("{named}{ending}"))).unwrap_or_default();
        Some(Reference {
            span: written.range(),
            target: named + ending,
            form: Form::Path { implied: ending.len() },
        })
    };
    pattern.1.captures_iter(text).filter_map(reference).collect()
}

fn joined(folder: &str, written: &str) -> String {
    let mut parts = Vec::new();
    for part in if written.starts_with('/') { "" } else { folder }.split('/').chain(written.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

/// The way from one file to another, in the style of the `old` way.
fn relative(from: &str, to: &str, old: &str) -> String {
    let (mut up, mut down): (Vec<&str>, Vec<&str>) = (from.split('/').collect(), to.split('/').collect());
    up.pop();
    let shared = up.iter().zip(&down).take_while(|(a, b)| a == b).count();
    down.drain(..shared);
    let way = match up.len() - shared {
        _ if old.starts_with('/') => format!("/{to}"),
        0 if old.starts_with("./") || old.starts_with("..") => format!("./{}", down.join("/")),
        steps => "../".repeat(steps) + &down.join("/"),
    };
    if old.contains("%20") { way.replace(' ', "%20") } else { way }
}
