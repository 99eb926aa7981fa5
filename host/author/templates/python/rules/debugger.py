from recoat_sdk import Finding, Fix, Import, Node, Rule, builtin


@Rule("debugger", risk="`breakpoint` obeys PYTHONBREAKPOINT.", kinds=["attribute"], triggers=["set_trace"])
def debugger(node: Node) -> Finding | None:
    """Finds `pdb.set_trace`, which `breakpoint` replaces.

    ```python
    import pdb
    pdb.set_trace()
    ```

    ```python
    breakpoint()
    ```
    """
    if not node.means("pdb.set_trace"):
        return None
    fix = Fix.safe("Use `breakpoint`").replace(node, builtin("breakpoint"))
    return Finding(node, "`breakpoint` needs no import", fix.drop_import(Import("pdb")))
