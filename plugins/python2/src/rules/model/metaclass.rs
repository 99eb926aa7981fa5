use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Precedence, operand};

use super::members::{self, Member};
use crate::classes;

rule! {
    /// Finds `__metaclass__`, which Python 3 ignores.
    ///
    /// The class is made by `type` instead, with no error. The metaclass moves into the class's header.
    /// At the top of a module, it goes into each later class that has no bases.
    ///
    /// ```python2
    /// class Model(Base):
    ///     __metaclass__ = Registry
    ///     table = None
    /// ```
    ///
    /// ```python
    /// class Model(Base, metaclass=Registry):
    ///     table = None
    /// ```
    id: "metaclass",
    risk: "The metaclass no longer finds `__metaclass__` among the attributes of the class.",
    severity: Severity::Error,
    kinds: &["identifier"],
    triggers: &["__metaclass__"],
    dialects: &["python2"],
}

fn check(name: Node) -> Option<Finding> {
    if name.text() != "__metaclass__" || python::is_guarded(name) {
        return None;
    }
    let finding = Finding::new(name, "Python 3 ignores `__metaclass__`");
    if let Some(attribute) = name.fills("attribute", "attribute") {
        let class =
            attribute.field("object").filter(|it| classes::is_class_like(*it) && !attribute.is_target())?;
        let fix = Fix::risky("Use `type`").required().insert_before(class, code![builtin("type"), "("]);
        return Some(finding.fix(fix.replace(Span::new(class.end(), attribute.end()), ")")));
    }
    let binding = name.binding().filter(|it| it.definitions.last().is_some_and(|it| it.node == name))?;
    let statement = name.statement()?;
    let is_plain = binding.definitions.len() == 1
        && statement.parent() == Some(binding.scope.field("body").unwrap_or(binding.scope));
    let fix = match binding.scope.kind() {
        "class_definition" if has_keyword(binding.scope) => return None,
        "class_definition" => Member::of(binding.scope, name.text()).filter(|_| is_plain).and_then(in_class),
        "module" => Some(in_module(name, binding)?).filter(|_| is_plain),
        _ => return None,
    };
    Some(match fix {
        Some(fix) => finding.fix(fix),
        None => finding.advice("choose the metaclass before the class, and pass it as `metaclass=`"),
    })
}

fn has_keyword(class: Node) -> bool {
    class.field("superclasses").is_some_and(|list| list.child("keyword_argument").is_some())
}

fn in_class(member: Member) -> Option<Fix> {
    let (class, value) = (member.class, member.value);
    let reads_body = |it: Node| {
        it.is("identifier") && it != member.name && it.binding().is_some_and(|it| it.scope == class)
    };
    if value.subtree().any(reads_body) || value.has_comment() && member.name.parent() != Some(value) {
        return None;
    }
    let fix = Fix::safe("Pass the metaclass in the header").required();
    if member.name.parent() == Some(value) {
        return hoist(fix.at_best(Grade::Risky), member).filter(|_| !member.is_aliased());
    }
    let fix = if member.is_aliased() { fix } else { member.remove(fix) };
    if value.is_builtin("type") && says_new_style(class) && !member.is_aliased() {
        return Some(fix);
    }
    add_keyword(fix, class, &operand(value, Precedence::Lambda))
}

/// Moves a metaclass that is defined in the class's body to above the class.
fn hoist(fix: Fix, member: Member) -> Option<Fix> {
    let outer = member.class.statement()?;
    let (inner_indent, indent) = (member.statement.indent()?, outer.indent()?);
    let name = members::fresh_name(outer, &[&format!("{}Meta", classes::name_of(member.class))]);
    let dedent =
        |line: &str| line.strip_prefix(inner_indent).map_or(line.to_owned(), |it| format!("{indent}{it}"));
    let (span, text) = members::shifted(member.statement, member.statement, dedent);
    let gap = if indent.is_empty() { "\n\n\n" } else { "\n\n" };
    let above = Span::at(outer.file().line_at(outer.start()).start);
    let fix = fix.insert_before(above, text.replacen("__metaclass__", &name, 1) + gap);
    let end = member.statement.next_part().map(|_| span.end + 1);
    let fix = match (end, member.statement.previous_part()) {
        (Some(end), _) => fix.delete(Span::new(span.start, end)),
        (None, Some(_)) => fix.delete(Span::new(span.start - 1, span.end)),
        (None, None) => fix.replace(span, format!("{inner_indent}pass")),
    };
    add_keyword(fix, member.class, &name)
}

fn in_module(name: Node, binding: &Binding) -> Option<Fix> {
    let statement = name.statement()?;
    let value = name.fills("assignment", "left").and(binding.value());
    let is_default = value.is_some_and(|it| it.is_builtin("type") || it.means("types.ClassType"));
    let takes_it = |class: &Node| {
        class.is("class_definition")
            && !is_default
            && class.start() > statement.end()
            && class.field("superclasses").is_none_or(|list| list.parts().next().is_none())
            && classes::member(*class, "__metaclass__").is_none()
    };
    let classes: Vec<_> = binding.scope.subtree().filter(takes_it).collect();
    let movable = value.filter(|it| {
        binding.uses.is_empty()
            && matches!(it.kind(), "identifier" | "attribute")
            && it.parent() == name.parent()
    });
    let fix = Fix::safe("Pass the metaclass in each header").required();
    let (fix, metaclass) = match movable {
        Some(value) => (python::remove_statement(fix, statement), value.text()),
        None if classes.is_empty() => return None,
        None => (fix, name.text()),
    };
    classes.into_iter().try_fold(fix, |fix, class| add_keyword(fix, class, metaclass))
}

fn add_keyword(fix: Fix, class: Node, metaclass: &str) -> Option<Fix> {
    let Some(list) = class.field("superclasses") else {
        return Some(fix.insert_after(class.field("name")?, format!("(metaclass={metaclass})")));
    };
    let last = list.children().filter(|it| !matches!(it.kind(), ")" | "comment")).last()?;
    let separator = match last.kind() {
        "(" => "",
        "," => " ",
        _ => ", ",
    };
    Some(fix.insert_after(last, format!("{separator}metaclass={metaclass}")))
}

/// Whether a class is new-style in Python 2 whatever it inherits.
fn says_new_style(class: Node) -> bool {
    classes::arguments(class).any(|base| base.is("keyword_argument") || classes::is_object(base))
        || !class.is_free("__metaclass__")
}
