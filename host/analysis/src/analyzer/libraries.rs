//! Tells which plugins are idle, because the project does not use their libraries.

use recoat_config::{Loaded, Rules, Selection};
use recoat_syntax::Language;

use crate::analyzer::cache::{Digest, digest};
use crate::files::Files;
use crate::reserved::packages::versions;

pub(super) struct Idle {
    /// By plugin, whether it runs only on the files that import one of its modules. The others are spared even the
    /// search for its triggers.
    pub plugins: Vec<bool>,
    pub digest: Digest,
}

/// A plugin is awake everywhere if the project has one of its packages and some file names that.
pub(super) fn find_idle(rules: &Rules, files: &Files) -> Idle {
    let plugins = idle_plugins(rules, files);
    Idle { digest: digest(&plugins), plugins }
}

fn idle_plugins(rules: &Rules, files: &Files) -> Vec<bool> {
    let may_idle = |loaded: &Loaded| !loaded.asked_for && !loaded.plugin.manifest.libraries.is_empty();
    let mut idle: Vec<bool> = rules.plugins.iter().map(may_idle).collect();
    let mut sought: Vec<(usize, &str)> = Vec::new();
    for (index, loaded) in rules.plugins.iter().enumerate() {
        if idle[index] && loaded.selected.iter().any(|selection| *selection != Selection::Off) {
            let libraries = loaded.plugin.manifest.libraries.iter();
            let present = libraries.filter(|(package, _)| versions(files, package, "").after.is_some());
            sought.extend(present.map(|(_, module)| (index, module.as_str())));
        }
    }
    if sought.is_empty() {
        return idle;
    }
    files.expect_rereading();
    for path in files.paths() {
        let reads = |index: usize, language| {
            language != Language::Text && rules.plugins[index].plugin.reads(language)
        };
        let is_wanted = |language| sought.iter().any(|(index, _)| reads(*index, language));
        let Ok(file) = files.read(path, &is_wanted) else { continue };
        for (index, module) in &sought {
            idle[*index] &= !(reads(*index, file.language) && file.text.contains(module));
        }
        sought.retain(|(index, _)| idle[*index]);
        if sought.is_empty() {
            break;
        }
    }
    idle
}
