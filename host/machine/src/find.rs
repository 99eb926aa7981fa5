//! Finds a project's interpreter by looking at files. An interpreter is project code, so none is run here.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::folders::{children, host_home, host_path};

#[derive(Debug, thiserror::Error)]
#[error("found no Python interpreter for `{wanted}`; name one with --python, or use --test-cmd")]
pub struct NoInterpreter {
    wanted: String,
}

pub fn find_interpreter(wanted: Option<&Path>, project: &Path) -> Result<PathBuf, NoInterpreter> {
    let found = match wanted {
        Some(name) if !name.to_string_lossy().contains('/') => {
            on_path(name, project).or_else(|| in_environment(&project.join(name)))
        }
        Some(path) => [std::path::absolute(path).unwrap_or_default(), project.join(path)]
            .into_iter()
            .find_map(|path| in_environment(&path).or_else(|| runnable(path, project))),
        None => project_environment(project)
            .or_else(|| ["python3", "python"].iter().find_map(|name| on_path(Path::new(name), project))),
    };
    // The file itself stays unresolved: a virtualenv is recognised by where its link lies.
    let settled = found.and_then(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)));
    let wanted = wanted.unwrap_or(Path::new("python3"));
    settled.ok_or_else(|| NoInterpreter { wanted: wanted.display().to_string() })
}

/// Whether the project has a virtualenv of its own, or one is active.
pub fn has_own_environment(project: &Path) -> bool {
    project_environment(project).is_some()
}

fn project_environment(project: &Path) -> Option<PathBuf> {
    let usual = [".venv", "venv", "env"].map(|name| project.join(name));
    let marked = children(project).into_iter().filter(|folder| folder.join("pyvenv.cfg").is_file());
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    usual.into_iter().chain(marked).chain(active).find_map(|folder| in_environment(&folder))
}

fn in_environment(folder: &Path) -> Option<PathBuf> {
    ["bin/python", "bin/python3"].iter().map(|name| folder.join(name)).find(|path| is_executable(path))
}

fn on_path(name: &Path, project: &Path) -> Option<PathBuf> {
    host_path().iter().find_map(|folder| runnable(folder.join(name), project))
}

/// A version manager's shim needs the user's home and costs a shell per start, so it is seen through.
fn runnable(path: PathBuf, project: &Path) -> Option<PathBuf> {
    if !is_executable(&path) {
        return None;
    }
    let Some(manager) = path.parent().filter(|folder| folder.ends_with("shims")).and_then(Path::parent)
    else {
        return Some(path);
    };
    let program = Path::new("bin").join(path.file_name()?);
    let mut installed =
        [children(&manager.join("versions")), children(&manager.join("installs/python"))].concat();
    installed.retain(|version| is_executable(&version.join(&program)));
    installed.sort_by_key(|version| std::cmp::Reverse(numbers(version)));
    let chosen = chosen_versions(manager, project);
    let matching = |name: &str| {
        let is_named = |own: &str| own.strip_prefix(name).is_some_and(|r| r.is_empty() || r.starts_with('.'));
        installed
            .iter()
            .find(|version| version.file_name().and_then(|own| own.to_str()).is_some_and(is_named))
    };
    // With none chosen, the manager itself would go on to the system's interpreter.
    let system = || {
        let folders = host_path().into_iter().filter(|folder| !folder.ends_with("shims"));
        folders.filter_map(|folder| Some(folder.join(path.file_name()?))).find(|path| is_executable(path))
    };
    let version =
        chosen.split([':', ' ', '\t', '\r', '\n']).filter(|name| !name.is_empty()).find_map(matching);
    version
        .map(|version| version.join(&program))
        .or_else(system)
        .or(installed.first().map(|v| v.join(&program)))
}

/// The versions that pyenv, asdf or mise would try, in order.
fn chosen_versions(manager: &Path, project: &Path) -> String {
    let read = |path: PathBuf| path.is_file().then(|| fs::read_to_string(path).ok()).flatten();
    let local = |folder: &Path| {
        read(folder.join(".python-version")).or_else(|| {
            let tools = read(folder.join(".tool-versions"))?;
            tools.lines().find_map(|line| line.strip_prefix("python ")).map(str::to_owned)
        })
    };
    let from_shell = env::var("PYENV_VERSION").ok();
    from_shell
        .or_else(|| project.ancestors().find_map(local))
        .or(read(manager.join("version")))
        .unwrap_or_default()
}

/// Those of a folder such as `3.13.1`, or uv's `cpython-3.13.1-linux-x86_64-gnu`.
fn numbers(version: &Path) -> Vec<u32> {
    let name = version.file_name().unwrap_or_default().to_string_lossy();
    name.trim_start_matches("cpython-").split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// A program on the user's `PATH`, unless it lies in the project, which could then have written it.
pub fn find_program(name: &str, project: &Path) -> Option<PathBuf> {
    let found = host_path().into_iter().filter_map(|folder| runnable(folder.join(name), project));
    found
        .filter(|path| !path.starts_with(project))
        .find(|path| path.canonicalize().is_ok_and(|real| !real.starts_with(project)))
}

/// An installation of one version of Python: on `PATH`, or else the newest that pyenv, uv, mise or asdf holds.
pub fn find_python((major, minor): (u32, u32), project: &Path) -> Option<PathBuf> {
    let name = format!("python{major}.{minor}");
    let named = |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = host_home().unwrap_or_default();
    let data = named("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
    let managers = [
        named("PYENV_ROOT").unwrap_or_else(|| home.join(".pyenv")).join("versions"),
        named("UV_PYTHON_INSTALL_DIR").unwrap_or_else(|| data.join("uv/python")),
        data.join("mise/installs/python"),
        home.join(".asdf/installs/python"),
    ];
    let newest = |folder: &PathBuf| {
        let mut installed = children(folder);
        installed.retain(|version| {
            numbers(version).starts_with(&[major, minor]) && is_executable(&version.join("bin").join(&name))
        });
        Some(installed.iter().max_by_key(|version| numbers(version))?.join("bin").join(&name))
    };
    find_program(&name, project).or_else(|| managers.iter().find_map(newest))
}
