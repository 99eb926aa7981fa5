//! Decides from a project's files whether its tests are JavaScript's, and what runs them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::script::{Step, steps};
use crate::environment::host_path;
use crate::sandbox::children;
use crate::{Error, Framework, Kind, Language, Settings};

const SEARCH_DEPTH: usize = 4;

pub enum Choice {
    /// Python's tests, or the command that the settings name.
    Other,
    /// With the runner's own script, unless that is Node.
    Framework(Framework, Step, PathBuf),
    /// A package manager's command.
    Script(Vec<String>),
}

/// Adds to `notes` what the user should know of the choice.
pub fn choose(settings: &Settings, notes: &mut Vec<String>) -> Result<Choice, Error> {
    let wanted = match settings.kind {
        Kind::Auto => None,
        Kind::JavaScript(framework) => Some(framework),
        _ => return Ok(Choice::Other),
    };
    let manifest = read_json(&settings.copy.join("package.json"));
    let text = |(name, text): (&String, &Value)| Some((name.clone(), text.as_str()?.to_owned()));
    let all = manifest.iter().filter_map(|it| it["scripts"].as_object()).flatten();
    let scripts: BTreeMap<String, String> = all.filter_map(text).collect();
    let script = scripts.get("test").filter(|it| !it.trim().is_empty() && !it.contains("no test specified"));
    let sections = || manifest.iter().flat_map(|it| [&it["dependencies"], &it["devDependencies"]]);
    let declared = [Framework::Vitest, Framework::Jest]
        .into_iter()
        .find(|framework| sections().any(|section| section.get(framework.name()).is_some()));
    if wanted.is_none() && !is_javascript(settings, script.is_some() || declared.is_some(), notes) {
        return Ok(Choice::Other);
    }
    if let Err(error) = &manifest {
        return Err(Error::Manifest(error.to_string()));
    }

    let steps = script.and_then(|_| steps(&scripts, "test")).unwrap_or_default();
    let (checks, work): (Vec<_>, Vec<_>) = steps.into_iter().partition(Step::is_check);
    let bare =
        |framework: Framework| (framework, Step { program: framework.name().into(), ..Step::default() });
    let found = match (wanted, &work[..]) {
        (Some(wanted), _) => {
            let step = work.iter().find(|step| step.framework() == Some(wanted));
            Some(step.map_or_else(|| bare(wanted), |step| (wanted, step.clone())))
        }
        (None, _) if script.is_none() => Some(bare(declared.unwrap_or(Framework::Node))),
        (None, [step]) => step.framework().map(|framework| (framework, step.clone())),
        (None, _) => None,
    };
    let manager = manager(&settings.original, manifest.as_ref().unwrap_or(&Value::Null));
    let missing = |package: &str| Error::NotInstalled { package: package.into(), manager };
    let is_plug_and_play = settings.copy.join(".pnp.cjs").exists();
    let Some((framework, mut step)) = found.filter(|_| !is_plug_and_play || wanted.is_some()) else {
        let is_installed = installed(&settings.original, "").is_some() || is_plug_and_play;
        let first = sections().filter_map(Value::as_object).flatten().next();
        if let Some((package, _)) = first.filter(|_| !is_installed) {
            return Err(missing(package));
        }
        let manager = if host_path().iter().any(|it| it.join(manager).exists()) { manager } else { "npm" };
        notes.push(format!(
            "The test script is not one run of Jest, Vitest or node --test, so `{manager} test` runs whole and \
             counts as one test. To have each test's result, pass --runner."
        ));
        let separator = (manager == "npm" && !settings.args.is_empty()).then_some("--");
        return Ok(Choice::Script([manager, "test"].into_iter().chain(separator).map(Into::into).collect()));
    };
    if let Some(check) = checks.iter().find(|check| check.program != "echo") {
        notes.push(format!("Only the tests of the test script are run, and not {}.", check.program));
    }
    let program = match (framework, step.program.as_str()) {
        (Framework::Node, "tsx") => {
            step.options.push("--import=tsx".into());
            PathBuf::new()
        }
        (Framework::Node, _) => PathBuf::new(),
        // Its own program would start this script in another process.
        (_, "react-scripts") => {
            step.args.remove(0);
            installed(&settings.original, "react-scripts/scripts/test.js")
                .ok_or_else(|| missing("react-scripts"))?
        }
        (_, name) => program(&settings.original, name).ok_or_else(|| missing(name))?,
    };
    Ok(Choice::Framework(framework, step, program))
}

/// A file that is not there reads as null.
fn read_json(path: &Path) -> serde_json::Result<Value> {
    let Some(text) = path.is_file().then(|| fs::read_to_string(path).ok()).flatten() else {
        return Ok(Value::Null);
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
}

fn is_javascript(settings: &Settings, is_declared: bool, notes: &mut Vec<String>) -> bool {
    let mut files = Vec::new();
    list(&settings.copy, SEARCH_DEPTH, &mut files);
    let has = |extensions: &[&str], only_tests: bool| {
        let is_test = |path: &Path| {
            path.strip_prefix(&settings.copy).is_ok_and(|it| it.to_string_lossy().contains("test"))
        };
        let is_source =
            |path: &Path| path.extension().is_some_and(|own| extensions.iter().any(|it| own == *it));
        files.iter().any(|path| is_source(path) && (!only_tests || is_test(path)))
    };
    let scripts = &["js", "cjs", "mjs", "jsx", "ts", "tsx"];
    let python = has(&["py"], true) || settings.python.is_some();
    let is_preferred = settings.language == Some(Language::JavaScript);
    if python && is_declared {
        notes.push(match is_preferred {
            true => {
                "Only the JavaScript tests are run. For Python's, pass --runner pytest or unittest.".into()
            }
            false => {
                "Only the Python tests are run. For JavaScript's, pass --runner jest, vitest or node.".into()
            }
        });
    }
    match (python, is_declared) {
        (true, true) => is_preferred,
        (true, false) => is_preferred && has(scripts, true),
        (false, true) => true,
        (false, false) => has(scripts, false) && (is_preferred || !has(&["py"], false)),
    }
}

fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for child in children(folder) {
        if !child.is_dir() {
            files.push(child);
        } else if depth > 1 && !child.is_symlink() {
            list(&child, depth - 1, files);
        }
    }
}

fn manager(project: &Path, manifest: &Value) -> &'static str {
    let named = manifest["packageManager"].as_str().unwrap_or_default();
    let managers = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")].into_iter();
    let mut used = managers.filter(|(name, lock)| named.starts_with(name) || project.join(lock).exists());
    used.next().map_or("npm", |(name, _)| name)
}

/// Looks where Node would. The path is relative if it is in the project.
fn installed(project: &Path, file: &str) -> Option<PathBuf> {
    let found =
        project.ancestors().map(|folder| folder.join("node_modules").join(file)).find(|it| it.exists())?;
    Some(found.strip_prefix(project).unwrap_or(&found).to_owned())
}

fn program(project: &Path, name: &str) -> Option<PathBuf> {
    let package = installed(project, if name == "dts" { "dts-cli" } else { name })?;
    let manifest = read_json(&project.join(&package).join("package.json")).ok()?;
    Some(package.join(manifest["bin"].as_str().or(manifest["bin"][name].as_str())?))
}
