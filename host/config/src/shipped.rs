//! Admits the tables that installed libraries ship.
//!
//! Nobody asked for such a table, so one that cannot be used is left out with a note. If it ended the command, any
//! dependency could stop a project's audits.

use recoat_packages::ShippedTable;
use recoat_plugin::{Origin, Plugin};

use crate::error::Error;
use crate::policy::Policies;
use crate::settings::options::Options;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(transparent)]
    Invalid(#[from] recoat_plugin::Error),
    #[error("it is no table about that package")]
    OtherPackage,
    #[error("another plugin has its name, `{0}`")]
    NameTaken(String),
    #[error("--locked allows only pinned plugins; pin it with `recoat plugin add`")]
    NotPinned,
    #[error(transparent)]
    Policy(#[from] Box<Error>),
}

/// The table as a project's plugin, or `None` if these very bytes are among the plugins already.
pub(crate) fn admit(
    table: &ShippedTable,
    options: &Options,
    policies: &Policies,
    loaded: &[Plugin],
) -> Result<Option<Plugin>, Refusal> {
    let plugin = Plugin::read(ShippedTable::FILE, table.bytes.clone(), Origin::Project(table.path.clone()))?;
    if !plugin.table_package().is_some_and(|package| table.is_of(package)) {
        return Err(Refusal::OtherPackage);
    }
    match loaded.iter().find(|other| other.name() == plugin.name()) {
        Some(other) if other.digest() == plugin.digest() => return Ok(None),
        Some(_) => return Err(Refusal::NameTaken(plugin.name().into())),
        None if options.locked => return Err(Refusal::NotPinned),
        None => {}
    }
    policies.admit(&plugin, table.signature.as_deref(), &[]).map_err(Box::new)?;
    Ok(Some(plugin))
}
