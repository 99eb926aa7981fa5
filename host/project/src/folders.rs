//! Recognises folders by what they are for: made by tools, or holding tests and their data.

use std::path::Path;

use cap_std::fs::Dir;

use crate::protect::VERSION_CONTROL;
use crate::root::MARKERS;

const TOOL_FOLDERS: &[&str] = &[
    ".eggs",
    ".hypothesis",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".nox",
    ".pnpm-store",
    ".pyre",
    ".pytest_cache",
    ".pytype",
    ".ruff_cache",
    ".tox",
    "__pycache__",
    "__pypackages__",
    "node_modules",
];
const TEST_FOLDERS: &[&str] =
    &["__tests__", "spec", "specs", "test", "testing", "tests", "testsuite", "unittests"];
const TEST_DATA_FOLDERS: &[&str] =
    &["__fixtures__", "fixture", "fixtures", "test-data", "test_data", "test_files", "testdata", "testfiles"];
/// These hold test data only when they are inside a test folder.
const DATA_FOLDERS: &[&str] = &["assets", "data", "files", "resources", "samples"];

/// Whether the folder is version control's, a tool's cache or an installed environment.
pub(crate) fn is_tool_made(root: &Dir, folder: &Path) -> bool {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    VERSION_CONTROL.contains(&name) || TOOL_FOLDERS.contains(&name) || is_virtualenv(root, folder)
}

/// Goes by contents, since `venv` and `env` are also the names of source packages.
fn is_virtualenv(root: &Dir, folder: &Path) -> bool {
    let has = |name: &&str| root.symlink_metadata(folder.join(name)).is_ok();
    // `python -m venv .` in a project's own folder leaves it a project.
    ["pyvenv.cfg", "conda-meta", "bin/activate", "Scripts/activate"].iter().any(has)
        && !["__init__.py"].iter().chain(MARKERS).any(has)
}

pub(crate) fn is_under_tests(path: &Path) -> bool {
    is_under(path, TEST_FOLDERS) || is_under(path, TEST_DATA_FOLDERS)
}

pub(crate) fn is_test_data(path: &Path) -> bool {
    is_under(path, TEST_DATA_FOLDERS) || (is_under(path, TEST_FOLDERS) && is_under(path, DATA_FOLDERS))
}

fn is_under(path: &Path, names: &[&str]) -> bool {
    path.iter().rev().skip(1).any(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
}
