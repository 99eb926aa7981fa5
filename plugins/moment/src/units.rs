//! moment's units, under all their spellings.

use recoat_sdk::prelude::*;

use crate::{Attempt, literal};

/// Each unit as date-fns spells it inside a function's name, and moment's shorthand for it.
const UNITS: [(&str, &str); 16] = [
    ("Year", "y"),
    ("Quarter", "Q"),
    ("Month", "M"),
    ("Week", "w"),
    ("ISOWeek", "W"),
    ("Day", "d"),
    ("Date", "D"),
    ("Hour", "h"),
    ("Minute", "m"),
    ("Second", "s"),
    ("Millisecond", "ms"),
    ("Weekday", "e"),
    ("ISOWeekday", "E"),
    ("DayOfYear", "DDD"),
    ("WeekYear", "gg"),
    ("ISOWeekYear", "GG"),
];

/// A shorthand in its own case comes first, which is what tells `M` from `m`.
pub fn named(word: &str) -> Option<&'static str> {
    let lower = word.to_lowercase();
    let is_spelled = |name: &str| name.eq_ignore_ascii_case(lower.strip_suffix('s').unwrap_or(&lower));
    let exact = UNITS.iter().find(|(_, short)| *short == word);
    exact.or_else(|| UNITS.iter().find(|(name, short)| *short == lower || is_spelled(name))).map(|it| it.0)
}

/// The unit that a method such as `hours` gets and sets.
pub fn of_method(method: &str) -> Option<&'static str> {
    named(method).filter(|_| method.len() > 2)
}

pub fn of_argument(node: Node) -> Attempt<&'static str> {
    let word = literal::text(node).ok_or("its unit is known only at run time")?;
    named(&word).ok_or_else(|| format!("moment has no unit `{word}`"))
}

/// The units and values of an object such as `{ days: 1, hours }`.
pub fn of_object(object: Node) -> Attempt<Vec<(&'static str, Node)>> {
    let entry = |entry: Node| {
        let (key, value) = entry.field("key").zip(entry.field("value")).unwrap_or((entry, entry));
        Some((named(key.text().trim_matches(['"', '\'']))?, value))
    };
    let entries: Option<Vec<_>> = object.parts().map(entry).collect();
    let is_distinct = |all: &Vec<(&str, Node)>| {
        !all.is_empty() && all.iter().all(|a| all.iter().filter(|b| a.0 == b.0).count() == 1)
    };
    entries.filter(is_distinct).ok_or_else(|| "the keys of its object are not plain, distinct units".into())
}

/// The length of a unit that clock changes do not affect.
pub fn milliseconds(unit: &str) -> Option<&'static str> {
    match unit {
        "Hour" => Some("3600000"),
        "Minute" => Some("60000"),
        "Second" => Some("1000"),
        "Millisecond" => Some("1"),
        _ => None,
    }
}
