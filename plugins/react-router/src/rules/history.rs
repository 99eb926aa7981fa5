//! `useHistory`, and the methods of any `history`.

use recoat_sdk::javascript::{Call, outer};
use recoat_sdk::prelude::*;

use crate::adapters::{Adapter, is_in_adapter};
use crate::components::{rendered_by, unwrapped};
use crate::draft::{self, comments_outside, copy, margin, width};
use crate::hooks::{Host, declaration_of, function_of};
use crate::jsx::Tag;
use crate::location::notices_difference;
use crate::members::{Read, expressions, reads};
use crate::plan::{Outcome, Plan, blocked};
use crate::rules::links::{needs_resolving, split_state};

rule! {
    /// Finds `useHistory`, which `useNavigate` and `useLocation` replace.
    ///
    /// Where `navigate` would act otherwise, as with a relative path, the file gains a hook with version 5's methods.
    /// `listen`, `block` and navigating during a render have no equivalent, and are reported. A file that can tell the
    /// two versions' locations apart gets version 5's from a small hook.
    ///
    /// ```jsx
    /// import { useHistory } from "react-router-dom";
    ///
    /// export function Done() {
    ///   const history = useHistory();
    ///   return <button onClick={() => history.replace("/")} onBlur={history.goBack} />;
    /// }
    /// ```
    ///
    /// ```jsx
    /// import { useNavigate } from "react-router-dom";
    ///
    /// export function Done() {
    ///   const navigate = useNavigate();
    ///   return <button onClick={() => navigate("/", { replace: true })} onBlur={() => navigate(-1)} />;
    /// }
    /// ```
    id: "history",
    risk: "`navigate` drops the state of a target that is built elsewhere, and resolves a relative one from the route.",
    kinds: &["program"],
    triggers: &["react-router"],
    upgrade: true,
    survey: true,
}

/// Notes a file that listens to a `history` which it must have been passed.
pub fn survey(file: &'static File) -> Vec<(String, String)> {
    let holds = |parts: &[&str]| parts.iter().any(|part| file.text().contains(part));
    let listens = holds(&["history.listen", "history.block", "history.createHref"]);
    Vec::from_iter(
        (listens && !holds(&["useHistory", "History("])).then(|| ("listens".to_owned(), String::new())),
    )
}

fn check(root: Node) -> Vec<Finding> {
    crate::plan::findings(root, RULE.id)
}

pub fn contribute(plan: &mut Plan) {
    let mut located = plan.calls("useLocation");
    located.retain(|call| plan.is_old && !is_in_adapter(call.node));
    if !located.is_empty() && notices_difference(plan.file) {
        for call in located {
            let message = "Version 6's location has `null` for no state, and an encoded path";
            plan.attempt(call.node, message, "Keep version 5's location", |plan| {
                let hook = plan.adapter(Adapter::Location);
                plan.replace(call.node, format!("{hook}()"));
                Ok(())
            });
        }
    }
    for call in plan.calls("useHistory") {
        plan.attempt(call.node, "Version 6 has no `useHistory`", "Use `useNavigate`", |plan| {
            let Some(host) = Host::of_call(call.node) else {
                return blocked("it is outside a function", "Call `useNavigate` in a component.");
            };
            let all = reads(call.node);
            if !all.iter().any(|it| matches!(it, Read::Whole(_))) {
                return plan.convert_history(host, call.node);
            }
            for read in all {
                if let Read::Member(name, _) = read {
                    supports(name)?;
                }
            }
            if let Some(fact) = project::facts("listens").first() {
                return blocked(
                    format!("`history` is passed on, and {} listens to one", fact.path),
                    "Pass on `navigate` and `location`.",
                );
            }
            let name = plan.adapter(Adapter::History);
            plan.replace(call.node, format!("{name}()"));
            Ok(())
        });
    }
}

/// Whether `navigate` and `useLocation` would not do what this use of `history` did.
pub fn needs_object(host: Host, read: &Read) -> bool {
    let differs = |method: Node| match Call::of_callee(method) {
        Some(call) => call.list.parts().next().is_some_and(needs_resolving) || runs_while_mounting(method),
        // Whoever is handed the method may pass it a state or a relative path.
        None => declaration_of(method).is_none() && !is_dependency(method),
    };
    match read {
        // It was always current, where a hook gives a callback the location of its last render.
        Read::Member("location", node) => function_of(*node)
            .is_some_and(|function| function != host.function && rendered_by(function).is_none()),
        Read::Member("push" | "replace", holder) => expressions(*holder).into_iter().any(differs),
        _ => false,
    }
}

/// Whether it runs in a layout effect, or in a callback that a child calls as it mounts. The router is not yet listening.
fn runs_while_mounting(node: Node) -> bool {
    let is_early = |around: Node| {
        let name = around.field("function").or(around.field("name")).map_or("", Node::text);
        name.ends_with("useLayoutEffect") || name == "componentDidMount"
    };
    let is_called_early = |(child, prop): (Tag, &str)| {
        let mut inside = child.name().into_iter().flat_map(|name| unwrapped(name).0.subtree());
        inside.any(|part| is_early(part) && part.text().contains(&format!("{prop}(")))
    };
    node.ancestors().any(is_early) || node.ancestors().filter_map(Tag::given).any(is_called_early)
}

fn is_dependency(node: Node) -> bool {
    matches!(reads(node)[..], [Read::Dependency(_)])
}

/// Whether an effect would run again if this use of `history` changed with the location.
pub fn reruns_effect(read: &Read) -> bool {
    let feeds_effect = |item: Node| {
        item.enclosing("call_expression").and_then(Call::cast).is_some_and(|hook| {
            hook.callee.text().ends_with("Effect")
                || reads(hook.node).iter().any(|read| matches!(read, Read::Dependency(_)))
        })
    };
    match read {
        Read::Dependency(item) => feeds_effect(*item),
        Read::Member(_, holder) => {
            expressions(*holder).into_iter().any(|it| is_dependency(it) && feeds_effect(it))
        }
        Read::Whole(_) => false,
    }
}

pub fn supports(method: &str) -> Outcome {
    let advice = match method {
        "push" | "replace" | "go" | "goBack" | "goForward" | "location" | "action" => return Ok(()),
        "listen" => "Use an effect that depends on `useLocation()`.",
        "block" => "Use `useBlocker`, which needs a data router.",
        "createHref" => "Use `useHref`.",
        _ => "Read it from `window.history`.",
    };
    blocked(format!("version 6 has nothing like `history.{method}`"), advice)
}

pub fn too_early() -> Outcome {
    blocked(
        "version 6 ignores navigation until the component has mounted",
        "Render `Navigate`, or navigate in an effect.",
    )
}

/// Rewrites an expression that is one of the methods, called or not.
pub fn rewrite_method(plan: &mut Plan, host: Host, method: &str, node: Node) -> Outcome {
    let navigate = plan.navigate(host);
    let step = match method {
        "goBack" => Some("-1"),
        "goForward" => Some("1"),
        _ => None,
    };
    let Some(call) = Call::of_callee(node) else {
        let typed = if plan.is_typed() { ": string" } else { "" };
        let is_dependency = declaration_of(node).is_none() && is_dependency(node);
        let code = match step {
            Some(step) if !is_dependency => format!("() => {navigate}({step})"),
            None if method == "replace" && !is_dependency => {
                format!("(to{typed}) => {navigate}(to, {{ replace: true }})")
            }
            _ => navigate,
        };
        let is_operand = code.contains("=>")
            && outer(node)
                .parent()
                .is_some_and(|it| matches!(it.kind(), "binary_expression" | "member_expression"));
        let code = if is_operand { format!("({code})") } else { code };
        plan.replace(
            node,
            if node.is("shorthand_property_identifier") { format!("{}: {code}", node.text()) } else { code },
        );
        return Ok(());
    };
    if function_of(call.node) == Some(host.function) {
        return too_early();
    }
    let arguments = call.arguments();
    // What is not copied from the arguments keeps its comments, before the first one.
    let comments = |copied: &str| -> String {
        let end =
            |it: Node| if it.text().starts_with("//") { format!("\n{}", margin(it)) } else { " ".into() };
        comments_outside(call.node.subtree(), copied).map(|it| copy(it) + &end(it)).collect()
    };
    if let Some(step) = step {
        plan.replace(call.node, format!("{navigate}({}{step})", comments("")));
        return Ok(());
    }
    let (Some(&to), false) = (arguments.first(), call.has_spread()) else {
        return blocked("the arguments are not spelled out", "Call `navigate(to, { state })`.");
    };
    let (target, state) = split_state(to, true);
    let state = state.or(arguments.get(1).map(|it| copy(*it)));
    let is_named_state = arguments.get(1).is_some_and(|it| it.text() == "state");
    let mut options: Vec<String> =
        state.map(|it| if is_named_state { it } else { format!("state: {it}") }).into_iter().collect();
    options.extend((method == "replace").then(|| "replace: true".to_owned()));
    let target = comments(&(options.concat() + &target)) + &target;
    if options.is_empty() {
        plan.replace(call.callee, navigate);
    } else if options.iter().any(|it| width(plan.file, it) > 60) {
        let margin = margin(call.node);
        let lines: String =
            options.iter().map(|it| format!("\n{margin}{}{it},", draft::step(plan.file))).collect();
        plan.replace(call.node, format!("{navigate}({target}, {{{lines}\n{margin}}})"));
    } else {
        plan.replace(call.node, format!("{navigate}({target}, {{ {} }})", options.join(", ")));
    }
    Ok(())
}
