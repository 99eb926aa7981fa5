use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Precedence, Str, target};

use crate::regex;

rule! {
    /// Finds a global flag such as `(?i)` that is not at the start of its regular expression.
    ///
    /// It used to apply to the whole pattern wherever it stood. Since Python 3.11 it is an error, often on import.
    ///
    /// ```python
    /// import re
    ///
    /// COMMENT = re.compile(r"/\*.*?\*/(?s)")
    /// RULES = [(r"(?:%s)\b(?i)" % "|".join(KEYWORDS), "keyword")]
    /// ```
    ///
    /// ```python
    /// import re
    ///
    /// COMMENT = re.compile(r"(?s)/\*.*?\*/")
    /// RULES = [(r"(?i)(?:%s)\b" % "|".join(KEYWORDS), "keyword")]
    /// ```
    ///
    /// The pattern may be concatenated or formatted, and need not be near a call of `re`. A piece that starts with
    /// a flag, and that a variable carries into the middle of a longer pattern, gets a group of its own, `(?i:...)`,
    /// and the longer pattern gets the flag, which applied to all of it.
    id: "regex-flags",
    risk: "A pattern that is far from any call of `re` may be meant for another engine, where a flag applies only \
           from its place onwards.",
    tags: &["deprecation"],
    kinds: &["string"],
    triggers: &["(?a", "(?i", "(?L", "(?m", "(?s", "(?u", "(?x"],
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let literal = Str::cast(node).filter(|it| it.body().contains("(?") && target() >= (3, 6))?;
    let run = node.parent().filter(|it| it.is("concatenated_string")).unwrap_or(node);
    let (file, body) = (node.file(), literal.body_span());
    let mut groups = regex::flag_groups(&Str::all(run)?);
    groups.retain(|it| body.start <= it.start && it.end <= body.end);
    let whole = whole_pattern(node);
    let first = leftmost(whole);
    let mut front = body.start;
    while first == node && groups.first().is_some_and(|it| it.start == front) {
        front = groups.remove(0).end;
    }
    let Some(&place) = groups.first() else { return embedded(literal, whole, Span::new(body.start, front)) };
    let call = consumer(whole);
    let is_direct = call.is_some_and(|it| regex::function(it).is_some());
    let is_verbose =
        call.is_some_and(|it| it.list.text().contains("re.X") || it.list.text().contains("VERBOSE"));
    let follows_blanks = first == node && file.slice(Span::new(front, place.start)).trim().is_empty();
    if (is_verbose && follows_blanks) || !(is_direct || is_pattern(literal, whole)) {
        return None;
    }
    let flags: String = groups.iter().map(|it| file.slice(*it)).collect();
    let fix = Fix::new(if is_direct { Grade::Safe } else { Grade::Risky }, "Move the flag to the start");
    let joint = node
        .previous_part()
        .filter(|_| run != node || node.parent().is_some_and(|it| it.child("+").is_some()));
    let fix = match joint.filter(|_| flags == literal.body() && !whole.has_comment()) {
        Some(previous) => fix.delete(Span::new(previous.end(), node.end())),
        None => groups.iter().fold(fix, |fix, group| fix.delete(*group)),
    };
    Some(finding(place, put_first(fix, whole, literal, &flags)))
}

/// Puts flags at the start of a whole pattern, in the quotes of `like`. `None` if that would need parentheses.
fn put_first(fix: Fix, whole: Node, like: Str, flags: &str) -> Option<Fix> {
    if let Some(first) = Str::cast(leftmost(whole)) {
        return Some(fix.insert_before(Span::at(first.body_span().start), flags));
    }
    let (prefix, quote) = (if like.is_bytes() { "b" } else { "" }, &like.quote[..1]);
    (!Precedence::Sum.needs_parentheses_at(whole))
        .then(|| fix.insert_before(whole, format!("{prefix}{quote}{flags}{quote} + ")))
}

fn finding(place: Span, fix: Option<Fix>) -> Finding {
    let is_error = target() >= (3, 11);
    let fix = fix.map(|fix| fix.required_if(is_error).symptoms(&["global flags not at the start"]));
    Finding::new(place, "since Python 3.11, a global flag must come first in its pattern")
        .severity(if is_error { Severity::Error } else { Severity::Warning })
        .fixes(fix)
}

/// The largest expression that joins or formats this piece into one string.
fn whole_pattern(piece: Node) -> Node {
    let outer = |node: &Node| {
        let parent = node.parent()?;
        let formats = |it: &Node| it.child("%").is_some() && it.field("left").and_then(Str::all).is_some();
        match parent.kind() {
            "concatenated_string" | "parenthesized_expression" => Some(parent),
            "binary_operator" if parent.child("+").is_some() || formats(&parent) => Some(parent),
            "tuple" => parent.fills("binary_operator", "right").filter(formats),
            "attribute" => {
                Method::of_receiver(*node).filter(|it| it.name.text() == "format").map(|it| it.call.node)
            }
            _ => None,
        }
    };
    std::iter::successors(Some(piece), outer).last().unwrap_or(piece)
}

/// The piece that supplies a pattern's first characters.
fn leftmost(whole: Node) -> Node {
    let inner = |node: &Node| match node.kind() {
        "concatenated_string" | "parenthesized_expression" => node.parts().next(),
        "binary_operator" if node.child("+").or_else(|| node.child("%")).is_some() => node.field("left"),
        _ => Method::cast(*node).filter(|it| it.name.text() == "format").map(|it| it.receiver),
    };
    std::iter::successors(Some(whole), inner).last().unwrap_or(whole)
}

fn consumer(whole: Node) -> Option<Call> {
    Call::of_argument(whole).filter(|(_, index)| *index == 0).map(|(call, _)| call)
}

/// Whether a string that is not handed straight to `re` is a pattern, and not prose or data about patterns.
fn is_pattern(literal: Str, whole: Node) -> bool {
    let is_inspected =
        whole.parent().is_some_and(|it| matches!(it.kind(), "expression_statement" | "comparison_operator"));
    let callee = Call::of_argument(whole).map_or("", |(call, _)| call.callee.text());
    let is_data = callee.starts_with("regex.")
        || [".replace", "with", "Equal", "print"].iter().any(|it| callee.ends_with(it));
    let text = whole.file().text();
    let uses_re = text.contains("import re\n") || text.contains("re.compile");
    let looks_like_one = literal.is_raw() || whole.text().contains(['\\', '[', '*', '^', '$', '|']);
    !is_inspected && !is_data && (looks_like_one || uses_re) && (uses_re || !text.contains("import regex"))
}

/// A literal that starts with `flags`, where its variable puts it in the middle of another pattern.
fn embedded(literal: Str, whole: Node, flags: Span) -> Option<Finding> {
    let target = whole.fills("assignment", "right").filter(|_| flags.start < flags.end)?.field("left")?;
    let file = whole.file();
    let is_inside = |usage: &Node| {
        let outer = whole_pattern(*usage);
        let is_only_template =
            outer.field("left").and_then(Str::cast).is_some_and(|it| it.body().starts_with("%s"));
        leftmost(outer) != *usage && !is_only_template && consumer(outer).and_then(regex::function).is_some()
    };
    let uses = &target.of_kind("identifier")?.binding()?.uses;
    uses.iter().find(|it| is_inside(it))?;
    let letters: String = file.slice(flags).chars().filter(char::is_ascii_alphabetic).collect();
    // In a verbose pattern, the last line may be a comment.
    let ends_in_comment =
        letters.contains('x') && literal.body().rsplit('\n').next().is_some_and(|it| it.contains('#'));
    // A group would also confine an alternative that used to reach the piece's neighbours.
    let can_group = !ends_in_comment && !whole.text().contains('|') && project::oldest_python() >= (3, 6);
    let last = Str::all(whole).and_then(|all| all.last().copied()).filter(|_| can_group);
    let fix = Fix::risky("Move the flag to the start of each pattern");
    let fix = match last {
        Some(last) => fix.replace(flags, format!("(?{letters}:")).insert_after(last.body_span(), ")"),
        None => fix.delete(flags),
    };
    // Where the piece stands alone, its group already covers the whole pattern.
    let needs_flag = |usage: &&Node| last.is_none() || whole_pattern(**usage) != **usage;
    let mut patterns: Vec<Node> = uses.iter().filter(needs_flag).map(|usage| whole_pattern(*usage)).collect();
    patterns.dedup();
    let fix = patterns
        .into_iter()
        .try_fold(fix, |fix, pattern| put_first(fix, pattern, literal, file.slice(flags)));
    Some(finding(flags, fix))
}
