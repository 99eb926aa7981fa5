//! The oldest Python that a project says it runs on.

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex, PoisonError};

use recoat_project::Project;
use recoat_syntax::{Document, Language, Node, decode};
use regex::Regex;

/// A major and a minor version of Python.
pub type Version = (u32, u32);

/// The version that a target such as `python3.12` names.
pub fn version_of_target(target: &str) -> Option<Version> {
    version(target.strip_prefix("python")?)
}

/// Reads each folder's manifests once, when a file below it is first asked about.
#[derive(Default)]
pub struct Declarations {
    by_folder: Mutex<HashMap<String, Option<Version>>>,
    /// A sentence on each manifest that could not be understood.
    notes: Mutex<BTreeSet<String>>,
}

impl Declarations {
    /// What the nearest folder above a path declares, of those that declare anything.
    pub fn oldest_python(&self, project: &Project, path: &str) -> Option<Version> {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let known = || self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(oldest) = known().get(folder) {
            return *oldest;
        }
        let above = || if folder.is_empty() { None } else { self.oldest_python(project, folder) };
        let holds = |name: &&str| project.exists(format!("{folder}/{name}").trim_start_matches('/'));
        // A tox.ini by itself makes no package, so the package around it has the say.
        let oldest = match self.declared_in(project, folder) {
            Some(tested) if !["pyproject.toml", "setup.cfg", "setup.py"].iter().any(holds) => {
                above().or(Some(tested))
            }
            declared => declared.or_else(above),
        };
        known().insert(folder.to_owned(), oldest);
        oldest
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn declared_in(&self, project: &Project, folder: &str) -> Option<Version> {
        let path = |name: &str| if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
        let text = |name: &str| Some(decode(&project.read(&path(name)).ok()?, Language::of(name)).ok()?.0);
        let note = |error: &toml::de::Error| {
            let (path, cause) = (path("pyproject.toml"), error.message());
            let note =
                format!("{path} is not valid TOML ({cause}), so the Python that it declares is unknown.");
            self.notes.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
        };
        let declarations = [
            text("pyproject.toml").and_then(|text| text.parse().inspect_err(note).ok()).map(of_pyproject),
            text("setup.cfg").as_deref().map(of_ini),
            text("tox.ini").as_deref().map(of_ini),
            text("setup.py").as_deref().map(of_setup_py),
        ];
        oldest(&Vec::from_iter(declarations.into_iter().flatten()))
    }
}

/// What one manifest says.
#[derive(Default)]
struct Declaration {
    /// A range of versions, such as `>=3.8`.
    requirement: String,
    /// Text that holds its classifiers.
    classifiers: String,
    /// tox's list of environments, such as `py27, py{35,36}`.
    environments: String,
}

/// Installers obey a requirement, while classifiers and tox's list often lag behind it.
fn oldest(declarations: &[Declaration]) -> Option<Version> {
    let required = declarations.iter().filter_map(|declared| lower_bound(&declared.requirement)).min();
    let listed = |declared: &Declaration| [classified(&declared.classifiers), tested(&declared.environments)];
    required.or_else(|| declarations.iter().flat_map(listed).flatten().min())
}

fn of_pyproject(manifest: toml::Table) -> Declaration {
    let manifest = toml::Value::Table(manifest);
    let at = |path: &str| path.split('.').try_fold(&manifest, |table, key| table.get(key));
    let requirements = [
        "project.requires-python",
        "tool.poetry.dependencies.python",
        "tool.poetry.dependencies.python.version",
        "tool.flit.metadata.requires-python",
    ];
    let lists = ["project.classifiers", "tool.poetry.classifiers", "tool.flit.metadata.classifiers"];
    let classifiers = lists.into_iter().filter_map(|path| at(path)?.as_array()).flatten();
    Declaration {
        requirement: requirements.into_iter().find_map(|path| at(path)?.as_str()).unwrap_or_default().into(),
        classifiers: Vec::from_iter(classifiers.filter_map(toml::Value::as_str)).join("\n"),
        environments: ["tool.tox.env_list", "tool.tox.envlist"]
            .into_iter()
            .find_map(at)
            .map(ToString::to_string)
            .unwrap_or_default(),
    }
}

fn of_ini(text: &str) -> Declaration {
    let mut declaration = Declaration::default();
    let (mut section, mut key) = ("", String::new());
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line;
        if let Some(header) = line.strip_prefix('[') {
            section = header.trim_end().trim_end_matches(']');
            key.clear();
        } else if !line.starts_with([' ', '\t'])
            && let Some((name, rest)) = line.split_once(['=', ':'])
        {
            key = name.trim().to_lowercase().replace('-', "_");
            value = rest;
        }
        let gathered = match (section, key.as_str()) {
            ("options" | "metadata", "python_requires" | "requires_python") => &mut declaration.requirement,
            ("metadata", "classifiers" | "classifier") => &mut declaration.classifiers,
            ("tox" | "tox:tox", "envlist" | "env_list") => &mut declaration.environments,
            _ => continue,
        };
        gathered.extend([value.split('#').next().unwrap_or_default(), "\n"]);
    }
    declaration
}

/// The script is never run, so only what it spells out in strings is found.
fn of_setup_py(text: &str) -> Declaration {
    let document = Document::new(text.to_owned(), Language::Python, None);
    if document.excess().is_some() {
        return Declaration::default();
    }
    let root = document.tree().root();
    let strings = |node: Node| {
        let contents = node.subtree().filter(|part| part.kind() == "string_content");
        Vec::from_iter(contents.map(|content| content.text(text))).join("\n")
    };
    let values_of = |name: &str| -> Vec<Node> {
        let settings = root.subtree().filter_map(setting);
        settings
            .filter(|(key, _)| key.text(text).trim_matches(['"', '\'']) == name)
            .map(|pair| pair.1)
            .collect()
    };
    let values = values_of("python_requires").into_iter().flat_map(|value| match value.kind() {
        "identifier" => values_of(value.text(text)),
        _ => vec![value],
    });
    // A template such as `">=3.%d" % minor` would otherwise read as 3.0.
    let spelled_out = values
        .filter(|value| value.subtree().all(|part| part.kind() != "interpolation"))
        .map(strings)
        .filter(|requirement| !requirement.contains(['%', '{']));
    Declaration {
        requirement: Vec::from_iter(spelled_out).join("||"),
        classifiers: strings(root),
        environments: String::new(),
    }
}

/// The key and the value of a keyword argument, a dictionary's entry or an assignment.
fn setting(node: Node) -> Option<(Node, Node)> {
    match node.kind() {
        "keyword_argument" => node.field("name").zip(node.field("value")),
        "pair" => node.field("key").zip(node.field("value")),
        "assignment" => {
            let target = node.field("left")?;
            Some((target.field("subscript").unwrap_or(target), node.field("right")?))
        }
        _ => None,
    }
}

/// The oldest minor version that a range allows, in the notation of PEP 440 or of Poetry.
fn lower_bound(requirement: &str) -> Option<Version> {
    static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<operator>[<>=!~^]*)\s*v?(?<version>\d[\w.*]*)").expect("the pattern is valid")
    });
    let of_alternative = |alternative: &str| {
        let (mut bound, mut excluded) = (None, Vec::new());
        for (_, [operator, number]) in CLAUSE.captures_iter(alternative).map(|clause| clause.extract()) {
            match operator {
                "<" | "<=" => {}
                "!=" => excluded
                    .extend(number.strip_suffix(".*").filter(|series| series.matches('.').count() == 1)),
                // `>3.7` allows 3.7.1, so it is no stricter than `>=3.7`.
                _ => bound = bound.max(version(number)),
            }
        }
        let (major, mut minor) = bound?;
        while excluded.contains(&format!("{major}.{minor}").as_str()) {
            minor = minor.checked_add(1)?;
        }
        Some((major, minor))
    };
    requirement.split('|').filter_map(of_alternative).min()
}

fn classified(classifiers: &str) -> Option<Version> {
    static CLASSIFIER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"Programming Language :: Python :: (2(?:\.\d)?|3\.\d+)\b").expect("the pattern is valid")
    });
    // A bare `3` says nothing of the minor version, and a bare `2` stands for the last one.
    let named = CLASSIFIER.captures_iter(classifiers);
    named.filter_map(|found| if &found[1] == "2" { Some((2, 7)) } else { version(&found[1]) }).min()
}

/// The oldest version in a list of tox's environments.
fn tested(environments: &str) -> Option<Version> {
    static FACTOR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bpy(\d?)(?:\{([^}]*)\}|([\d.]*))").expect("the pattern is valid"));
    let numbers = FACTOR.captures_iter(environments).flat_map(|factor| {
        let endings = factor.get(2).or(factor.get(3)).map_or("", |found| found.as_str());
        Vec::from_iter(
            endings.split([',', '-']).map(|end| format!("{}{}", &factor[1], end.trim()).replace('.', "")),
        )
    });
    let of_number = |number: String| match number.split_at_checked(1)? {
        ("2", "") => Some((2, 7)),
        (major @ ("2" | "3"), minor) => Some((major.parse().ok()?, minor.parse().ok()?)),
        _ => None,
    };
    numbers.filter_map(of_number).min()
}

fn version(number: &str) -> Option<Version> {
    let leading_number = |part: &str| part.split(|sign: char| !sign.is_ascii_digit()).next()?.parse().ok();
    let mut parts = number.split('.').map(leading_number);
    Some((parts.next()??, parts.next().flatten().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lower_bound_is_found_in_each_notation() {
        for (requirement, expected) in [
            (">=3.8", Some((3, 8))),
            ("<4, >= 3.10.2", Some((3, 10))),
            ("~=3.7", Some((3, 7))),
            (">3.7", Some((3, 7))),
            ("==3.11.*", Some((3, 11))),
            (">=3.13rc1", Some((3, 13))),
            (">=3", Some((3, 0))),
            (">=2.7, !=3.0.*", Some((2, 7))),
            (">=3.6, !=3.6.*, !=3.7.*, !=3.8.1", Some((3, 8))),
            ("^3.9", Some((3, 9))),
            ("3.9.*", Some((3, 9))),
            (">=3.8 <4.0", Some((3, 8))),
            ("^3.5 || ~2.7", Some((2, 7))),
            ("<3.12", None),
            ("*", None),
        ] {
            assert_eq!(lower_bound(requirement), expected, "{requirement}");
        }
    }

    #[test]
    fn each_manifest_is_read_in_its_own_format() {
        let found = |declaration| oldest(&[declaration]);
        for (text, expected) in [
            ("project = { 'requires-python' = '>=3.8' }", Some((3, 8))),
            ("[tool.poetry.dependencies]\nipython = '^2.0'\npython = '^3.9'", Some((3, 9))),
            ("[tool.other]\nrequires-python = '>=3.8'\npython = '3.7'", None),
            ("[project]\nclassifiers = ['Programming Language :: Python :: 3.10']", Some((3, 10))),
        ] {
            assert_eq!(found(of_pyproject(text.parse().unwrap())), expected, "{text}");
        }
        let classifiers = "[metadata]\nclassifiers =\n  Programming Language :: Python :: 3\n  \
            Programming Language :: Python :: 3.10\n  Programming Language :: Python :: 3.9\n";
        for (text, expected) in [
            ("[options]\npython_requires = >=3.7  # once 3.8\n", Some((3, 7))),
            ("[options]\npython-requires:\n    >=3.7\ninstall_requires = a>=9\n", Some((3, 7))),
            ("[options]\n# python_requires = >=3.7\n", None),
            (classifiers, Some((3, 9))),
            ("[tox]\nenvlist = py26, py27, pypy, py33\n", Some((2, 6))),
            ("[tox]\nenv_list =\n  lint\n  py{310, 39,py3}-django{22,32}\n", Some((3, 9))),
            ("[tox:tox]\nenvlist = py3{10,8}, py3.11, numpy21\n", Some((3, 8))),
            ("[tox]\nenvlist = py, py3, pypy3\n[testenv:py27]\n", None),
            ("[options]\npython_requires = >=3.7\n[tox:tox]\nenvlist = py27\n", Some((3, 7))),
            (&format!("{classifiers}[options]\npython_requires = >=3.10\n"), Some((3, 10))),
        ] {
            assert_eq!(found(of_ini(text)), expected, "{text}");
        }
        for (text, expected) in [
            ("setup(python_requires=('!=3.0.*,'\n  '>=2.7'))", Some((2, 7))),
            ("OLDEST = '>=3.6'\nsetup(python_requires=OLDEST)", Some((3, 6))),
            ("setup(**{'python_requires': '>=3.6'})", Some((3, 6))),
            ("extra['python_requires'] = '>=3.6'", Some((3, 6))),
            ("setup(python_requires='>=3.%d' % minor)", None),
            ("setup(python_requires=f'>=3.{minor}')", None),
            ("setup(classifiers=['Programming Language :: Python :: 2'])", Some((2, 7))),
            ("# 'Programming Language :: Python :: 2.6', python_requires='>=2.6'\n", None),
        ] {
            assert_eq!(found(of_setup_py(text)), expected, "{text}");
        }
    }
}
