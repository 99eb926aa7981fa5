//! Tells which classes and objects are schemas and fields.

use recoat_upgrades::prelude::*;

pub static MARSHMALLOW: Objects =
    Objects { modules: &["marshmallow"], classes: &["Schema", "Field"], derive: |_| None };

pub fn since(version: &'static str) -> Release {
    Release::of("marshmallow", version)
}

/// What a class of the project, given by its definition or its name, inherits from.
pub fn kind_of(class: Node) -> Option<&'static str> {
    let own = index::class_of(class)?;
    let is_field = index::ancestors(own.name).iter().any(|base| base.starts_with("marshmallow.fields."));
    MARSHMALLOW.named(own.name).name().or(is_field.then_some("Field"))
}

/// The word of the library's own field that a callee names, even by way of a package that passes the fields on.
pub fn library_field(callee: Node) -> Option<&'static str> {
    let name = index::origin(callee).filter(|name| !index::is_own(name))?;
    let defined = recoat_sdk::packages::offer(name).map_or(name, |offer| offer.defined);
    defined
        .strip_prefix("marshmallow.fields.")
        .filter(|word| word.starts_with(char::is_uppercase) && !word.contains('.'))
}
