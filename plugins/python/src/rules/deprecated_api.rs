use recoat_sdk::prelude::*;
use recoat_sdk::python::is_guarded;

use crate::deprecated::{HOOKS, arguments};

recoat_table_engine::compiled!("deprecated-api", HOOKS);

rule! {
    /// Finds functions, classes and methods of the standard library that the target has deprecated or removed.
    ///
    /// A removed name fails only when its line runs, which may be long after the upgrade. The rule knows
    /// `time.clock`, `os.getcwdu`, `string.letters`, the abstract classes in `collections`, unittest's
    /// aliases, the `U` mode of `open` and their like, from Python 2.7 to 3.15. A small function with
    /// no successor, such as `imp.load_source`, becomes a few lines in the file that uses it.
    ///
    /// ```python
    /// import time
    /// import unittest
    /// from collections import Mapping, OrderedDict
    ///
    /// class Timing(unittest.TestCase):
    ///     def test_start(self):
    ///         self.assertEquals(isinstance(OrderedDict(), Mapping), time.clock() > 0)
    /// ```
    ///
    /// ```python
    /// import time
    /// import unittest
    /// from collections import OrderedDict
    /// from collections.abc import Mapping
    ///
    /// class Timing(unittest.TestCase):
    ///     def test_start(self):
    ///         self.assertEqual(isinstance(OrderedDict(), Mapping), time.perf_counter() > 0)
    /// ```
    ///
    /// A fix is required if the target lacks the old name. It is safe if the new name is the same thing,
    /// and for a method only if the file shows the object's class. A use behind a version check or a
    /// fallback is not reported, nor is a method or a module that the project itself defines. Where a handler for
    /// every error hides the failure, the fix is kept only if a failing test needs it.
    ///
    /// If the oldest Python that the project declares lacks the successor, the fix works on both versions, with
    /// a fallback import or a version check. There is none while the target still has the old name. A fix that
    /// cannot work on both, such as `async def`, is made only if a failing test needs it.
    ///
    #[doc = docs!()]
    id: "deprecated-api",
    known_as: &["UP005", "UP035", "DTZ003", "DTZ004"],
    risk: "Some successors differ in detail. `time.clock` counted processor time on Unix and `perf_counter` \
           does not, and `string.letters` followed the locale. An object of unknown class may have only \
           the old method.",
    tags: &["deprecation"],
    kinds: &["attribute", "import_statement", "import_from_statement", "call"],
    triggers: &arguments::TRIGGERS,
    words: WORDS,
    survey: true,
    local: true,
    anchored: true,
}

pub fn survey(file: &'static File) -> Vec<(String, String)> {
    TABLE.survey(file)
}

fn check(node: Node) -> Vec<Finding> {
    let weigh = |place: Node, finding: Finding| {
        let defer = |fix: Fix| Some(fix.required_if(false).at_best(Grade::Speculative));
        if is_survived(place) { finding.severity(Severity::Warning).revise_fixes(defer) } else { finding }
    };
    let sites = TABLE.check(node).into_iter().map(|site| weigh(site.node, site.finding));
    sites.chain(arguments::call(node).map(|finding| weigh(node, finding))).collect()
}

/// Whether the program already goes on without the name, so that a fix would bring dead code back to life.
fn is_survived(node: Node) -> bool {
    // `UserDict` and its like are what came before the abstract classes, and Python 3 has none of them.
    let falls_back_in_vain = node.enclosing("import_from_statement").is_some()
        && node.enclosing("try_statement").is_some_and(|attempt| attempt.text().contains("from User"));
    !node.file().is_python2() && !falls_back_in_vain && is_guarded(node)
}
