use recoat_table_engine::Hooks;
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("pytest", HOOKS);

const HOOKS: Hooks = Hooks { class_of, follows_exports: false, renames_overrides: false, ..Hooks::LIBRARY };

rule! {
    /// Finds names and keywords that the project's version of pytest has removed.
    ///
    /// ```python
    /// # file: requirements.txt
    /// pytest==8.4.2
    /// # file: test_disk.py
    /// import pytest
    ///
    /// def test_disk():
    ///     pytest.skip(msg="no disk")
    /// ```
    ///
    /// ```python
    /// # file: test_disk.py
    /// import pytest
    ///
    /// def test_disk():
    ///     pytest.skip(reason="no disk")
    /// ```
    ///
    #[doc = docs!()]
    id: "pytest-api",
    tags: &["deprecation"],
    kinds: &["import_statement", "import_from_statement", "attribute"],
    words: &["yield_fixture", "getfuncargvalue", "funcargnames", "get_marker", "_pytest"],
    triggers: &["pytest.config", "(msg=", "message="],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Vec<Finding> {
    let file = node.file();
    let is_for_pytest = file.is_test() || WORDS.iter().any(|word| file.text().contains(word));
    if is_for_pytest && Release::of("pytest", "4").is_reached() { TABLE.findings(node) } else { Vec::new() }
}

/// pytest passes its objects by the names of the parameters.
fn class_of(node: Node) -> Option<&'static str> {
    match last_name(node) {
        _ if index::type_of(node).is_some() => None,
        "request" => Some("_pytest.fixtures.FixtureRequest"),
        "metafunc" => Some("_pytest.python.Metafunc"),
        "item" | "node" => Some("_pytest.nodes.Node"),
        _ => None,
    }
}
