use recoat_table_engine::{Hooks, KINDS, Rewriter, Row, python_manifests};
use recoat_upgrades::prelude::*;

use crate::models::V2;

recoat_table_engine::compiled!("pydantic", HOOKS);

const HOOKS: Hooks =
    Hooks { class_of, adapt, rewriter, declare: Some(python_manifests::declare), ..Hooks::LIBRARY };

rule! {
    /// Finds names and methods of models that pydantic 2 has moved, deprecated or removed.
    ///
    /// ```python
    /// from pydantic import BaseModel
    ///
    /// class Item(BaseModel):
    ///     name: str
    ///
    /// item = Item.parse_obj({"name": "tea"})
    /// print(item.dict())
    /// ```
    ///
    /// ```python
    /// from pydantic import BaseModel
    ///
    /// class Item(BaseModel):
    ///     name: str
    ///
    /// item = Item.model_validate({"name": "tea"})
    /// print(item.model_dump())
    /// ```
    ///
    /// `BaseSettings` is in the package `pydantic-settings`, which its fix adds to the dependencies. No fix uses
    /// `pydantic.v1`.
    ///
    #[doc = docs!()]
    id: "changed-api",
    risk: "`model_dump_json` writes no spaces after commas and colons, and a model's schema differs in detail.",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    triggers: &["__config__", "ValidationError"],
    survey: true,
}

/// The keywords that `json` passed to `json.dumps`.
const OF_DUMPS: [&str; 7] =
    ["allow_nan", "default", "encoder", "ensure_ascii", "indent", "separators", "sort_keys"];

fn check(node: Node) -> Vec<Finding> {
    let own = Method::cast(node).and_then(refused_arguments).or_else(|| config_attribute(node));
    let own = own.or_else(|| made_error(Call::cast(node)?));
    TABLE.findings(node).into_iter().chain(own).collect()
}

/// The methods that make a model give the class that they are called on.
fn class_of(node: Node) -> Option<&'static str> {
    const MAKERS: [&str; 11] = [
        "construct",
        "copy",
        "from_orm",
        "model_construct",
        "model_copy",
        "model_validate",
        "model_validate_json",
        "parse_file",
        "parse_obj",
        "parse_raw",
        "validate",
    ];
    let made = Method::cast(node).filter(|method| MAKERS.contains(&method.name.text()))?;
    let class =
        index::class_of(made.receiver).map(|class| class.name).or_else(|| index::type_of(made.receiver))?;
    is_or_inherits(class, &["pydantic"], "BaseModel").then_some(class)
}

fn rewriter(row: Row) -> Option<Rewriter> {
    row.word().starts_with("Constrained").then_some(|usage, word| Vec::from_iter(constrained(usage, word)))
}

fn adapt(fix: Fix, row: Row, usage: Node) -> Option<Fix> {
    let Some(call) = Call::of_callee(usage) else { return Some(fix) };
    let has_any = |names: &[&str]| names.iter().any(|name| call.keyword(name).is_some());
    let is_overrides_own = call.method().is_some_and(|method| classes::of_super(method.receiver).is_some())
        && usage.enclosing("function_definition").is_some_and(|method| name_of(method) == row.word());
    match row.word() {
        // Its callers still come by the old name.
        _ if is_overrides_own => None,
        "copy" if has_any(&["include", "exclude"]) => None,
        "json" if has_any(&OF_DUMPS) || has_any(&["models_as_dict"]) => None,
        "update_forward_refs" | "parse_raw"
            if call.arguments().len() > usize::from(row.word() == "parse_raw") =>
        {
            None
        }
        _ => Some(fix),
    }
}

/// A subclass that only sets limits becomes a call of `constr` or its like.
fn constrained(usage: Node, word: &str) -> Option<Fix> {
    let class = usage
        .parent()?
        .fills("class_definition", "superclasses")
        .filter(|class| classes::arguments(*class).count() == 1 && !class.has_comment())?;
    let limit = |statement: Node| {
        let limit = bodies::Assignment::cast(statement)?;
        let name = match limit.name.text() {
            "regex" => "pattern",
            "min_items" => "min_length",
            "max_items" => "max_length",
            "curtail_length" | "unique_items" | "__args__" => return None,
            name => name,
        };
        Some(format!("{name}={}", limit.value?.text()))
    };
    let limits = recoat_sdk::python::body_statements(class).map(limit).collect::<Option<Vec<_>>>()?;
    let maker = format!("con{}", word.trim_start_matches("Constrained").to_lowercase());
    let alias = code![
        name_of(class),
        " = ",
        arguments::sibling(usage, "pydantic", &maker),
        "(",
        limits.join(", "),
        ")"
    ];
    Some(Fix::risky(format!("Use `{maker}`")).replace(class, alias))
}

/// The deprecated methods refuse some of their old arguments.
fn refused_arguments(Method { call, receiver, name }: Method) -> Option<Finding> {
    let (of_dumps, of_model): (Vec<_>, Vec<_>) =
        arguments::keywords(call).into_iter().partition(|(name, _)| OF_DUMPS.contains(&name.text()));
    let listed = |pairs: &[(Node, Node)]| -> String {
        pairs
            .iter()
            .map(|(name, value)| format!(", {}={}", name.text().replace("encoder", "default"), value.text()))
            .collect()
    };
    let (fix, is_refused) = match name.text() {
        "json" | "model_dump_json"
            if !call.has_splat() && call.positional().is_empty() && !call.list.has_comment() =>
        {
            let fix = Fix::risky("Use `json.dumps`")
                .symptoms(&["dumps_kwargs", "AssertionError"])
                .insert_before(receiver, code![import("json"), ".dumps("]);
            let dump = format!("model_dump(mode=\"json\"{}){})", listed(&of_model), listed(&of_dumps));
            (
                fix.replace(Span::new(name.start(), call.node.end()), dump),
                !of_dumps.is_empty() && name.text() == "json",
            )
        }
        "update_forward_refs" if !call.arguments().is_empty() => {
            let names = code!["(_types_namespace=", builtin("dict"), call.list, ")"];
            (Fix::risky("Use `model_rebuild`").replace(name, "model_rebuild").replace(call.list, names), true)
        }
        _ => return None,
    };
    let finding =
        Finding::new(name, format!("`{}` takes other arguments, or gives other text,", name.text())).fix(fix);
    V2.removed_if(
        finding,
        is_refused
            && index::origin(receiver).is_none_or(index::is_own)
            && index::definers(name.text()).is_empty(),
    )
}

/// `ValidationError(errors, model)` has no constructor now.
fn made_error(call: Call) -> Option<Finding> {
    let is_it = last_name(call.callee) == "ValidationError" && crate::models::word_of(call.callee).is_some();
    let (errors, model) = is_it.then(|| call.argument(0, "errors").zip(call.argument(1, "model")))??;
    let title = if Type::of(model) == Some(Type::Str) {
        model.text().to_owned()
    } else {
        operand(model, Precedence::Atom) + ".__name__"
    };
    let arguments = code![".from_exception_data(", title, ", "];
    let fix = Fix::risky("Use `from_exception_data`")
        .replace(Span::new(call.list.start(), errors.start()), arguments);
    let fix = (errors.start() < model.start() && !call.list.has_comment())
        .then(|| fix.replace(Span::new(errors.end(), call.list.end()), ")"));
    V2.removed(Finding::new(call.callee, "`ValidationError` cannot be called").fixes(fix))
}

/// `Model.__config__.title` is now an item of a dictionary, which has only the keys that were set.
fn config_attribute(read: Node) -> Option<Finding> {
    let config = read
        .of_kind("attribute")?
        .field("object")
        .filter(|config| config.is("attribute") && last_name(*config) == "__config__")?;
    config.field("object").filter(|owner| index::origin(*owner).is_none_or(index::is_own))?;
    let key = match crate::config_keys::fate(last_name(read)) {
        crate::config_keys::Fate::Renamed(new) => Some(new),
        crate::config_keys::Fate::Stays => Some(last_name(read)),
        _ => None,
    };
    let item = |key| {
        if read.is_target() {
            format!("model_config[\"{key}\"]")
        } else {
            format!("model_config.get(\"{key}\")")
        }
    };
    let rest = Span::new(config.field("attribute")?.start(), read.end());
    let fix = key.map(|key| Fix::risky("Use `model_config`").replace(rest, item(key)));
    V2.removed(Finding::new(config, "a model has no `__config__`").fixes(fix))
}
