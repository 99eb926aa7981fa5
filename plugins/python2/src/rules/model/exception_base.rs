use recoat_sdk::prelude::*;

use super::lineage::Lineage;

rule! {
    /// Finds classic classes that are raised, though they do not derive from `BaseException`.
    ///
    /// Python 3 raises `TypeError` instead.
    ///
    /// ```python2
    /// class Timeout:
    ///     pass
    ///
    /// raise Timeout()
    /// ```
    ///
    /// ```python
    /// class Timeout(Exception):
    ///     pass
    ///
    /// raise Timeout()
    /// ```
    id: "exception-base",
    risk: "`except Exception` now catches the class. The alternative derives it from `BaseException`.",
    severity: Severity::Error,
    kinds: &["class_definition"],
    triggers: &["class"],
    dialects: &["python2"],
}

fn check(class: Node) -> Option<Finding> {
    let (name, list) = (class.field("name")?, class.field("superclasses"));
    if list.is_some_and(|it| it.parts().next().is_some()) {
        return None;
    }
    let own = index::class_of(class)?;
    // An heir with a foreign base may be an exception by way of that.
    let is_raised = |class: &'static index::Class| {
        index::raisers(class.name).next().is_some() && Lineage::of_class(class).foreign.is_empty()
    };
    let derive = |base: &str| {
        let fix = Fix::risky(format!("Derive it from `{base}`")).required();
        fix.replace(Span::new(name.end(), list.unwrap_or(name).end()), code!["(", builtin(base), ")"])
    };
    (is_raised(own) || index::subclasses(own.name).iter().copied().any(is_raised)).then(|| {
        let finding = Finding::new(name, "Python 3 raises only what derives from `BaseException`");
        finding.fix(derive("Exception")).fix(derive("BaseException"))
    })
}
