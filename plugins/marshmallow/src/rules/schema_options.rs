use recoat_upgrades::prelude::*;

use crate::schemas::{kind_of, library_field, since};

rule! {
    /// Finds schemas that rely on what marshmallow 3 or 4 no longer does for them.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 3 | `load` refuses unknown keys, unless `Meta` has `unknown = EXCLUDE`. |
    /// | 4 | A name in `Meta.fields` or `Meta.additional` makes no field. |
    /// | 4 | A schema has no `context`. A subclass of `Number` names its `num_type`. |
    ///
    /// ```python
    /// from marshmallow import Schema, fields
    ///
    /// class Point(Schema):
    ///     class Meta:
    ///         additional = ("x", "y")
    /// ```
    ///
    /// ```python
    /// from marshmallow import Schema, fields
    ///
    /// class Point(Schema):
    ///     x = fields.Raw()
    ///     y = fields.Raw()
    ///
    ///     class Meta:
    ///         pass
    /// ```
    ///
    /// The first is tried only where a test fails, and so is the last for a schema that does not read its context itself.
    id: "schema-options",
    risk: "`Raw` passes a date on as it is, where marshmallow 3 made text of it. A nested schema has a context of its own.",
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &["class"],
}

const WITH_CONTEXT: &str = "def __init__(self, *args, context=None, **kwargs):
    self.context = context or {}
    super().__init__(*args, **kwargs)";

fn check(class: Node) -> Vec<Finding> {
    match classes::bases(class).next().filter(|_| since("3").is_reached()).and_then(|_| kind_of(class)) {
        Some("Schema") => {
            [unknown_keys(class), inferred_fields(class), context(class)].into_iter().flatten().collect()
        }
        Some(_) => [context_of_field(class), number_type(class)].into_iter().flatten().collect(),
        None => Vec::new(),
    }
}

fn unknown_keys(class: Node) -> Option<Finding> {
    let fix = Fix::speculative("Ignore unknown keys").symptoms(&["Unknown field"]);
    let line = code!["unknown = ", import("marshmallow").name("EXCLUDE")];
    let fix = match bodies::definition(class, "Meta") {
        Some(meta) if bodies::assignment(meta, "unknown").is_some() => return None,
        Some(meta) => {
            fix.insert_before(bodies::statements(meta).next()?, code![line, "\n", bodies::indent_of(meta)?])
        }
        None => bodies::append(fix, class, |indent| {
            code![
                bodies::indented("class Meta:", indent, class),
                "\n",
                indent,
                recoat_sdk::python::indent_unit(class),
                line
            ]
        })?,
    };
    since("3").guess(Finding::new(class.field("name")?, "`load` refuses unknown keys").fix(fix))
}

fn inferred_fields(class: Node) -> Option<Finding> {
    let (meta, own) = (bodies::definition(class, "Meta")?, index::class_of(class)?);
    let listed = bodies::assignment(meta, "additional").or_else(|| bodies::assignment(meta, "fields"))?;
    let lineage = || std::iter::once(own.name).chain(index::ancestors(own.name).iter().copied());
    let names = listed.value?.parts().map(arguments::text_of).collect::<Option<Vec<_>>>()?;
    let is_declared = |name: &&str| {
        name.contains('.') || lineage().filter_map(index::class).any(|class| class.defines(name))
    };
    let missing: Vec<&str> = names.into_iter().filter(|name| !is_declared(name)).collect();
    let indent = bodies::indent_of(class).filter(|_| !missing.is_empty())?;
    let declare = |all: Code, name: &&str| {
        code![all, *name, " = ", import("marshmallow").name("fields"), ".Raw()\n", indent]
    };
    let lines = missing[..missing.len() - 1].iter().fold(Code::default(), declare);
    let lines = code![lines, *missing.last()?, " = ", import("marshmallow").name("fields"), ".Raw()"];
    let mut fix = bodies::prepend(
        Fix::risky("Declare the fields").symptoms(&["KeyError", "Invalid fields"]),
        class,
        lines,
    )?;
    if listed.name.text() == "additional" {
        fix = recoat_sdk::python::remove_statement(fix, listed.statement);
    }
    // A schema for a model of another package gets its fields from there.
    let is_plain = lineage()
        .all(|name| index::is_own(name) || name.starts_with("marshmallow.") || name.starts_with("builtins."));
    since("4").removed_if(
        Finding::new(listed.name, "a name alone makes no field").fix(fix),
        is_plain && bodies::assignment(meta, "model").is_none(),
    )
}

fn context(class: Node) -> Option<Finding> {
    let own = index::class_of(class).filter(|own| !own.defines("__init__") && !own.defines("context"))?;
    let inherits = index::ancestors(own.name)
        .iter()
        .filter_map(|name| index::class(name))
        .any(|base| base.defines("context"));
    let fix = Fix::risky("Keep a context").symptoms(&["'context'"]);
    let fix = bodies::append(fix, class, |indent| bodies::indented(WITH_CONTEXT, indent, class).into())?;
    let finding = Finding::new(class.field("name")?, "a schema has no `context`").fix(fix);
    match class.subtree().find(|read| read.text() == "self.context") {
        _ if inherits => None,
        Some(_) => since("4").removed(finding.advice("Use `marshmallow.experimental.context.Context`.")),
        None => since("4").guess(finding),
    }
}

fn context_of_field(class: Node) -> Option<Finding> {
    let reads: Vec<Node> =
        class.subtree().filter(|read| read.text() == "self.context" && read.is("attribute")).collect();
    let fix = reads
        .iter()
        .fold(Fix::risky("Read the schema's"), |fix, read| fix.replace(*read, "self.root.context"));
    let finding = Finding::new(*reads.first()?, "a field has no `context`").fix(fix);
    (!index::class_of(class)?.defines("context")).then(|| since("4").removed(finding))?
}

fn number_type(class: Node) -> Option<Finding> {
    let base = classes::bases(class).find(|base| library_field(*base) == Some("Number"))?;
    let fix = bodies::prepend(Fix::safe("Name the type"), class, "num_type = float");
    (!index::class_of(class)?.defines("num_type"))
        .then(|| since("4").removed(Finding::new(base, "`Number` has no `num_type`").fixes(fix)))?
}
