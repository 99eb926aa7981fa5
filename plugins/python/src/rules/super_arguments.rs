use recoat_upgrades::prelude::*;

rule! {
    /// Finds `super(Class, self)` where `super()` means the same.
    ///
    /// ```python
    /// class Cart(Base):
    ///     def clear(self):
    ///         super(Cart, self).clear()
    /// ```
    ///
    /// ```python
    /// class Cart(Base):
    ///     def clear(self):
    ///         super().clear()
    /// ```
    ///
    /// A class with a decorator is left alone, since its name may then be that of another class.
    id: "super-arguments",
    default: false,
    on_request: true,
    severity: Severity::Info,
    known_as: &["UP008"],
    dialects: &["python3"],
    kinds: &["call"],
    words: &["super"],
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|call| call.callee.is_builtin("super") && !call.list.has_comment())?;
    let [name, instance] = call.exactly().filter(|_| project::oldest_python() >= (3, 0))?;
    let method = classes::method_of_self(instance).filter(|method| node.scope() == *method)?;
    let class = classes::resolve(name).filter(|class| *class == method.scope())?;
    // A comprehension is a function of its own.
    let is_nested = node
        .ancestors()
        .any(|outer| outer.kind().ends_with("comprehension") || outer.is("generator_expression"));
    (!is_nested && classes::decorators(class).next().is_none()).then(|| {
        Finding::new(node, "`super` needs no arguments here")
            .fix(Fix::safe("Use `super()`").replace(call.list, "()"))
    })
}
