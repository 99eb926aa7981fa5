//! Gathers what a library says in prose of what replaces a name.

use recoat_syntax::Node;

use crate::python::code::{Reader, Term};
use crate::python::deprecations::{decorators, last_word, strings};
use crate::source::note;

/// A function or a decorator with one of these in its name tells of a change.
const TELLING_NAMES: [&str; 7] = ["deprecat", "warn", "renamed", "moved", "alias", "obsolete", "legacy"];
/// So does a paragraph of a docstring with one of these.
const TELLING_WORDS: [&str; 7] =
    ["deprecat", "renamed", "alias", "obsolete", "in favo", "superseded", "replaced by"];

pub(super) fn is_telling(name: &str) -> bool {
    let name = name.to_lowercase();
    TELLING_NAMES.iter().any(|word| name.contains(word))
}

impl<'a> Reader<'a> {
    pub fn docstring(&self, definition: Node<'a>) -> Option<&'a str> {
        let first = definition.field("body").unwrap_or(definition).parts().next()?;
        let string = first.parts().next().filter(|part| part.kind() == "string")?;
        Some(self.text(string).trim_start_matches(['r', 'u']).trim_matches(['"', '\'']))
    }

    /// Whether a node is a call such as `warnings.warn(...)`.
    pub fn is_telling_call(&self, node: Node) -> bool {
        let callee = node.field("function").filter(|_| node.kind() == "call");
        callee.is_some_and(|callee| is_telling(last_word(callee, self.document.text())))
    }

    /// What a definition's decorators, warnings and docstring say, apart from those of the definitions in it.
    pub fn remarks(&self, definition: Node<'a>) -> Vec<String> {
        let decorators = decorators(definition, self.document.text());
        let telling = decorators.iter().filter(|decorator| is_telling(decorator.word));
        let mut remarks: Vec<String> =
            telling.filter_map(|decorator| decorator.arguments).map(|list| self.prose(list)).collect();
        let mut waiting = vec![definition.field("body").unwrap_or(definition)];
        while let Some(node) = waiting.pop() {
            if self.is_telling_call(node) && (definition.kind() != "module" || is_statement(node)) {
                remarks.extend(node.field("arguments").map(|list| self.prose(list)));
            } else if node.kind() == "raise_statement" {
                let list = node.parts().next().and_then(|error| error.field("arguments"));
                let is_about_change = |said: &String| said.contains("removed") || tells_of_change(said);
                remarks.extend(list.map(|list| self.prose(list)).filter(is_about_change));
            } else {
                waiting.extend(node.parts().filter(|part| !part.kind().ends_with("_definition")));
            }
        }
        let docstring = self.docstring(definition).unwrap_or_default();
        let paragraphs: Vec<&str> = docstring.split("\n\n").collect();
        for (index, paragraph) in paragraphs.iter().enumerate().filter(|(_, text)| tells_of_change(text)) {
            // Sphinx's directive may have its text in the next paragraph.
            let is_heading = paragraph.trim().starts_with("..") && !paragraph.trim().contains('\n');
            let next = paragraphs.get(index + 1).filter(|_| is_heading);
            remarks.push(note(&format!("{paragraph} {}", next.unwrap_or(&""))));
        }
        remarks
    }

    pub fn history(&self, definition: Node<'a>) -> Vec<String> {
        let entries = self.docstring(definition).unwrap_or_default().split(".. versionchanged::").skip(1);
        entries.map(|entry| note(entry.split(".. ").next().unwrap_or(entry))).collect()
    }

    /// The arguments of a call as one sentence, with backticks around each that is a bare name.
    pub fn prose(&self, arguments: Node<'a>) -> String {
        let said = |argument: Node<'a>| {
            let value =
                argument.field("value").filter(|_| argument.kind() == "keyword_argument").unwrap_or(argument);
            let written = strings(self.document, value);
            match value.kind() {
                "dictionary" => self.text(value).to_owned(),
                "identifier" | "attribute" if written.is_empty() && !self.text(value).contains("Warning") => {
                    format!("`{}`", self.text(value))
                }
                _ if written.is_empty() || written.contains(' ') => {
                    // The names that a message formats into itself follow it.
                    let filled =
                        value.field("right").or(value.field("arguments")).map(|rest| self.text(rest));
                    format!("{written} {}", filled.unwrap_or_default())
                }
                _ => format!("`{written}`"),
            }
        };
        note(&arguments.parts().map(said).collect::<Vec<_>>().join(" "))
    }

    /// What surrounds a string that is one word, where that may be how the module offers or retires the name: an entry
    /// of a table, an arm of `__getattr__`, or a call that registers it.
    pub fn mention(&self, string: Node<'a>) -> Option<String> {
        let parent = string.parent()?;
        let in_getattr = || {
            let name =
                |outer: Node<'a>| outer.field("name").filter(|_| outer.kind() == "function_definition");
            string.lineage().filter_map(name).any(|name| self.text(name) == "__getattr__")
        };
        let is_at_top = || !string.lineage().any(|outer| outer.kind() == "function_definition");
        if parent.kind() == "pair" && string.field_name() == "key" && (is_at_top() || in_getattr()) {
            let value = parent.field("value")?;
            let is_word = matches!(value.kind(), "identifier" | "attribute");
            return Some(if is_word { format!("`{}`", self.text(value)) } else { note(self.text(value)) });
        }
        if parent.kind() == "argument_list" && parent.parent().is_some_and(|call| self.is_telling_call(call))
        {
            return is_at_top().then(|| self.prose(parent));
        }
        let arm =
            string.lineage().find(|outer| outer.field_name() == "condition").filter(|_| in_getattr())?;
        let body = arm.parent()?.field("consequence")?;
        let said = body.subtree().filter_map(|node| match node.kind() {
            "call" if self.is_telling_call(node) => Some(self.prose(node.field("arguments")?)),
            "raise_statement" => Some(self.prose(node.parts().next()?.field("arguments")?)),
            "return_statement" => match &self.code(node.parts().next()?)?[..] {
                [Term::Global(name)] => Some(format!("Use `{name}`.")),
                _ => None,
            },
            _ => None,
        });
        Some(said.collect::<Vec<_>>().join(" "))
    }
}

fn is_statement(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == "expression_statement")
}

fn tells_of_change(text: &str) -> bool {
    let text = text.to_lowercase();
    TELLING_WORDS.iter().any(|word| text.contains(word))
}
