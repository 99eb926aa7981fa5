//! Turns what moment is given into a date.

use recoat_sdk::javascript::{Call, meaning, quoted};
use recoat_sdk::prelude::*;

use super::{Expression, Rewriter, UTC, Value, ZONE, call, list, unseen};
use crate::chain::{Chain, maker};
use crate::input::{Type, is_repeatable, is_valid, type_of};
use crate::{Attempt, literal, pattern, survey, units};

fn is_primary(node: Node) -> bool {
    let kind = node.kind();
    matches!(kind, "identifier" | "member_expression" | "subscript_expression" | "call_expression")
        || matches!(kind, "parenthesized_expression" | "non_null_expression")
        || (kind == "new_expression" && node.field("arguments").is_some())
}

/// What `typeof` gives for text, in the file's quotes.
fn text_type(near: Node) -> String {
    quoted("string", near.file().root().subtree().find(|it| it.is("string")).unwrap_or(near))
}

/// The values of an object such as `{ year, month, day }`, if it has each field from the year on.
fn leading_fields(object: Node) -> Option<Vec<Node>> {
    let given = units::of_object(object.of_kind("object")?).ok()?;
    let value = |unit: &str| given.iter().find(|it| it.0.replace("Date", "Day") == unit).map(|it| it.1);
    let fields = ["Year", "Month", "Day", "Hour", "Minute", "Second", "Millisecond"];
    Some(fields.into_iter().map_while(value).collect()).filter(|it: &Vec<Node>| it.len() == given.len())
}

impl Rewriter<'_> {
    pub(super) fn create(&mut self, root: Node) -> Attempt<Value> {
        let made = Call::cast(root).filter(|call| !call.has_spread()).ok_or("its arguments are spread")?;
        match (maker(root).unwrap_or_default().as_str(), &made.arguments()[..]) {
            ("moment", [] | [_]) => self.input(made.arguments().first().copied()),
            ("moment", [text, pattern, rest @ ..]) => self.parse(*text, *pattern, rest),
            ("moment.unix", [seconds]) => {
                self.is_risky |= literal::number(*seconds).is_none_or(|it| it.abs() > 1e11);
                Ok(Value::new(call("fromUnixTime", [self.copy(*seconds)?])))
            }
            (name @ ("moment.min" | "moment.max"), given) => self.pick(&name["moment.".len()..], given),
            ("moment.utc" | "moment.parseZone", _) => Err(UTC.into()),
            (name, _) if name.ends_with(".tz") => Err(ZONE.into()),
            (name, _) if name.starts_with("moment-timezone") => Err("it comes from moment-timezone".into()),
            _ => Err("it makes an invalid moment, which date-fns throws on".into()),
        }
    }

    fn moment(&mut self, chain: &Chain) -> Attempt<Value> {
        unseen(chain)?;
        self.follow(chain, &chain.steps)
    }

    fn pick(&mut self, name: &str, given: &[Node]) -> Attempt<Value> {
        let items = match given {
            [array] if array.is("array") => array.parts().collect(),
            _ => given.to_vec(),
        };
        let moments = self.moments;
        let chains = items.iter().map(|item| moments.chain(*item).filter(|it| it.is_moment()));
        let chains = chains.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
        let chains = chains.ok_or_else(|| format!("`{name}` is given moments that are made elsewhere"))?;
        let dates =
            chains.into_iter().map(|it| Ok(self.moment(it)?.argument)).collect::<Attempt<Vec<_>>>()?;
        Ok(Value::new(call(name, [code!["[", list(dates), "]"]])))
    }

    /// What `moment(node)` stands for. With no node, that is now.
    pub(super) fn input(&mut self, node: Option<Node>) -> Attempt<Value> {
        let Some(node) = node.filter(|it| !it.is("undefined")) else {
            return Ok(Value::new(code!["new Date()"]));
        };
        if let Some(chain) = self.moments.chain(node).filter(|it| it.is_moment()) {
            return self.moment(chain);
        }
        if let Some(fields) = node.of_kind("array").map(|it| it.parts().collect()).or(leading_fields(node)) {
            return self.fields(&fields);
        }
        let (code, kind) = (self.copy(node)?, type_of(node));
        if let Some(text) = literal::text(node) {
            return match literal::is_iso(&text) {
                // `parseISO` adds seconds up as floats, which loses a millisecond where the timestamp is small.
                true if text.contains('.') && ["1969", "1970"].iter().any(|year| text.starts_with(year)) => {
                    Ok(Value::new(code!["new Date(", code, ")"]))
                }
                true => Ok(Value::new(call("parseISO", [code]))),
                false => Err(format!("`{text}` is not a valid date in a common form of ISO 8601")),
            };
        }
        self.is_risky |= !is_valid(node);
        Ok(match kind {
            Type::Date if node.is("new_expression") && is_primary(node) => Value::new(code),
            Type::Date => Value::borrowed(code, is_primary(node)),
            Type::Number => Value::borrowed(code, false),
            Type::Text => Value::new(call("parseISO", [code])),
            Type::Optional => {
                return Err(
                    "its input may be missing: moment reads `undefined` as now and `null` as invalid".into(),
                );
            }
            Type::Other => {
                return Err("its input may be an array or an object, which only moment reads".into());
            }
            // date-fns would hand text to `new Date`, which reads a date with no time as UTC, and `null` as 1970.
            Type::Unknown if is_repeatable(node) => {
                let tested = if is_primary(node) { code.clone() } else { code!["(", code.clone(), ")"] };
                let parsed = call("parseISO", [code.clone()]);
                // The compilers of older projects cannot parse `??`.
                let other = code![tested.clone(), " == null ? NaN : ", tested.clone()];
                let start = code!["typeof ", tested, " === ", text_type(node), " ? ", parsed, " : "];
                let own = Expression {
                    code: code![start.clone(), "new Date(", other.clone(), ")"],
                    operator: Some("?"),
                };
                Value { argument: start.then(other), own, is_date: false }
            }
            // A function takes the value, so that it is worked out once.
            Type::Unknown => {
                let typed =
                    if node.file().language() == "typescript" { ": string | number | Date" } else { "" };
                let start = format!("((value{typed}) => (typeof value === {} ? ", text_type(node));
                Value::new(code![
                    start,
                    call("parseISO", [code!["value"]]),
                    " : new Date(value == null ? NaN : value)))(",
                    code,
                    ")"
                ])
            }
        })
    }

    fn fields(&mut self, items: &[Node]) -> Attempt<Value> {
        let known: Vec<i64> = items.iter().map_while(|it| literal::integer(*it)).collect();
        let fields: Vec<i64> = known.iter().enumerate().map(|(at, it)| it + i64::from(at == 1)).collect();
        if !(1..=7).contains(&items.len())
            || items.iter().any(|it| it.is("spread_element"))
            || !(known.is_empty() || literal::is_date(&fields))
        {
            return Err("its fields may be out of range, which moment rejects and `Date` rolls over".into());
        }
        self.is_risky |= known.len() < items.len();
        let mut fields = items.iter().map(|it| self.copy(*it)).collect::<Attempt<Vec<_>>>()?;
        fields.extend((items.len() == 1).then(|| code!["0"]));
        Ok(Value::new(code!["new Date(", list(fields), ")"]))
    }

    fn parse(&mut self, text: Node, pattern: Node, rest: &[Node]) -> Attempt<Value> {
        if !rest.iter().all(|strict| strict.is("true") || strict.is("false")) {
            return Err("it may name a locale to parse in".into());
        }
        if meaning(pattern).as_deref() == Some("moment.ISO_8601") && type_of(text) == Type::Text {
            return self.input(Some(text));
        }
        let known = literal::text(text).zip(literal::text(pattern)).filter(|_| survey::locale().is_none());
        let Some((_, old)) = known.filter(|(text, old)| pattern::fits(text, old).is_some()) else {
            return Err(
                "`parse` is stricter than moment's forgiving mode and looser than its strict one".into()
            );
        };
        let new = quoted(&pattern::translate(&old)?.text, literal::constant(pattern));
        Ok(Value::new(call("parse", [text.into(), new.into(), code!["new Date()"]])))
    }

    /// A test of validity is there for unusual text, which is where the parsers differ.
    pub(super) fn validity(&self, chain: &Chain, value: Value) -> Attempt<Code> {
        let made = Call::cast(chain.root)
            .or_else(|| Call::cast(self.moments.chain(chain.root.binding()?.value()?)?.root));
        let is_plain = |node: &Node| {
            matches!(type_of(*node), Type::Date | Type::Number) || literal::text(*node).is_some()
        };
        match made.is_some_and(|call| call.arguments().first().is_none_or(is_plain)) {
            true => Ok(call("isValid", [value.argument])),
            false => Err("the libraries disagree on which inputs are valid".into()),
        }
    }
}
