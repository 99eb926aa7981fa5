//! Does without an import that has no successor, where the file shows that it can, and adds one that is now needed.

use recoat_model::{Edit, FileEdits, Import, Span};
use recoat_syntax::Node;

use crate::code::{File, Imported, callee_of, without_item};
use crate::repair::{Remedy, Repair};

const UNUSED: Remedy = Remedy {
    rule: "unused-import",
    title: "Remove the import",
    reason: "It is gone, and the file does not use it.",
};
const VANISHED: Remedy = Remedy {
    rule: "vanished-class",
    title: "Stop testing for it",
    reason: "It is gone, so nothing is of this class, and the file only lists it among others.",
};
const OPTIONAL: Remedy = Remedy {
    rule: "optional-import",
    title: "Fall back to `None`",
    reason: "It is gone, and the file already lets it be `None`.",
};

const SUBMODULE: Remedy = Remedy {
    rule: "submodule-import",
    title: "Import the module",
    reason: "Its package no longer imports it.",
};

/// Imports the module that an attribute stands for, below the import that the attribute relies on.
pub fn import_submodule(file: &File, attribute: Node, module: &str) -> Option<Repair> {
    let head = attribute.subtree().find(|node| node.kind() == "identifier")?;
    let bound = file.document.tree().node(file.binding(head)?.definitions.first()?.node)?;
    let (indent, end) = own_line(file, file.imports(bound.lineage()).first()?.statement)?;
    let edits = vec![Edit { span: Span::empty(end), text: format!("\n{indent}import {module}") }];
    let subject = format!("the module `{module}`");
    SUBMODULE.at(file, attribute.span(), subject, FileEdits { edits, ..FileEdits::default() })
}

/// The indent of a statement that shares its lines with no other, and where the last of them ends.
fn own_line<'a>(file: &'a File, statement: Node) -> Option<(&'a str, u32)> {
    let (text, lines, span) = (file.document.text(), file.document.lines(), statement.span());
    let indent = &text[lines.span(lines.line(span.start)).start as usize..span.start as usize];
    let rest = text[span.end as usize..].lines().next().unwrap_or_default();
    (indent.trim().is_empty() && !rest.trim_start().starts_with(';'))
        .then_some((indent, span.end + rest.len() as u32))
}

/// `gone` are items of one statement. `is_shared` says whether another file may import a variable from this one.
pub fn repair(file: &File, gone: &[Imported], is_shared: impl Fn(&str) -> bool) -> Option<Repair> {
    let first = gone.first()?;
    let removal =
        gone.iter().all(|import| !is_shared(file.text(import.bound))).then(|| uses_removed(file, gone));
    let (remedy, edits) = match removal.flatten() {
        Some(edits) if edits.edits.is_empty() => (UNUSED, edits),
        Some(edits) => (VANISHED, edits),
        None => (OPTIONAL, made_optional(file, gone)?),
    };
    let names: Vec<String> = gone.iter().map(|import| format!("`{}`", import.full_name())).collect();
    remedy.at(file, first.statement.span(), names.join(", "), edits)
}

/// `None` unless every use is one of several classes in a test of a class or in a union.
fn uses_removed(file: &File, gone: &[Imported]) -> Option<FileEdits> {
    let mut edits = Vec::new();
    for import in gone {
        let binding = file.binding(import.bound).filter(|binding| binding.definitions.len() == 1)?;
        for id in &binding.uses {
            edits.push(without_class(file, file.document.tree().node(*id)?)?);
        }
    }
    let drop = |import: &Imported| Import {
        module: import.module.clone(),
        name: import.name.clone(),
        ..Import::default()
    };
    Some(FileEdits { edits, drops: gone.iter().map(drop).collect(), ..FileEdits::default() })
}

fn without_class(file: &File, class: Node) -> Option<Edit> {
    let item = class.parent().filter(|parent| parent.kind() == "type").unwrap_or(class);
    let list = item.parent()?;
    let is_union = |name: Option<Node>| name.is_some_and(|name| file.word(name) == "Union");
    let (whole, items): (Node, Vec<Node>) = match list.kind() {
        "tuple" if is_list_of_classes(file, list) => (list, list.parts().collect()),
        "subscript" if is_union(list.field("value")) => (list, list.parts().skip(1).collect()),
        "type_parameter" if is_union(list.parent()?.parts().next()) => {
            (list.parent()?, list.parts().collect())
        }
        _ => return None,
    };
    match items[..] {
        _ if items.len() < 2 || file.text(whole).contains('#') => None,
        [first, second] => Some(Edit {
            span: whole.span(),
            text: file.text(if first == item { second } else { first }).into(),
        }),
        _ => without_item(&items, item),
    }
}

fn is_list_of_classes(file: &File, tuple: Node) -> bool {
    let mut outer = tuple.lineage().skip(1).skip_while(|node| node.kind() == "as_pattern");
    match outer.next() {
        Some(list) if list.kind() == "argument_list" => {
            let callee = outer.next().and_then(callee_of).map(|callee| file.text(callee));
            matches!(callee, Some("isinstance" | "issubclass")) && list.parts().nth(1) == Some(tuple)
        }
        other => other.is_some_and(|clause| clause.kind() == "except_clause"),
    }
}

/// `None` unless the file gives the variable `None` elsewhere, so that its users expect that.
fn made_optional(file: &File, gone: &[Imported]) -> Option<FileEdits> {
    let [Imported { statement, bound, .. }] = gone else { return None };
    let (text, tree) = (file.document.text(), file.document.tree());
    let mut values =
        file.binding(*bound)?.definitions.iter().filter_map(|definition| tree.node(definition.value?));
    let is_alone = file.imports([*statement]).len() == 1;
    let is_tried = statement.lineage().nth(2).is_some_and(|outer| outer.kind() == "try_statement");
    let (indent, end) = own_line(file, *statement)?;
    if !values.any(|value| value.kind() == "none") || !is_alone || is_tried {
        return None;
    }
    let inner = format!("{indent}{}", if text.contains("\n\t") { "\t" } else { "    " });
    let fallback = format!("\n{indent}except ImportError:\n{inner}{} = None", file.text(*bound));
    let edits = vec![
        Edit { span: Span::empty(statement.span().start), text: format!("try:\n{inner}") },
        Edit { span: Span::empty(end), text: fallback },
    ];
    Some(FileEdits { edits, ..FileEdits::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(text: &str) -> Option<String> {
        let file = File::of("a.py", text);
        Some(repair(&file, &file.imports(file.nodes())[..1], |_| false)?.applied_to(text))
    }

    #[test]
    fn a_class_leaves_the_lists_that_hold_others() {
        let code = |first: &str, second: &str| {
            format!("from acme import Old\ndef f(x: {first}):\n    return isinstance(x, {second})\n")
        };
        assert_eq!(
            repaired(&code("Union[str, Old, int]", "(Old, int)")),
            Some(code("Union[str, int]", "int"))
        );
        assert_eq!(repaired(&code("Union[Old, int]", "(Old, int, str)")), Some(code("int", "(int, str)")));
    }

    #[test]
    fn a_real_use_keeps_the_import() {
        for usage in ["Old()", "isinstance(x, Old)", "isinstance((Old, 1), tuple)", "pair = (Old, int)"] {
            assert_eq!(repaired(&format!("from acme import Old\n{usage}\n")), None, "{usage}");
        }
    }

    #[test]
    fn an_import_that_may_be_none_gets_a_fallback() {
        assert_eq!(
            repaired("if new:\n    from acme import x as y  # why\nelse:\n    y = None\n").as_deref(),
            Some(
                "if new:\n    try:\n        from acme import x as y  # why\n    except ImportError:\n        \
                 y = None\nelse:\n    y = None\n"
            )
        );
    }
}
