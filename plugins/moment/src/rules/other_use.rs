use recoat_sdk::javascript::{Call, meaning, outer, string_value};
use recoat_sdk::prelude::*;

use super::date::stays;
use crate::chain::maker;
use crate::rewrite::{DURATION, LOCALE, ZONE};
use crate::survey::obstacle;

rule! {
    /// Finds uses of moment that make no date, such as durations, settings and types.
    ///
    /// ```js
    /// import moment from 'moment';
    /// import 'moment/locale/de';
    ///
    /// console.log(moment.duration(90, 'minutes').humanize());
    /// ```
    ///
    /// Only calls of `moment.isDate` and `moment.now` have a fix.
    id: "other-use",
    kinds: &["identifier", "type_identifier", "shorthand_property_identifier", "string"],
    triggers: &["moment"],
    upgrade: true,
    survey: true,
}

fn check(node: Node) -> Option<Finding> {
    let (place, why) = if node.is("string") { module(node)? } else { name(node)? };
    Some(match counterpart(place) {
        Some(new) => {
            let fix = Fix::safe("Do without moment").replace(place, new).drop_import(import("moment"));
            Finding::new(place, format!("`{}` needs no moment", place.text())).fix(fix)
        }
        None => stays(place, &why),
    })
}

fn counterpart(callee: Node) -> Option<Code> {
    Call::of_callee(callee).filter(|_| callee.is_free("Date") && obstacle(callee.file()).is_none())?;
    match meaning(callee)?.as_str() {
        "moment.isDate" => Some(import("date-fns").name("isDate").attribute("beside", "moment").into()),
        "moment.now" => Some("Date.now".into()),
        _ => None,
    }
}

fn module(string: Node) -> Option<(Node, String)> {
    let name = string_value(string).filter(|it| it == "moment" || it.starts_with("moment/"))?;
    let call = Call::of_argument(string).map(|(call, _)| call);
    let statement = string.parent().filter(|_| string.field_name() == "source");
    let why = match call.map(|it| it.callee.text()) {
        None if statement.is_none() => return None,
        _ if name.contains("locale") => LOCALE,
        _ if name != "moment" => "it loads a file from inside moment",
        Some("require") => {
            return call.filter(|it| it.node.field_name() != "value").and_then(|it| member(it.node));
        }
        Some("import") => "it loads moment at run time",
        Some(callee) if callee.to_lowercase().ends_with("mock") => "it mocks moment",
        None if statement?.is("export_statement") => "it passes moment on to other files",
        _ => return None,
    };
    Some((string, why.into()))
}

fn name(node: Node) -> Option<(Node, String)> {
    let binding =
        node.binding().filter(|it| it.qualified.as_deref().is_some_and(|it| it.starts_with("moment")))?;
    member(binding.uses.contains(&node).then_some(node)?)
}

fn member(head: Node) -> Option<(Node, String)> {
    let longer = |node: &Node| {
        outer(*node).parent().filter(|it| matches!(it.kind(), "member_expression" | "nested_type_identifier"))
    };
    let whole = std::iter::successors(Some(head), longer).last()?;
    let name = meaning(whole)?;
    let mut parts = name.split('.');
    parts.next().filter(|it| matches!(*it, "moment" | "moment-timezone"))?;
    // The rule for dates reports these, with the annotations and arguments that belong to them.
    let declarator = whole.parent()?.fills("variable_declarator", "type");
    let is_annotation = declarator.is_some_and(|it| it.subtree().any(|node| maker(node).is_some()));
    if is_annotation || Call::of_callee(whole).is_some_and(|call| maker(call.node).is_some()) {
        return None;
    }
    let why = match parts.next() {
        None => "moment itself is passed on".into(),
        Some("ISO_8601") => return None,
        Some("duration" | "isDuration" | "Duration") => DURATION.into(),
        Some("tz") => ZONE.into(),
        Some("Moment" | "isMoment") => "it expects moment objects from other code".into(),
        Some(name) if ["ocale", "months", "weekdays"].iter().any(|it| name.contains(it)) => LOCALE.into(),
        Some(name) => format!("`moment.{name}` has no automatic rewrite here"),
    };
    Some((whole, why))
}
