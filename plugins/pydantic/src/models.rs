//! Tells which classes are models, and edits their fields and their configuration.

use recoat_upgrades::bodies::Assignment;
use recoat_upgrades::prelude::*;

pub const V2: Release = Release::of("pydantic", "2");
const MODULES: [&str; 2] = ["pydantic", "pydantic_settings"];

/// The last word of a name from pydantic. What is taken from `pydantic.v1` is meant to stay as it is.
pub fn word_of(name: Node) -> Option<&'static str> {
    let name = index::origin(name)
        .filter(|name| name.starts_with("pydantic.") && !name.starts_with("pydantic.v1."))?;
    name.rsplit('.').next()
}

fn inherits(class: Node, bases: &[&str]) -> bool {
    let is_heir = |own: &index::Class| {
        !index::ancestors(own.name).iter().any(|base| base.starts_with("pydantic.v1."))
            && bases.iter().any(|base| is_or_inherits(own.name, &MODULES, base))
    };
    classes::bases(class).next().is_some() && V2.is_reached() && index::class_of(class).is_some_and(is_heir)
}

pub fn is_model(class: Node) -> bool {
    class.is("class_definition")
        && inherits(class, &["BaseModel", "BaseSettings", "GenericModel", "RootModel"])
}

pub fn is_settings(class: Node) -> bool {
    inherits(class, &["BaseSettings"])
}

/// The assignments of a model's body that are fields, or were in version 1.
pub fn fields(class: Node) -> impl Iterator<Item = Assignment> {
    bodies::assignments(class).filter(|field| {
        let is_of_class = field.annotation.is_some_and(|annotation| annotation.text().contains("ClassVar"));
        (!field.name.text().starts_with('_') || field.name.text() == "__root__")
            && field.name.text() != "model_config"
            && !is_of_class
    })
}

/// The call of `Field` that is a field's value.
pub fn declaration(field: Assignment) -> Option<Call> {
    Call::cast(field.value?).filter(|call| last_name(call.callee) == "Field")
}

/// The name and the arguments of an annotation such as `Optional[int]`.
pub fn generic(annotation: Node) -> Option<(&'static str, Vec<Node>)> {
    let bare = |node: Node| node.of_kind("type").and_then(|written| written.parts().next()).unwrap_or(node);
    match annotation.kind() {
        "generic_type" => Some((
            annotation.parts().next()?.text(),
            annotation.child("type_parameter")?.parts().map(bare).collect(),
        )),
        "subscript" => {
            Some((last_name(annotation.field("value")?), annotation.fields("subscript").collect()))
        }
        "union_type" | "binary_operator" => Some(("Union", annotation.parts().map(bare).collect())),
        _ => None,
    }
}

/// Gives a field a keyword of `Field`, such as `alias="id"`.
pub fn add_keyword(fix: Fix, field: Assignment, keyword: &str) -> Fix {
    let opening = || code![import("pydantic").name("Field"), "("];
    match (declaration(field), field.value) {
        (Some(call), _) => arguments::append(fix, call, keyword),
        (None, Some(value)) => fix.wrap(value, opening(), format!(", {keyword})")),
        (None, None) => fix.insert_after(field.statement, code![" = ", opening(), keyword, ")"]),
    }
}

pub fn config_type(class: Node) -> Code {
    if is_settings(class) {
        import("pydantic_settings").name("SettingsConfigDict").into()
    } else {
        import("pydantic").name("ConfigDict").into()
    }
}

/// Adds a key to a model's configuration. `None` if it has the key.
pub fn configure(fix: Fix, class: Node, key: &str, value: &str) -> Option<Fix> {
    if let Some(config) = bodies::assignment(class, "model_config") {
        let call = Call::cast(config.value?).filter(|call| call.keyword(key).is_none())?;
        return Some(arguments::append(fix, call, format!("{key}={value}")));
    }
    match bodies::definition(class, "Config") {
        Some(config) if bodies::assignment(config, key).is_some() => None,
        Some(config) => Some(fix.insert_after(
            bodies::line_end(config),
            format!("\n{}{key} = {value}", bodies::indent_of(config)?),
        )),
        None => bodies::prepend(
            fix,
            class,
            code!["model_config = ", config_type(class), format!("({key}={value})")],
        ),
    }
}

/// Adds `@classmethod` below a validator's decorator, unless it is there or the function is no method.
pub fn as_class_method(fix: Fix, function: Node) -> Fix {
    let is_plain = !classes::decorators(function)
        .any(|decorator| matches!(decorator.text(), "classmethod" | "staticmethod"));
    let takes_class = bodies::parameters(function).first().is_some_and(|(_, name)| name.text() == "cls");
    match function.indent().filter(|_| is_plain && takes_class && function.scope().is("class_definition")) {
        Some(indent) => fix.insert_before(function, format!("@classmethod\n{indent}")),
        None => fix,
    }
}

/// A name that `typing` has since some version of Python. Before that pydantic brings it along.
pub fn from_typing(name: &str, since: (u32, u32)) -> Code {
    import(if project::oldest_python() >= since { "typing" } else { "typing_extensions" }).name(name).into()
}
