//! What a JavaScript expression names, through imports, `require` and constants.

use super::{Call, string_value};
use crate::{BindingKind, Node};

/// Parentheses, and what only tells TypeScript something.
fn is_wrapper(node: Node) -> bool {
    matches!(
        node.kind(),
        "parenthesized_expression" | "as_expression" | "satisfies_expression" | "non_null_expression"
    )
}

/// The expression inside any parentheses and type assertions.
pub fn inner(node: Node) -> Node {
    let step = |node: &Node| node.parts().next().filter(|_| is_wrapper(*node));
    std::iter::successors(Some(node), step).last().unwrap_or(node)
}

/// The expression with any parentheses and type assertions around it.
pub fn outer(node: Node) -> Node {
    let step = |node: &Node| node.parent().filter(|it| is_wrapper(*it) && it.parts().next() == Some(*node));
    std::iter::successors(Some(node), step).last().unwrap_or(node)
}

pub fn is_function(node: Node) -> bool {
    let kind = node.kind();
    matches!(kind, "arrow_function" | "function_declaration" | "function_expression" | "method_definition")
        || kind.starts_with("generator_function")
}

/// The full name that an identifier or a chain of members stands for: `fs.promises.open` however it was
/// imported, or `globalThis.eval` for a global. A module and its default export have the module's name.
pub fn meaning(node: Node) -> Option<String> {
    let (mut head, mut members) = (node, Vec::new());
    // Constants may be defined by each other.
    for _ in 0..32 {
        head = inner(head);
        let root = match head.kind() {
            "member_expression" | "nested_identifier" | "nested_type_identifier" => {
                members.push(head.parts().last()?.text().to_owned());
                head = head.parts().next()?;
                continue;
            }
            "subscript_expression" => {
                members.push(string_value(head.field("index")?)?);
                head = head.field("object")?;
                continue;
            }
            "call_expression" => {
                let call = Call::cast(head).filter(|call| call.callee.text() == "require")?;
                let module = string_value(*call.arguments().first()?)?;
                module.strip_prefix("node:").unwrap_or(&module).to_owned()
            }
            _ => match head.binding()? {
                binding if binding.kind == BindingKind::Builtin => {
                    if !matches!(binding.name.as_str(), "global" | "globalThis" | "self" | "window") {
                        members.push(binding.name.clone());
                    }
                    "globalThis".to_owned()
                }
                binding if binding.kind == BindingKind::Imported => binding.qualified.clone()?,
                binding => {
                    let [only] = &binding.definitions[..] else { return None };
                    head = match binding.value() {
                        Some(value) => value,
                        None => {
                            let (name, object) = destructured(only.node)?;
                            members.push(name.to_owned());
                            object
                        }
                    };
                    continue;
                }
            },
        };
        members.pop_if(|first| first == "default");
        return Some(members.iter().rev().fold(root, |name, member| format!("{name}.{member}")));
    }
    None
}

/// For the `b` of `const { a: b } = object`, the `a` and the object.
pub fn destructured(name: Node) -> Option<(&'static str, Node)> {
    let item = name.fills("pair_pattern", "value").unwrap_or(name);
    let declarator = item.parent()?.of_kind("object_pattern")?.fills("variable_declarator", "name")?;
    Some((item.field("key").unwrap_or(item).text(), declarator.field("value")?))
}
