//! Finds which files need which library, and the settings that change what moment does everywhere.

use recoat_sdk::Import;
use recoat_sdk::javascript::{Call, Package, meaning, string_value};
use recoat_sdk::prelude::*;

/// Files that may hold scripts, and that the host does not parse.
pub const OTHER_SOURCES: &str = "**/*.{vue,svelte,astro,html,htm,mdx,ejs,hbs,pug,njk,coffee}";

pub const NEEDS_MOMENT: &str = "needs moment";
pub const NEEDS_DATE_FNS: &str = "needs date-fns";
const LOCALE: &str = "locale";
const SETTING: &str = "setting";

pub fn survey(file: &'static File) -> Vec<(String, String)> {
    if !["moment", "date-fns"].iter().any(|name| file.text().contains(name)) {
        return Vec::new();
    }
    let mut facts: Vec<_> = file.root().subtree().flat_map(facts).collect();
    if file.root().has_error() && file.text().contains("moment") {
        facts.push((NEEDS_MOMENT, ""));
    }
    facts.sort_unstable();
    facts.dedup();
    facts.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

fn facts(node: Node) -> Vec<(&'static str, &'static str)> {
    match node.kind() {
        "string" | "template_string" => module_facts(node),
        // A global, from a script tag or a bundler.
        "identifier"
            if node.text() == "moment" && node.binding().is_some_and(|it| it.definitions.is_empty()) =>
        {
            vec![(NEEDS_MOMENT, "")]
        }
        "member_expression" | "call_expression" => setting(node).into_iter().collect(),
        // Types in JSDoc, and references to them.
        "comment"
            if ["import('moment')", "import(\"moment\")", "types=\"moment\""]
                .iter()
                .any(|it| node.text().contains(it)) =>
        {
            vec![(NEEDS_MOMENT, "")]
        }
        _ => Vec::new(),
    }
}

fn module_facts(string: Node) -> Vec<(&'static str, &'static str)> {
    let name = string.text().trim_matches(['"', '\'', '`']);
    let callee = Call::of_argument(string).map_or("", |(call, _)| call.callee.text());
    let is_loaded = string.field_name() == "source" || matches!(callee, "require" | "import");
    let path = name.rsplit("node_modules/").next().unwrap_or(name);
    let package = path.split('/').next().unwrap_or(path);
    let mut facts = Vec::new();
    if package == "date-fns" && is_loaded {
        facts.push((NEEDS_DATE_FNS, ""));
    }
    if (package == "moment" || (is_loaded && package.starts_with("moment-")))
        && unused_import(string).is_none()
    {
        facts.push((NEEDS_MOMENT, ""));
    }
    // Loading a locale also selects it.
    if package == "moment" && is_loaded && path.contains("/locale/") {
        facts.push((LOCALE, ""));
    }
    if path == "moment" && (callee.ends_with(".mock") || callee.ends_with(".doMock")) {
        facts.push((SETTING, "mocks moment"));
    }
    facts
}

fn setting(node: Node) -> Option<(&'static str, &'static str)> {
    let call = Call::cast(node);
    let target = call.map(|it| it.callee).or(node.fills("assignment_expression", "left").map(|_| node))?;
    // The project may pass moment on through a module of its own.
    let name = meaning(target).filter(|it| it.starts_with("moment")).unwrap_or_else(|| target.text().into());
    let member = name.strip_prefix("moment.").or(name.strip_prefix("moment-timezone."))?;
    let given = call.map(Call::arguments).unwrap_or_default();
    match member {
        "locale" | "lang" if matches!(given[..], [only] if string_value(only).as_deref() == Some("en")) => {
            None
        }
        "locale" | "lang" | "updateLocale" | "defineLocale" if !given.is_empty() => Some((LOCALE, "")),
        "tz.setDefault" => Some((SETTING, "sets moment's default time zone")),
        _ if call.is_some() => None,
        "now" => Some((SETTING, "replaces moment's clock")),
        "defaultFormat" => Some((SETTING, "sets moment's default format")),
        _ => (member.starts_with("fn.") || member.starts_with("prototype."))
            .then_some((SETTING, "changes moment's methods")),
    }
}

/// The names that this string's import of moment binds, if nothing uses any of them.
pub fn unused_import(string: Node) -> Option<Vec<&'static Binding>> {
    let names = match Call::of_argument(string) {
        Some((call, _)) if call.callee.text() == "require" => {
            let declarator = call.node.fills("variable_declarator", "value")?;
            let home = declarator.ancestors().nth(1)?;
            declarator.field("name").filter(|_| home.is("program") || home.is("statement_block"))?
        }
        _ => string.enclosing("import_statement")?,
    };
    let bindings: Vec<&Binding> =
        names.subtree().filter(|it| it.kind().contains("identifier")).filter_map(Node::binding).collect();
    let is_unused = |it: &&Binding| it.uses.is_empty() && it.definitions.len() == 1 && it.qualified.is_some();
    let is_moment = string_value(string).as_deref() == Some("moment");
    (is_moment && !bindings.is_empty() && bindings.iter().all(is_unused)).then_some(bindings)
}

/// A file that sets moment's locale.
pub fn locale() -> Option<&'static str> {
    project::facts(LOCALE).first().map(|fact| fact.path.as_str())
}

/// What rules out every rewrite in a file: a setting that bears on all moments, or an old date-fns.
pub fn obstacle(file: &File) -> Option<String> {
    if let Some(fact) = project::facts(SETTING).first() {
        return Some(format!("{} {}", fact.path, fact.value));
    }
    let (package, dependency) =
        Package::above(file.path()).find_map(|it| Some((it.file, it.dependency("date-fns")?)))?;
    let major = dependency.major().filter(|major| *major < 3)?;
    Some(format!("{} has date-fns {major}, and the rewrite needs 3 or later", package.path()))
}

/// The import behind a full name, such as `moment` or `moment.Moment`.
pub fn import_of(name: &str) -> Import {
    name.split_once('.').map_or_else(|| import(name), |(module, member)| import(module).name(member))
}
