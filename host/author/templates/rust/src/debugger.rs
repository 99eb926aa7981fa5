use recoat_sdk::prelude::*;

rule! {
    /// Finds `pdb.set_trace`, which `breakpoint` replaces.
    ///
    /// ```python
    /// import pdb
    /// pdb.set_trace()
    /// ```
    ///
    /// ```python
    /// breakpoint()
    /// ```
    id: "debugger",
    risk: "`breakpoint` obeys PYTHONBREAKPOINT.",
    kinds: &["attribute"],
    triggers: &["set_trace"],
}

fn check(node: Node) -> Option<Finding> {
    node.means("pdb.set_trace").then(|| {
        let fix = Fix::safe("Use `breakpoint`").replace(node, builtin("breakpoint"));
        Finding::new(node, "`breakpoint` needs no import").fix(fix.drop_import(import("pdb")))
    })
}
