//! `withRouter`, and components that are handed `match`, `location` and `history`.

use recoat_sdk::javascript::{Call, is_function};
use recoat_sdk::prelude::*;

use crate::adapters::Adapter;
use crate::components::{
    check_adaptable, convert, gets_hooks, needs_props, props, reads_route_props, rendered_by,
};
use crate::draft::copy;
use crate::plan::Plan;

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
                    let adapter = plan.adapter(Adapter::With);
                    plan.replace(name, adapter);
                }
            }
            Ok(())
        });
    }
}
