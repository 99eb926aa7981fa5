use recoat_upgrades::prelude::*;

use crate::since;

rule! {
    /// Finds attributes and methods of your classes that Django now reads or calls differently.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 2.1 | A widget's `render` is passed `renderer`. |
    /// | 3 | `from_db_value` is passed no `context`, and an inline's `has_add_permission` is passed `obj`. |
    /// | 3.1 | A test case's `multi_db` and `allow_database_queries` are `databases`. |
    /// | 4.1 | A command's `requires_system_checks` is a list or `"__all__"`. |
    /// | 5.1 | A model's `index_together` is `indexes`. |
    ///
    /// ```python
    /// from django.db import models
    ///
    /// class Visit(models.Model):
    ///     class Meta:
    ///         index_together = [("page", "day")]
    /// ```
    ///
    /// ```python
    /// from django.db import models
    ///
    /// class Visit(models.Model):
    ///     class Meta:
    ///         indexes = [models.Index(fields=["page", "day"])]
    /// ```
    id: "declarations",
    risk: "New indexes need a migration, which `makemigrations` writes.",
    languages: &["python"],
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &[
        "render", "from_db_value", "has_add_permission", "multi_db", "allow_database_queries", "requires_system_checks",
        "index_together",
    ],
}

fn check(class: Node) -> Vec<Finding> {
    let attributes = bodies::assignments(class).map(|assignment| of_attribute(class, assignment));
    let methods = ["render", "from_db_value", "has_add_permission"]
        .map(|name| of_method(class, bodies::definition(class, name)?));
    attributes.chain(methods).flatten().collect()
}

fn of_attribute(class: Node, assignment: bodies::Assignment) -> Option<Finding> {
    let (name, value) = (assignment.name, assignment.value?);
    let everything_or_nothing = || {
        matches!(value.kind(), "true" | "false").then(|| if value.is("true") { "\"__all__\"" } else { "[]" })
    };
    let (version, fix) = match name.text() {
        "requires_system_checks" => {
            ("4.1", Some(Fix::safe("Name the checks").replace(value, everything_or_nothing()?)))
        }
        "multi_db" | "allow_database_queries" if value.is("true") && class.file().is_test() => (
            "3.1",
            Some(Fix::safe("Use `databases`").replace(name, "databases").replace(value, "\"__all__\"")),
        ),
        "index_together" if name_of(class) == "Meta" => ("5.1", indexes(class, assignment)),
        _ => return None,
    };
    since(version).removed(Finding::new(name, format!("this `{}` is not understood", name.text())).fixes(fix))
}

fn indexes(meta: Node, assignment: bodies::Assignment) -> Option<Fix> {
    let value = assignment.value.filter(|value| {
        !value.has_comment() && matches!(value.kind(), "list" | "tuple" | "expression_list")
    })?;
    let groups =
        if value.parts().all(|item| item.is("string")) { vec![value] } else { value.parts().collect() };
    let index = |group: Node| {
        let fields = Vec::from_iter(group.parts().map(Node::text)).join(", ");
        group
            .parts()
            .all(|field| field.is("string"))
            .then(|| code![import("django.db").name("models"), format!(".Index(fields=[{fields}])")])
    };
    let all = groups
        .into_iter()
        .map(index)
        .collect::<Option<Vec<Code>>>()?
        .into_iter()
        .reduce(|all, next| code![all, ", ", next])?;
    let fix = Fix::risky("Use `indexes`");
    match bodies::assignment(meta, "indexes") {
        None => Some(fix.replace(assignment.name, "indexes").replace(value, code!["[", all, "]"])),
        Some(known) => {
            let fix = fix.insert_after(known.value?.of_kind("list")?.parts().last()?, code![", ", all]);
            Some(recoat_sdk::python::remove_statement(fix, assignment.statement))
        }
    }
}

fn of_method(class: Node, method: Node) -> Option<Finding> {
    let parameters = bodies::parameters(method);
    let (last, last_name) = *parameters.last().filter(|(last, _)| !last.text().starts_with('*'))?;
    let inherits =
        |word: &str| index::class_of(class).is_some_and(|own| is_or_inherits(own.name, &["django"], word));
    let accept = |parameter: &str| {
        Fix::safe(format!("Accept `{parameter}`")).insert_after(last, format!(", {parameter}=None"))
    };
    let (version, message, fix) = match (name_of(method), last_name.text()) {
        ("from_db_value", "context") if last == last_name => {
            let fix = match last_name.binding()?.uses.is_empty() {
                true => {
                    Fix::safe("Drop `context`").delete(Span::new(last.previous_part()?.end(), last.end()))
                }
                false => Fix::safe("Give it a default").insert_after(last, "=None"),
            };
            ("3", "is passed no `context`", fix)
        }
        ("has_add_permission", _) if parameters.len() == 2 && inherits("InlineModelAdmin") => {
            ("3", "is passed `obj`", accept("obj"))
        }
        ("render", "attrs") if inherits("Widget") => ("2.1", "is passed `renderer`", accept("renderer")),
        _ => return None,
    };
    since(version)
        .removed(Finding::new(method.field("name")?, format!("`{}` {message}", name_of(method))).fix(fix))
}
