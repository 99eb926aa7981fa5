//! Adding to a date, and moving to the start or end of a unit.

use recoat_sdk::javascript::{Call, meaning};
use recoat_sdk::prelude::*;

use super::{DURATION, Rewriter, call, in_english, list};
use crate::input::{Type, type_of};
use crate::{Attempt, literal, units};

/// The unit that moment counts this one in, and how many of it make one.
fn calendar(unit: &str) -> Option<(&'static str, f64)> {
    match unit {
        "Year" => Some(("Month", 12.0)),
        "Quarter" => Some(("Month", 3.0)),
        "Month" => Some(("Month", 1.0)),
        "Week" => Some(("Day", 7.0)),
        "Day" => Some(("Day", 1.0)),
        _ => None,
    }
}

impl Rewriter<'_> {
    /// `verb` is `add` or `sub`.
    pub(super) fn shift(&mut self, verb: &str, date: Code, given: &[Node]) -> Attempt<Code> {
        let is_duration =
            |it: &Call| meaning(it.callee).as_deref() == Some("moment.duration") && !it.has_spread();
        if let [only] = *given
            && let Some(duration) = Call::cast(only).filter(is_duration).filter(|it| !it.node.has_comment())
        {
            return self.shift(verb, date, &duration.arguments());
        }
        let amounts = match *given {
            [object] if object.is("object") => units::of_object(object)?,
            [amount] if type_of(amount) == Type::Number => vec![("Millisecond", amount)],
            [amount, unit] => match units::of_argument(amount) {
                Ok(swapped) => vec![(swapped, unit)],
                Err(_) => vec![(units::of_argument(unit)?, amount)],
            },
            _ => return Err(DURATION.into()),
        };
        if let [(unit, amount)] = amounts[..] {
            return self.shift_by(verb, date, unit, amount);
        }
        let mut entries = Vec::new();
        for (unit, amount) in amounts {
            let is_whole = literal::number(amount).is_none_or(|it| it.fract() == 0.0);
            if !is_whole || !matches!(unit, "Year" | "Month" | "Week" | "Day" | "Hour" | "Minute" | "Second")
            {
                return Err(format!(
                    "`{verb}` of date-fns takes only whole years, months, weeks, days and times"
                ));
            }
            let key = format!("{}s", unit.to_lowercase());
            let value = self.amount(amount, true)?;
            let is_short = amount.text() == key && type_of(amount) == Type::Number;
            entries.push(if is_short { value } else { code![key, ": ", value] });
        }
        Ok(call(verb, [date, code!["{ ", list(entries), " }"]]))
    }

    fn shift_by(&mut self, verb: &str, date: Code, unit: &str, amount: Node) -> Attempt<Code> {
        if calendar(unit).is_none() && units::milliseconds(unit).is_none() {
            return Err(format!("moment does not count plainly in the unit `{unit}`"));
        }
        let fraction = literal::number(amount).filter(|it| it.fract() != 0.0);
        if let Some((fraction, (unit, size))) = fraction.zip(calendar(unit)) {
            // moment rounds to whole days or months, and date-fns cuts the fraction off.
            if literal::constant(amount) != amount {
                return Err(format!("moment rounds `{}` to whole days or months", amount.text()));
            }
            return Ok(call(&format!("{verb}{unit}s"), [date, (fraction * size).round().to_string().into()]));
        }
        // These three use `+` on the amount, and the others multiply it first.
        let joins_text = verb == "add" && matches!(unit, "Day" | "Month" | "Millisecond");
        Ok(call(&format!("{verb}{unit}s"), [date, self.amount(amount, joins_text)?]))
    }

    /// A count, which moment also takes as text.
    pub(super) fn amount(&mut self, node: Node, must_convert: bool) -> Attempt<Code> {
        if let Some(text) = literal::text(node) {
            let whole: i16 = text.parse().map_err(|_| format!("`{text}` is not a whole number"))?;
            return Ok(if node.is("string") {
                whole.to_string().into()
            } else {
                code!["Number(", node, ")"]
            });
        }
        self.is_risky |= literal::number(node).is_none_or(|it| it.abs() >= 1e5);
        let code = self.copy(node)?;
        match type_of(node) {
            Type::Number => Ok(code),
            Type::Unknown if !must_convert || node.file().language() == "typescript" => Ok(code),
            Type::Unknown | Type::Text => Ok(code!["Number(", code, ")"]),
            _ => Err("its amount may be missing, which moment ignores and date-fns does not".into()),
        }
    }

    /// `edge` is `startOf` or `endOf`.
    pub(super) fn edge(&mut self, edge: &str, date: Code, unit: &str) -> Attempt<Code> {
        let unit = self.period(unit)?;
        // Where clocks go back at midnight, the day's last hour comes twice.
        self.is_risky |= edge == "endOf";
        Ok(call(&format!("{edge}{unit}"), [date]))
    }

    /// A unit that has a start and an end.
    pub(super) fn period<'u>(&mut self, unit: &'u str) -> Attempt<&'u str> {
        match unit {
            "Year" | "Quarter" | "Month" | "ISOWeek" | "Day" => Ok(unit),
            "Date" => Ok("Day"),
            "Week" => in_english("the first day of the week").map(|()| unit),
            "Hour" | "Minute" | "Second" => {
                // In an hour that comes twice, date-fns lands in the first.
                self.is_risky = true;
                Ok(unit)
            }
            _ => Err(format!("moment gives the unit `{unit}` no start or end")),
        }
    }
}
