use recoat_sdk::packages;
use recoat_sdk::python::{is_anticipated, target};
use recoat_table_engine::{Hooks, Row, python_manifests};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("pkg-resources", HOOKS);

const HOOKS: Hooks = Hooks {
    is_gone,
    adapt,
    rewriter: |row| (row.word() == "resource_filename").then_some(filename),
    declare: Some(python_manifests::declare),
    spares_import: |name, _| falls_back(name),
    spares_use: |node, _| falls_back(node),
    follows_exports: false,
    ..Hooks::DEFAULT
};

rule! {
    /// Finds uses of `pkg_resources`, which setuptools 82 removed.
    ///
    /// A new environment has no setuptools at all since Python 3.12. `importlib.metadata` tells of installed packages, and
    /// `importlib.resources` or `pkgutil` reads their files.
    ///
    /// ```python
    /// import pkg_resources
    ///
    /// banner = pkg_resources.resource_string("shop", "banner.txt")
    /// ```
    ///
    /// ```python
    /// import pkgutil
    ///
    /// banner = pkgutil.get_data("shop", "banner.txt")
    /// ```
    ///
    /// A file that also uses something with no successor is only reported. If the project declares a Python that lacks the successor, the fix is made only where a failing test needs it.
    ///
    #[doc = docs!()]
    id: "pkg-resources",
    risk: "A distribution of `importlib.metadata` has other attributes, apart from `version`.",
    tags: &["deprecation"],
    kinds: &["module"],
    words: WORDS,
}

fn check(module: Node) -> Vec<Finding> {
    let imports =
        module.subtree().filter(|node| node.kind().starts_with("import_") && !module.file().is_python2());
    let findings: Vec<Finding> = imports.flat_map(|statement| TABLE.findings(statement)).collect();
    // Its objects do not mix with those of its successors, so a file leaves it wholly or not at all.
    let is_whole = findings.iter().all(Finding::has_fix) && !reads_other_names(module);
    findings.into_iter().map(|finding| finding.revise_fixes(|fix| is_whole.then_some(fix))).collect()
}

fn reads_other_names(module: Node) -> bool {
    let reads = module
        .subtree()
        .filter(|node| node.field("object").is_some_and(|object| object.text() == "pkg_resources"));
    reads
        .map(last_name)
        .any(|word| word != "Requirement" && TABLE.name(&format!("pkg_resources.{word}")).is_empty())
}

fn is_gone() -> bool {
    let versions = packages::versions("setuptools");
    versions.after.is_none() && (versions.before.is_some() || target() >= (3, 12))
}

/// Whether it is only what an older Python falls back on.
fn falls_back(node: Node) -> bool {
    let attempt = node.ancestors().find(|outer| matches!(outer.kind(), "try_statement" | "if_statement"));
    is_anticipated(node) && attempt.is_some_and(|attempt| attempt.text().contains("importlib"))
}

fn on_python(fix: Fix, needed: (u32, u32)) -> Fix {
    if project::oldest_python() < needed { fix.at_best(Grade::Speculative).required_if(false) } else { fix }
}

fn adapt(fix: Fix, row: Row, usage: Node) -> Option<Fix> {
    if row.word() == "working_set" && usage.fills("attribute", "object").is_some() {
        return None;
    }
    let needed = match row.word() {
        "iter_entry_points" | "load_entry_point" => (3, 10),
        "resource_stream" | "resource_exists" | "resource_isdir" | "resource_listdir" => (3, 9),
        "resource_string" | "parse_version" | "parse" => (2, 7),
        _ => (3, 8),
    };
    // Before Python 3.12, `files` takes only a package.
    let module = Call::of_callee(usage).and_then(|call| call.positional().first().copied());
    let is_of_module = needed == (3, 9) && !usage.file().path().ends_with("__init__.py");
    let fix = match module.filter(|module| is_of_module && module.text() == "__name__") {
        Some(module) => fix.replace(module, "__package__"),
        None => fix,
    };
    Some(on_python(fix, needed))
}

fn filename(usage: Node, _: &str) -> Vec<Fix> {
    let fix = || {
        let call = Call::of_callee(usage).filter(|call| !call.list.has_comment())?;
        let [package, name] = call.exactly()?;
        let head = Span::new(call.node.start(), package.start());
        let between = Span::new(package.end(), name.start());
        let (fix, opening) = if matches!(package.text(), "__name__" | "__package__") {
            (Fix::safe("Join the paths").replace(package, "__file__"), code![import("os"), ".path.dirname("])
        } else {
            let files = code![builtin("str"), "(", import("importlib.resources"), ".files("];
            (on_python(Fix::risky("Use `importlib.resources`"), (3, 9)), files)
        };
        let closing = if fix.grade() == Grade::Safe { "), " } else { ")), " };
        Some(fix.replace(head, code![import("os"), ".path.join(", opening]).replace(between, closing))
    };
    Vec::from_iter(fix())
}
