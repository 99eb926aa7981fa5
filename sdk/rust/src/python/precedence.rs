//! When an expression needs parentheses.

use crate::{Node, Span};

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// A bare tuple, `yield` or `:=`.
    Tuple,
    Lambda,
    Conditional,
    Or,
    And,
    Not,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Unary,
    Power,
    Atom,
}

impl Precedence {
    pub fn of(node: Node) -> Self {
        match node.kind() {
            "expression_list" | "yield" | "named_expression" => Self::Tuple,
            "lambda" => Self::Lambda,
            "conditional_expression" => Self::Conditional,
            "not_operator" => Self::Not,
            "comparison_operator" => Self::Comparison,
            "unary_operator" => Self::Unary,
            "await" => Self::Power,
            "boolean_operator" | "binary_operator" => {
                Self::of_operator(node.field("operator").map_or("", Node::text))
            }
            _ => Self::Atom,
        }
    }

    pub fn of_operator(operator: &str) -> Self {
        match operator {
            "or" => Self::Or,
            "and" => Self::And,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&" => Self::BitAnd,
            "<<" | ">>" => Self::Shift,
            "+" | "-" => Self::Sum,
            "*" | "/" | "//" | "%" | "@" => Self::Product,
            "**" => Self::Power,
            _ => Self::Comparison,
        }
    }

    /// Whether an expression of this precedence needs parentheses to take the place of `node`.
    pub fn needs_parentheses_at(self, node: Node) -> bool {
        let Some(parent) = node.parent() else { return false };
        let around = Self::of(parent);
        match parent.kind() {
            "attribute" | "subscript" | "call" if node.start() == parent.start() => self < Self::Atom,
            "await" => self < Self::Atom,
            "list_splat" | "dictionary_splat" => self < Self::BitOr,
            "not_operator" | "unary_operator" | "boolean_operator" => self < around,
            "binary_operator" if node.field_name() == "left" && around != Self::Power => self < around,
            "binary_operator" | "comparison_operator" | "conditional_expression" => self <= around,
            "for_in_clause" | "if_clause" => self < Self::Or,
            _ => self == Self::Tuple,
        }
    }
}

/// A node's text, in parentheses if it binds more loosely than `at_least` or runs over lines
/// without brackets of its own.
pub fn operand(node: Node, at_least: Precedence) -> String {
    let loose_lines = has_bare_line_break(node);
    let bare_number = at_least == Precedence::Atom && node.is("integer");
    if Precedence::of(node) < at_least || loose_lines || bare_number {
        format!("({})", node.text())
    } else {
        node.text().to_owned()
    }
}

fn has_bare_line_break(node: Node) -> bool {
    let (mut depth, mut end) = (0, node.start());
    let is_token = |it: &Node| it.is("string") || it.children().next().is_none();
    for token in node.subtree().filter(is_token) {
        if token.start() < end {
            continue;
        }
        if depth == 0 && node.file().slice(Span::new(end, token.start())).contains('\n') {
            return true;
        }
        depth += i32::from(matches!(token.kind(), "(" | "[" | "{"))
            - i32::from(matches!(token.kind(), ")" | "]" | "}"));
        end = token.end();
    }
    false
}
