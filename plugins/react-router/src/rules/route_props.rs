//! `withRouter`, and components that are handed `match`, `location` and `history`.

use recoat_sdk::javascript::{Call, is_function};
use recoat_sdk::prelude::*;

use crate::adapters::Adapter;
use crate::components::{
    check_adaptable, convert, gets_hooks, needs_props, props, reads_route_props, rendered_by,
};
use crate::draft::copy;
use crate::jsx::Tag;
use crate::modules::{definition, uses};
use crate::plan::{Plan, blocked};

rule! {
    /// Finds `withRouter`, and components that read the `match`, `location` or `history` that a route handed them.
    ///
    /// Version 6 hands them nothing. A function component gets hooks, whichever file its route is in. A class, or a
    /// component that passes its props on, gets a small wrapper that supplies them.
    ///
    /// ```jsx
    /// import { withRouter } from "react-router-dom";
    ///
    /// function Title({ match, prefix }) {
    ///   return <h1>{prefix} {match.params.id}</h1>;
    /// }
    ///
    /// export default withRouter(Title);
    /// ```
    ///
    /// ```jsx
    /// import { useParams } from "react-router-dom";
    ///
    /// function Title({ prefix }) {
    ///   const params = useParams();
    ///   return <h1>{prefix} {params.id}</h1>;
    /// }
    ///
    /// export default Title;
    /// ```
    id: "route-props",
    risk: "A component with hooks needs a router around it, in its tests too.",
    kinds: &["program"],
    triggers: &["withRouter", "match", "location", "history"],
    upgrade: true,
    survey: true,
    applies: crate::api::may_be_used_in,
}

fn check(root: Node) -> Vec<Finding> {
    crate::plan::findings(root, RULE.id)
}

const MESSAGE: &str = "Version 6 hands a component no `match`, `location` or `history`";

pub fn contribute(plan: &mut Plan) {
    for node in plan.file.root().subtree().filter(|it| it.is_named()) {
        let is_reader = is_function(node)
            && !node.is("method_definition")
            && rendered_by(node).is_none()
            && props(node).is_some_and(reads_route_props);
        if is_reader && gets_hooks(node) {
            plan.attempt(props(node).unwrap_or(node), MESSAGE, "Use hooks", |plan| convert(plan, node));
        }
    }
    for name in plan
        .named("withRouter")
        .into_iter()
        .filter(|it| it.parent().is_some_and(|it| !it.is("export_specifier")))
    {
        plan.attempt(name, "Version 6 has no `withRouter`", "Replace `withRouter`", |plan| {
            let call = Call::of_callee(name).and_then(|it| Some((it.node, it.list.parts().next()?)));
            if let Some(site) =
                call.and_then(|(call, _)| uses(call).into_iter().find(|site| reaches_inside(*site)))
            {
                return blocked(
                    format!("{} uses its `WrappedComponent` or `wrappedComponentRef`", site.file().path()),
                    "Export the inner component, and use that.",
                );
            }
            match call {
                Some((call, component)) if !needs_props(component) => plan.replace(call, copy(component)),
                _ => {
                    // As a decorator, or in `compose`, it wraps something in the same statement.
                    let statement = name.ancestors().filter(|it| it.parent().is_some()).last();
                    let wrapped =
                        statement.into_iter().flat_map(Node::subtree).filter(|it| it.is("identifier"));
                    call.map_or_else(|| wrapped.chain(statement).collect(), |it| vec![it.1])
                        .into_iter()
                        .try_for_each(check_adaptable)?;
                    if let Some(name) = call.and_then(|(_, component)| own_static(component)) {
                        return blocked(
                            format!("`withRouter` also copied the static `{}`", name.text()),
                            "Export it by itself, or set it on the wrapper.",
                        );
                    }
                    let adapter = plan.adapter(Adapter::With);
                    plan.replace(name, adapter);
                }
            }
            Ok(())
        });
    }
}

fn reaches_inside(wrapper: Node) -> bool {
    let member = wrapper.fills("member_expression", "object").and_then(|member| member.field("property"));
    member.is_some_and(|name| name.text() == "WrappedComponent")
        || Tag::owning(wrapper).is_some_and(|tag| tag.has(&["wrappedComponentRef"]))
}

/// The name of a class's static member that is not for React, which other code may read from the wrapper.
fn own_static(component: Node) -> Option<Node> {
    const REACTS: [&str; 8] = [
        "childContextTypes",
        "contextType",
        "contextTypes",
        "defaultProps",
        "displayName",
        "getDerivedStateFromError",
        "getDerivedStateFromProps",
        "propTypes",
    ];
    let class = definition(component);
    let members = class.field("body")?.parts().filter(|member| member.child("static").is_some());
    let mut names = members.filter_map(|member| member.field("name").or(member.field("property")));
    // One that the class itself reads is a helper of its own.
    let is_read_inside =
        |name: Node| class.subtree().any(|other| other != name && other.text() == name.text());
    names.find(|name| !REACTS.contains(&name.text()) && !is_read_inside(*name))
}
