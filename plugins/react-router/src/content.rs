//! Turns a route's `component`, `render` or children into the expression for its `element`.

use recoat_sdk::javascript::{inner, is_function};
use recoat_sdk::prelude::*;

use crate::adapters::Adapter;
use crate::components::{check_adaptable, needs_props, props, reads_route_props};
use crate::draft::{copy, margin, shifted};
use crate::hooks::{Host, function_of};
use crate::jsx::Tag;
use crate::members::{Read, reads};
use crate::plan::{Outcome, Plan, blocked};
use crate::rules::types;

/// A function given as children, which version 5 calls even where the route does not match.
pub fn function_child(route: Tag) -> Option<Node> {
    let only = match route.children()[..] {
        [only] => only.of_kind("jsx_expression").and_then(|it| it.parts().next()),
        _ => route.value("children"),
    };
    only.map(inner).filter(|it| is_function(*it))
}

/// Code indented as the route is. `host` is a component that renders inside the route, and so may take its hooks.
pub fn content(plan: &mut Plan, route: Tag, host: Option<Node>) -> Outcome<String> {
    if let Some(function) = function_child(route) {
        return rendered(plan, route, function, host);
    }
    if let Some(children) = route.content().or(route.value("children").map(copy)) {
        return Ok(children);
    }
    match (route.value("component").map(inner), route.value("render").map(inner)) {
        (Some(function), None) | (None, Some(function)) if is_function(function) => {
            rendered(plan, route, function, host)
        }
        (Some(component), None) => {
            let is_name = |it: Node| {
                matches!(it.kind(), "identifier" | "member_expression" | "property_identifier" | ".")
            };
            let is_tag = component.subtree().all(is_name)
                && (component.is("member_expression") || component.text().starts_with(char::is_uppercase));
            if is_tag && !needs_props(component) {
                return Ok(format!("<{} />", copy(component)));
            }
            check_adaptable(component)?;
            Ok(format!("<{} component={{{}}} />", plan.adapter(Adapter::Route), copy(component)))
        }
        (None, None) if route.spreads().next().is_none() => Ok("null".to_owned()),
        _ => {
            let given = route.except(&["key", "path", "exact", "strict", "sensitive", "location"]);
            Ok(format!("<{} {} />", plan.adapter(Adapter::Route), given.join(" ")))
        }
    }
}

/// The one expression that a function evaluates.
pub fn sole_result(function: Node) -> Option<Node> {
    let body = function.field("body")?;
    let result = match body.parts().collect::<Vec<_>>()[..] {
        _ if !body.is("statement_block") => body,
        [only] => only.of_kind("return_statement")?.parts().next()?,
        _ => return None,
    };
    Some(if result.is("parenthesized_expression") { result.parts().next()? } else { result })
}

/// Removes each `{...props}` on a component that no longer needs it, and returns those.
fn drop_spreads(plan: &mut Plan, holder: Node) -> Vec<Node> {
    let spread = |read: Read| {
        let Read::Whole(value) = read else { return None };
        let attribute = value.parent()?.of_kind("spread_element")?.parent()?;
        let tag = Tag::owning(attribute).filter(|tag| tag.name().is_some_and(|it| !needs_props(it)))?;
        let before = tag.opening.children().take_while(|it| *it != attribute).last()?;
        plan.replace(Span::new(before.end(), attribute.end()), "");
        Some(value)
    };
    reads(holder).into_iter().filter_map(spread).collect()
}

fn rendered(plan: &mut Plan, route: Tag, function: Node, host: Option<Node>) -> Outcome<String> {
    let holder = props(function);
    let convert = |plan: &mut Plan, host: Node| {
        let Some(holder) = holder else { return Ok(()) };
        let dropped = drop_spreads(plan, holder);
        let host = Host { parameters: types::parameters_of(function), ..Host::top(host) };
        if plan.convert_props(host, holder, &dropped)? { blocked("", "") } else { Ok(()) }
    };
    let calls_hook =
        function.subtree().any(|it| it.field_name() == "function" && it.text().starts_with("use"));
    let inline = |plan: &mut Plan| {
        let host = host.or(Some(function).filter(|_| !holder.is_some_and(reads_route_props)));
        let (Some(result), Some(host), false) = (sole_result(function), host, calls_hook) else {
            return blocked("", "");
        };
        convert(plan, host)?;
        let is_lost = |it: Node| it.is("comment") && !result.holds(it);
        if function.subtree().any(is_lost) {
            blocked("", "")
        } else {
            Ok(shifted(result, margin(route.node)))
        }
    };
    let hoist = |plan: &mut Plan| {
        let is_captured = |it: Node| {
            let scope = it.binding().map(|it| it.scope);
            it.is("this") || scope.is_some_and(|scope| scope.parent().is_some() && !function.holds(scope))
        };
        let Some(body) = function.field("body").filter(|_| function_of(route.node).is_some()) else {
            return blocked("", "");
        };
        if function.subtree().any(is_captured)
            || function.subtree().any(|it| it.is("comment") && !body.holds(it))
        {
            return blocked("", "");
        }
        convert(plan, function)?;
        let shown = body
            .subtree()
            .filter_map(Tag::cast)
            .filter_map(Tag::name)
            .find(|it| it.is("identifier") && it.text().starts_with(char::is_uppercase));
        let name = plan.free_name(&format!("{}Route", shown.map_or("Inline", Node::text)));
        let head = function.child("=>").map(|arrow| Span::new(function.start(), arrow.end()));
        let Some(head) = head else { return blocked("", "") };
        plan.replace(head, format!("function {name}()"));
        if !body.is("statement_block") && !plan.has_hooks(function) {
            return blocked("", "");
        }
        plan.work.appended.push((name.clone(), shifted(function, ""), plan.site()));
        Ok(format!("<{name} />"))
    };
    plan.tentatively(inline).or_else(|_| plan.tentatively(hoist)).or_else(|_| {
        let forwarded = function.subtree().filter_map(Tag::cast).filter(|it| it.spreads().next().is_some());
        forwarded.filter_map(Tag::name).chain([function]).try_for_each(check_adaptable)?;
        let name = if route.value("component").map(inner) == Some(function) { "component" } else { "render" };
        Ok(format!(
            "<{} {name}={{{}}} />",
            plan.adapter(Adapter::Route),
            shifted(function, margin(route.node))
        ))
    })
}
