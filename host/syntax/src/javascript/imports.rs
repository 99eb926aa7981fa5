//! Finds or adds an import on behalf of an edit, in the file's own style.

use recoat_model::{Edit, Import, ImportUse, Span};

use super::entries::{Entry, bare, entries, required};
use super::is_function;
use crate::{Document, Language, Node, PlacedImport};

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
}

pub(crate) fn place_import(
    document: &Document,
    import: &Import,
    offset: u32,
    named: bool,
) -> Result<PlacedImport, String> {
    let is_plain = |c: char| !c.is_control() && !matches!(c, '"' | '\'' | '`' | '\\');
    let attribute = |key: &str| import.attributes.get(key).map(String::as_str);
    let mut words = import.name.as_deref().into_iter().chain(attribute("alias"));
    if import.module.is_empty() || !import.module.chars().all(is_plain) || !words.all(is_identifier) {
        return Err(format!("`{}` is not a name that JavaScript can import", import.module));
    }
    let (text, names) = (document.text(), document.names());
    let (all, place) = (entries(document.tree(), text), document.tree().node_at(offset));
    let is_type = attribute("type").is_some();
    let wants_namespace = attribute("namespace").is_some();
    let reaches = |entry: &Entry| {
        let local = entry.bound.text(text);
        let number = names.resolve(entry.bound.id());
        let is_visible = number == names.lookup(local, place.id()) && precedes(entry, place);
        let usable = entry.module == bare(&import.module)
            && (is_type || !entry.is_type)
            && (is_visible || !named)
            && names.binding(number?)?.qualified().is_some();
        match import.name.as_deref().filter(|_| entry.is_namespace()) {
            _ if !usable => None,
            Some(name) => Some(format!("{local}.{name}")),
            None if wants_namespace && !entry.is_namespace() => None,
            None => (entry.name == import.name.as_deref()).then(|| local.to_owned()),
        }
    };
    // A name of its own reads better than a member of a namespace.
    let reached = all.iter().filter_map(|entry| Some((entry, reaches(entry)?)));
    if let Some((entry, name)) = reached.min_by_key(|(entry, _)| entry.name.is_none()) {
        return Ok(PlacedImport { name, source: Some(ImportUse::Present(entry.item.span())) });
    }

    let local = free_name(document, import);
    let style = Style::of(document, &all);
    let Style { quote, end, pad, .. } = style;
    let source = format!("{quote}{}{quote}", import.module);
    let renamed = |joint: &str| match import.name.as_deref() {
        Some(name) if name == local => format!("{{{pad}{name}{pad}}}"),
        Some(name) => format!("{{{pad}{name}{joint}{local}{pad}}}"),
        None => local.clone(),
    };
    let statement = match style.keyword.filter(|_| !is_type) {
        Some(keyword) => format!("{keyword} {} = require({source}){end}", renamed(": ")),
        None => {
            let kind = if is_type { "type " } else { "" };
            let star = if wants_namespace && import.name.is_none() { "* as " } else { "" };
            format!("import {kind}{star}{} from {source}{end}", renamed(" as "))
        }
    };
    let beside = [Some(bare(&import.module)), attribute("beside")];
    let edit = insertion(document, &all, &beside, &statement);
    Ok(PlacedImport { name: local, source: Some(ImportUse::Added(edit)) })
}

/// Whether the import has surely run by the time the code at `place` does.
fn precedes(entry: &Entry, place: Node) -> bool {
    let statement = entry.statement;
    let is_at_top = statement.parent().is_some_and(|parent| parent.parent().is_none());
    !entry.is_require()
        || (entry.item.span().end <= place.span().start
            && statement.parent().is_some_and(|it| it.holds(place)))
        || (is_at_top && place.lineage().any(is_function))
}

/// A name that the file has nowhere, so that every edit in it settles on the same one.
fn free_name(document: &Document, import: &Import) -> String {
    let words = import.module.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let module: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let alias = import.attributes.get("alias").cloned();
    let of_module = || {
        let name = module.get(..1).unwrap_or_default().to_lowercase() + module.get(1..).unwrap_or_default();
        if is_identifier(&name) { name } else { format!("_{name}") }
    };
    let first = import.name.clone().or(alias.clone()).unwrap_or_else(of_module);
    // A suffix keeps the capital of a component and the `use` of a hook.
    let second =
        alias.or(import.name.as_ref().map(|name| format!("{name}{module}"))).unwrap_or(first.clone());
    let numbered = (2..).map(|number| format!("{second}{number}"));
    let is_free = |name: &String| document.names().bindings.iter().all(|binding| binding.name != *name);
    [first, second.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}

#[derive(Clone, Copy)]
struct Style {
    /// What declares a `require`. `None` in an ES module.
    keyword: Option<&'static str>,
    quote: char,
    end: &'static str,
    /// What stands just inside braces.
    pad: &'static str,
}

impl Style {
    fn of(document: &Document, all: &[Entry]) -> Self {
        let (text, root) = (document.text(), document.tree().root());
        let first = |kinds: &[&str]| root.subtree().find(|node| kinds.contains(&node.kind()));
        let is_module =
            root.parts().any(|node| matches!(node.kind(), "import_statement" | "export_statement"))
                || (all.is_empty()
                    && (document.language() != Language::JavaScript || first(&["jsx_element"]).is_some()));
        let model = all.iter().find(|entry| entry.is_require() != is_module).map(|entry| entry.statement);
        let model =
            model.or_else(|| first(&["lexical_declaration", "variable_declaration", "expression_statement"]));
        let string =
            model.into_iter().chain([root]).flat_map(Node::subtree).find(|node| node.kind() == "string");
        let braces = first(&["named_imports"]).or_else(|| first(&["object_pattern", "export_clause"]));
        let is_tight = braces.is_some_and(|it| !it.text(text)[1..].starts_with([' ', '\n', '}']));
        let is_old = model.is_some_and(|statement| statement.kind() == "variable_declaration");
        Self {
            keyword: (!is_module).then_some(if is_old { "var" } else { "const" }),
            quote: if string.is_some_and(|it| it.text(text).starts_with('\'')) { '\'' } else { '"' },
            end: if model.is_none_or(|it| it.text(text).ends_with(';')) { ";" } else { "" },
            pad: if is_tight { "" } else { " " },
        }
    }
}

fn is_directive(node: Node) -> bool {
    node.kind() == "hash_bang_line"
        || (node.kind() == "expression_statement" && node.parts().all(|part| part.kind() == "string"))
}

/// The statements at the top of the file that only load modules. What is added among them is in
/// time for all the code below.
pub(super) fn heading<'a>(document: &'a Document) -> Vec<Node<'a>> {
    let is_load = |node: Node| {
        let inner = std::iter::successors(Some(node), |node| node.field("object"));
        inner.last().and_then(|node| required(node, document.text())).is_some()
    };
    let only_loads = |node: &Node| match node.kind() {
        "import_statement" => true,
        "expression_statement" => node.parts().all(is_load),
        "lexical_declaration" | "variable_declaration" => {
            node.parts().all(|part| part.field("value").is_some_and(is_load))
        }
        _ => false,
    };
    document.tree().root().parts().skip_while(|node| is_directive(*node)).take_while(only_loads).collect()
}

/// Below the import of a module in `beside`, or else below the packages, which come before a project's own files.
fn insertion(document: &Document, all: &[Entry], beside: &[Option<&str>], statement: &str) -> Edit {
    let (text, lines, heading) = (document.text(), document.lines(), heading(document));
    let at = |offset: u32, text: String| Edit { span: Span::empty(offset), text };
    let after = |node: Node| {
        let line = lines.span(lines.line(node.span().end));
        let rest = text[node.span().end as usize..line.end as usize].trim();
        if !(rest.is_empty() || rest.starts_with("//")) {
            at(node.span().end, format!("\n{statement}\n"))
        } else if text[line.range()].ends_with('\n') {
            at(line.end, format!("{statement}\n"))
        } else {
            at(line.end, format!("\n{statement}"))
        }
    };
    let last = |wanted: &dyn Fn(&str) -> bool| {
        all.iter()
            .rfind(|entry| wanted(entry.module) && heading.contains(&entry.statement))
            .map(|it| it.statement)
    };
    let neighbour = beside.iter().flatten().find_map(|module| last(&|other| other == *module));
    let top = || document.tree().root().parts();
    let directive = || top().take_while(|node| is_directive(*node)).last();
    let above = neighbour.or_else(|| last(&|module| !module.starts_with('.'))).or(heading.last().copied());
    if let Some(node) = above.or_else(directive) {
        return after(node);
    }
    // A comment that opens the file may hold a pragma, which must stay first.
    let root = document.tree().root();
    match root.children().next().filter(|node| node.kind() == "comment") {
        Some(first) => {
            let touches = |a: &Node, b: &Node| {
                b.kind() == "comment" && lines.line(b.span().start) <= lines.line(a.span().end) + 1
            };
            let children: Vec<Node> = root.children().collect();
            let block = children.chunk_by(touches).next().and_then(<[Node]>::last).copied().unwrap_or(first);
            let is_docs = top()
                .next()
                .is_some_and(|code| lines.line(code.span().start) == lines.line(block.span().end) + 1);
            let has_pragma =
                ["@flow", "@jsx", "-environment", "@ts-", "eslint-disable ", "<reference", "opyright"]
                    .iter()
                    .any(|word| text[..block.span().end as usize].contains(word));
            if is_docs && !has_pragma { at(0, format!("{statement}\n\n")) } else { after(block) }
        }
        None => at(0, format!("{statement}\n\n")),
    }
}
