use recoat_sdk::prelude::*;

use super::{adapters, fallbacks};

recoat_table_engine::compiled!("removed-name", adapters::HOOKS);

rule! {
    /// Finds names that Python 3.0 took out of `string`, `types`, `sys`, `itertools`, `operator` and other modules.
    ///
    /// Each raises `AttributeError` or `ImportError`. Most were second names for a builtin or a method.
    ///
    /// ```python2
    /// import string
    /// import sys
    /// from itertools import chain, izip
    ///
    /// def pairs(words, limit=sys.maxint):
    ///     return izip(chain(string.split(words, ",")), range(limit))
    /// ```
    ///
    /// ```python
    /// import sys
    /// from itertools import chain
    ///
    /// def pairs(words, limit=sys.maxsize):
    ///     return zip(chain(words.split(",")), range(limit))
    /// ```
    ///
    /// `types.StringType`, `string.maketrans` and `operator.div` have two successors each, for the tests to choose
    /// between. A use behind a version check or a fallback is left alone. `python/deprecated-api` has the names
    /// that later versions removed.
    ///
    #[doc = docs!()]
    id: "removed-name",
    risk: "`types.StringType` may have meant bytes. `types.InstanceType` has no successor, so its fix asks whether \
           an object has attributes. `sys.maxsize` is not the largest integer.",
    severity: Severity::Error,
    kinds: &["import_statement", "import_from_statement", "call"],
    words: WORDS,
    survey: true,
    local: true,
    anchored: true,
}

fn check(node: Node) -> Vec<Finding> {
    match node.kind() {
        "import_statement" => whole_ast(node).map_or_else(|| TABLE.findings(node), |finding| vec![finding]),
        _ => fallbacks::defer_to_tests(node, TABLE.findings(node)),
    }
}

/// Where the uses of `_ast` cannot be ported one by one, `ast` stands in: it has all that and the old nodes.
fn whole_ast(statement: Node) -> Option<Finding> {
    let path = |entry: Node| entry.field("name").unwrap_or(entry);
    let entry = statement
        .fields("name")
        .find(|entry| path(*entry).text() == "_ast" && statement.file().is_python2())?;
    let (path, alias) = (path(entry), entry.field("alias"));
    let variable = alias.or_else(|| path.parts().next())?.binding()?;
    let is_other = |definition: &Definition| {
        definition.qualified.as_deref() != Some("_ast")
            && !definition.value.is_some_and(|value| value.is("none"))
    };
    (variable.definitions.iter().any(is_other) || TABLE.is_exported(variable)).then(|| {
        let spelling =
            if variable.name == "ast" { "ast".to_owned() } else { format!("ast as {}", variable.name) };
        let fix = Fix::safe("Import `ast`").required().replace(entry, spelling);
        Finding::new(path, "Python 3 has `Str`, `Num` and `Index` only in `ast`").fix(fix)
    })
}
