//! Getting and setting the fields of a date.

use recoat_sdk::prelude::*;

use super::{Rewriter, Value, call, in_english, list};
use crate::{Attempt, literal, units};

/// What follows `get` or `set` in the name of the function.
fn field(unit: &str) -> Attempt<String> {
    if matches!(unit, "Week" | "Weekday" | "WeekYear") {
        in_english("the numbering of weeks")?;
    }
    Ok(match unit {
        "Weekday" => "Day".into(),
        "ISOWeekday" => "ISODay".into(),
        _ if units::milliseconds(unit).is_some() => format!("{unit}s"),
        _ => unit.into(),
    })
}

impl Rewriter<'_> {
    pub(super) fn get(&self, value: Value, unit: &str) -> Attempt<Code> {
        Ok(call(&format!("get{}", field(unit)?), [value.argument]))
    }

    pub(super) fn set(&mut self, date: Code, unit: &str, to: Node) -> Attempt<Code> {
        if unit.ends_with("Year") && unit != "DayOfYear" {
            return Err("in a year that lacks the day, such as 29 February, date-fns rolls over".into());
        }
        // These are sums in moment, so it stays in the second of an hour that comes twice.
        self.is_risky |= matches!(unit, "DayOfYear" | "Week" | "ISOWeek");
        Ok(call(&format!("set{}", field(unit)?), [date, self.field_value(to)?]))
    }

    pub(super) fn set_all(&mut self, date: Code, object: Node) -> Attempt<Code> {
        let fields = units::of_object(object)?;
        if let [(unit, to)] = fields[..] {
            return self.set(date, unit, to);
        }
        let mut entries = Vec::new();
        for (unit, to) in fields {
            if !matches!(unit, "Month" | "Date") && units::milliseconds(unit).is_none() {
                return Err(format!("`set` of date-fns does not treat the unit `{unit}` as moment does"));
            }
            entries.push(code![field(unit)?.to_lowercase(), ": ", self.field_value(to)?]);
        }
        Ok(call("set", [date, code!["{ ", list(entries), " }"]]))
    }

    fn field_value(&mut self, node: Node) -> Attempt<Code> {
        if literal::number(node).is_some_and(|it| it.fract() != 0.0) || literal::text(node).is_some() {
            return Err("it sets a field to a name or a fraction, which date-fns does not read".into());
        }
        self.amount(node, false)
    }
}
