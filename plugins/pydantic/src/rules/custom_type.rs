use recoat_upgrades::prelude::*;

use crate::models::{V2, is_model};

rule! {
    /// Finds the methods by which a class told pydantic 1 how to validate and describe it.
    ///
    /// ```python
    /// import pydantic
    ///
    /// class Sku(str):
    ///     @classmethod
    ///     def __get_validators__(cls):
    ///         yield cls.parse
    /// ```
    ///
    /// ```python
    /// import pydantic
    /// from pydantic_core import core_schema
    ///
    /// class Sku(str):
    ///     @classmethod
    ///     def __get_pydantic_core_schema__(cls, source, handler):
    ///         return core_schema.no_info_after_validator_function(cls.parse, core_schema.any_schema())
    /// ```
    ///
    /// A model's validators, and its own `validate`, still run only where it is the type of a field. `__modify_schema__` becomes `__get_pydantic_json_schema__`, and a dataclass's `__post_init_post_parse__` becomes
    /// `__post_init__`.
    id: "custom-type",
    risk: "A validator is passed only the value. A class that is not built on a JSON type needs a serializer too.",
    tags: &["deprecation"],
    kinds: &["function_definition"],
    words: &["__get_validators__", "__modify_schema__", "__post_init_post_parse__", "validate"],
}

fn check(method: Node) -> Option<Finding> {
    let (class, name) = (method.scope().of_kind("class_definition")?, method.field("name")?);
    let (successor, fix) = match name.text() {
        "__get_validators__" => ("__get_pydantic_core_schema__", core_schema(class, method)),
        "validate" => return own_validate(class, method),
        "__modify_schema__" => ("__get_pydantic_json_schema__", json_schema(class, method)),
        "__post_init_post_parse__" => {
            ("__post_init__", Some(Fix::risky("Use `__post_init__`").replace(name, "__post_init__")))
        }
        _ => return None,
    };
    let is_ready =
        classes::member(class, successor).is_some() || method.file().text().contains("pydantic.v1");
    let finding =
        Finding::new(name, format!("`{successor}` takes the place of `{}`", name.text())).fixes(fix);
    (!is_ready).then(|| V2.removed(finding))?
}

const HEADER: &str = "__get_pydantic_core_schema__(cls, source, handler)";

/// The body of the new method. A model keeps its own schema, which is all that a call of the class uses.
fn body(class: Node, validators: &[&str], indent: &str) -> Code {
    let module = || import("pydantic_core").name("core_schema");
    let call = |step: &str, validator: &str, inner: Code| {
        code![module(), format!(".no_info_{step}_validator_function({validator}, "), inner, ")"]
    };
    if !is_model(class) {
        return code![
            "return ",
            validators
                .iter()
                .fold(code![module(), ".any_schema()"], |inner, validator| call("after", validator, inner))
        ];
    }
    let schema =
        validators.iter().rfold(Code::from("schema"), |inner, validator| call("before", validator, inner));
    let unit = recoat_sdk::python::indent_unit(class);
    code![
        format!("schema = handler(source)\n{indent}if handler.field_name:\n{indent}{unit}return "),
        schema,
        format!("\n{indent}return schema")
    ]
}

fn core_schema(class: Node, method: Node) -> Option<Fix> {
    let (name, parameters) = (method.field("name")?, method.field("parameters")?);
    let yielded = |statement: &Node| {
        let value = statement
            .of_kind("expression_statement")?
            .parts()
            .next()?
            .of_kind("yield")
            .filter(|node| node.child("from").is_none())?;
        Some(value.parts().next()?.text())
    };
    let statements: Vec<Node> = recoat_sdk::python::body_statements(method).collect();
    let validators = statements.iter().map(yielded).collect::<Option<Vec<&str>>>()?;
    let header = Span::new(name.start(), method.field("return_type").unwrap_or(parameters).end());
    let (first, last) = (statements.first()?, statements.last()?);
    let fix = Fix::risky("Give a core schema").replace(header, HEADER);
    let fix = method
        .field("return_type")
        .into_iter()
        .flat_map(Node::subtree)
        .filter(|word| word.is("identifier"))
        .fold(fix, arguments::drop_import);
    Some(fix.replace(Span::new(first.start(), last.end()), body(class, &validators, first.indent()?)))
}

/// Version 1 called this for a field of the model's type.
fn own_validate(class: Node, method: Node) -> Option<Finding> {
    let own = index::class_of(class).filter(|_| {
        classes::decorators(method).any(|name| name.text() == "classmethod") && is_model(class)
    })?;
    let mut lineage =
        std::iter::once(own.name).chain(index::ancestors(own.name).iter().copied()).filter_map(index::class);
    if lineage
        .any(|class| class.defines("__get_validators__") || class.defines("__get_pydantic_core_schema__"))
    {
        return None;
    }
    let (outer, inner) = (method.indent()?, bodies::indent_of(method)?);
    let added = code![
        format!("@classmethod\n{outer}def {HEADER}:\n{inner}"),
        body(class, &["cls.validate"], inner),
        "\n\n",
        outer
    ];
    let fix = Fix::risky("Give a core schema").insert_before(bodies::decorated(method), added);
    V2.changed(Finding::new(method.field("name")?, "`validate` is not called for a field").fix(fix))
}

fn json_schema(class: Node, method: Node) -> Option<Fix> {
    let parameters = bodies::parameters(method);
    let (_, schema) = *parameters.get(1)?;
    let is_simple = parameters[2..]
        .iter()
        .all(|(_, name)| name.binding().is_some_and(|variable| variable.uses.is_empty()));
    if !is_simple || bodies::own_nodes(method).any(|node| node.is("return_statement")) {
        return None;
    }
    let start = match classes::bases(class).find_map(Node::builtin) {
        Some("str") => "{\"type\": \"string\"}",
        Some("int") => "{\"type\": \"integer\"}",
        Some("float") => "{\"type\": \"number\"}",
        _ => "handler(core)",
    };
    let (top, first_line) =
        recoat_sdk::python::insert_first(method, &[format!("{} = {start}", schema.text())])?;
    let header = Span::new(
        method.field("name")?.start(),
        method.field("return_type").or(method.field("parameters"))?.end(),
    );
    let fix = Fix::risky("Return the JSON schema")
        .replace(header, "__get_pydantic_json_schema__(cls, core, handler)")
        .insert_after(top, first_line);
    Some(
        fix.insert_after(
            bodies::line_end(method),
            code!["\n", bodies::indent_of(method)?, "return ", schema],
        ),
    )
}
