//! What lies beyond the file under check: the target, options, facts and granted files.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use crate::File;
pub use crate::wit::types::Fact;
use crate::wit::{host, types};

thread_local! {
    static CONTEXT: OnceCell<&'static types::Context> = const { OnceCell::new() };
    static FACTS: RefCell<BTreeMap<String, &'static [Fact]>> = const { RefCell::new(BTreeMap::new()) };
}

pub(crate) fn set_context(context: types::Context) {
    CONTEXT.with(|cell| {
        cell.get_or_init(|| Box::leak(Box::new(context)));
    });
}

fn context() -> Option<&'static types::Context> {
    CONTEXT.with(|cell| cell.get().copied())
}

pub(crate) fn attribute(name: &str) -> Option<&'static str> {
    context()?.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

/// The nodes at which the host has matched an anchored rule. `None` leaves it to the plugin to find them.
pub(crate) fn nodes_to_visit(rule: &str) -> Option<impl Iterator<Item = u32>> {
    let mut all = context()?.attributes.iter().filter(|(key, _)| key == "visit");
    let ids = all.find_map(|(_, value)| value.strip_prefix(rule)?.strip_prefix(' '))?;
    Some(ids.split(' ').filter_map(|id| id.parse().ok()))
}

/// What the project is moving to, such as `python3.11`.
pub fn target() -> &'static str {
    context().map_or("", |context| &context.target)
}

/// The major and minor version of the oldest Python that new code must run on. It is the oldest that the
/// project declares for this file, or the target if that is older or nothing is declared.
pub fn oldest_python() -> (u32, u32) {
    let version = |text: &str| {
        let (major, minor) = text.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    };
    let versions = [attribute("oldest-python"), target().strip_prefix("python")];
    versions.into_iter().flatten().filter_map(version).min().unwrap_or((3, 0))
}

/// Whether the project says which versions of Python this file must run on.
pub fn declares_python() -> bool {
    attribute("oldest-python").is_some()
}

/// Whether one of this plugin's rules is running in this call.
pub fn is_selected(rule: &str) -> bool {
    context().is_some_and(|context| context.rules.iter().any(|id| id == rule))
}

/// Whether the user chose this plugin or one of its rules by name, rather than by default or by `all`.
pub fn is_asked_for() -> bool {
    attribute("asked-for").is_some()
}

/// The value of one of the manifest's options, as JSON.
pub fn option(name: &str) -> Option<&'static str> {
    context()?.options.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

/// What the plugin's survey said under one key, in all files.
pub fn facts(key: &str) -> &'static [Fact] {
    FACTS.with_borrow_mut(|known| *known.entry(key.to_owned()).or_insert_with(|| host::facts(key).leak()))
}

/// Opens another file of the project. A path outside the grant ends the call; [`list`] tells what is within.
pub fn open(path: &str) -> Result<&'static File, String> {
    host::open(path).map(|handle| File::new(handle, false))
}

/// The project's files that match a glob, of those that the plugin may read.
pub fn list(glob: &str) -> Result<Vec<String>, String> {
    host::list_files(glob)
}

/// Writes to the plugin's log, which `--verbose` shows.
pub fn log(message: &str) {
    host::log(types::LogLevel::Info, message);
}
