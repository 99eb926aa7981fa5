//! `useRouteMatch`, `matchPath` and `generatePath`.

use recoat_sdk::javascript::{Call, inner, string_value};
use recoat_sdk::prelude::*;

use crate::adapters::{Adapter, is_in_adapter};
use crate::components::unwrapped;
use crate::draft::{copy, router};
use crate::hooks::Host;
use crate::jsx::{Tag, operand, property};
use crate::location::notices_difference;
use crate::members::{Read, match_member, reads};
use crate::modules::definition;
use crate::pattern::Pattern;
use crate::plan::{Outcome, Plan, blocked};
use crate::rules::types;

rule! {
    /// Finds `useRouteMatch`, `matchPath` with version 5's arguments, and `generatePath`, which no longer encodes.
    ///
    /// The first two matched a prefix by default, and their replacements match the whole path. The result's `url` is now
    /// `pathnameBase`.
    ///
    /// ```jsx
    /// import { matchPath } from "react-router-dom";
    ///
    /// export const section = (pathname) => matchPath(pathname, { path: "/docs/:name" })?.url;
    /// ```
    ///
    /// ```jsx
    /// import { matchPath } from "react-router-dom";
    ///
    /// export const section = (pathname) => matchPath({ path: "/docs/:name", end: false }, pathname)?.pathnameBase;
    /// ```
    id: "matching",
    risk: "A match that is passed on keeps version 6's shape, and parameters are now decoded.",
    kinds: &["program"],
    triggers: &["react-router", "params[0]"],
    upgrade: true,
    survey: true,
    applies: crate::api::may_be_used_in,
}

fn check(root: Node) -> Vec<Finding> {
    crate::plan::findings(root, RULE.id)
}

pub fn contribute(plan: &mut Plan) {
    for call in plan.calls("useRouteMatch") {
        plan.attempt(call.node, "Version 6 has no `useRouteMatch`", "Use version 6's hooks", |plan| {
            rewrite_hook(plan, call)
        });
    }
    for call in plan.calls("generatePath") {
        if plan.is_old && !is_in_adapter(call.node) {
            let message = "Version 6's `generatePath` does not encode its parameters";
            plan.attempt(call.node, message, "Keep encoding them", |plan| {
                let name = plan.adapter(Adapter::Generate);
                plan.replace(Span::new(call.node.start(), call.list.start()), name);
                Ok(())
            });
        }
    }
    for key in splat_keys(plan) {
        plan.attempt(key, "Version 6 calls what a star matched `*`", "Read `*`", |plan| {
            plan.replace(key, plan.quoted("*"));
            Ok(())
        });
    }
    for call in plan.calls("matchPath") {
        let [pathname, options] = call.arguments()[..] else { continue };
        let is_pattern = |it: Node| {
            matches!(definition(it).kind(), "object" | "array")
                || string_value(definition(it)).is_some_and(|it| it.contains([':', '*']))
        };
        let is_url = |it: Node| it.text().to_lowercase().ends_with("pathname");
        let is_new = is_pattern(pathname) || is_url(options);
        if !is_new && (plan.is_old || is_pattern(options) || is_url(pathname)) {
            plan.attempt(
                call.node,
                "Version 6's `matchPath` takes the pattern first",
                "Swap the arguments",
                |plan| {
                    let patterns = patterns(options)?;
                    let calls =
                        patterns.iter().map(|it| format!("{}({it}, {})", copy(call.callee), copy(pathname)));
                    plan.replace(call.node, first_of(calls.collect()));
                    rewrite_result(plan, call.node, None, Some(pathname))
                },
            );
        }
    }
}

/// Whether an expression is a route's parameters.
pub fn is_parameters(node: Node) -> bool {
    let value = inner(node.binding().and_then(Binding::value).unwrap_or(node));
    crate::api::is_call(value, "useParams") || match_member(value) == Some("params")
}

/// Each `0` that is read from a route's parameters.
fn splat_keys(plan: &Plan) -> Vec<Node> {
    let read_from = |key: Node| match key.field_name() {
        "index" => key.parent()?.field("object"),
        "key" => key.parent()?.parent()?.fills("variable_declarator", "name")?.field("value"),
        _ => None,
    };
    let zeros = plan.file.root().subtree().filter(|it| it.is("number") && it.text() == "0");
    zeros.filter(|it| read_from(*it).is_some_and(is_parameters) && !is_in_adapter(*it)).collect()
}

fn first_of(calls: Vec<String>) -> String {
    if calls.len() == 1 { calls.concat() } else { format!("({})", calls.join(" || ")) }
}

/// The current path, decoded as a match's is.
fn location(plan: &mut Plan, host: Host) -> String {
    let location = plan.location(host);
    if notices_difference(plan.file) {
        format!("{location}.pathname")
    } else {
        format!("decodeURI({location}.pathname)")
    }
}

fn rewrite_hook(plan: &mut Plan, call: Call) -> Outcome {
    let Some(host) = Host::of_call(call.node) else {
        return blocked("it is outside a function", "Call `useMatch` in a component.");
    };
    let Some(&options) = call.arguments().first() else {
        if reads(call.node).iter().any(|it| matches!(it, Read::Whole(_))) {
            let adapter = plan.adapter(Adapter::Props);
            plan.replace(call.node, format!("{adapter}().match"));
            return Ok(());
        }
        return plan.convert_match(Host { parameters: types::argument(call.node), ..host }, call.node);
    };
    let host = Host::top(host.function);
    let code = match &patterns(options)?[..] {
        [only] => format!("{}({only})", router("useMatch")),
        several => {
            let pathname = location(plan, host);
            first_of(several.iter().map(|it| format!("{}({it}, {pathname})", router("matchPath"))).collect())
        }
    };
    plan.replace(call.node, code);
    rewrite_result(plan, call.node, Some(host), None)
}

/// Version 6's pattern for each of the paths.
fn patterns(options: Node) -> Outcome<Vec<String>> {
    let given = |name: &str| property(options, name).map(|it| it.0);
    let is_spread = inner(options).of_kind("object").is_some_and(|it| it.child("spread_element").is_some());
    if is_spread || given("strict").is_some_and(|it| it.text() != "false") {
        return blocked(
            "its options are spread or `strict`",
            "Pass `{ path, end }`. Version 6 ignores trailing slashes.",
        );
    }
    let is_text =
        matches!(definition(options).kind(), "string" | "template_string" | "binary_expression" | "array")
            || ["path", "pattern", "to", "url", "href"]
                .iter()
                .any(|it| options.text().to_lowercase().ends_with(it));
    let Some(path) = given("path").or(is_text.then_some(options)) else {
        let whole = operand(options);
        let may_be_exact =
            !definition(options).is("object") || property(definition(options), "exact").is_some();
        let end = if may_be_exact { format!("Boolean({whole}.exact)") } else { "false".to_owned() };
        return Ok(vec![format!("{{ path: {whole}.path, end: {end} }}")]);
    };
    let end = match given("exact") {
        Some(exact) if matches!(exact.kind(), "true" | "false") => copy(exact),
        Some(exact) => format!("Boolean({})", copy(exact)),
        None => "false".to_owned(),
    };
    let case = given("sensitive").map(|it| format!(", caseSensitive: {}", copy(it))).unwrap_or_default();
    let list = definition(path).of_kind("array");
    let pattern = |(index, item): (usize, Node)| {
        if let Some(text) = string_value(definition(item))
            && Pattern::parse(&text, true)?.len() > 1
        {
            return blocked("version 6 has no groups in patterns", "List the paths, and migrate again.");
        }
        let code = if list.is_some_and(|it| it != inner(path)) {
            format!("{}[{index}]", copy(path))
        } else {
            copy(item)
        };
        let key = if item.text() == "path" { "" } else { "path: " };
        Ok(format!("{{ {key}{code}, end: {end}{case} }}"))
    };
    list.map_or(vec![path], |it| it.parts().collect()).into_iter().enumerate().map(pattern).collect()
}

/// Renames what is read from a match. The pathname that it was matched against comes from `host` if not given.
pub fn rewrite_result(plan: &mut Plan, holder: Node, host: Option<Host>, pathname: Option<Node>) -> Outcome {
    for read in reads(holder) {
        if matches!(read, Read::Whole(whole) if is_read_elsewhere(whole)) {
            return blocked(
                "the match is passed on, and has other members now",
                "Pass on only what is needed of it.",
            );
        }
        let Read::Member(name @ ("url" | "path" | "isExact"), node) = read else { continue };
        let entry = node.fills("pair_pattern", "value").unwrap_or(node);
        match (name, node.field("property")) {
            ("url", Some(property)) => plan.replace(property, "pathnameBase"),
            ("path", Some(property)) => plan.replace(property, "pattern.path"),
            ("url", None) => plan.replace(entry, format!("pathnameBase: {}", node.text())),
            ("path", None) => plan.replace(entry, format!("pattern: {{ {} }}", entry.text())),
            (_, Some(property)) => {
                let whole = pathname.map(copy).or_else(|| Some(location(plan, host?))).unwrap_or_default();
                plan.replace(
                    node,
                    format!("({}pathname === {whole})", copy(Span::new(node.start(), property.start()))),
                );
            }
            _ => return blocked("a match has no `isExact`", "Compare its `pathname` with the location's."),
        }
    }
    Ok(())
}

/// Whether a match goes to a component or a function of the project's that reads a member which version 6 lacks.
fn is_read_elsewhere(whole: Node) -> bool {
    let component = Tag::given(whole).and_then(|(tag, _)| tag.name());
    let receiver = component.or(Call::of_argument(whole).map(|(call, _)| call.callee));
    let is_old_member = |node: Node| {
        node.kind().contains("property_identifier") && matches!(node.text(), "url" | "path" | "isExact")
    };
    receiver.is_some_and(|receiver| unwrapped(receiver).0.subtree().any(is_old_member))
}
