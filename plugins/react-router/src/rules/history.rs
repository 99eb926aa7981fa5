//! `useHistory`, and the methods of any `history`.

use recoat_sdk::javascript::{Call, inner, outer};
use recoat_sdk::prelude::*;

use crate::adapters::Adapter;
use crate::draft::{self, comments_outside, copy, margin, width};
use crate::hooks::{Host, declaration_of, function_of};
use crate::members::{Read, reads};
use crate::plan::{Outcome, Plan, blocked};
use crate::rules::links::{is_relative, split_state};

rule! {
    /// Finds `useHistory`, which `useNavigate` and `useLocation` replace.
    ///
    /// Where `history` is passed on whole, the file gains a small hook with the same navigation methods. `listen`,
    /// `block` and navigating during a render have no equivalent, and are reported.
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
    risk: "`navigate` changes with the location, so an effect that depends on it runs again.",
    kinds: &["program"],
    triggers: &["react-router"],
    upgrade: true,
    survey: true,
}

fn check(root: Node) -> Vec<Finding> {
    crate::plan::findings(root, RULE.id)
}

pub fn contribute(plan: &mut Plan) {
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
                if let Read::Member(name, _) = read
                    && name != "location"
                {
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

pub fn supports(method: &str) -> Outcome {
    let advice = match method {
        "push" | "replace" | "go" | "goBack" | "goForward" => return Ok(()),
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
        let is_dependency =
            declaration_of(node).is_none() && matches!(reads(node)[..], [Read::Dependency(_)]);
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
    let (target, state) = split_state(to);
    let state = state.or(arguments.get(1).map(|it| copy(*it)));
    let is_named_state = arguments.get(1).is_some_and(|it| it.text() == "state");
    let mut options: Vec<String> =
        state.map(|it| if is_named_state { it } else { format!("state: {it}") }).into_iter().collect();
    options.extend((method == "replace").then(|| "replace: true".to_owned()));
    let target = match is_relative(inner(to)) {
        Some(path) => {
            options.push(format!("relative: {}", plan.quoted("path")));
            plan.quoted(&path)
        }
        None => target,
    };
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
