//! Values that the source spells out, and whether they make a valid date.

use recoat_sdk::javascript::{inner, string_value};
use recoat_sdk::prelude::*;

/// What a variable that never changes was given.
pub fn given(name: Node) -> Option<Node> {
    let binding = name.kind().ends_with("identifier").then(|| name.binding())??;
    binding.value().filter(|value| binding.definitions[0].kind == "const" || value.end() <= name.start())
}

/// The expression behind any constants, which may be defined by each other.
pub fn constant(node: Node) -> Node {
    std::iter::successors(Some(inner(node)), |it| given(*it).map(inner)).take(8).last().unwrap_or(node)
}

pub fn text(node: Node) -> Option<String> {
    string_value(constant(node))
}

pub fn number(node: Node) -> Option<f64> {
    let node = constant(node);
    let digits = node.text().replace('_', "");
    let is_octal = digits.len() > 1 && digits.starts_with('0') && !digits.starts_with("0.");
    let value: f64 = digits.parse().ok().filter(|_| !is_octal)?;
    (matches!(node.kind(), "number" | "unary_expression") && value.abs() < 1e14).then_some(value)
}

/// A whole number small enough that no unit of it takes a date out of range.
pub fn integer(node: Node) -> Option<i64> {
    number(node).filter(|it| it.fract() == 0.0 && it.abs() < 1e5).map(|it| it as i64)
}

/// Whether a year, a month from 1, a day, an hour and so on, as far as they go, are all in range.
pub fn is_date(fields: &[i64]) -> bool {
    let [year, ..] = *fields else { return false };
    let days = match fields.get(1) {
        Some(2) => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        Some(4 | 6 | 9 | 11) => 30,
        _ => 31,
    };
    let ranges = [1000..=9999, 1..=12, 1..=days, 0..=23, 0..=59, 0..=59, 0..=999];
    fields.len() <= ranges.len() && fields.iter().zip(ranges).all(|(field, range)| range.contains(field))
}

/// Whether the text is a valid date in one of the ISO 8601 forms that both libraries read alike.
pub fn is_iso(text: &str) -> bool {
    const FULL: &str = "0000-00-00T00:00:00.000";
    let shape: String = text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    let shape = shape.replacen(' ', "T", 1);
    let zones = ["Z", "+00:00", "-00:00", "+0000", "-0000"];
    let zoned = zones.iter().find_map(|zone| shape.strip_suffix(zone)).filter(|it| it.contains('T'));
    let local = zoned.unwrap_or(&shape);
    let fields = |spans: &[(usize, usize)]| -> Vec<i64> {
        let within = spans.iter().filter(|span| span.1 <= local.len());
        within.filter_map(|span| text.get(span.0..span.1)?.parse().ok()).collect()
    };
    if local == "00000000" {
        return is_date(&fields(&[(0, 4), (4, 6), (6, 8)]));
    }
    FULL.starts_with(local)
        && matches!(local.len(), 7 | 10 | 16 | 19 | 21..=23)
        && (zoned.is_none() || text.ends_with('Z') || text[text.len() - 2..] < *"60")
        && is_date(&fields(&[(0, 4), (5, 7), (8, 10), (11, 13), (14, 16), (17, 19)]))
}
