//! Adding and removing statements in a file's own layout.

use crate::{File, Fix, Node, Span};

/// The docstring statement of a function, class or module.
pub fn docstring(owner: Node) -> Option<Node> {
    let first = owner.field("body").unwrap_or(owner).parts().next()?.of_kind("expression_statement")?;
    first
        .parts()
        .all(|part| matches!(part.unwrapped().kind(), "string" | "concatenated_string"))
        .then_some(first)
}

/// The statements of a function, class or module, without its docstring.
pub fn body_statements(owner: Node) -> impl Iterator<Item = Node> {
    owner.field("body").unwrap_or(owner).parts().skip(usize::from(docstring(owner).is_some()))
}

/// One level of indentation, as the code around a node writes it.
pub fn indent_unit(near: Node) -> &'static str {
    let step = |block: Node| {
        let (inner, outer) = (block.of_kind("block")?.parts().next()?.indent()?, block.parent()?.indent()?);
        inner.strip_prefix(outer).filter(|step| !step.is_empty())
    };
    let mut blocks = near.subtree().chain(near.ancestors()).chain(near.file().root().subtree());
    blocks.find_map(step).unwrap_or("    ")
}

/// Where and what to insert so that `lines` run first in a function, after its docstring.
/// `None` if the body shares a line with the header or the docstring.
pub fn insert_first(function: Node, lines: &[String]) -> Option<(Span, String)> {
    let first = function.field("body")?.parts().next()?;
    let indent = first.indent()?;
    // A signature's type comment must stay directly below the header.
    let header = function.subtree().take_while(|node| node.start() < first.start());
    let signature = header.filter(|node| node.is("comment") && node.text().starts_with("# type:"));
    let above =
        docstring(function).or_else(|| signature.chain(function.child(":")).max_by_key(|it| it.end()))?;
    let end = function.file().line_at(above.end()).end;
    let rest = function.file().slice(Span::new(above.end(), end)).trim();
    let text = lines.iter().flat_map(|line| ["\n", indent, line]).collect();
    (rest.is_empty() || rest.starts_with('#')).then_some((Span::at(end), text))
}

/// Removes a simple statement. Its comments stay, and `pass` takes its place if its block would be empty.
pub fn remove_statement(fix: Fix, statement: Node) -> Fix {
    let file: &File = statement.file();
    let (first, last) = (file.line_at(statement.start()), file.line_at(statement.end()));
    let rest = file.slice(Span::new(statement.end(), last.end));
    let alone = statement.parent().is_some_and(|block| block.is("block") && block.parts().count() == 1);
    let up_to = |text: &str| Span::new(statement.start(), last.end - text.len() as u32);
    match rest.trim_start().strip_prefix(';').map(str::trim_start) {
        _ if alone => fix.replace(statement, "pass"),
        Some(next) if !next.is_empty() && !next.starts_with('#') => fix.delete(up_to(next)),
        _ if statement.indent().is_none() => fix.replace(statement, "pass"),
        next => match next.unwrap_or(rest.trim_start()) {
            "" => fix.delete(Span::new(first.start, (last.end + 1).min(file.text().len() as u32))),
            comment => fix.delete(up_to(comment)),
        },
    }
}
