//! Moves code from React Router 5 to 6.
//!
//! A route's rewrite depends on the version 5 form of its parents and its component, so a file is
//! planned whole and changed in one round. The rules each contribute to that [`plan::Plan`].

mod adapters;
mod api;
mod components;
mod content;
mod draft;
mod hooks;
mod jsx;
mod location;
mod members;
mod modules;
mod nested_routers;
mod nesting;
mod order;
mod ordered;
mod paths;
mod pattern;
mod plan;
mod rules;

recoat_sdk::plugin! {
    name: "react-router",
    rules: [
        rules::differences,
        rules::history,
        rules::links,
        rules::matching,
        rules::package,
        rules::redirect,
        rules::removed,
        rules::requirements,
        rules::route_props,
        rules::routers,
        rules::routes,
        rules::types,
    ],
    languages: &["javascript", "typescript"],
    read: &[recoat_sdk::javascript::SCRIPT_FILES, "**/package.json", recoat_sdk::index::RESOLVER_FILES],
    edit: &["**/package.json"],
    survey: Some(rules::history::survey),
}
