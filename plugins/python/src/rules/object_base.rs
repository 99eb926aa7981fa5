use recoat_sdk::prelude::*;

use recoat_sdk::python::classes::{LocalLineage, arguments, is_object, last_name, member, resolve};
use recoat_sdk::python::{remove_in_place, remove_items};

rule! {
    /// Finds classes that list `object` as a base.
    ///
    /// Every class inherits from `object` in Python 3, so naming it is only noise.
    ///
    /// ```python
    /// class Job(object):
    ///     pass
    /// ```
    ///
    /// ```python
    /// class Job:
    ///     pass
    /// ```
    ///
    /// The fix is risky under a metaclass, beside another base, or where a `*` import may supply the name. There
    /// is none if the metaclass is seen to read its bases. The rule is silent while the project declares Python 2.
    id: "object-base",
    known_as: &["UP004"],
    risk: "A metaclass is given the bases as written, and may expect at least one. Beside other bases, \
           `object` also leaves `__bases__`.",
    severity: Severity::Info,
    kinds: &["class_definition"],
    local: true,
    // As a word it is in most docstrings, and each would cost a parse.
    triggers: &[
        "(object", ",object", ", object", "( object", "  object", "\tobject", "\nobject", "\n object",
        "builtins.object", ". object",
    ],
    anchored: true,
}

fn check(class: Node) -> Option<Finding> {
    // Without `object`, Python 2 makes a classic class.
    let list = class.field("superclasses").filter(|_| project::oldest_python() >= (3, 0))?;
    let items: Vec<Node> = list.parts().collect();
    let object = *items.iter().find(|base| is_object(**base))?;
    let remove = |grade| {
        let fix = Fix::new(grade, "Remove `object`");
        // Python 2 let `object` come before a classic base. Python 3 finds no order for those.
        let is_misplaced = object.next_part().is_some_and(|next| !next.is("keyword_argument"));
        let fix =
            if is_misplaced { fix.at_best(Grade::Risky).required_if(class.file().is_python2()) } else { fix };
        match items.len() {
            1 if list.has_comment() => Some(remove_in_place(fix, object)),
            1 => Some(fix.delete(Span::new(list.previous_part()?.end(), list.end()))),
            _ => remove_items(fix, &items, &[object]),
        }
    };
    let fix = grade(class, object).filter(|_| !list.has_error()).and_then(remove);
    Some(Finding::new(object, "every class inherits from `object`").fixes(fix))
}

/// `None` if the class's metaclass reads the bases, or is yet to be ported.
fn grade(class: Node, object: Node) -> Option<Grade> {
    let lineage = LocalLineage::of(class);
    let file = class.file();
    if file.is_python2() && (lineage.defines("__metaclass__") || !file.root().is_free("__metaclass__")) {
        return None;
    }
    let keywords = lineage.local.iter().flat_map(|class| arguments(*class));
    let metaclasses = keywords.filter(|it| it.field("name").is_some_and(|name| name.text() == "metaclass"));
    let custom: Vec<Node> = metaclasses
        .filter_map(|keyword| keyword.field("value"))
        .filter(|it| !it.is_builtin("type") && !it.means("abc.ABCMeta"))
        .collect();
    if !custom.is_empty() {
        file.require_whole();
    }
    if custom.iter().filter_map(|name| resolve(*name)).any(reads_bases) {
        return None;
    }
    let has_other_bases = lineage.local.len() + lineage.foreign.len() > 1;
    let may_be_imported = object.binding().is_some_and(|name| !name.star_imports.is_empty());
    Some(if custom.is_empty() && !has_other_bases && !may_be_imported { Grade::Safe } else { Grade::Risky })
}

/// Whether a metaclass does more with its `bases` parameter than pass it on.
fn reads_bases(metaclass: Node) -> bool {
    let classes = LocalLineage::of(metaclass).local;
    let hooks =
        classes.iter().flat_map(|class| ["__new__", "__init__", "__prepare__"].map(|it| member(*class, it)));
    let parameter = |hook: Option<&Binding>| {
        let third = hook?.value()?.field("parameters")?.parts().nth(2)?;
        third.subtree().find(|it| it.is("identifier"))?.binding()
    };
    let is_passed_on = |usage: &Node| {
        let call = usage.parent().and_then(|list| list.fills("call", "arguments")?.field("function"));
        call.is_some_and(|callee| last_name(callee).starts_with("__"))
    };
    hooks.filter_map(parameter).any(|bases| !bases.uses.iter().all(is_passed_on))
}
