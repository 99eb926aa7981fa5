//! `Switch` and `Route`.

use recoat_sdk::prelude::*;

use crate::adapters::Adapter;
use crate::components::{is_passed_through, is_route_wrapper, props};
use crate::content::{content, function_child, sole_result};
use crate::draft::{comments_outside, copy, indent, is_markup, margin, router, shifted, step};
use crate::hooks::{Host, component_of};
use crate::jsx::{Tag, attribute, key};
use crate::members::{Read, expressions, reads};
use crate::nesting::{self, Base, Path, bases, choices, is_modern};
use crate::order::{Choice, settle};
use crate::plan::{Outcome, Plan, blocked};
use crate::rules::{matching, redirect};
use crate::{ordered, paths};

rule! {
    /// Finds `Switch`, and `Route` in its version 5 form.
    ///
    /// `Routes` picks the best match where `Switch` picked the first, matches whole paths, and reads them relative to
    /// the route around it, which may be in another file. The fix keeps which URL shows what.
    ///
    /// ```jsx
    /// import { Route, Switch } from "react-router-dom";
    ///
    /// export const App = () => (
    ///   <Switch>
    ///     <Route exact path="/" render={() => <h1>Home</h1>} />
    ///     <Route path="/help"><p>Help</p></Route>
    ///   </Switch>
    /// );
    /// ```
    ///
    /// ```jsx
    /// import { Route, Routes } from "react-router-dom";
    ///
    /// export const App = () => (
    ///   <Routes>
    ///     <Route path="/" element={<h1>Home</h1>} />
    ///     <Route path="/help/*" element={<p>Help</p>} />
    ///   </Routes>
    /// );
    /// ```
    id: "routes",
    risk: "Paths that are computed at run time are ranked by version 6, whatever their order.",
    kinds: &["program"],
    triggers: &["react-router", "path="],
    upgrade: true,
    survey: true,
    applies: crate::api::may_be_used_in,
}

fn check(root: Node) -> Vec<Finding> {
    crate::plan::findings(root, RULE.id)
}

/// What `Switch` read from its children.
const MATCHING: [&str; 6] = ["key", "path", "from", "exact", "strict", "sensitive"];

pub fn contribute(plan: &mut Plan) {
    for switch in plan.tags("Switch") {
        plan.attempt(switch.opening, "Version 6 has no `Switch`", "Use `Routes`", |plan| {
            rewrite_switch(plan, switch)
        });
    }
    let lone = unswitched(plan, "Route").into_iter().filter(|it| !is_modern(*it));
    let is_old = |it: &Tag| {
        it.has(&["component", "render", "exact"]) || function_child(*it).is_some() || is_placed(*it)
    };
    for route in lone.filter(|it| plan.is_old || is_old(it)).collect::<Vec<_>>() {
        let message = "In version 6 a `Route` has an `element` and stands in `Routes`";
        plan.attempt(route.opening, message, "Rewrite the `Route`", |plan| rewrite_lone(plan, route));
    }
    // Such an element matched by itself, through the `Route` inside it.
    let switched = switched(plan);
    let tags = plan
        .file
        .root()
        .subtree()
        .filter_map(Tag::cast)
        .filter(|it| it.has(&["path"]) && !switched.contains(it));
    for tag in tags.filter(|it| !it.is("Route") && is_route_wrapper(*it) && !is_passed_through(*it)) {
        let message = "In version 6 a component cannot stand in for a `Route`";
        plan.attempt(tag.opening, message, "Put it in a `Route`", |plan| surround(plan, tag));
    }
}

/// Whether a route has content, and stands where version 6 could not be collecting it.
fn is_placed(route: Tag) -> bool {
    route.children().into_iter().filter_map(Tag::cast).any(|it| it.name().is_some() && !it.is("Route"))
}

fn switched(plan: &Plan) -> Vec<Tag> {
    let direct = |switch: Tag| switch.children().into_iter().filter_map(Tag::cast).collect();
    plan.tags("Switch").into_iter().flat_map(|it| choices(it).unwrap_or_else(|_| direct(it))).collect()
}

/// The elements of an export that no `Switch` chooses among.
pub fn unswitched(plan: &Plan, export: &str) -> Vec<Tag> {
    let switched = switched(plan);
    plan.tags(export).into_iter().filter(|it| !switched.contains(it)).collect()
}

/// The paths of some routes, and the element that chooses among them in the place of `owner`.
fn arrange(plan: &mut Plan, owner: Tag, tags: &[Tag], bases: &[Base]) -> Outcome<(Vec<Choice>, String)> {
    let is_rootless =
        |path: Path| matches!(path, Path::Fixed(text) if text.starts_with(char::is_alphanumeric));
    if tags.iter().any(|tag| !is_modern(*tag) && nesting::paths(*tag).into_iter().any(is_rootless)) {
        return blocked(
            "a path with no leading slash never matched, and on version 6 it would",
            "Add the slash, or remove the route.",
        );
    }
    let ranked = plan.tentatively(|plan| {
        let mut all = tags.iter().map(|it| paths::choice(plan, *it, bases)).collect::<Outcome<Vec<_>>>()?;
        settle(&mut all).map(|()| (all, router("Routes")))
    });
    ranked.or_else(|why| {
        let all = tags.iter().map(|it| ordered::choice(plan, *it, bases)).collect::<Outcome<Vec<_>>>();
        let all = all.ok().filter(|_| !owner.has(&["location"])).ok_or(why)?;
        Ok((all, plan.adapter(Adapter::Ordered)))
    })
}

fn rewrite_switch(plan: &mut Plan, switch: Tag) -> Outcome {
    let bases = bases(switch.node);
    let (all, chooser) = arrange(plan, switch, &choices(switch)?, &bases)?;
    for choice in &all {
        let tag = choice.tag;
        if let Some(reason) = &choice.dead {
            let note = format!("/* A route that never matched was here: {}. */", reason.replace("*/", ""));
            plan.replace(
                tag.node,
                if tag.is_child() { format!("{{{note}}}") } else { format!("null {note}") },
            );
            continue;
        }
        let routes = routes(plan, choice, &bases)?;
        let lines = routes.join(&format!("\n{}", margin(tag.node)));
        let one = if routes.len() == 1 { lines.clone() } else { block(tag, "", "", &lines) };
        let guarded = format!("{} && {one}", choice.guards.join(" && "));
        plan.replace(
            tag.node,
            match (choice.guards.is_empty(), tag.is_child()) {
                (true, true) => lines,
                (true, false) => one,
                (false, true) => format!("{{{guarded}}}"),
                (false, false) => format!("({guarded})"),
            },
        );
    }
    let closing = switch.node.child("jsx_closing_element").and_then(|it| it.field("name"));
    switch.name().into_iter().chain(closing).for_each(|name| plan.replace(name, &chooser));
    Ok(())
}

/// An element around some lines, in a tag's place.
fn block(tag: Tag, name: &str, attributes: &str, lines: &str) -> String {
    let (file, margin) = (tag.node.file(), margin(tag.node));
    format!("<{name}{attributes}>\n{margin}{}{}\n{margin}</{name}>", step(file), indent(file, lines, 1))
}

fn route_name(tag: Tag) -> String {
    tag.name().filter(|_| tag.is("Route")).map_or(router("Route"), copy)
}

/// One `Route` for each of a choice's paths.
fn routes(plan: &mut Plan, choice: &Choice, bases: &[Base]) -> Outcome<Vec<String>> {
    let tag = choice.tag;
    let element = match tag.name() {
        _ if tag.is("Route") => content(plan, tag, None)?,
        _ if tag.is("Redirect") => redirect::navigate(plan, tag, true)?,
        Some(name) if tag.has(&MATCHING) => {
            let unread: Vec<&str> =
                MATCHING.into_iter().filter(|it| !crate::components::reads_prop(name, it)).collect();
            tag.with(&copy(name), &tag.except(&unread))
        }
        _ => copy(tag.node),
    };
    let mut kept: Vec<String> = tag.attributes().filter(|it| key(*it) == "key").map(copy).collect();
    let carried = [&element[..], &kept.concat(), &choice.spelled.concat()].concat();
    kept.extend(comments_outside(tag.comments(), &carried).map(copy));
    let case = tag
        .attribute("sensitive")
        .map(|_| tag.value("sensitive").map_or("caseSensitive".into(), |it| attribute("caseSensitive", it)));
    if tag.is("Redirect") && !tag.has(&["to"]) {
        return blocked(
            "a `Redirect` takes its paths from a spread",
            "Spell out `from` and `to`, and migrate again.",
        );
    }
    let route = |path: String| {
        let attributes: Vec<String> =
            kept.iter().cloned().chain([path]).chain(case.clone()).chain([tag.element(&element)]).collect();
        tag.open(&route_name(tag), &attributes, "/>")
    };
    Ok(paths::attributes(choice, bases).into_iter().map(route).collect())
}

/// Gives a route that matched by itself a `Routes` of its own.
fn surround(plan: &mut Plan, tag: Tag) -> Outcome {
    let bases = bases(tag.node);
    let (all, chooser) = arrange(plan, tag, &[tag], &bases)?;
    let choice = &all[0];
    if let Some(reason) = &choice.dead {
        return blocked(reason, "It never matched, so remove it.");
    }
    let mut lines = routes(plan, choice, &bases)?;
    // Version 6 warns where nothing matches.
    if chooser == router("Routes") && !choice.patterns.iter().any(|it| it.is_prefix && it.segments.is_empty())
    {
        lines.push(format!("<{} path=\"*\" element={{null}} />", route_name(tag)));
    }
    let own = tag.attributes().filter(|it| matches!(key(*it), "key" | "location"));
    let attributes: String = own.map(|it| format!(" {}", copy(it))).collect();
    plan.replace(
        tag.node,
        block(tag, &chooser, &attributes, &lines.join(&format!("\n{}", margin(tag.node)))),
    );
    Ok(())
}

fn rewrite_lone(plan: &mut Plan, route: Tag) -> Outcome {
    if route.node.parent().is_some_and(|it| it.is("array")) {
        return blocked(
            "it is in a list whose use is not in sight",
            "Give it an `element`, and render the list in `Routes`.",
        );
    }
    let is_forwarded = is_passed_through(route);
    let code = match (function_child(route), route.value("path")) {
        (Some(function), Some(path)) if !is_forwarded => always_rendered(plan, route, function, path)?,
        _ if is_forwarded || !(route.has(&["path"]) || route.spreads().next().is_some()) => {
            content(plan, route, component_of(route.node))?
        }
        _ => return surround(plan, route),
    };
    let is_operand =
        route.node.parent().is_some_and(|it| matches!(it.kind(), "binary_expression" | "ternary_expression"));
    let code = match code {
        _ if is_markup(plan.file, &code) => code,
        _ if route.is_child() => format!("{{{code}}}"),
        _ if is_operand => format!("({code})"),
        // TypeScript wants an element of a component, not any node.
        _ if plan.is_typed() => format!("<>{{{code}}}</>"),
        _ => code,
    };
    plan.replace(route.node, code);
    for spread in route.spreads().filter(|it| plan.has_dropped(*it)).collect::<Vec<_>>() {
        let rest = spread
            .binding()
            .filter(|it| it.uses.len() == 1)
            .and_then(|it| it.definitions.first()?.node.parent()?.of_kind("rest_pattern"));
        if let Some((rest, pattern)) = rest.zip(rest.and_then(Node::parent)) {
            plan.remove_items(pattern, &[rest]);
        }
    }
    Ok(())
}

/// A function as children ran whether or not the path matched, which is what `useMatch` tells.
fn always_rendered(plan: &mut Plan, route: Tag, function: Node, path: Node) -> Outcome<String> {
    let by_hand =
        || blocked("its function runs even where the path does not match", "Call `useMatch` in a component.");
    let (Some(component), Some(result)) = (component_of(route.node), sole_result(function)) else {
        return by_hand();
    };
    let is_local = |it: Node| {
        it.binding().is_some_and(|it| {
            it.scope.parent().is_some() && it.definitions.iter().any(|it| it.kind != "parameter")
        })
    };
    if path.subtree().any(is_local) {
        return by_hand();
    }
    let host = Host::top(component);
    for read in props(function).map(reads).unwrap_or_default() {
        match read {
            Read::Member("match", holder) => {
                let end = route.value("exact").map_or(route.has(&["exact"]).to_string(), copy);
                let value = format!("{}({{ path: {}, end: {end} }})", router("useMatch"), copy(path));
                if holder.is("object_pattern") {
                    return by_hand();
                }
                let name = plan.variable(host, ["match", "routeMatch"], value);
                for node in expressions(holder) {
                    let is_shorthand = node.is("shorthand_property_identifier");
                    plan.replace(
                        node,
                        if is_shorthand { format!("{}: {name}", node.text()) } else { name.clone() },
                    );
                }
                matching::rewrite_result(plan, holder, Some(host), None)?;
            }
            Read::Member("location", holder) => plan.convert_location(host, holder),
            Read::Member("history", holder) => plan.convert_history(host, holder)?,
            _ => return by_hand(),
        }
    }
    Ok(shifted(result, margin(route.node)))
}
