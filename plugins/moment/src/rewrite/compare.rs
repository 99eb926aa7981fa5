//! Comparing two dates, and measuring between them.

use recoat_sdk::prelude::*;

use super::{Expression, Rewriter, Value, call};
use crate::chain::Chain;
use crate::input::is_repeatable;
use crate::{Attempt, literal, units};

fn unit_of(node: Option<Node>) -> Attempt<&'static str> {
    node.filter(|it| !it.is("null") && !it.is("undefined")).map_or(Ok("Millisecond"), units::of_argument)
}

impl Rewriter<'_> {
    pub(super) fn compare(
        &mut self,
        name: &str,
        value: Value,
        other: Option<Node>,
        unit: Option<Node>,
    ) -> Attempt<Expression> {
        let (mut this, mut that) = (value.argument, self.input(other)?.argument);
        match (name, unit_of(unit)?) {
            ("isSame", "Millisecond") => return Ok(call("isEqual", [this, that]).into()),
            ("isSame", unit) => {
                return Ok(call(&format!("isSame{}", self.period(unit)?), [this, that]).into());
            }
            (_, "Millisecond") => {}
            ("isBefore" | "isSameOrAfter", unit) => that = self.edge("startOf", that, unit)?,
            (_, unit) => this = self.edge("startOf", this, unit)?,
        }
        // `!isBefore` would be true of an invalid date.
        let operator = match name {
            "isSameOrAfter" => ">=",
            "isSameOrBefore" => "<=",
            _ => return Ok(call(name, [this, that]).into()),
        };
        Ok(Expression {
            code: code![call("compareAsc", [this, that]), " ", operator, " 0"],
            operator: Some(operator),
        })
    }

    /// `isWithinInterval` will not do: it includes both ends, and swaps them if they are reversed.
    pub(super) fn between(
        &mut self,
        chain: &Chain,
        value: Value,
        [from, to]: [Node; 2],
        rest: &[Node],
    ) -> Attempt<Expression> {
        let is_steady = |chain: &Chain| {
            let lists = chain.steps.iter().map(|step| step.call.list).chain(chain.root.field("arguments"));
            lists.flat_map(Node::parts).all(|it| is_repeatable(it) || self.is_plain_moment(it))
        };
        if !is_steady(chain) {
            return Err("`isBetween` becomes two comparisons, which would repeat or skip a call".into());
        }
        // The clock would be read twice.
        self.is_risky |= chain.root.text().contains("()");
        let (lower, upper) = match rest.get(1).map_or(Some("()".into()), |it| literal::text(*it)).as_deref() {
            Some("()") => ("isAfter", "isBefore"),
            Some("[)") => ("isSameOrAfter", "isBefore"),
            Some("(]") => ("isAfter", "isSameOrBefore"),
            Some("[]") => ("isSameOrAfter", "isSameOrBefore"),
            _ => return Err("which ends it includes is known only at run time".into()),
        };
        let lower = self.compare(lower, value.clone(), Some(from), rest.first().copied())?;
        let upper = self.compare(upper, value, Some(to), rest.first().copied())?;
        Ok(Expression { code: code![lower.code, " && ", upper.code], operator: Some("&&") })
    }

    /// Whether it is a chain that calls nothing but moment.
    fn is_plain_moment(&self, node: Node) -> bool {
        let mut given = node.subtree().filter(|it| it.is("arguments")).flat_map(Node::parts);
        self.moments.chain(node).is_some()
            && given.all(|it| is_repeatable(it) || self.moments.chain(it).is_some())
    }

    pub(super) fn difference(&mut self, value: Value, other: Node, rest: &[Node]) -> Attempt<Expression> {
        let (unit, dates) =
            (unit_of(rest.first().copied())?, [value.argument, self.input(Some(other))?.argument]);
        let float = rest.get(1).filter(|it| !it.is("false") && unit != "Millisecond");
        match (unit, float, units::milliseconds(unit)) {
            ("Year" | "Quarter" | "Month", ..) => {
                return Err("the libraries count whole months and years differently around month ends".into());
            }
            (_, Some(float), Some(length)) if float.is("true") => {
                let code = code![call("differenceInMilliseconds", dates), " / ", length];
                return Ok(Expression { code, operator: Some("/") });
            }
            (_, Some(_), _) => return Err("date-fns counts no fractions of this unit".into()),
            (_, _, Some(_)) => {}
            // They differ where the time of day does not exist on the other date.
            ("Day" | "Week", ..) => self.is_risky = true,
            _ => return Err(format!("moment does not count plainly in the unit `{unit}`")),
        }
        Ok(call(&format!("differenceIn{unit}s"), dates).into())
    }
}
