//! Code that runs on version 6, but may not do the same there.

use recoat_sdk::javascript::{Call, Package, inner, string_value};
use recoat_sdk::prelude::*;

use crate::adapters::is_in_adapter;
use crate::api::{self, MODULES, REMOVED};
use crate::components::is_passed_through;
use crate::jsx::{Tag, property};
use crate::modules::definition;
use crate::nested_routers::is_router;
use crate::nesting::{Path, paths};
use crate::rules::matching::is_parameters;

rule! {
    /// Finds code that does not fail on version 6 but behaves otherwise there, and that no rewrite can keep as it is.
    ///
    /// ```jsx
    /// // file: package.json
    /// { "dependencies": { "react-router-dom": "^5.3.4" } }
    /// // file: Home.jsx
    /// import { NavLink } from "react-router-dom";
    ///
    /// export const Home = () => <NavLink to="/">Home</NavLink>;
    /// ```
    ///
    /// These do not hold the upgrade back. They are listed before it, and in the report of the run that makes it.
    id: "differences",
    kinds: &["program"],
    triggers: &["react-router", "activeClassName", "activeStyle", "match.params", "match.path"],
    words: &["exact"],
    upgrade: true,
    survey: true,
    finish: Some(finish),
    applies: crate::api::may_be_used_in,
}

/// What depends on values that no file shows.
const AT_RUN_TIME: &str = "Version 6 reads some values differently: `%2F` and the like in a parameter, an encoded \
    `pathname`, a trailing or double slash, a link to the page that it is on, and the state in a target that is built \
    elsewhere";

/// What differs, and what a person can do.
type Difference = (&'static str, &'static str);

fn check(root: Node) -> Vec<Finding> {
    if api::was_old(root.file()) { root.subtree().filter_map(difference).collect() } else { Vec::new() }
}

/// A run checks a file again once it has rewritten it, so each test knows the forms of both versions.
fn difference(node: Node) -> Option<Finding> {
    let (place, (message, advice)) = match Tag::cast(node) {
        Some(tag) => (tag.opening, of_element(tag)?),
        None => {
            (node, of_parameters(node).or_else(|| of_pattern(node)).or_else(|| of_call(Call::cast(node)?))?)
        }
    };
    Some(Finding::new(place, message).advice(advice))
}

fn finish() -> Vec<Finding> {
    let note = |package: &Package| {
        let dependency = MODULES.iter().find_map(|name| package.dependency(name))?;
        let finding = Finding::new((package.file, dependency.span), AT_RUN_TIME).severity(Severity::Info);
        api::was_old(package.file).then(|| finding.advice("If the app has any of these, try one of each."))
    };
    Package::all().iter().filter_map(note).collect()
}

fn of_element(tag: Tag) -> Option<Difference> {
    let name = tag.name()?;
    match api::export(name).as_deref() {
        Some("NavLink") => of_nav_link(tag),
        Some("Redirect" | "Navigate") => {
            string_value(definition(tag.value("to")?))?.starts_with(['?', '#']).then_some((
                "A redirect with no path went to `/`, and on version 6 it stays on the page",
                "Begin the target with the path that you mean.",
            ))
        }
        Some("Route") => has_computed_path(tag).then_some((
            "This path is known only at run time. Version 6 ranks it whatever its order, and has no patterns such as \
             `:id(\\d+)` or arrays of paths",
            "Check that its values are plain paths, of which none is meant to hide another.",
        )),
        Some(_) if is_router(name) => of_router(tag),
        Some(_) => None,
        None => (tag.has(&["exact", "activeClassName", "activeStyle", "isActive"]) && is_nav_link(name)).then_some((
            "This hands version 5's props to a `NavLink`, which ignores them on version 6",
            "Pass `end` for `exact`, and style the class `active`.",
        )),
    }
}

fn of_nav_link(tag: Tag) -> Option<Difference> {
    let is_exact = ["exact", "end"].iter().any(|name| tag.flag(name) != Some(false));
    let ignores_match = |class: Node| class.field("parameters").is_some_and(|list| list.text() == "()");
    let to = definition(tag.value("to")?);
    let path = string_value(property(to, "pathname").map_or(to, |(path, _)| definition(path)));
    if tag.has(&["isActive"]) || tag.value("className").is_some_and(ignores_match) {
        Some((
            "On version 6 `aria-current` follows the link's target, and not a test of your own",
            "If the two can disagree, use a `Link` and set `aria-current` yourself.",
        ))
    } else if path.as_deref() == Some("/") {
        (!is_exact && tag.spreads().next().is_none()).then_some((
            "A `NavLink` to `/` without `exact` was active everywhere, and on version 6 it is active only at `/`",
            "Add `exact` if that is what you want, or else give the link the active look always.",
        ))
    } else if path.is_some_and(|path| path.ends_with('/')) {
        Some((
            "On version 6 this `NavLink` is not active at the same path without its trailing slash",
            "Take the slash off the target.",
        ))
    } else {
        let has_path = property(to, "pathname").is_some() || to.child("spread_element").is_some();
        (to.is("object") && !has_path).then_some((
            "A `NavLink` with no `pathname` was never active, and on version 6 it always is",
            "Use a `Link`.",
        ))
    }
}

fn of_router(tag: Tag) -> Option<Difference> {
    if tag.has(&["basename"]) {
        Some((
            "Version 6 renders nothing at a URL outside `basename`, where version 5 went on to match routes",
            "Check that the app is served, and tested, only below it.",
        ))
    } else {
        tag.has(&["getUserConfirmation", "keyLength", "ref"]).then_some((
            "Version 6's routers ignore `getUserConfirmation`, `keyLength` and `ref`",
            "Remove the prop.",
        ))
    }
}

fn has_computed_path(route: Tag) -> bool {
    let is_spread = route.spreads().next().is_some() && !route.has(&["path"]);
    (is_spread || paths(route).iter().any(|path| matches!(path, Path::Computed(_))))
        && !is_passed_through(route)
}

/// Whether a component is `NavLink` in another guise, such as `styled(NavLink)`, or spreads its props on one.
fn is_nav_link(name: Node) -> bool {
    let forwards = |node: Node| match Tag::owning(node) {
        Some(tag) => tag.spreads().next().is_some(),
        None => node.parent().is_some_and(|parent| !parent.is("jsx_closing_element")),
    };
    definition(name).subtree().any(|node| node.is("identifier") && api::is(node, "NavLink") && forwards(node))
}

fn of_parameters(node: Node) -> Option<Difference> {
    let whole = match Call::cast(node) {
        Some(call) => {
            let lists = ["Object.keys", "Object.values", "Object.entries", "JSON.stringify"];
            call.list.parts().next().filter(|_| lists.contains(&call.callee.text()))?
        }
        None => node.of_kind("spread_element")?.parts().next()?,
    };
    (is_parameters(whole) && !is_in_adapter(node)).then_some((
        "On version 6 the parameters also hold those of the routes above, and `*`",
        "Pick out the ones that you need.",
    ))
}

/// A class gets its `match` from an adapter, which knows the URL that matched and not the pattern.
fn of_pattern(node: Node) -> Option<Difference> {
    let is_in_path = |part: Node| matches!(Tag::given(part), Some((_, "path" | "from")));
    let is_read = node.is("member_expression")
        && node.text().ends_with("match.path")
        && node.enclosing("class_body").is_some()
        && !std::iter::once(node).chain(node.ancestors()).any(is_in_path);
    is_read.then_some((
        "After the upgrade a class's `match.path` is the matched URL, with its parameters filled in",
        "If the route has parameters, name its pattern in a constant.",
    ))
}

fn of_call(call: Call) -> Option<Difference> {
    let (callee, first) = (call.callee.text(), inner(call.list.parts().next()?));
    if callee.ends_with("mock") || callee.ends_with("Mock") {
        let is_router = string_value(first).is_some_and(|module| MODULES.contains(&module.as_str()));
        let is_removed = |node: Node| node.field_name() == "key" && REMOVED.contains(&node.text());
        return (is_router && call.list.subtree().any(is_removed)).then_some((
            "This mocks an export that the migrated code no longer calls",
            "Render in a `MemoryRouter`, or mock `useNavigate` and `useParams`.",
        ));
    }
    let is_open = |node: Node| string_value(definition(node)).is_some_and(|path| path.ends_with(['*', '?']));
    let is_matching =
        ["matchPath", "useRouteMatch", "useMatch"].iter().any(|name| api::is(call.callee, name));
    (is_matching && call.list.subtree().any(is_open)).then_some((
        "In a match on version 6, `/a/*` also takes `/a` and `/a/:b?` also takes `/ab`",
        "Match each form of the path by itself, and read `pathname` for what a star matched.",
    ))
}
