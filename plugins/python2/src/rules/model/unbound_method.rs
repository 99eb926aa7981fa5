use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use super::function_attributes::is_unbound;
use crate::seen::was_sometimes;

rule! {
    /// Finds a test for a method that is given one which was read from its class.
    ///
    /// In Python 3 that is a plain function, so the test is quietly false. The rule goes by what the value was when
    /// the tests ran on Python 2, or else by how it is spelled.
    ///
    /// ```python2
    /// import inspect
    ///
    /// assert inspect.ismethod(Handler.run)
    /// ```
    ///
    /// ```python
    /// import inspect
    ///
    /// assert inspect.isroutine(Handler.run)
    /// ```
    id: "unbound-method",
    risk: "Static methods and other functions now pass the test too.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &["ismethod", "MethodType"],
    dialects: &["python2"],
    once: true,
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let fix = Fix::risky("Accept functions too").required();
    let (subject, fix) = match call.positional()[..] {
        [subject] if call.callee.means("inspect.ismethod") => {
            let fix = fix.replace(call.callee, code![import("inspect"), ".isroutine"]);
            (subject, fix.drop_import(import("inspect").name("ismethod")))
        }
        [subject, class] if call.callee.is_builtin("isinstance") && class.means("types.MethodType") => {
            (subject, fix.wrap(class, "(", code![", ", import("types"), ".FunctionType)"]))
        }
        _ => return None,
    };
    // Code that also asks for a function tells the two apart, which it can no longer do.
    let text = node.scope().text();
    let tells_apart = text.contains("isfunction") || text.contains("FunctionType");
    let is_spelled_so = subject.is("attribute") && is_unbound(subject);
    (!tells_apart && (is_spelled_so || was_sometimes(subject, &["unboundmethod"]))).then(|| {
        Finding::new(node, "A method that is read from its class is a plain function in Python 3").fix(fix)
    })
}
