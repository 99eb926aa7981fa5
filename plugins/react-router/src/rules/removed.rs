//! What is left of the old API once the other rules have had their turn.

use recoat_sdk::javascript::string_value;
use recoat_sdk::prelude::*;

use crate::api::{MODULES, REMOVED};
use crate::jsx::Tag;
use crate::plan::{Blocked, Plan};

rule! {
    /// Finds `Prompt`, and any other use of an export that version 6 dropped and no rule can rewrite.
    ///
    /// ```jsx
    /// import { Prompt } from "react-router-dom";
    ///
    /// export const Guard = () => <Prompt message="Leave?" />;
    /// ```
    id: "removed",
    kinds: &["program"],
    triggers: &["react-router"],
    upgrade: true,
    survey: true,
}

fn check(root: Node) -> Vec<Finding> {
    crate::plan::findings(root, RULE.id)
}

/// Packages that are built on version 5's internals.
const BOUND: [&str; 4] =
    ["react-router-config", "connected-react-router", "react-router-redux", "react-router-last-location"];

pub fn contribute(plan: &mut Plan) {
    let mut left: Vec<(Node, String)> = plan.mentions.clone();
    left.retain(|(node, name)| {
        let is_handled = Tag::owning(*node).is_some() && name != "Prompt";
        REMOVED.contains(&name.as_str()) && !is_handled && !plan.has_seen(*node) && !plan.has_dropped(*node)
    });
    for statement in plan.file.root().parts() {
        let Some((source, module)) = statement.field("source").and_then(|it| Some((it, string_value(it)?)))
        else {
            continue;
        };
        if BOUND.contains(&module.as_str()) {
            let why = Blocked(
                "it has no release for version 6".to_owned(),
                "Use `useRoutes`, `useLocation` and `useNavigate`.",
            );
            plan.report(source, &format!("{module} is built on React Router 5"), why);
        }
        let passed_on = statement.child("export_clause").filter(|_| MODULES.contains(&module.as_str()));
        let names = passed_on.into_iter().flat_map(Node::parts).filter_map(|it| it.field("name"));
        left.extend(names.filter(|it| REMOVED.contains(&it.text())).map(|it| (it, it.text().to_owned())));
    }
    for (node, name) in left {
        let (reason, advice) = match name.as_str() {
            "Prompt" => (
                "only a data router can block navigation",
                "Move to `createBrowserRouter`, and call `unstable_usePrompt`.",
            ),
            _ => (
                "it is not used in a way that can be followed",
                "React Router's upgrade guide names its replacement.",
            ),
        };
        plan.report(node, &format!("Version 6 has no `{name}`"), Blocked(reason.to_owned(), advice));
    }
}
