use recoat_upgrades::prelude::*;

use crate::since;

rule! {
    /// Finds tags and filters in templates that Django has removed.
    ///
    /// The libraries `staticfiles` and `admin_static` went in version 3, `ifequal` and `ifnotequal` in 4, and `length_is`
    /// in 5.1.
    ///
    /// ```python
    /// # file: templates/cart.html
    /// {% load i18n staticfiles %}
    /// {% ifequal count 0 %}Empty{% endifequal %}
    /// ```
    ///
    /// ```python
    /// # file: templates/cart.html
    /// {% load i18n static %}
    /// {% if count == 0 %}Empty{% endif %}
    /// ```
    ///
    /// It reads the files in any `templates` folder, and templates in Python's strings.
    id: "template-tags",
    tags: &["deprecation"],
    files: &["**/*.py", "**/templates/**/*.{html,htm,txt,xml,svg,md,email,js}"],
    kinds: &["text", "string_content"],
    words: &["staticfiles", "admin_static", "ifequal", "ifnotequal", "length_is"],
}

/// A word of a tag, and where it is.
#[derive(Clone, Copy)]
struct Word {
    text: &'static str,
    span: Span,
}

fn check(node: Node) -> Vec<Finding> {
    let (text, mut findings, mut open) = (node.text(), Vec::new(), Vec::new());
    for (at, _) in text.match_indices("{%") {
        let Some((inside, _)) = text[at + 2..].split('\n').next().and_then(|line| line.split_once("%}"))
        else {
            continue;
        };
        let words = words(inside, node.start() + at as u32 + 2);
        match (words.first().map(|word| word.text), &words[..]) {
            (Some("load"), [_, names @ ..]) => {
                findings.extend(names.iter().filter_map(|name| old_library(*name)))
            }
            (Some("ifequal" | "ifnotequal"), [tag, left, _]) => open.push((*tag, *left)),
            (Some("endifequal" | "endifnotequal"), [end]) => {
                findings.extend(open.pop().and_then(|(tag, left)| comparison(tag, left, *end)))
            }
            (Some("if" | "elif"), _) => findings.extend(words.iter().filter_map(|word| length_is(*word))),
            _ => {}
        }
    }
    findings
}

/// Splits at spaces that are outside quotes.
fn words(inside: &'static str, start: u32) -> Vec<Word> {
    let mut quote = None;
    let is_gap = |letter: char| {
        quote = match quote {
            None if matches!(letter, '"' | '\'') => Some(letter),
            Some(open) if open == letter => None,
            same => same,
        };
        quote.is_none() && letter.is_whitespace()
    };
    let word = |text: &'static str| {
        let offset = start + (text.as_ptr().addr() - inside.as_ptr().addr()) as u32;
        Word { text, span: Span::new(offset, offset + text.len() as u32) }
    };
    inside.split(is_gap).filter(|text| !text.is_empty()).map(word).collect()
}

fn old_library(name: Word) -> Option<Finding> {
    let finding = Finding::new(name.span, format!("there is no library `{}`", name.text))
        .fix(Fix::safe("Load `static`").replace(name.span, "static"));
    matches!(name.text, "staticfiles" | "admin_static").then(|| since("3").removed(finding))?
}

fn comparison(tag: Word, left: Word, end: Word) -> Option<Finding> {
    let operator = if tag.text == "ifequal" { " ==" } else { " !=" };
    let fix = Fix::safe("Use `if`")
        .replace(tag.span, "if")
        .insert_after(left.span, operator)
        .replace(end.span, "endif");
    since("4").removed(Finding::new(tag.span, format!("there is no tag `{}`", tag.text)).fix(fix))
}

fn length_is(word: Word) -> Option<Finding> {
    let (value, count) = word.text.split_once("|length_is:")?;
    let number =
        Some(count.trim_matches(['"', '\''])).filter(|number| number.parse::<u32>().is_ok()).unwrap_or(count);
    let fix = Fix::safe("Compare the `length`").replace(word.span, format!("{value}|length == {number}"));
    since("5.1").removed(
        Finding::new(word.span, "there is no filter `length_is`")
            .fixes((!count.contains('|')).then_some(fix)),
    )
}
