//! Reports what the project index says, and makes changes that alter it.

use recoat_sdk::prelude::*;

recoat_sdk::plugin! {
    name: "asking",
    rules: [everything, origin, rebase, follow],
    languages: &["python", "javascript"],
    read: &[index::RESOLVER_FILES],
}

/// The `x` of `function(x)`.
fn argument(name: Node, function: &str) -> Option<Node> {
    name.parent().filter(|_| name.text() == function)?.field("arguments")?.parts().next()
}

mod everything {
    use super::*;

    rule! {
        /// Asks every question about the `x` of `ask(x)`, as the probes of the other SDKs do.
        id: "index",
        kinds: &["identifier"],
        triggers: &["ask("],
    }

    fn check(name: Node) -> Option<Finding> {
        let node = argument(name, "ask")?;
        let (class, module) = (index::class(index::type_of(node)?)?, index::locate(node.file(), "base")?);
        let (callee, base) = (node.field("function")?, *class.bases.first()?);
        let said = [
            vec![
                index::origin(callee)?,
                index::class_of(callee)?.path,
                index::resolve("base.Parent"),
                module.path,
            ],
            index::origins(callee).collect(),
            [&class.members[..], &class.attributes, &class.added].concat(),
            index::ancestors(class.name).to_vec(),
            index::subclasses(base).iter().map(|heir| heir.name).collect(),
            index::overrides(base, "fetch").map(|heir| heir.name).collect(),
            index::definers("fetch").iter().map(|definer| definer.name).collect(),
            index::importers(module.name).chain(index::raisers(class.name)).collect(),
            [class.name, base].into_iter().filter(|name| index::is_own(name)).collect(),
            [base, "other.Store"].into_iter().filter(|name| index::is_subclass(class.name, name)).collect(),
        ];
        Some(Finding::new(node, said.map(|items| items.join(" ")).join(" | ")))
    }
}

mod origin {
    use super::*;

    rule! {
        /// Gives the origin of the `x` of `whence(x)`, or else its type.
        id: "origin",
        kinds: &["identifier"],
        triggers: &["whence("],
        local: true,
    }

    fn check(name: Node) -> Option<Finding> {
        let node = argument(name, "whence")?;
        Some(Finding::new(node, index::origin(node).or_else(|| index::type_of(node)).unwrap_or("?")))
    }
}

mod rebase {
    use super::*;

    rule! {
        /// Renames `Old`.
        id: "rebase",
        kinds: &["identifier"],
        triggers: &["Old"],
    }

    fn check(name: Node) -> Option<Finding> {
        (name.text() == "Old")
            .then(|| Finding::new(name, "old").fix(Fix::safe("Rename").replace(name, "New")))
    }
}

mod follow {
    use super::*;

    rule! {
        /// Renames the function of `handle(x)` once `x` is an `acme.New`.
        id: "follow",
        kinds: &["identifier"],
        triggers: &["handle("],
    }

    fn check(name: Node) -> Option<Finding> {
        index::is_subclass(index::type_of(argument(name, "handle")?)?, "acme.New")
            .then(|| Finding::new(name, "new").fix(Fix::safe("Rename").replace(name, "handle_new")))
    }
}
