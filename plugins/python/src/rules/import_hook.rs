use recoat_upgrades::prelude::*;

rule! {
    /// Finds finders on `sys.meta_path` that have only `find_module`, which Python 3.12 no longer calls.
    ///
    /// ```python
    /// import importlib.util
    /// import sys
    ///
    /// class Redirect:
    ///     def find_module(self, name, path=None):
    ///         return self if name.startswith("old.") else None
    ///
    /// sys.meta_path.append(Redirect())
    /// ```
    ///
    /// ```python
    /// import importlib.util
    /// import sys
    ///
    /// class Redirect:
    ///     def find_spec(self, name, path=None, target=None):
    ///         loader = self.find_module(name, path)
    ///         return None if loader is None else importlib.util.spec_from_loader(name, loader)
    ///
    ///     def find_module(self, name, path=None):
    ///         return self if name.startswith("old.") else None
    ///
    /// sys.meta_path.append(Redirect())
    /// ```
    id: "import-hook",
    risk: "Python 3.15 also needs a loader to have `create_module` and `exec_module`.",
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &["find_module"],
    local: true,
    anchored: true,
}

fn check(class: Node) -> Option<Finding> {
    let method =
        bodies::definition(class, "find_module").filter(|method| bodies::parameters(*method).len() == 3)?;
    if classes::member(class, "find_spec").is_some() || classes::decorators(method).next().is_some() {
        return None;
    }
    let (outer, inner) = (method.indent()?, bodies::indent_of(method)?);
    let added = code![
        format!(
            "def find_spec(self, name, path=None, target=None):\n{inner}loader = self.find_module(name, path)\n{inner}"
        ),
        "return None if loader is None else ",
        import("importlib.util"),
        format!(".spec_from_loader(name, loader)\n\n{outer}"),
    ];
    let grade = if project::oldest_python() >= (3, 4) { Grade::Risky } else { Grade::Speculative };
    let fix = Fix::new(grade, "Add `find_spec`")
        .symptoms(&["No module named", "cannot import name"])
        .insert_before(method, added);
    let finding = Finding::new(method.field("name")?, "`find_module` is not called").fix(fix);
    Release::of("python", "3.12").removed_if(finding, class.file().text().contains("meta_path"))
}
