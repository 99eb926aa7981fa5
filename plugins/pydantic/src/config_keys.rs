//! What became of each key of a model's `Config`.

use recoat_upgrades::prelude::*;

pub enum Fate {
    Stays,
    Renamed(&'static str),
    /// `allow_mutation`, whose opposite is `frozen`.
    Negated,
    /// Version 2 does this anyway.
    Dropped,
    /// `fields`, whose options move to each field.
    Moved,
    /// With what to do about it.
    Lost(&'static str),
}

pub fn fate(key: &str) -> Fate {
    Fate::Renamed(match key {
        "allow_population_by_field_name" | "allow_population_by_alias" => "populate_by_name",
        "anystr_lower" => "str_to_lower",
        "anystr_strip_whitespace" => "str_strip_whitespace",
        "anystr_upper" => "str_to_upper",
        "keep_untouched" => "ignored_types",
        "max_anystr_length" => "str_max_length",
        "min_anystr_length" => "str_min_length",
        "orm_mode" => "from_attributes",
        "schema_extra" => "json_schema_extra",
        "validate_all" => "validate_default",
        "allow_mutation" => return Fate::Negated,
        "copy_on_model_validation"
        | "json_dumps"
        | "json_loads"
        | "post_init_call"
        | "smart_union"
        | "underscore_attrs_are_private" => {
            return Fate::Dropped;
        }
        "fields" => return Fate::Moved,
        "getter_dict" => return Fate::Lost("Read the attributes in a `model_validator(mode=\"before\")`."),
        "error_msg_templates" => return Fate::Lost("Reword the entries of `ValidationError.errors()`."),
        "customise_sources" => {
            return Fate::Lost("Define `settings_customise_sources` on the settings class.");
        }
        _ => return Fate::Stays,
    })
}

/// Gives a key and its value their new form, where they stand.
pub fn respell(fix: Fix, name: Node, value: Option<Node>) -> Fix {
    match (fate(name.text()), value) {
        (Fate::Renamed(new), _) => fix.replace(name, new),
        (Fate::Negated, Some(value)) => {
            let opposite = match value.kind() {
                "true" => "False".to_owned(),
                "false" => "True".to_owned(),
                _ => format!("not {}", operand(value, Precedence::Not)),
            };
            fix.replace(name, "frozen").replace(value, opposite)
        }
        _ => fix,
    }
}
