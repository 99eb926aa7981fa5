use recoat_sdk::packages;
use recoat_table_engine::{Hooks, KINDS, Version};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("yaml", Hooks { rewriter: |_| Some(with_loader), ..Hooks::LIBRARY });

rule! {
    /// Finds `yaml.load` with no loader, which PyYAML 6 refuses.
    ///
    /// ```python
    /// import yaml
    ///
    /// settings = yaml.load(file)
    /// ```
    ///
    /// ```python
    /// import yaml
    ///
    /// settings = yaml.safe_load(file)
    /// ```
    ///
    /// If a test then fails, `FullLoader` is tried, and last `UnsafeLoader`, but only for a project that comes from a
    /// version before 5.4, whose default loader made any object. A project that registers constructors with the default loaders starts with `FullLoader`.
    ///
    #[doc = docs!()]
    id: "missing-loader",
    risk: "`safe_load` refuses a document with Python's own tags, such as `!!python/tuple`.",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

const REGISTERS: &str = "registers constructors";

pub fn survey(file: &'static File) -> Vec<(String, String)> {
    let text = file.text();
    let signs = ["yaml.add_constructor(", "yaml.add_multi_constructor(", "YAMLObject"];
    let registers = signs.iter().any(|sign| text.contains(sign)) && !text.contains("SafeLoader");
    TABLE.survey(file).into_iter().chain(registers.then(|| (REGISTERS.to_owned(), String::new()))).collect()
}

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}

fn with_loader(usage: Node, word: &str) -> Vec<Fix> {
    let module =
        index::origin(usage).and_then(|name| name.rsplit_once('.')).map_or("yaml", |(module, _)| module);
    let safe =
        arguments::respell(Fix::risky(format!("Use `safe_{word}`")), usage, module, &format!("safe_{word}"));
    let Some(call) = Call::of_callee(usage).filter(|call| !call.has_splat()) else {
        let is_patched = usage.is_target() || usage.parent().is_some_and(|outer| outer.is("attribute"));
        return Vec::from_iter(
            (!is_patched).then(|| safe.at_best(Grade::Speculative).symptoms(&["'Loader'"])),
        );
    };
    if call.argument(1, "Loader").is_some() {
        return Vec::new();
    }
    let with = |loader: &str| {
        let fix = Fix::risky(format!("Use `{loader}`"))
            .symptoms(&["could not determine a constructor", "ConstructorError"]);
        arguments::append(fix, call, code!["Loader=", arguments::sibling(usage, module, loader)])
    };
    // The default was as trusting as that until 5.1, and `FullLoader` still made objects until 5.4.
    let was_unsafe = packages::versions(PACKAGE).before.and_then(Version::parse) < Version::parse("5.4");
    let safe = project::facts(REGISTERS).is_empty().then_some(safe);
    safe.into_iter().chain([with("FullLoader")]).chain(was_unsafe.then(|| with("UnsafeLoader"))).collect()
}
