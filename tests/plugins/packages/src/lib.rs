//! Reports what the host says of installed packages. It asks for no grant.

recoat_sdk::plugin! { name: "packages", rules: [about], languages: &["python", "javascript"] }

mod about {
    use recoat_sdk::packages::{self, Offer, Parameter};
    use recoat_sdk::prelude::*;

    rule! {
        /// Asks every question about a comment such as `# ABOUT acme.name`, as the probes of the other SDKs do.
        id: "packages",
        kinds: &["comment"],
        triggers: &["ABOUT"],
    }

    fn check(comment: Node) -> Option<Finding> {
        let name = comment.text().split_once("ABOUT ")?.1;
        let versions = packages::versions(name.split('.').next()?);
        let said = [
            [versions.before, versions.after].map(|version| version.unwrap_or("?")).join(" to "),
            describe(packages::offer_before(name), packages::lacked_before(name)),
            describe(packages::offer(name), packages::lacks(name)),
        ];
        Some(Finding::new(comment, said.join(" | ")))
    }

    fn describe(offer: Option<&Offer>, is_lacking: bool) -> String {
        let Some(offer) = offer else { return if is_lacking { "lacking" } else { "?" }.into() };
        let parameter = |parameter: &Parameter| {
            format!("{}:{}{}", parameter.name, parameter.kind, if parameter.is_required { "!" } else { "" })
        };
        let parameters =
            offer.parameters.as_ref().map(|all| Vec::from_iter(all.iter().map(parameter)).join(","));
        format!(
            "{} {}({}) <{}> {} [{}] {{{}}}",
            offer.kind,
            offer.defined,
            parameters.as_deref().unwrap_or("?"),
            offer.bases.join(","),
            offer.returns.unwrap_or("?"),
            offer.deprecation.unwrap_or("?"),
            offer.members.join(","),
        )
    }
}
