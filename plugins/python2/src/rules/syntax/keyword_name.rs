use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::keywords::{self, WORDS};

rule! {
    /// Finds `async`, `await` and `nonlocal` as names, which Python 3 reserves.
    ///
    /// Each gets an underscore, in every file alike. So does a string that stands for the name: in
    /// `__all__`, `__slots__`, a call like `getattr`, or a look-up in `**kwargs`.
    ///
    /// ```python2
    /// def send(message, async=False):
    ///     message.async = async
    ///
    /// send(note, async=True)
    /// ```
    ///
    /// ```python
    /// def send(message, async_=False):
    ///     message.async_ = async_
    ///
    /// send(note, async_=True)
    /// ```
    ///
    /// A keyword argument that is only a key, or that no function of the project declares, keeps its
    /// spelling as `**{"async": value}`. A module of the project with such a name must be renamed by hand first.
    id: "keyword-name",
    known_as: &["W606"],
    risk: "Code outside the project, and names built when the program runs, still use the old spelling.",
    severity: Severity::Error,
    kinds: &["module"],
    words: &["async", "await", "nonlocal"],
    survey: true,
    local: true,
}

fn check(module: Node) -> Vec<Finding> {
    // As a keyword, the word is in most modern code, which is no reason for a survey.
    let is_name = |word: &str| {
        let spells =
            |node: Node| node.text() == word && matches!(node.kind(), "identifier" | "string_content");
        module.subtree().filter(|node| (node.end() - node.start()) as usize == word.len()).any(spells)
    };
    let words = WORDS.into_iter().filter(|word| is_name(word) && keywords::is_unported(word));
    let words = words.inspect(|_| module.file().require_whole());
    words.flat_map(|word| findings(module, word)).collect()
}

fn findings(module: Node, word: &str) -> Vec<Finding> {
    let (new, message) = (keywords::renamed(word), format!("`{word}` is a keyword in Python 3"));
    let rename = || Fix::risky(format!("Rename to `{new}`")).required();
    let (mut found, mut places) = (Vec::new(), Vec::new());
    for node in module.subtree() {
        if let Some(literal) = Str::cast(node).filter(|it| it.body() == word && stands_for_name(node, word)) {
            places.push(literal.body_span());
        } else if node.is("identifier") && node.text() == word {
            match as_key(node) {
                Some(fix) => {
                    let other = rename().at_best(Grade::Speculative).replace(node, new.as_str());
                    found.push(Finding::new(node, &message).fixes([fix, other]));
                }
                None => places.push(node.span()),
            }
        }
    }
    let in_path = |node: &Node| node.text() == word && node.enclosing("dotted_name").is_some();
    if let (Some(path), Some(name)) = (keywords::file_named(word), module.subtree().find(in_path)) {
        let advice = format!("Rename `{word}` to `{new}` in the path {path}, then migrate again.");
        return vec![Finding::new(name, &message).advice(advice)];
    }
    // One fix for the file, so that no round sees a variable half renamed.
    let fix = places.iter().fold(rename(), |fix, place| fix.replace(*place, new.as_str()));
    found.extend(places.first().map(|first| Finding::new(*first, &message).fix(fix)));
    found
}

/// For a keyword argument whose spelling matters to something that is not renamed with it.
fn as_key(name: Node) -> Option<Fix> {
    let argument = name.fills("keyword_argument", "name")?;
    let (call, value) = (Call::cast(argument.parent()?.parent()?)?, argument.field("value")?);
    let makes_keys = call.callee.is_builtin("dict")
        || call.method().is_some_and(|it| matches!(it.name.text(), "format" | "update" | "substitute"));
    let precedes_star = call.list.parts().any(|it| it.is("list_splat") && it.start() > name.start());
    ((makes_keys || !keywords::is_parameter(name.text())) && !precedes_star).then(|| {
        let key = Span::new(name.start(), value.start());
        let fix = Fix::safe("Pass it in a dictionary").required();
        fix.replace(key, format!("**{{\"{}\": ", name.text())).insert_after(value, "}")
    })
}

fn stands_for_name(literal: Node, word: &str) -> bool {
    let is_kwargs = |node: Node| {
        let definitions =
            node.of_kind("identifier").and_then(Node::binding).map_or(&[][..], |it| &it.definitions);
        keywords::is_parameter(word)
            && definitions
                .iter()
                .any(|it| it.node.parent().is_some_and(|it| it.is("dictionary_splat_pattern")))
    };
    if let Some((call, index)) = Call::of_argument(literal) {
        return match index {
            0 => call.method().is_some_and(|it| is_kwargs(it.receiver)),
            _ => {
                index == 1
                    && matches!(call.callee.builtin(), Some("getattr" | "setattr" | "hasattr" | "delattr"))
            }
        };
    }
    let Some(parent) = literal.parent() else { return false };
    match parent.kind() {
        "subscript" => parent.field("value").is_some_and(is_kwargs),
        "comparison_operator" => literal.next_part().is_some_and(is_kwargs),
        _ => {
            let list =
                parent.parent().filter(|_| parent.field_name() == "right").and_then(|it| it.field("left"));
            list.is_some_and(|it| matches!(it.text(), "__all__" | "__slots__"))
        }
    }
}
