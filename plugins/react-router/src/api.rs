//! Tells which of React Router's exports a node names, and which version a file is written for.

use recoat_sdk::javascript::{Call, Dependency, Package, declared, installed, lowest_major, meaning};
use recoat_sdk::prelude::*;

pub const MODULES: [&str; 2] = ["react-router-dom", "react-router"];

/// What version 6 no longer exports.
pub const REMOVED: [&str; 15] = [
    "Switch",
    "Redirect",
    "Prompt",
    "useHistory",
    "useRouteMatch",
    "withRouter",
    "RouteComponentProps",
    "RouteChildrenProps",
    "RedirectProps",
    "SwitchProps",
    "StaticContext",
    "StaticRouterContext",
    "match",
    "__RouterContext",
    "__HistoryContext",
];

/// The export that an expression or a type stands for, however it was imported.
pub fn export(node: Node) -> Option<String> {
    let name = meaning(node)?;
    let rest = MODULES.iter().find_map(|module| name.strip_prefix(module)?.strip_prefix(['.', '/']))?;
    (!rest.contains(['.', '/'])).then(|| rest.to_owned())
}

pub fn is(node: Node, name: &str) -> bool {
    export(node).is_some_and(|it| it == name)
}

/// Each place that reads an export, with the export's name.
pub fn mentions(file: &'static File) -> Vec<(Node, String)> {
    let reads = |node: &Node| match node.kind() {
        "member_expression" | "nested_type_identifier" => true,
        "identifier" | "type_identifier" | "shorthand_property_identifier" => {
            node.binding().is_some_and(|it| it.definitions.iter().all(|it| it.node != *node))
        }
        _ => false,
    };
    if !file.text().contains("react-router") {
        return Vec::new();
    }
    let nodes = file.root().subtree().filter(reads);
    let opening = nodes.filter(|node| node.parent().is_some_and(|it| !it.is("jsx_closing_element")));
    opening.filter_map(|node| Some((node, export(node)?))).collect()
}

pub fn is_call(node: Node, name: &str) -> bool {
    Call::cast(node).is_some_and(|call| is(call.callee, name))
}

/// The nearest package above a path that depends on the router, and how.
pub fn dependency(path: &str) -> Option<(Package, Dependency)> {
    Package::above(path).find_map(|package| {
        let dependency = MODULES.iter().find_map(|name| package.dependency(name))?;
        Some((package, dependency))
    })
}

/// Whether the file's package depended on version 4 or 5 when the command began.
pub fn was_old(file: &File) -> bool {
    let is_above =
        |fact: &&project::Fact| file.path().starts_with(fact.path.trim_end_matches("package.json"));
    let nearest =
        MODULES.iter().flat_map(|name| declared(name)).filter(is_above).max_by_key(|fact| fact.path.len());
    matches!(nearest.and_then(|fact| lowest_major(&fact.value)), Some(4 | 5))
}

/// Rules out a file that only has an everyday word such as `match`, in a project without the router.
pub fn may_be_used_in(file: &'static File) -> bool {
    ["react-router", "withRouter", "<Route"].iter().any(|sign| file.text().contains(sign))
        || MODULES.iter().any(|name| !declared(name).is_empty() || index::importers(name).next().is_some())
}

/// The package's dependency on an old router, if its range is one such as `catalog:`, which no fix can move.
pub fn set_elsewhere(package: &Package) -> Option<Dependency> {
    let dependency = MODULES.iter().find_map(|name| package.dependency(name))?;
    let is_old = || {
        installed(package.file.path(), dependency.name).and_then(lowest_major).is_some_and(|major| major < 6)
    };
    (dependency.major().is_none() && is_old()).then_some(dependency)
}

/// The module from which the file should take new names.
pub fn module(file: &File) -> &'static str {
    let names =
        |module: &str| ['"', '\''].iter().any(|quote| file.text().contains(&format!("{module}{quote}")));
    let has_only_core = || {
        Package::nearest(file.path())
            .is_some_and(|it| it.dependency(MODULES[0]).is_none() && it.dependency(MODULES[1]).is_some())
    };
    MODULES[usize::from(!names(MODULES[0]) && (names(MODULES[1]) || has_only_core()))]
}
