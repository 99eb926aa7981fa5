//! Reads pyproject.toml: the standard tables, and those of Poetry, uv, PDM, Hatch, Flit and setuptools.

use super::keyed;
use super::toml_tree::{self, Value, at, items, members, strings};
use crate::contents::{Contents, Entry, Item, Place, Support};
use crate::declared::{Group, Include};
use crate::error::Error;
use crate::list::Layout;
use crate::requirement::normalised;
use crate::source::Source;

const PYTHONS: [&str; 4] = [
    "project.requires-python",
    "tool.poetry.dependencies.python",
    "tool.poetry.dependencies.python.version",
    "tool.flit.metadata.requires-python",
];
const CLASSIFIERS: [&str; 3] =
    ["project.classifiers", "tool.poetry.classifiers", "tool.flit.metadata.classifiers"];

pub fn read(source: &Source) -> Result<Contents, Error> {
    let root = toml_tree::parse(source)?;
    let mut contents = Contents {
        runtime: runtime_place(source, &root),
        pythons: PYTHONS.iter().filter_map(|path| toml_tree::content(source, at(&root, path)?)).collect(),
        classifiers: CLASSIFIERS.iter().filter_map(|path| toml_tree::list(at(&root, path)?)).collect(),
        support: support(&root),
        ..Contents::default()
    };
    for (list, group) in lists(&root) {
        for item in list.get_ref().as_array().into_iter().flatten() {
            let Some(text) = toml_tree::text(source, item) else { continue };
            // PDM lists editable installs, and Hatch has fields of its own such as `{root:uri}`.
            if !text.value.starts_with(['-', '{']) {
                contents.push(
                    Entry::read(source, text, &group, None)
                        .map(|entry| entry.listed(Layout::Quoted, item.span())),
                );
            }
        }
    }
    read_poetry(source, &root, &mut contents);
    for (name, origin) in members(&root, "tool.uv.sources") {
        if items(origin).into_iter().all(|origin| at(origin, "index").is_none()) {
            let named = contents.entries.iter_mut().filter(|entry| entry.declared.name == normalised(name));
            named.for_each(|entry| entry.declared.is_from_index = false);
        }
    }
    contents.manifest.includes = includes(&root);
    Ok(contents)
}

/// The lists of PEP 508 requirements.
fn lists<'a, 'i>(root: &'a Value<'i>) -> Vec<(&'a Value<'i>, Group)> {
    let single = [
        ("project.dependencies", Group::Runtime),
        ("tool.flit.metadata.requires", Group::Runtime),
        ("tool.uv.dev-dependencies", Group::Dev("dev".into())),
        ("tool.uv.constraint-dependencies", Group::Constraint),
        ("tool.uv.override-dependencies", Group::Constraint),
    ];
    let mut all =
        Vec::from_iter(single.into_iter().filter_map(|(path, group)| Some((at(root, path)?, group))));
    for path in ["project.optional-dependencies", "tool.flit.metadata.requires-extra"] {
        all.extend(members(root, path).into_iter().map(|(name, list)| (list, Group::Extra(name.into()))));
    }
    for path in ["dependency-groups", "tool.pdm.dev-dependencies"] {
        all.extend(members(root, path).into_iter().map(|(name, list)| (list, Group::Dev(name.into()))));
    }
    for (name, environment) in members(root, "tool.hatch.envs") {
        let lists = ["dependencies", "extra-dependencies"].into_iter().filter_map(|key| at(environment, key));
        all.extend(lists.map(|list| (list, Group::Dev(name.into()))));
    }
    all
}

fn read_poetry(source: &Source, root: &Value, contents: &mut Contents) {
    let mut tables = vec![
        (members(root, "tool.poetry.dependencies"), Group::Runtime),
        (members(root, "tool.poetry.dev-dependencies"), Group::Dev("dev".into())),
    ];
    let groups = members(root, "tool.poetry.group").into_iter();
    tables.extend(groups.map(|(name, group)| (members(group, "dependencies"), Group::Dev(name.into()))));
    for (table, group) in tables {
        for (name, choices) in table.into_iter().filter(|(name, _)| *name != "python") {
            for value in items(choices) {
                let is_optional =
                    at(value, "optional").and_then(|flag| flag.get_ref().as_bool()) == Some(true);
                let groups = if is_optional && group == Group::Runtime {
                    extras_with(root, name)
                } else {
                    vec![group.clone()]
                };
                for group in groups {
                    let item = poetry_item(source, value, choices.get_ref().is_array());
                    let entry = keyed::read(source, name, value, &group).map(|entry| Entry { item, ..entry });
                    // Beside `[project]`, a table with no version only says which index has the package.
                    if !entry
                        .as_ref()
                        .is_ok_and(|entry| entry.range.is_none() && entry.declared.is_from_index)
                    {
                        contents.push(entry);
                    }
                }
            }
        }
    }
}

fn poetry_item(source: &Source, value: &Value, is_in_list: bool) -> Option<Item> {
    let is_inline = value.get_ref().is_str() || source.text.get(value.span())?.starts_with('{');
    let python = at(value, "python").and_then(|python| toml_tree::content(source, python));
    is_inline.then(|| Item::Poetry { value: value.span(), python, is_in_list })
}

fn support(root: &Value) -> Support {
    let joined =
        |paths: &[&str]| Vec::from_iter(paths.iter().flat_map(|path| strings(at(root, path)))).join("\n");
    Support {
        requirement: PYTHONS
            .iter()
            .find_map(|path| toml_tree::string_at(root, path))
            .unwrap_or_default()
            .into(),
        classifiers: joined(&CLASSIFIERS),
        environments: joined(&["tool.tox.env_list", "tool.tox.envlist"]),
    }
}

/// An optional dependency that is in no extra is never installed, but it is locked.
fn extras_with(root: &Value, name: &str) -> Vec<Group> {
    let has_it =
        |list: &Value| strings(Some(list)).into_iter().any(|listed| normalised(listed) == normalised(name));
    let extras = members(root, "tool.poetry.extras").into_iter().filter(|(_, list)| has_it(list));
    let groups = Vec::from_iter(extras.map(|(extra, _)| Group::Extra(extra.into())));
    if groups.is_empty() { vec![Group::Constraint] } else { groups }
}

fn includes(root: &Value) -> Vec<Include> {
    let runtime = at(root, "tool.setuptools.dynamic.dependencies").map(|table| (table, Group::Runtime));
    let extras = members(root, "tool.setuptools.dynamic.optional-dependencies").into_iter();
    let tables = runtime.into_iter().chain(extras.map(|(name, table)| (table, Group::Extra(name.into()))));
    let mut all = Vec::new();
    for (table, group) in tables {
        all.extend(
            strings(at(table, "file"))
                .into_iter()
                .map(|path| Include { path: path.into(), group: group.clone() }),
        );
    }
    all
}

fn runtime_place(source: &Source, root: &Value) -> Option<Place> {
    if let Some(list) = at(root, "project.dependencies").or(at(root, "tool.flit.metadata.requires")) {
        return toml_tree::list(list).map(Place::List);
    }
    if let Some(table) = at(root, "tool.poetry.dependencies") {
        return toml_tree::end_of_section(source, table).map(Place::Poetry);
    }
    if strings(at(root, "project.dynamic")).contains(&"dependencies") {
        return None;
    }
    let end = source.line_end(toml_tree::end_of_section(source, at(root, "project")?)?);
    Some(Place::Between { at: end, before: "\ndependencies = [\"".into(), after: "\"]".into() })
}
