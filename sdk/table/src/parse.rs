//! Reads a whole table.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use toml::de::DeTable;

use crate::fields::{Fields, error_at};
use crate::row::{self, Defaults};
use crate::{Error, Language, MOST_BYTES, MOST_ROWS, SCHEMA, Table, names};

const KEYS: [&str; 11] = [
    "schema",
    "name",
    "version",
    "description",
    "guide",
    "package",
    "language",
    "deprecated",
    "removed",
    "grade",
    "change",
];

/// The host searches every file for the last words of the names, and allows a plugin this much of them.
const MOST_TRIGGER_BYTES: usize = 64 << 10;

impl Table {
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.len() > MOST_BYTES {
            return Err(Error { line: 1, message: format!("a table may have at most {MOST_BYTES} bytes") });
        }
        let document = DeTable::parse(text).map_err(|error| {
            error_at(text, error.span().map_or(0, |span| span.start), error.message().to_owned())
        })?;
        let fields = Fields::new(text, document.get_ref());
        let mut table = Self::header(fields)?;
        let rows = fields.tables("change")?;
        if rows.is_empty() {
            return Err(fields.error("change", "the table has no rows; begin one with `[[change]]`"));
        }
        if let Some(extra) = rows.get(MOST_ROWS) {
            return Err(extra.error("", format!("a table may have at most {MOST_ROWS} rows")));
        }
        let defaults = Defaults::read(fields)?;
        let (mut owners, mut trigger_bytes) = (BTreeMap::new(), 0);
        let mut moved = BTreeSet::new();
        for fields in rows {
            let change = row::read(fields, &defaults, &table)?;
            if let Some(first) = owners.insert(change.id.clone(), fields) {
                let (id, line) = (&change.id, first.error("", "").line);
                let message =
                    format!("the row on line {line} has the id `{id}` too; give this one another `id`");
                return Err(fields.error("id", message));
            }
            // Several rows may change the arguments of one name, in different versions.
            let mut gone = change.names.iter().filter(|_| !change.keeps_name());
            if let Some(name) = gone.find(|name| !moved.insert((*name).clone())) {
                let message = format!("an earlier row replaces `{name}` too; list alternatives in one row");
                return Err(fields.error("name", message));
            }
            trigger_bytes += table.triggers(&change).iter().map(|word| word.len()).sum::<usize>();
            if trigger_bytes > MOST_TRIGGER_BYTES {
                let message =
                    format!("the rows so far look for more than {MOST_TRIGGER_BYTES} bytes of words");
                return Err(fields.error("", message + "; split the table"));
            }
            table.lines.insert(change.id.clone(), table.line(&change));
            table.changes.push(change);
        }
        Ok(table)
    }

    fn header(fields: Fields) -> Result<Self, Error> {
        match fields.integer("schema")? {
            Some(SCHEMA) => {}
            Some(schema) if schema > SCHEMA => {
                let message =
                    format!("it has schema {schema}, which this Recoat does not know; upgrade Recoat");
                return Err(fields.error("schema", message));
            }
            _ => return Err(fields.error("schema", format!("a table must begin with `schema = {SCHEMA}`"))),
        }
        fields.allow_only(&KEYS)?;
        let name = fields.required("name")?;
        if !names::is_id(&name) || name == "all" {
            let message =
                format!("the name {name:?} must be lower-case letters, digits and hyphens, and not `all`");
            return Err(fields.error("name", message));
        }
        let language = match fields.string("language")?.as_deref() {
            None | Some("python") => Language::Python,
            Some("javascript" | "typescript") => Language::JavaScript,
            Some(_) => return Err(fields.error("language", "`language` must be `python` or `javascript`")),
        };
        let package = fields.required("package")?;
        // npm's spelling of packages takes in PyPI's.
        if !names::is_module(&package, Language::JavaScript) {
            return Err(fields.error("package", format!("{package:?} is not the name of a package")));
        }
        Ok(Self {
            name,
            version: fields.string("version")?.unwrap_or_else(|| "0.1.0".to_owned()),
            description: fields
                .string("description")?
                .unwrap_or_else(|| format!("Follows changes in {package}.")),
            guide: fields.string("guide")?.unwrap_or_default(),
            package,
            language,
            changes: Vec::new(),
            lines: HashMap::new(),
        })
    }
}
