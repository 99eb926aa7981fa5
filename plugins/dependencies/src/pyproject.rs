//! Reads the dependencies in a pyproject.toml.

use recoat_sdk::project;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::declared::Declared;

/// Where there are lists of PEP 508 requirements. `*` is any key.
const LISTS: [&str; 8] = [
    "build-system.requires",
    "dependency-groups.*",
    "project.dependencies",
    "project.optional-dependencies.*",
    "tool.hatch.envs.*.dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.uv.constraint-dependencies",
    "tool.uv.dev-dependencies",
];

const POETRY_TABLES: [&str; 3] =
    ["tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"];

pub fn read(text: &str) -> Vec<Declared> {
    let (table, errors) = DeTable::parse_recoverable(text);
    if let Some(error) = errors.first() {
        project::log(&format!("it is not valid TOML, so some of it may go unread: {}", error.message()));
    }
    let root = DeValue::Table(table.into_inner());
    // A span includes the quotes, and perhaps escapes that the value lacks.
    let start = |name: &str, span: std::ops::Range<usize>| Some(span.start + text.get(span)?.find(name)?);
    let listed = LISTS.iter().flat_map(|path| at(&root, path)).filter_map(DeValue::as_array).flatten();
    let listed = listed.filter_map(|item| {
        let Declared { name, range, .. } = Declared::of_requirement(item.get_ref().as_str()?, 0)?;
        Some(Declared::new(&name, &range, start(&name, item.span())?))
    });
    let keyed = POETRY_TABLES.iter().flat_map(|path| at(&root, path)).filter_map(DeValue::as_table).flatten();
    let keyed = keyed.filter_map(|(key, value)| {
        Some(Declared::new(key.get_ref(), &poetry_range(value)?, start(key.get_ref(), key.span())?))
    });
    listed.chain(keyed).collect()
}

fn at<'a, 'i>(root: &'a DeValue<'i>, path: &str) -> Vec<&'a DeValue<'i>> {
    path.split('.').fold(vec![root], |values, step| {
        let members = values.into_iter().filter_map(DeValue::as_table).flatten();
        members.filter(|(key, _)| step == "*" || key.get_ref() == step).map(|(_, it)| it.get_ref()).collect()
    })
}

/// `None` for a path or a repository, which has no `version`.
fn poetry_range(value: &Spanned<DeValue>) -> Option<String> {
    match value.get_ref() {
        DeValue::Array(choices) => {
            let ranges: Vec<String> = choices.iter().filter_map(poetry_range).collect();
            (!ranges.is_empty()).then(|| ranges.join(" || "))
        }
        table @ DeValue::Table(_) => table.get("version")?.get_ref().as_str().map(str::to_owned),
        other => other.as_str().map(str::to_owned),
    }
}
