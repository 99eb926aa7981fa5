//! The functions, classes and types that a file defines.

use recoat_model::Span;

use crate::{Document, Node};

pub struct Symbol {
    /// With the names of the symbols around it, joined by dots.
    pub name: String,
    /// With its decorators and the comments above it.
    pub span: Span,
    pub is_function: bool,
    /// An index into the outline.
    pub parent: Option<usize>,
}

fn is_function(node: Node) -> bool {
    node.is_named() && (node.kind().contains("function") || node.kind() == "method_definition")
}

/// The node that names a definition, and the definition itself.
fn definition(node: Node) -> Option<(Node, Node)> {
    match node.kind() {
        "function_definition"
        | "class_definition"
        | "function_declaration"
        | "generator_function_declaration"
        | "method_definition"
        | "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "type_alias_declaration"
        | "enum_declaration" => Some((node.field("name")?, node)),
        "variable_declarator"
        | "assignment_expression"
        | "pair"
        | "field_definition"
        | "public_field_definition" => {
            let name = ["name", "left", "key", "property"].into_iter().find_map(|field| node.field(field))?;
            let value = node.field("value").or(node.field("right"))?;
            (is_function(value) || value.kind() == "class").then_some((name, value))
        }
        _ => None,
    }
}

impl Document {
    /// In the order of the text, so a symbol comes after the one that holds it.
    pub fn outline(&self) -> Vec<Symbol> {
        let (tree, lines, mut symbols) = (self.tree(), self.lines(), Vec::<Symbol>::new());
        let comments: Vec<Span> =
            tree.root().subtree().filter(|it| it.kind() == "comment").map(Node::span).collect();
        for (node, (name, defined)) in
            tree.root().subtree().filter_map(|node| Some((node, definition(node)?)))
        {
            let wraps = |it: &Node| match it.kind() {
                "decorated_definition"
                | "export_statement"
                | "expression_statement"
                | "assignment_expression" => true,
                "lexical_declaration" | "variable_declaration" | "variable_declarator" => {
                    it.parts().count() == 1 || it.field("value").is_some()
                }
                _ => false,
            };
            let mut span = node.lineage().skip(1).take_while(wraps).last().unwrap_or(node).span();
            let code = span;
            for comment in comments[..comments.partition_point(|it| it.end <= span.start)].iter().rev() {
                let gap = &self.text()[comment.end as usize..span.start as usize];
                let indent = &self.text()
                    [lines.span(lines.line(comment.start)).start as usize..comment.start as usize];
                // One blank line may part a comment from its code, but not from an earlier comment.
                let most = if span == code { 2 } else { 1 };
                if !gap.trim().is_empty() || !indent.trim().is_empty() || gap.matches('\n').count() > most {
                    break;
                }
                span = span.cover(*comment);
            }
            let mut around =
                std::iter::successors(symbols.len().checked_sub(1), |index| symbols[*index].parent);
            let parent = around.find(|index| symbols[*index].span.contains(node.span()));
            let own = name.text(self.text()).trim_matches(['"', '\'']).replace(".prototype.", ".");
            symbols.push(Symbol {
                name: parent
                    .map_or_else(|| own.clone(), |index| format!("{:.200}.{own}", symbols[index].name)),
                span,
                is_function: is_function(defined),
                parent,
            });
        }
        symbols
    }
}
