//! Writes proposed rows as a change table.

use std::collections::BTreeSet;

use recoat_table::{Change, Grade, Kind, Only, SCHEMA, names};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use crate::gap::Gap;

/// One way to fill a gap.
#[derive(Clone, Debug)]
pub struct Proposed {
    pub gap: Gap,
    /// Its `id` is left empty for [`table`] to choose, and is kept if it is set.
    pub change: Change,
    /// A sentence on the evidence for it.
    pub reason: String,
    /// How likely it is to be right, from 0 to 99. Scores of different gaps can be compared.
    pub score: u32,
}

/// The id that [`table`] gives a row, unless an earlier row of another name has taken it.
pub fn row_id(row: &Proposed, package: &str) -> String {
    if !row.change.id.is_empty() {
        return row.change.id.clone();
    }
    let id = names::id_for(&row.gap.name(), package);
    if id.starts_with(|first: char| first.is_ascii_lowercase()) { id } else { format!("row-{id}") }
}

/// The text of a table. Rows for one name become one, as far as a row can hold them all.
pub fn table(name: &str, package: &str, rows: &[Proposed]) -> String {
    let mut merged: Vec<Proposed> = Vec::new();
    for row in rows {
        if !merged.iter_mut().any(|earlier| absorb(&mut earlier.change, &row.change)) {
            merged.push(row.clone());
        }
    }
    let (mut changes, mut ids) = (ArrayOfTables::new(), BTreeSet::new());
    for row in &merged {
        let first = row_id(row, package);
        let mut numbered =
            std::iter::once(first.clone()).chain((2..).map(|number| format!("{first}-{number}")));
        let id = numbered.find(|id| !ids.contains(id)).unwrap_or_default();
        let mut entry = Table::new();
        entry["id"] = value(id.as_str());
        entry.extend(written(&row.change));
        entry.decor_mut().set_prefix(format!("\n# {}\n", row.reason.replace(char::is_control, " ")));
        changes.push(entry);
        ids.insert(id);
    }
    let mut document = DocumentMut::new();
    document["schema"] = value(SCHEMA);
    document["name"] = value(name);
    document["package"] = value(package);
    document["change"] = if changes.is_empty() { value(Array::new()) } else { Item::ArrayOfTables(changes) };
    document.to_string()
}

/// False if the two must stay apart.
fn absorb(earlier: &mut Change, later: &Change) -> bool {
    let only_renames = |change: &Change| {
        !change.to.is_empty()
            && change.call.is_empty()
            && change.value.is_empty()
            && !change.changes_arguments()
    };
    let only_reshapes = |change: &Change| change.keeps_name() && change.call.is_empty();
    let is_alike = (&earlier.names, earlier.kind, earlier.only, &earlier.id)
        == (&later.names, later.kind, later.only, &later.id);
    if is_alike && only_renames(earlier) && only_renames(later) {
        // A module has one successor.
        let others = later.to.iter().filter(|to| later.kind != Kind::Module && !earlier.to.contains(to));
        earlier.to.extend(others.cloned().collect::<Vec<_>>());
    } else if is_alike && only_reshapes(earlier) && only_reshapes(later) {
        let settled: Vec<String> = earlier.old_keywords().map(str::to_owned).collect();
        earlier.keywords.extend(later.keywords.iter().filter(|(old, _)| !settled.contains(old)).cloned());
        earlier.drop.extend(later.drop.iter().filter(|old| !settled.contains(old)).cloned());
        fill(&mut earlier.parameters, &later.parameters);
        fill(&mut earlier.order, &later.order);
        fill(&mut earlier.add, &later.add);
        fill(&mut earlier.defaults, &later.defaults);
    } else {
        return false;
    }
    true
}

fn fill<T: Clone>(list: &mut Vec<T>, other: &[T]) {
    if list.is_empty() {
        list.extend_from_slice(other);
    }
}

/// All of a row's keys but its id.
pub(crate) fn written(change: &Change) -> Table {
    let mut row = Table::new();
    let name = change.names.first().map_or("", String::as_str);
    row[if change.kind == Kind::Module { "module" } else { "name" }] = value(name);
    if change.kind != Kind::Module && names::looks_like_member(name) != (change.kind == Kind::Member) {
        row["member"] = value(change.kind == Kind::Member);
    }
    if change.is_read_only {
        row["read-only"] = value(true);
    }
    let lists = [
        ("to", &change.to),
        ("call", &change.call),
        ("value", &change.value),
        ("parameters", &change.parameters),
        ("order", &change.order),
        ("drop", &change.drop),
    ];
    for (key, list) in lists {
        match &list[..] {
            [] => {}
            [only] => row[key] = value(only.as_str()),
            _ => row[key] = value(list.iter().map(String::as_str).collect::<Array>()),
        }
    }
    for (key, pairs) in [("keywords", &change.keywords), ("add", &change.add), ("defaults", &change.defaults)]
    {
        if !pairs.is_empty() {
            row[key] = value(
                pairs.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<InlineTable>(),
            );
        }
    }
    let texts = [
        ("only", change.only.map(|only| if only == Only::Calls { "calls" } else { "reads" })),
        ("advice", change.advice.as_deref()),
        ("requires", change.requires.as_deref()),
        ("deprecated", change.deprecated.as_deref()),
        ("removed", change.removed.as_deref()),
        ("grade", Some(grade(change.grade))),
    ];
    for (key, text) in texts.into_iter().filter_map(|(key, text)| Some((key, text?))) {
        row[key] = value(text);
    }
    row
}

fn grade(grade: Grade) -> &'static str {
    match grade {
        Grade::Safe => "safe",
        Grade::Risky => "risky",
        Grade::Speculative => "speculative",
    }
}
