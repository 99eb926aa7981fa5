use recoat_sdk::python::remove_statement;
use recoat_upgrades::bodies::Assignment;
use recoat_upgrades::prelude::*;

use crate::config_keys::{Fate, fate, respell};
use crate::models::{V2, add_keyword, config_type, fields, is_model};

rule! {
    /// Finds a model's `class Config`, whose old keys pydantic 2 ignores.
    ///
    /// ```python
    /// from pydantic import BaseModel, ConfigDict
    ///
    /// class Book(BaseModel):
    ///     title: str
    ///
    ///     class Config:
    ///         orm_mode = True
    ///         allow_mutation = False
    /// ```
    ///
    /// ```python
    /// from pydantic import BaseModel, ConfigDict
    ///
    /// class Book(BaseModel):
    ///     title: str
    ///
    ///     model_config = ConfigDict(
    ///         from_attributes=True,
    ///         frozen=True,
    ///     )
    /// ```
    ///
    /// A `Config` that has methods, or that other code reads, stays a class and gets the new keys. So does one that is
    /// passed to a dataclass.
    id: "config",
    risk: "A frozen model raises `ValidationError` where it raised `TypeError`. `json_loads` and `json_dumps` are dropped.",
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &["class"],
}

fn check(class: Node) -> Vec<Finding> {
    let model = Some(class.scope()).filter(|model| name_of(class) == "Config" && is_model(*model));
    let is_passed = || {
        let uses = class.field("name").and_then(Node::binding).map_or(&[][..], |variable| &variable.uses);
        let is_config = |usage: &Node| {
            usage
                .parent()
                .and_then(|pair| pair.of_kind("keyword_argument")?.field("name"))
                .is_some_and(|name| name.text().contains("config"))
        };
        classes::bases(class).any(|base| last_name(base) == "BaseConfig")
            || (class.file().text().contains("pydantic") && uses.iter().any(is_config))
    };
    if model.is_none() && !is_passed() {
        return class_keywords(class);
    }
    let keys: Vec<Node> = bodies::statements(class).filter_map(key_of).collect();
    let lost = keys.iter().filter_map(|key| match fate(key.text()) {
        Fate::Lost(advice) => {
            V2.removed(Finding::new(*key, format!("`{}` is ignored", key.text())).advice(advice))
        }
        _ => None,
    });
    let old = keys.iter().find(|key| !matches!(fate(key.text()), Fate::Stays | Fate::Lost(_)));
    let dictionary = model.and_then(|model| as_dictionary(class, model));
    let own = match old {
        Some(key) => V2.removed(
            Finding::new(*key, format!("`{}` is ignored", key.text()))
                .fixes(dictionary)
                .fixes(in_place(class, model)),
        ),
        None => class.field("name").zip(dictionary).and_then(|(name, fix)| {
            V2.deprecated(Finding::new(name, "`class Config` is deprecated").fix(fix))
        }),
    };
    own.into_iter().chain(lost).collect()
}

fn key_of(statement: Node) -> Option<Node> {
    let function = statement.field("definition").unwrap_or(statement).of_kind("function_definition");
    Assignment::cast(statement).map(|entry| entry.name).or_else(|| function?.field("name"))
}

/// As in `class Book(BaseModel, orm_mode=True)`.
fn class_keywords(class: Node) -> Vec<Finding> {
    let finding = |pair: Node| {
        let name = pair
            .of_kind("keyword_argument")?
            .field("name")
            .filter(|name| matches!(fate(name.text()), Fate::Renamed(_) | Fate::Negated))?;
        let fix = respell(Fix::safe("Use the new key"), name, pair.field("value"));
        is_model(class)
            .then(|| V2.removed(Finding::new(name, format!("`{}` is refused", name.text())).fix(fix)))?
    };
    classes::arguments(class).filter_map(finding).collect()
}

fn in_place(config: Node, model: Option<Node>) -> Option<Fix> {
    let mut fix = Fix::risky("Use the new keys");
    let is_gone = |statement: &Node| {
        key_of(*statement).is_some_and(|key| matches!(fate(key.text()), Fate::Dropped | Fate::Moved))
    };
    let mut left = bodies::statements(config).count();
    for statement in bodies::statements(config) {
        let (Some(key), value) =
            (key_of(statement), Assignment::cast(statement).and_then(|entry| entry.value))
        else {
            continue;
        };
        if key.text() == "fields" {
            fix = move_options(fix, model?, value?)?;
        }
        left -= usize::from(is_gone(&statement));
        fix = match is_gone(&statement) {
            true if left == 0 => fix.replace(statement, "pass"),
            true => remove_statement(fix, statement),
            false => respell(fix, key, value),
        };
    }
    Some(fix)
}

fn as_dictionary(config: Node, model: Node) -> Option<Fix> {
    let entries: Vec<Assignment> = bodies::statements(config).map(Assignment::cast).collect::<Option<_>>()?;
    // A subclass of the model may inherit from this class, or read it.
    let is_read = config.file().text().contains(&format!("{}.Config", name_of(model)))
        || config.file().text().contains("cls.Config")
        || config.file().text().contains("self.Config")
        || index::subclasses(index::class_of(model)?.name)
            .iter()
            .any(|heir| heir.defines("Config") && heir.path != config.file().path());
    let reads_itself =
        entries.iter().any(|entry| entry.name.binding().is_none_or(|variable| !variable.uses.is_empty()));
    let has_base = classes::bases(config)
        .any(|base| !matches!(last_name(base), "Config" | "BaseConfig") || base.text() == "Config");
    if is_read || reads_itself || has_base || bodies::decorated(config) != config {
        return None;
    }
    let (mut fix, indent) = (Fix::risky("Use `model_config`"), config.indent()?);
    let kept: Vec<&Assignment> = entries
        .iter()
        .filter(|entry| !matches!(fate(entry.name.text()), Fate::Dropped | Fate::Moved))
        .collect();
    if let Some(options) = entries.iter().find(|entry| entry.name.text() == "fields") {
        fix = move_options(fix, model, options.value?)?;
    }
    fix = classes::bases(config).fold(fix, arguments::drop_import);
    let opening = code!["model_config = ", config_type(model), "("];
    let has_comment =
        config.file().slice(Span::new(config.start(), bodies::line_end(config).end)).contains('#');
    let as_keyword = |fix: Fix, entry: &Assignment| {
        let value = entry.value?;
        let fix =
            respell(fix, entry.name, Some(value)).replace(Span::new(entry.name.end(), value.start()), "=");
        Some(if value.is("expression_list") { fix.wrap(value, "(", ")") } else { fix })
    };
    match kept[..] {
        [] if !has_comment => Some(remove_statement(fix, config)),
        [only] if !has_comment && !only.statement.text().contains('\n') => {
            let fix = fix.replace(Span::new(config.start(), only.statement.start()), opening);
            Some(as_keyword(fix, only)?.replace(Span::new(only.statement.end(), config.end()), ")"))
        }
        _ => {
            fix = fix.replace(Span::new(config.start(), config.child(":")?.end()), opening);
            let mut end = bodies::line_end(config);
            for entry in &entries {
                if kept.iter().any(|other| other.statement == entry.statement) {
                    fix = as_keyword(fix, entry)?.insert_after(entry.statement, ",");
                    continue;
                }
                let lines = bodies::whole_lines(entry.statement);
                let has_comment = config.file().slice(lines).contains('#');
                // The line break before it goes, since the closing bracket follows the last one.
                fix = if has_comment {
                    remove_statement(fix, entry.statement)
                } else {
                    fix.delete(Span::new(lines.start - 1, bodies::line_end(entry.statement).end))
                };
                end = Span::at(end.end.max(bodies::line_end(entry.statement).end));
            }
            Some(fix.insert_after(end, format!("\n{indent})")))
        }
    }
}

/// `fields = {"name": "alias"}`, or with a dictionary of options for each.
fn move_options(fix: Fix, model: Node, options: Node) -> Option<Fix> {
    options.of_kind("dictionary")?.parts().try_fold(fix, |fix, pair| {
        let (name, given) = (arguments::text_of(pair.field("key")?)?, pair.field("value")?);
        let keyword = |option: Node| {
            Some(format!("{}={}", arguments::text_of(option.field("key")?)?, option.field("value")?.text()))
        };
        let keywords = match given.kind() {
            "dictionary" => given.parts().map(keyword).collect::<Option<Vec<_>>>()?.join(", "),
            _ => format!("alias={}", given.text()),
        };
        Some(add_keyword(fix, fields(model).find(|field| field.name.text() == name)?, &keywords))
    })
}
