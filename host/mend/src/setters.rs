//! Follows an attribute that can no longer be assigned, where its class offers changed copies.

use recoat_model::{Edit, FileEdits, Span};
use recoat_syntax::Node;

use crate::code::File;
use crate::repair::{Remedy, Repair};

/// What immutable classes call the method that takes an attribute as a keyword and gives a copy.
pub const COPIERS: [&str; 4] = ["replace", "_replace", "copy_with", "evolve"];

const READ_ONLY: Remedy = Remedy {
    rule: "read-only-attribute",
    title: "Make a changed copy",
    reason: "The attribute can no longer be assigned, and the class has a method that gives a changed copy.",
};

/// The variable and the word of an assignment such as `url.host = name`. The variable is one that the function has
/// assigned itself, since a caller would not see the copy.
pub fn assigned<'a>(file: &'a File, assignment: Node<'a>) -> Option<(Node<'a>, &'a str)> {
    let is_statement =
        assignment.kind() == "assignment" && assignment.parent()?.kind() == "expression_statement";
    let (object, word) = file.member(assignment.field("left").filter(|_| is_statement)?)?;
    let variable = file.binding(object).filter(|variable| variable.scope != 0)?;
    variable.definitions.iter().all(|definition| definition.kind == "assignment").then_some((object, word))
}

pub fn repair(file: &File, assignment: Node, copier: &str) -> Option<Repair> {
    let (object, word) = assigned(file, assignment)?;
    let value = assignment
        .field("right")
        .filter(|value| !matches!(value.kind(), "assignment" | "expression_list"))?;
    let head = format!(" = {}.{copier}({word}=", file.text(object));
    let edits = vec![
        Edit { span: Span::new(object.span().end, value.span().start), text: head },
        Edit { span: Span::empty(value.span().end), text: ")".into() },
    ];
    let subject = format!("the assignment to `{word}`");
    READ_ONLY.at(file, assignment.span(), subject, FileEdits { edits, ..FileEdits::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_variable_of_the_function_itself_gets_the_copy() {
        let text = "def f(given):\n    url = parse()\n    url.host = 'a'\n    given.host = 'b'\n";
        let file = File::of("a.py", text);
        let all = Vec::from_iter(
            file.nodes().filter_map(|node| Some(repair(&file, node, "replace")?.applied_to(text))),
        );
        assert_eq!(all, [text.replace("url.host = 'a'", "url = url.replace(host='a')")]);
    }
}
