use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Str};

use crate::percent::field::Field;
use crate::percent::operands;
use crate::percent::template::Template;
use recoat_sdk::python::classes::last_name;

rule! {
    /// Finds `%` formatting of a string literal, which an f-string says more plainly.
    ///
    /// An f-string puts each value where it appears, so the two cannot get out of step, and it does not
    /// mistake a tuple for several values.
    ///
    /// ```python
    /// def describe(name, items, price):
    ///     return "%r has %d items at %.2f" % (name, len(items), price)
    /// ```
    ///
    /// ```python
    /// def describe(name, items, price):
    ///     return f"{name!r} has {len(items)} items at {price:.2f}"
    /// ```
    ///
    /// | Form | Becomes | Grade if the type is unknown |
    /// |---|---|---|
    /// | `%r`, `%a`, `%8s` | `{x!r}`, `{x!a}`, `{x!s:>8}` | safe |
    /// | `%s` | `{x}`, or else `{x!s}` | risky, or else safe |
    /// | `%d`, `%x`, `%.2f` | `{x:d}`, `{x:x}`, `{x:.2f}` | risky |
    /// | One operand that is not in a tuple | as above | risky |
    ///
    /// Each is safe where the file shows the operand's type, which it cannot for a global that another file may
    /// set. There is no fix where a comment would be lost, a line would grow past 100 columns (79 if
    /// lines are joined), or the operand has
    /// a backslash, a `#` or quotes that cannot be swapped. A format with an operand that marks text for
    /// translation is not reported, nor is any while the project declares a Python older than 3.6.
    id: "percent-format",
    known_as: &["UP031"],
    risk: "`{x}` calls `__format__` where `%s` called `__str__`, which differs for some enums. `{x:d}` refuses \
           the float that `%d` cut short. A lone operand that is a tuple is no longer unpacked.",
    severity: Severity::Info,
    kinds: &["binary_operator"],
    local: true,
    triggers: &["\" %", "' %", "\"%", "'%", ") %", ")%", "  %", "\t%", "\n%", "\n %"],
    anchored: true,
}

const LONGEST_LINE: usize = 100;
/// For lines that are joined, whose author broke them to keep within a limit that may be this low.
const LONGEST_JOINED_LINE: usize = 79;

fn check(node: Node) -> Option<Finding> {
    node.field("operator").filter(|operator| operator.is("%"))?;
    let literals = Str::all(node.field("left")?)?;
    let is_other_kind = literals.iter().any(|it| it.is_bytes() || it.is_formatted());
    if project::oldest_python() < (3, 6) || is_other_kind || holds_message(node) {
        return None;
    }
    let finding = Finding::new(node, "`%` formatting is outdated");
    Some(match fixes(node, &literals) {
        Some(fixes) => finding.fixes(fixes),
        None => finding.advice("Use an f-string or `str.format`."),
    })
}

fn fixes(node: Node, literals: &[Str]) -> Option<Vec<Fix>> {
    let (left, right) = (node.field("left")?, node.field("right")?);
    let loses_comment = node.subtree().any(|it| it.is("comment") && it.start() >= left.end());
    if loses_comment || node.has_error() || must_stay(node) || may_be_bytes(node, literals) {
        return None;
    }
    let templates: Vec<Template> = literals.iter().map(|it| Template::parse(*it)).collect::<Option<_>>()?;
    let (placeholders, quotes): (Vec<_>, Vec<_>) = templates
        .iter()
        .flat_map(|it| it.placeholders().map(|placeholder| (placeholder, it.literal.quote)))
        .unzip();
    placeholders.first()?;
    let (operands, grade) = operands::pair(&placeholders, right)?;
    let field = |index: usize| Field::new(placeholders[index], operands[index], quotes[index]);
    let fields: Vec<Field> = (0..operands.len()).map(field).collect::<Option<_>>()?;

    let plain_grade = fields.iter().map(|field| field.grade).fold(grade, Grade::max);
    let exact: Option<Vec<&str>> = fields.iter().map(|field| field.exact.as_deref()).collect();
    // An f-string refuses a wrong type with `ValueError`.
    if exact.is_none() && catches_type_error(node) {
        return None;
    }
    let plain: Vec<&str> = fields.iter().map(|field| field.text.as_str()).collect();
    let mut fixes = vec![rewrite(Fix::new(plain_grade, "Use an f-string"), node, &templates, &plain)?];
    if let Some(exact) = exact.filter(|_| grade < plain_grade) {
        fixes.extend(rewrite(Fix::safe("Use an f-string with `!s`"), node, &templates, &exact));
    }
    Some(fixes)
}

/// Edits each literal apart, so that the layout and comments between them stay. `None` if a line gets too long.
fn rewrite(mut fix: Fix, node: Node, templates: &[Template], fields: &[&str]) -> Option<Fix> {
    let (file, left) = (node.file(), node.field("left")?);
    let lines = Span::new(file.line_at(node.start()).start, file.line_at(node.end()).end);
    let (mut fields, mut result, mut copied) = (fields.iter().copied(), String::new(), lines.start);
    for template in templates {
        let old = template.literal.node;
        let mut new = template.render(&mut fields);
        result.push_str(file.slice(Span::new(copied, old.start())));
        // In `return"%s" % x`, a prefix would join the keyword.
        if result.ends_with(char::is_alphanumeric) && !new.starts_with(['"', '\'']) {
            new.insert(0, ' ');
        }
        result.push_str(&new);
        copied = old.end();
        if new != old.text() {
            fix = fix.replace(old, new);
        }
    }
    result.extend([Span::new(copied, left.end()), Span::new(node.end(), lines.end)].map(|it| file.slice(it)));
    let longest = |text: &str| text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    let is_joined = result.lines().count() < file.slice(lines).lines().count();
    let limit = if is_joined { LONGEST_JOINED_LINE } else { LONGEST_LINE };
    let fits = longest(&result) <= limit.max(longest(file.slice(lines)));
    fits.then(|| match spare_parentheses(node) {
        Some(outer) => {
            fix.delete(Span::new(outer.start(), node.start())).delete(Span::new(left.end(), outer.end()))
        }
        None => fix.delete(Span::new(left.end(), node.end())),
    })
}

/// The parentheses of `("%s" % x).upper()`, and those that let it span lines. One literal needs neither.
fn spare_parentheses(node: Node) -> Option<Node> {
    let outer = node.parent()?.of_kind("parenthesized_expression")?;
    let before = node.file().slice(Span::new(0, outer.start()));
    let was_wrapped = node.text().contains('\n') && outer.text().len() == node.text().len() + 2;
    let is_spare = (was_wrapped
        || matches!(outer.parent()?.kind(), "attribute" | "binary_operator" | "subscript"))
        && node.field("left")?.is("string")
        && !outer.has_comment()
        && !before.ends_with(char::is_alphanumeric);
    is_spare.then_some(outer)
}

/// Whether the format is inside an f-string, is run only to see if it fails, or is a message to translate.
fn must_stay(node: Node) -> bool {
    let outer = node.wrapped();
    node.enclosing("interpolation").is_some()
        || outer.parent().is_some_and(|parent| parent.is("expression_statement"))
        || Call::of_argument(outer).is_some_and(|(call, _)| translates(call))
}

/// Whether an operand marks text for translation. The tools that collect such text do not look inside f-strings.
fn holds_message(node: Node) -> bool {
    let has_text = |call: &Call| call.list.subtree().any(|part| part.is("string"));
    node.subtree().filter_map(Call::cast).filter(has_text).any(translates)
}

/// Goes by the callee's name, as those tools do: `_`, `N_`, `_l`, `ngettext`, Qt's `tr` and their like.
fn translates(call: Call) -> bool {
    let name = last_name(call.callee);
    let is_short_mark = name.len() <= 3 && (name.starts_with('_') || name.ends_with('_'));
    let is_from_library = |meaning: &String| {
        ["gettext", "babel", "i18n", "l10n", "translation"].iter().any(|word| meaning.contains(word))
    };
    is_short_mark
        || name.contains("gettext")
        || matches!(name, "t" | "tr" | "trUtf8" | "translate" | "_translate" | "_lazy" | "pluralize")
        || call.callee.meanings().iter().any(is_from_library)
}

fn catches_type_error(node: Node) -> bool {
    let attempts = node.ancestors().filter_map(|block| block.fills("try_statement", "body"));
    let mut classes =
        attempts.flat_map(Node::children).filter_map(|it| it.of_kind("except_clause")?.field("value"));
    classes.any(|class| class.text().contains("TypeError") != class.text().contains("ValueError"))
}

/// Whether a literal shows signs of being binary data, which may yet have to become bytes, or has
/// escapes that a port must change first.
fn may_be_bytes(node: Node, literals: &[Str]) -> bool {
    let has_odd_escape = |it: &Str| {
        let is_unported = node.file().is_python2() && !it.is_unicode();
        let is_odd = |rest: &str| match rest.as_bytes() {
            [b'u' | b'U' | b'N', ..] => is_unported,
            [b'x', high, ..] => *high > b'7',
            escape => matches!(escape, [b'2' | b'3', b'0'..=b'7', b'0'..=b'7', ..]),
        };
        if it.is_raw() {
            it.is_unicode()
        } else {
            it.body().replace("\\\\", "").split('\\').skip(1).any(is_odd)
        }
    };
    let is_sent = |(call, _): (Call, usize)| {
        matches!(last_name(call.callee), "send" | "sendall" | "sendto" | "unicode")
    };
    literals.iter().any(has_odd_escape)
        || Method::of_receiver(node).is_some_and(|method| method.name.text() == "decode")
        || Call::of_argument(node.wrapped()).is_some_and(is_sent)
}
