use recoat_table_engine::definition;
use recoat_upgrades::prelude::*;

use crate::schemas::{kind_of, library_field, since};

rule! {
    /// Finds fields that are declared in a way that marshmallow 3 or 4 refuses or ignores.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 3 | `load_from` and `dump_to` are one `data_key`. `Nested` with one name for `only` is `Pluck`. |
    /// | 4 | `default` and `missing` are `dump_default` and `load_default`, and other keywords go in `metadata`. |
    /// | 4 | `Number` and `Mapping` are only bases, and `Nested("self")` needs a lambda. |
    /// | 4 | A validator that returns `False` is ignored, so it lets every value through. |
    ///
    /// ```python
    /// from marshmallow import fields
    ///
    /// size = fields.Int(missing=10, description="Rows to a page")
    /// ```
    ///
    /// ```python
    /// from marshmallow import fields
    ///
    /// size = fields.Int(load_default=10, metadata={"description": "Rows to a page"})
    /// ```
    id: "field-arguments",
    tags: &["deprecation"],
    kinds: &["call", "string"],
    survey: true,
    words: &["marshmallow", "fields", "missing", "default", "validate", "load_from", "dump_to"],
}

/// The keywords that some field takes, in marshmallow 3 or 4.
const KNOWN: [&str; 42] = [
    "absolute",
    "allow_nan",
    "allow_none",
    "as_string",
    "attribute",
    "by_value",
    "cls_or_instance",
    "constant",
    "data_key",
    "default",
    "default_timezone",
    "deserialize",
    "dump_default",
    "dump_only",
    "dump_to",
    "enum",
    "error_messages",
    "exclude",
    "exploded",
    "falsy",
    "field_name",
    "format",
    "keys",
    "load_default",
    "load_from",
    "load_only",
    "many",
    "metadata",
    "missing",
    "nested",
    "only",
    "places",
    "precision",
    "relative",
    "require_tld",
    "required",
    "rounding",
    "schemes",
    "serialize",
    "strict",
    "timezone",
    "truthy",
];
const ALSO_KNOWN: [&str; 6] = ["post_load", "pre_load", "tuple_fields", "unknown", "validate", "values"];

const PREDICATE: &str = r#"def must(predicate, message="Invalid value."):
    """A validator that refuses each value for which the predicate returns False."""
    def validate(value):
        if predicate(value) is False:
            raise ${marshmallow:ValidationError}(message)
    return validate"#;

const READS: &str = "reads";
const RENAMED: [(&str, &str); 2] = [("default", "dump_default"), ("missing", "load_default")];

/// Which of the old keywords a file's constructors may take for themselves.
pub fn survey(file: &'static File) -> Vec<(String, String)> {
    let reads = |old: &str| {
        let is_parameter = |node: Node| node.text() == old && node.enclosing("parameters").is_some();
        [format!("'{old}'"), format!("\"{old}\"")].iter().any(|quoted| file.text().contains(quoted))
            || file.root().subtree().any(is_parameter)
    };
    let read = RENAMED
        .iter()
        .filter(|(old, _)| file.text().contains("def __init__") && file.text().contains(old) && reads(old));
    read.map(|(old, _)| (format!("{READS} {old}"), String::new())).collect()
}

/// An old keyword that is put into a dictionary of them, as in `kwargs["missing"] = 0` or `kwargs.setdefault("missing", 0)`.
fn in_dictionary(key: Node) -> Option<Finding> {
    let (old, new) = RENAMED.into_iter().find(|(old, _)| arguments::text_of(key) == Some(old))?;
    let by_method = Call::of_argument(key).and_then(|(call, index)| {
        call.method().filter(|method| index == 0 && method.name.text() == "setdefault")
    });
    let by_item = || key.fills("subscript", "subscript").filter(|item| item.is_target())?.field("value");
    by_method
        .map(|method| method.receiver)
        .or_else(by_item)
        .filter(|dictionary| dictionary.text().contains("kw"))?;
    let fix = Fix::speculative(format!("Use `{new}`"))
        .symptoms(&[&format!("argument '{old}'")])
        .replace(Str::cast(key)?.body_span(), new);
    since("4").guess(Finding::new(key, format!("a field refuses `{old}`")).fix(fix))
}

/// An old keyword for a class that is chosen at run time, as in `FIELDS[kind](default=0)`.
fn of_unknown(call: Call, name: Node) -> Option<Finding> {
    let (old, new) = RENAMED.into_iter().find(|(old, _)| name.text() == *old)?;
    let is_chosen =
        call.callee.is("subscript") || call.callee.binding().is_some_and(|it| it.qualified.is_none());
    let fix =
        Fix::speculative(format!("Use `{new}`")).symptoms(&[&format!("argument '{old}'")]).where_raised();
    let finding = Finding::new(name, format!("a field refuses `{old}`")).fix(fix.replace(name, new));
    since("4").guess(finding).filter(|_| is_chosen)
}

fn check(node: Node) -> Vec<Finding> {
    if node.is("string") {
        return Vec::from_iter(in_dictionary(node));
    }
    let Some(call) = Call::cast(node).filter(|_| since("3").is_reached()) else { return Vec::new() };
    let word = library_field(call.callee);
    let is_super = call.method().is_some_and(|method| {
        method.name.text() == "__init__"
            && classes::of_super(method.receiver).and_then(kind_of) == Some("Field")
    });
    let own =
        index::class_of(call.callee).filter(|_| word.is_none() && kind_of(call.callee) == Some("Field"));
    if word.is_none() && own.is_none() && !is_super {
        return arguments::keywords(call)
            .into_iter()
            .filter_map(|(name, _)| of_unknown(call, name))
            .collect();
    }
    // A constructor of the project's own may take any keyword, and give an old one a meaning of its own.
    let lineage = own
        .iter()
        .flat_map(|class| std::iter::once(class.name).chain(index::ancestors(class.name).iter().copied()));
    let constructors: Vec<&index::Class> =
        lineage.filter_map(index::class).filter(|class| class.defines("__init__")).collect();
    let has_constructor = !constructors.is_empty();
    let is_read = |name: &Node| {
        let readers = project::facts(&format!("{READS} {}", name.text()));
        readers.iter().any(|fact| constructors.iter().any(|class| class.path == fact.path))
    };
    let renamed = arguments::keywords(call)
        .into_iter()
        .filter(|(name, _)| !is_read(name))
        .map(|(name, _)| renamed(call, name));
    let others = [metadata(call, !has_constructor && !is_super), word.and_then(|word| of_class(call, word))];
    renamed.chain(others).flatten().chain(predicates(call)).collect()
}

fn renamed(call: Call, name: Node) -> Option<Finding> {
    let finding = |state: &str, fix: Option<Fix>| {
        Finding::new(name, format!("`{}` is {state}", name.text())).fixes(fix)
    };
    let rename = |new: &str| Some(Fix::safe(format!("Use `{new}`")).replace(name, new));
    let new = match (name.text(), call.keyword("load_from"), call.keyword("dump_to")) {
        ("load_from" | "dump_to", ..) if is_extra(call, name) => return None,
        ("default", ..) => "dump_default",
        ("missing", ..) => "load_default",
        ("load_from", Some(one), Some(other)) => {
            let fix = rename("data_key")
                .filter(|_| one.text() == other.text())
                .map(|fix| arguments::remove(fix, call, &[other]));
            return since("3").removed(
                finding("ignored", fix).advice("Use `data_key`, or one field to load and one to dump."),
            );
        }
        ("load_from", ..) | ("dump_to", None, _) => {
            return since("3")
                .removed(finding("ignored", rename("data_key").map(|fix| fix.at_best(Grade::Risky))));
        }
        _ => return None,
    };
    since("4")
        .removed(finding("refused", rename(new)))
        .or_else(|| since("3.13").deprecated(finding("deprecated", rename(new))))
}

/// Code that ran on version 3 has had its `load_from` and `dump_to` ignored, and so has code that gives `data_key` too.
fn is_extra(call: Call, keyword: Node) -> bool {
    match keyword.text() {
        "load_from" | "dump_to" => {
            call.keyword("data_key").is_some()
                || (recoat_sdk::packages::has_reference() && !since("3").is_crossed())
        }
        name => !KNOWN.contains(&name) && !ALSO_KNOWN.contains(&name),
    }
}

fn metadata(call: Call, is_sure: bool) -> Option<Finding> {
    let mut extra = arguments::keywords(call);
    extra.retain(|(name, _)| is_extra(call, *name));
    let finding = Finding::new(extra.first()?.0, "other keywords belong in `metadata`");
    let fix = |moved: &[(Node, Node)]| {
        let entries = Vec::from_iter(
            moved.iter().map(|(name, value)| format!("\"{}\": {}", name.text(), value.text())),
        )
        .join(", ");
        let symptoms = Vec::from_iter(moved.iter().map(|(name, _)| name.text()));
        let (fix, values) = (
            Fix::safe("Move it into `metadata`").symptoms(&symptoms),
            Vec::from_iter(moved.iter().map(|(_, value)| *value)),
        );
        match call.keyword("metadata") {
            Some(given) if given.is("dictionary") => {
                let comma = if given.parts().next().is_some() { ", " } else { "" };
                Some(
                    arguments::remove(fix, call, &values)
                        .insert_after(Span::at(given.start() + 1), entries + comma),
                )
            }
            Some(_) => None,
            None => Some(
                arguments::remove(fix, call, &values[1..])
                    .replace(values[0].parent()?, format!("metadata={{{entries}}}")),
            ),
        }
    };
    let singly = extra.chunks(1).filter(|_| !is_sure && extra.len() > 1);
    since("4").removed_if(finding.fixes(std::iter::once(&extra[..]).chain(singly).filter_map(fix)), is_sure)
}

fn of_class(call: Call, word: &str) -> Option<Finding> {
    let become_ = |new: &str| {
        arguments::respell(Fix::safe(format!("Use `{new}`")), call.callee, "marshmallow.fields", new)
    };
    let sibling = |new: &str| match call.callee.field("attribute") {
        Some(name) => Fix::safe(format!("Use `{new}`")).replace(name, new),
        None => become_(new),
    };
    match word {
        "Number" | "Mapping" => {
            let fix = sibling(if word == "Number" { "Float" } else { "Dict" });
            since("4").removed(Finding::new(call.callee, format!("`{word}` is only a base")).fix(fix))
        }
        "Nested" => {
            if let Some(only) = call.keyword("only").filter(|only| only.is("string")) {
                let fix = arguments::rename(sibling("Pluck"), only, "field_name");
                return since("3").removed(Finding::new(only, "`only` takes no single name").fix(fix));
            }
            let nested =
                call.argument(0, "nested").filter(|nested| arguments::text_of(*nested) == Some("self"))?;
            let fix = Fix::risky("Name the schema")
                .replace(nested, format!("lambda: {}", name_of(call.node.enclosing("class_definition")?)));
            since("4").removed(Finding::new(nested, "`\"self\"` names no schema").fix(fix))
        }
        _ => None,
    }
}

fn predicates(call: Call) -> Option<Finding> {
    let given = call.keyword("validate")?;
    let answers = |value: Node| {
        matches!(
            value.unwrapped().kind(),
            "false" | "comparison_operator" | "boolean_operator" | "not_operator"
        )
    };
    let is_predicate =
        |validator: &Node| match validator.binding().and_then(Binding::value).unwrap_or(*validator) {
            function if function.is("lambda") => {
                function.field("body").is_some_and(|body| !body.is("true") && !body.is("none"))
            }
            function if function.is("function_definition") => bodies::own_nodes(function)
                .filter(|node| node.is("return_statement"))
                .flat_map(Node::parts)
                .any(answers),
            _ => false,
        };
    let listed = if matches!(given.kind(), "list" | "tuple") { given.parts().collect() } else { vec![given] };
    let predicates: Vec<Node> = listed.into_iter().filter(is_predicate).collect();
    let first = *predicates.first()?;
    let (fix, name) = definition::provide(
        Fix::safe("Raise an error").symptoms(&["DID NOT RAISE", "not raised"]),
        PREDICATE,
        first,
    )?;
    let fix =
        predicates.into_iter().fold(fix, |fix, predicate| arguments::wrap(fix, predicate, name.as_str()));
    since("4").removed(Finding::new(first, "what a validator returns is ignored").fix(fix))
}
