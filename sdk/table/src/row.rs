//! Reads one row, and refuses one that cannot mean anything.

use crate::fields::Fields;
use crate::template::{self, Piece};
use crate::{Change, Error, Example, Grade, Kind, Language, Only, Table, Version, names};

const COMMON_KEYS: [&str; 11] = [
    "id",
    "to",
    "since",
    "deprecated",
    "removed",
    "restored",
    "grade",
    "advice",
    "risk",
    "requires",
    "example",
];
const NAME_KEYS: [&str; 13] = [
    "name",
    "member",
    "read-only",
    "only",
    "call",
    "value",
    "define",
    "parameters",
    "order",
    "keywords",
    "drop",
    "add",
    "defaults",
];
const MODULE_KEYS: [&str; 2] = ["module", "keeps"];

/// Bounds the length of a name, since braces repeat it.
const MOST_NAME_BYTES: usize = 200;
const MOST_PATTERN_BYTES: usize = 4096;

/// What the table's header says for rows that do not say it themselves.
pub struct Defaults {
    deprecated: Option<String>,
    removed: Option<String>,
    grade: Option<Grade>,
}

impl Defaults {
    pub fn read(fields: Fields) -> Result<Self, Error> {
        let (deprecated, removed) = (version(fields, "deprecated")?, version(fields, "removed")?);
        Ok(Self { deprecated, removed, grade: grade(fields)? })
    }
}

pub fn read(fields: Fields, defaults: &Defaults, table: &Table) -> Result<Change, Error> {
    let language = table.language;
    fields.allow_only(&[&COMMON_KEYS[..], &NAME_KEYS, &MODULE_KEYS].concat())?;
    let is_module = fields.has("module");
    let (subject, foreign) = if is_module { ("module", &NAME_KEYS[..]) } else { ("name", &MODULE_KEYS[..]) };
    if let Some(key) = foreign.iter().find(|key| fields.has(key)) {
        return Err(fields.error(key, format!("a row with `{subject}` cannot have `{key}`")));
    }
    let names = old_names(fields, subject, language)?;
    let kind = match fields.flag("member")?.unwrap_or_else(|| names::looks_like_member(&names[0])) {
        _ if is_module => Kind::Module,
        true => Kind::Member,
        false => Kind::Name,
    };
    let inherited = Some(defaults).filter(|_| !fields.has("deprecated") && !fields.has("removed"));
    let mut change = Change {
        id: fields.string("id")?.unwrap_or_else(|| names::id_for(&names[0], &table.package)),
        names,
        kind,
        is_read_only: fields.flag("read-only")?.unwrap_or_default(),
        only: only(fields)?,
        to: fields.strings("to")?,
        keeps: fields.strings("keeps")?,
        call: fields.strings("call")?,
        value: fields.strings("value")?,
        define: fields.string("define")?.map(|code| code.trim().to_owned()),
        parameters: fields.strings("parameters")?,
        order: fields.strings("order")?,
        keywords: fields.pairs("keywords")?,
        drop: fields.strings("drop")?,
        add: fields.pairs("add")?,
        defaults: fields.pairs("defaults")?,
        since: version(fields, "since")?,
        deprecated: version(fields, "deprecated")?.or_else(|| inherited?.deprecated.clone()),
        removed: version(fields, "removed")?.or_else(|| inherited?.removed.clone()),
        restored: version(fields, "restored")?,
        grade: Grade::Risky,
        advice: fields.string("advice")?,
        requires: fields.string("requires")?,
        risk: fields.string("risk")?.unwrap_or_default(),
        example: fields.table("example")?.map(example).transpose()?,
    };
    let has_code = !change.call.is_empty() || !change.value.is_empty() || change.define.is_some();
    let only_renames = !has_code && !change.reshapes_arguments();
    change.grade =
        grade(fields)?.or(defaults.grade).unwrap_or(if only_renames { Grade::Safe } else { Grade::Risky });
    let row = Row { fields, change: &change, language };
    row.check_basics()?;
    row.check_successors()?;
    row.check_arguments()?;
    row.check_templates()?;
    row.check_definition()?;
    Ok(change)
}

fn old_names(fields: Fields, key: &str, language: Language) -> Result<Vec<String>, Error> {
    let pattern =
        fields.string(key)?.ok_or_else(|| fields.error(key, "a row needs a `name` or a `module`"))?;
    if pattern.len() > MOST_PATTERN_BYTES {
        return Err(fields.error(key, format!("`{key}` may have at most {MOST_PATTERN_BYTES} bytes")));
    }
    let names = names::expand(&pattern).map_err(|cause| fields.error(key, format!("in `{key}`, {cause}")))?;
    let (is_valid, expected): (fn(&str, Language) -> bool, _) = match (key, language) {
        ("module", _) => (names::is_module, "the name of a module"),
        (_, Language::Python) => (names::is_full_name, "a full name, such as `acme.db.connect`"),
        (_, Language::JavaScript) => (names::is_full_name, "a full name, such as `acme/db.connect`"),
    };
    let is_bad =
        |name: &&String| !is_valid(name, language) || name.contains(':') || name.len() > MOST_NAME_BYTES;
    match names.iter().find(is_bad) {
        Some(name) => Err(fields.error(key, format!("{name:?} is not {expected}"))),
        None => Ok(names),
    }
}

fn version(fields: Fields, key: &str) -> Result<Option<String>, Error> {
    let is_release =
        |text: &str| text.split('.').all(|part| part.parse::<u32>().is_ok() && !part.starts_with('+'));
    match fields.string(key)? {
        Some(text) if !is_release(&text) => {
            Err(fields.error(key, format!("{text:?} is not a version; write only numbers, such as \"2.0\"")))
        }
        version => Ok(version),
    }
}

fn grade(fields: Fields) -> Result<Option<Grade>, Error> {
    let named = |name: String| match name.as_str() {
        "safe" => Ok(Grade::Safe),
        "risky" => Ok(Grade::Risky),
        "speculative" => Ok(Grade::Speculative),
        _ => Err(fields.error("grade", "`grade` must be `safe`, `risky` or `speculative`")),
    };
    fields.string("grade")?.map(named).transpose()
}

fn only(fields: Fields) -> Result<Option<Only>, Error> {
    let named = |name: String| match name.as_str() {
        "calls" => Ok(Only::Calls),
        "reads" => Ok(Only::Reads),
        _ => Err(fields.error("only", "`only` must be `calls` or `reads`")),
    };
    fields.string("only")?.map(named).transpose()
}

fn example(fields: Fields) -> Result<Example, Error> {
    fields.allow_only(&["before", "after"])?;
    let example = Example { before: fields.required("before")?, after: fields.string("after")? };
    if example.after.iter().chain([&example.before]).any(|code| code.contains("```")) {
        return Err(fields.error("before", "an example cannot hold three backticks"));
    }
    Ok(example)
}

struct Row<'a> {
    fields: Fields<'a>,
    change: &'a Change,
    language: Language,
}

impl Row<'_> {
    fn ensure(&self, holds: bool, key: &str, message: impl FnOnce() -> String) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.fields.error(key, message())) }
    }

    fn check_basics(&self) -> Result<(), Error> {
        let Change { id, deprecated, removed, restored, requires, .. } = self.change;
        self.ensure(names::is_id(id), "id", || {
            format!("the id {id:?} must be lower-case letters, digits and hyphens, and begin with a letter")
        })?;
        let says_something = ["to", "call", "value", "define", "advice", "deprecated", "removed"];
        let has_content =
            says_something.iter().any(|key| self.fields.has(key)) || self.change.changes_arguments();
        self.ensure(has_content, "", || "the row says nothing of what changed; add `to` or `advice`".into())?;
        let in_order = |earlier: &Option<String>, later: &Option<String>| {
            let pair = earlier.as_deref().zip(later.as_deref());
            pair.is_none_or(|(earlier, later)| Version::parse(earlier) <= Version::parse(later))
        };
        self.ensure(in_order(deprecated, removed), "removed", || "`removed` is before `deprecated`".into())?;
        self.ensure(in_order(removed, restored), "restored", || "`restored` is before `removed`".into())?;
        // It is written into a manifest, so it must be a name and a range and no more.
        let is_plain = |text: &String| {
            let marks = if self.language == Language::Python { "._-[]<>=!~,* " } else { "._-@/<>=~^*| " };
            let path = text.trim_start_matches('@').split_once('@').map_or("", |(_, range)| range);
            text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '@')
                && text.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter))
                && !path.contains('/')
        };
        self.ensure(requires.iter().all(is_plain), "requires", || {
            "`requires` must be a package and a range, such as \"acme-store>=1.0\" or \"acme-store@^1.0\""
                .into()
        })
    }

    fn check_successors(&self) -> Result<(), Error> {
        let (change, language) = (self.change, self.language);
        for (name, to) in
            change.names.iter().flat_map(|name| std::iter::repeat(name).zip(change.successors(name)))
        {
            let is_valid = match (change.kind, change.split_into()) {
                (Kind::Module, home) => names::is_module(home.unwrap_or(&to), language),
                _ => names::is_full_name(&to, language),
            };
            self.ensure(is_valid && to.len() <= MOST_NAME_BYTES, "to", || {
                format!("{to:?} is not a valid successor")
            })?;
            self.ensure(to.replace(':', ".") != *name, "to", || {
                format!("`to` is the old name `{name}`; leave it out if only the arguments changed")
            })?;
        }
        let is_split = change.split_into().is_some();
        self.ensure(change.kind != Kind::Module || change.to.len() < 2, "to", || {
            "a module has one successor".into()
        })?;
        self.ensure(!is_split || language == Language::Python, "to", || {
            "only a Python module can end in `.*`".into()
        })?;
        self.ensure(is_split || change.keeps.is_empty(), "keeps", || {
            "`keeps` needs a `to` that ends in `.*`".into()
        })
    }

    fn check_arguments(&self) -> Result<(), Error> {
        let Change { parameters, order, keywords, drop, add, defaults, .. } = self.change;
        let words: [(&str, Vec<&String>); 6] = [
            ("parameters", parameters.iter().filter(|word| *word != "*").collect()),
            ("order", order.iter().filter(|word| *word != "*").collect()),
            ("keywords", keywords.iter().flat_map(|(old, new)| [old, new]).collect()),
            ("drop", drop.iter().collect()),
            ("add", add.iter().map(|(name, _)| name).collect()),
            ("defaults", defaults.iter().map(|(name, _)| name).collect()),
        ];
        for (key, words) in words {
            self.ensure(words.len() <= 100, key, || format!("`{key}` may have at most 100 names"))?;
            for (index, word) in words.iter().enumerate() {
                self.ensure(names::is_identifier(word, self.language), key, || {
                    format!("in `{key}`, {word:?} is not the name of a parameter")
                })?;
                // Two old keywords may have one successor.
                let is_repeat = key != "keywords" && words[..index].contains(word);
                self.ensure(!is_repeat, key, || format!("`{key}` has `{word}` twice"))?;
            }
        }
        self.ensure(self.change.only.is_none() || self.change.kind == Kind::Member, "only", || {
            "`only` is only for a member".into()
        })?;
        let renames_back = keywords.iter().any(|(_, new)| keywords.iter().any(|(old, _)| old == new));
        self.ensure(!renames_back || !self.change.keeps_name(), "keywords", || {
            "a new keyword is also an old one, so the row would match its own output".into()
        })?;
        self.ensure(order.is_empty() || !parameters.is_empty(), "order", || {
            "`order` needs `parameters`, which gives the old order".into()
        })
    }

    fn check_templates(&self) -> Result<(), Error> {
        let Change { call, value, add, defaults, .. } = self.change;
        let templates = (call.iter().map(|code| ("call", code)))
            .chain(value.iter().map(|code| ("value", code)))
            .chain(add.iter().map(|(_, code)| ("add", code)))
            .chain(defaults.iter().map(|(_, code)| ("defaults", code)));
        for (key, code) in templates {
            let invalid = |cause| self.fields.error(key, format!("in the template {code:?}, {cause}"));
            self.check_template(key, code).map_err(invalid)?;
        }
        Ok(())
    }

    fn check_definition(&self) -> Result<(), Error> {
        let Change { define: Some(code), kind, to, value, .. } = self.change else { return Ok(()) };
        self.ensure(self.language == Language::Python && *kind == Kind::Name, "define", || {
            "`define` is only for a name in a Python module".into()
        })?;
        self.ensure(to.is_empty() && value.is_empty(), "define", || {
            "a row with `define` cannot have `to` or `value`".into()
        })?;
        self.ensure(template::defined_name(code).is_some(), "define", || {
            "`define` must be a `def` or a `class` whose second line is its docstring".into()
        })?;
        let pieces = template::parse(code).map_err(|cause| self.fields.error("define", cause))?;
        let is_fixed = |piece: &Piece| matches!(piece, Piece::Text(_) | Piece::Import { .. });
        self.ensure(pieces.iter().all(is_fixed), "define", || "only `call` can use arguments".into())
    }

    fn check_template(&self, key: &str, code: &str) -> Result<(), String> {
        if code.trim().is_empty() || code.contains(char::is_control) {
            return Err("the code must be one line".into());
        }
        template::outline(code)?;
        for piece in template::parse(code)? {
            match piece {
                Piece::Import { module, name } => {
                    let is_builtin = module.is_empty() && name.is_some() && self.language == Language::Python;
                    let has_module = is_builtin || names::is_module(module, self.language);
                    if !has_module || !name.is_none_or(|name| names::is_identifier(name, self.language)) {
                        return Err("an import must be `${module}` or `${module:name}`".into());
                    }
                }
                Piece::Receiver if self.change.kind != Kind::Member || !matches!(key, "call" | "value") => {
                    return Err("`$self` is only for the `call` and `value` of a member".into());
                }
                Piece::Position(_) | Piece::Parameter(_) | Piece::Rest if key != "call" => {
                    return Err("only `call` can use arguments".into());
                }
                Piece::Parameter(name) if !self.change.parameters.iter().any(|known| known == name) => {
                    return Err(format!("`${name}` is not one of the row's `parameters`"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
