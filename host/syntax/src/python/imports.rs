//! Finds and adds imports on behalf of edits.

use recoat_model::{Edit, Import, ImportUse, Span};

use super::scopes::squeezed;
use super::standard::is_standard;
use crate::{Document, Node, PlacedImport};

pub(super) fn is_import(node: Node) -> bool {
    matches!(node.kind(), "import_statement" | "import_from_statement" | "future_import_statement")
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// One item of an import statement.
pub(super) struct Entry<'a> {
    pub statement: Node<'a>,
    pub node: Node<'a>,
    /// The identifier that it binds.
    pub bound: Node<'a>,
    pub module: String,
    pub name: Option<String>,
    /// How code refers to what it imports.
    spelling: String,
}

pub(super) fn entries(document: &Document) -> Vec<Entry<'_>> {
    let text = document.text();
    let mut found = Vec::new();
    for statement in document.tree().root().subtree().filter(|node| is_import(*node)) {
        let from = statement.field("module_name").map(|module| squeezed(module, text));
        let from =
            from.or_else(|| (statement.kind() == "future_import_statement").then(|| "__future__".to_owned()));
        for node in statement.children().filter(|child| child.field_name() == "name") {
            let (imported, alias) = (node.field("name").unwrap_or(node), node.field("alias"));
            let Some(bound) = alias.or_else(|| imported.parts().next()) else { continue };
            let spelling = squeezed(alias.unwrap_or(imported), text);
            let imported = squeezed(imported, text);
            let (module, name) = from.clone().map_or((imported.clone(), None), |from| (from, Some(imported)));
            found.push(Entry { statement, node, bound, module, name, spelling });
        }
    }
    found
}

impl Entry<'_> {
    /// How code refers to `import` by way of this entry.
    fn reaches(&self, import: &Import) -> Option<String> {
        let whole = self.name.as_ref().map_or(self.module.clone(), |name| format!("{}.{name}", self.module));
        match &import.name {
            Some(_) if self.module == import.module && self.name == import.name => {
                Some(self.spelling.clone())
            }
            Some(name) if whole == import.module && whole != "__future__" => {
                Some(format!("{}.{name}", self.spelling))
            }
            None if whole == import.module => Some(self.spelling.clone()),
            _ => None,
        }
    }

    /// Whether `other` has already bound the same thing to the same name, in the same block.
    pub fn repeats(&self, other: &Entry) -> bool {
        (&other.module, &other.name, &other.spelling) == (&self.module, &self.name, &self.spelling)
            && other.statement.parent() == self.statement.parent()
            && other.node.span().end <= self.node.span().start
    }

    /// Whether another entry supplies what a use of the same package reads, as `import a.c` does for `a.c.f`.
    pub fn is_redundant_for(&self, usage: Node, all: &[Entry], text: &str) -> bool {
        let chain = usage.lineage().skip(1).take_while(|outer| outer.kind() == "attribute").last();
        let path = squeezed(chain.unwrap_or(usage), text);
        let is_plain = |entry: &Entry| entry.name.is_none() && entry.spelling == entry.module;
        let is_read = |entry: &Entry| format!("{path}.").starts_with(&format!("{}.", entry.module));
        // Where both lie on the path, the longer one brings the shorter along. A bare `a` may lead anywhere.
        let supplies = |other: &Entry| {
            is_plain(other)
                && is_read(other)
                && other.precedes(usage)
                && (!is_read(self) || other.module.len() > self.module.len())
        };
        is_plain(self) && chain.is_some() && all.iter().any(supplies)
    }

    /// Whether the import has surely run by the time the code at `place` does.
    fn precedes(&self, place: Node) -> bool {
        let Some(block) = self.statement.parent().filter(|block| block.holds(place)) else { return false };
        let deferred = place.lineage().take_while(|node| *node != block).any(|node| {
            node.field_name() == "body"
                && node.parent().is_some_and(|parent| parent.kind() == "function_definition")
        });
        self.statement.span().end <= place.span().start || (deferred && block.parent().is_none())
    }
}

pub(crate) fn place_import(
    document: &Document,
    import: &Import,
    offset: u32,
    named: bool,
) -> Result<PlacedImport, String> {
    let module_is_valid = import.module.trim_start_matches('.').split('.').all(is_identifier)
        || (import.name.is_some() && !import.module.is_empty() && import.module.chars().all(|c| c == '.'));
    if !module_is_valid || !import.name.as_deref().is_none_or(is_identifier) {
        return Err(format!("`{}` is not a name that Python can import", import.module));
    }
    // Text that is added at the end of a line belongs to that line's code, and so to its scope.
    let (before, after) = document.text().split_at_checked(offset as usize).unwrap_or_default();
    let ends_code = after.chars().next().is_none_or(char::is_whitespace)
        && before.ends_with(|c: char| !c.is_whitespace());
    let (names, place) = (document.names(), document.tree().node_at(offset - u32::from(ends_code)));
    if let (Some(name), "builtins") = (&import.name, import.module.as_str()) {
        if names.lookup(name, place.id()).is_none() {
            return Ok(PlacedImport { name: name.clone(), source: None });
        }
        let module = place_import(document, &Import { name: None, ..import.clone() }, offset, named)?;
        return Ok(PlacedImport { name: format!("{}.{name}", module.name), ..module });
    }

    for entry in entries(document) {
        let Some(name) = entry.reaches(import) else { continue };
        let number = names.resolve(entry.bound.id());
        let unshadowed = number == names.lookup(entry.bound.text(document.text()), place.id())
            && number
                .and_then(|number| names.binding(number))
                .is_some_and(|binding| binding.qualified().is_some());
        let at_top = entry.statement.parent().is_some_and(|parent| parent.parent().is_none());
        if if named { unshadowed && entry.precedes(place) } else { at_top } {
            return Ok(PlacedImport { name, source: Some(ImportUse::Present(entry.node.span())) });
        }
    }

    // A name is free if taking it changes nothing that the file already means by it.
    let wanted = import.name.as_deref().unwrap_or(&import.module);
    let root = wanted.split('.').next().unwrap_or(wanted);
    let meaning = import.name.as_ref().map_or(root.to_owned(), |name| format!("{}.{name}", import.module));
    let is_free = |name: &str| {
        let seen = [names.lookup(name, place.id()), names.lookup(name, 0)];
        let bound = seen.into_iter().flatten().filter_map(|number| names.binding(number));
        let unbound =
            names.bindings.iter().filter(|binding| binding.name == name && binding.definitions.is_empty());
        let builtin_in_use = unbound.into_iter().any(|binding| binding.kind == crate::BindingKind::Builtin);
        bound.into_iter().all(|binding| binding.qualified() == Some(&meaning))
            && (!builtin_in_use || import.attributes.contains_key("replaces-builtin"))
    };
    let alias = (named && !is_free(root)).then(|| {
        let base = format!("_{}", wanted.replace('.', "_"));
        let numbered = (2..).map(|n| format!("{base}{n}"));
        std::iter::once(base.clone()).chain(numbered).find(|name| is_free(name)).unwrap_or_default()
    });
    let mut statement = match &import.name {
        Some(name) => format!("from {} import {name}", import.module),
        None => format!("import {}", import.module),
    };
    if let Some(alias) = &alias {
        statement = format!("{statement} as {alias}");
    }
    let edit = insertion(document, &statement, &import.module);
    Ok(PlacedImport {
        name: alias.unwrap_or_else(|| wanted.to_owned()),
        source: Some(ImportUse::Added(edit)),
    })
}

/// Puts a statement below the docstring and the future imports, among the first imports.
fn insertion(document: &Document, statement: &str, module: &str) -> Edit {
    let (text, lines, is_future) = (document.text(), document.lines(), module == "__future__");
    let top: Vec<Node> = document.tree().root().parts().collect();
    let is_docstring = |node: &Node| {
        node.kind() == "expression_statement"
            && node.parts().all(|part| matches!(part.kind(), "string" | "concatenated_string"))
    };
    let docstring = usize::from(top.first().is_some_and(is_docstring));
    let preamble = docstring
        + top[docstring..].iter().take_while(|node| node.kind() == "future_import_statement").count();
    let imports: Vec<Node> = top[preamble..].iter().copied().take_while(|node| is_import(*node)).collect();
    let line_of = |offset: u32| lines.span(lines.line(offset));
    let at = |offset: u32, text: String| Edit { span: Span::empty(offset), text };
    let after = |node: Node| {
        let line = line_of(node.span().end);
        let rest = text[node.span().end as usize..line.end as usize].trim();
        if !(rest.is_empty() || rest.starts_with('#')) {
            at(node.span().end, format!("; {statement}"))
        } else if text[line.range()].ends_with('\n') {
            at(line.end, format!("{statement}\n"))
        } else {
            at(line.end, format!("\n{statement}"))
        }
    };

    if !is_future {
        // It joins its own package's paragraph, or else the first that is as standard as it is. Those are usually
        // sorted, plain ones first.
        let module_of =
            |node: &Node| node.field("module_name").or(node.field("name")).map_or("", |name| name.text(text));
        let package = |name: &str| name.split(['.', '_']).next().unwrap_or_default().to_owned();
        let is_kin = |node: &Node| !package(module).is_empty() && package(module_of(node)) == package(module);
        let is_alike = |node: &Node| {
            !module_of(node).starts_with('.') && is_standard(module_of(node)) == is_standard(module)
        };
        let paragraphs =
            || imports.chunk_by(|a, b| lines.line(b.span().start) <= lines.line(a.span().end) + 1);
        let paragraph = (paragraphs().find(|nodes| nodes.iter().any(is_kin)))
            .or_else(|| paragraphs().find(|nodes| nodes.iter().any(is_alike)))
            .or_else(|| paragraphs().next())
            .unwrap_or_default();
        let order = |text: &str| (text.starts_with("from"), text.to_lowercase());
        let earlier = paragraph.iter().take_while(|node| order(node.text(text)) < order(statement));
        if let Some(node) = earlier.last() {
            return after(*node);
        } else if let Some(first) =
            paragraph.first().filter(|node| line_of(node.span().start).start == node.span().start)
        {
            return at(first.span().start, format!("{statement}\n"));
        }
    }
    let next = top.get(preamble);
    if let Some(last) = preamble.checked_sub(1) {
        return after(top[last]);
    }
    // Comments that touch the first statement belong to it, unless they open the file.
    let first = next.map_or(lines.count(), |node| lines.line(node.span().start));
    let is_comment = |line: &u32| text[lines.span(*line).range()].starts_with('#');
    let above = (1..first).rev().take_while(is_comment).last().filter(|line| *line > 1);
    let offset = lines.span(above.unwrap_or(first)).start;
    let gap = if next.is_some_and(|node| !is_import(*node)) || is_future { "\n" } else { "" };
    at(offset, format!("{statement}\n{gap}"))
}
