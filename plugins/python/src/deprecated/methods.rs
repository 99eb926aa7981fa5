//! Outdated methods, which count only on an instance of the class that had them.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Type};

use super::is_provided_for;
use crate::tables::methods::{METHODS, Method, Successor, TEST_CASE};
use recoat_sdk::python::classes::{LocalLineage, last_name, of_self, resolve};

/// How sure it is that an object's method is the standard library's.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Confidence {
    /// Nothing says that it is not.
    Guess,
    /// The old name is the standard one, but the new one may be overridden.
    Likely,
    Certain,
}

pub fn attribute(node: Node) -> Option<Finding> {
    let (receiver, word) = (node.field("object")?, node.field("attribute")?);
    let method = METHODS.iter().find(|method| method.name == word.text() && method.life.is_deprecated())?;
    let confidence = confidence(receiver, method, 4).filter(|_| !is_provided_for(node))?;
    let call = Call::of_callee(node);
    if confidence == Confidence::Guess && call.is_none() {
        return None;
    }
    let (advice, fix) = match method.successor {
        Successor::Rename(name, grade) => {
            let fix = Fix::new(grade, format!("Use `{name}`")).replace(word, name);
            // An override of the new name that calls the old one would call itself.
            let caller = node.enclosing("function_definition").and_then(|function| function.field("name"));
            let recurses = caller.is_some_and(|caller| caller.text() == name) && of_self(receiver).is_some();
            // `readfp` and `read_file` name their parameters differently.
            let has_keywords =
                method.name == "readfp" && call.is_some_and(|it| it.positional() != it.arguments());
            // Python 2's `getiterator` made a list.
            let is_looped = |call: &Call| {
                call.node
                    .fills("for_statement", "right")
                    .or(call.node.fills("for_in_clause", "right"))
                    .is_some()
            };
            let listed = call.filter(|call| name == "iter" && node.file().is_python2() && !is_looped(call));
            let fix =
                listed.iter().fold(fix, |fix, call| fix.wrap(call.node, code![builtin("list"), "("], ")"));
            (format!("Use `{name}`."), (!recurses && !has_keywords).then_some(fix))
        }
        Successor::Function(module, name) => {
            // Python 2 knew fewer entities, and none without its semicolon.
            let grade = if node.file().is_python2() { Grade::Risky } else { Grade::Safe };
            let fix = Fix::new(grade, format!("Use `{module}.{name}`"))
                .replace(node, code![import(module), ".", name]);
            // Called on the class, the method takes an instance first.
            let fits = call.is_some_and(|call| call.exactly::<1>().is_some()) && !node.has_comment();
            (format!("Use `{module}.{name}`."), fits.then_some(fix))
        }
        Successor::List => {
            let call = call.filter(|call| call.arguments().is_empty() && !call.node.has_comment());
            let fix = call.map(|call| {
                let fix = Fix::safe("Use `list`").insert_before(receiver, code![builtin("list"), "("]);
                fix.replace(Span::new(receiver.end(), call.node.end()), ")")
            });
            ("Use `list(element)`.".to_owned(), fix)
        }
        Successor::Advice(advice) => (advice.to_owned(), None),
    };
    let (advice, fix) = match method.arrival().filter(|minor| project::oldest_python() < (3, *minor)) {
        Some(minor) => (
            format!("{advice} The project declares a Python that lacks it."),
            fix.and_then(|_| by_version(node, method, minor)),
        ),
        None => (advice, fix),
    };
    let grade = if confidence == Confidence::Certain { Grade::Safe } else { Grade::Risky };
    let required = method.life.is_removed() && confidence > Confidence::Guess;
    let fix = fix.map(|fix| fix.at_best(grade).required_if(required).symptoms(&[method.name]));
    let finding = method.life.finding(word, &format!("`{}`", method.name)).advice(advice).fixes(fix);
    Some(if confidence == Confidence::Guess { finding.severity(Severity::Warning) } else { finding })
}

/// Chooses between the two names as the program runs, where the oldest Python lacks the new one and the
/// target lacks the old one. An assertion is left in the form that people and tools recognise.
fn by_version(attribute: Node, method: &Method, arrival: u32) -> Option<Fix> {
    let Successor::Rename(name, grade) = method.successor else { return None };
    let receiver = attribute.field("object")?;
    let can_repeat = !receiver.text().contains('\n') && !receiver.has_comment();
    (method.life.is_removed() && *method.owner != TEST_CASE && can_repeat).then(|| {
        let check = code![" if ", import("sys"), format!(".version_info >= (3, {arrival}) else ")];
        let fix = Fix::new(grade, format!("Use `{name}` where it exists"));
        fix.wrap(attribute, code!["(", receiver, ".", name, check], ")")
    })
}

/// `None` if the object is of another class. `fuel` bounds the variables that are followed.
fn confidence(object: Node, method: &Method, fuel: u32) -> Option<Confidence> {
    let object = object.unwrapped();
    let maker = Call::cast(object).map_or(object, |call| call.callee);
    let of_super = || object.enclosing("class_definition").filter(|_| maker.is_builtin("super"));
    if let Some(class) = of_self(object).or_else(of_super) {
        return in_lineage(&LocalLineage::with_subclasses(class), method, true);
    }
    if let Some(class) = resolve(maker) {
        return in_lineage(&LocalLineage::of(class), method, false);
    }
    if is_owner(maker, method) {
        return Some(Confidence::Certain);
    }
    // A module may have a function of the same name, as `numpy.testing` has `assert_`.
    if !object.meanings().is_empty() || Type::of(object).is_some() {
        return None;
    }
    if let Some(value) = only_value(object).filter(|_| fuel > 0) {
        return confidence(value, method, fuel - 1);
    }
    let file = object.file();
    let is_own =
        file.text().contains(&format!("def {}(", method.name)) || is_defined_elsewhere(file, method.name);
    (!is_own && file.text().contains(method.owner.hint?)).then_some(Confidence::Guess)
}

/// Whether a class in another file of the project defines a method.
fn is_defined_elsewhere(file: &File, method: &str) -> bool {
    index::definers(method).iter().any(|class| class.path != file.path())
}

fn is_owner(class: Node, method: &Method) -> bool {
    class.qualified().is_some_and(|name| method.owner.makers.contains(&name.as_str()))
}

/// With `is_self`, the class may be a mixin whose other half is elsewhere.
fn in_lineage(lineage: &LocalLineage, method: &Method, is_self: bool) -> Option<Confidence> {
    if lineage.defines(method.name) || lineage.defines("__getattr__") {
        return None;
    }
    let file = lineage.local.first()?.file();
    let is_test_case = *method.owner == TEST_CASE;
    let is_closed = !lineage.foreign.is_empty() && lineage.foreign.iter().all(|base| is_owner(*base, method));
    // A class out of sight may stand between this one and the standard one.
    let is_hidden = |name: &str| !is_closed && is_defined_elsewhere(file, name);
    let inherits = lineage
        .foreign
        .iter()
        .any(|base| is_owner(*base, method) || (is_test_case && last_name(*base).ends_with("TestCase")));
    // `self` may also be of a subclass in another file, which overrides one name and not the other.
    let is_overridden_below = |name: &str| is_self && is_defined_elsewhere(file, name);
    let overrides = is_overridden_below(method.name)
        || method
            .new_name()
            .is_some_and(|name| lineage.defines(name) || is_hidden(name) || is_overridden_below(name));
    match (inherits, is_hidden(method.name)) {
        (true, false) if !overrides => Some(Confidence::Certain),
        (true, false) => Some(Confidence::Likely),
        (true, true) => Some(Confidence::Guess),
        (false, true) => None,
        // Hardly any other class has methods with the names of unittest's.
        (false, false) if is_test_case && is_self => Some(Confidence::Likely),
        (false, false) => (!lineage.foreign.is_empty() && file.text().contains(method.owner.hint?))
            .then_some(Confidence::Guess),
    }
}

/// The one value, apart from `None`, that a variable or an attribute of `self` is given.
fn only_value(object: Node) -> Option<Node> {
    if object.is("identifier") {
        return object.binding()?.value();
    }
    let class = of_self(object.of_kind("attribute")?.field("object")?)?;
    let targets =
        class.subtree().filter(|it| it.is("attribute") && it.text() == object.text() && it.is_target());
    let values = targets.map(|target| target.fills("assignment", "left")?.field("right"));
    let values: Vec<Option<Node>> = values.filter(|value| !value.is_some_and(|it| it.is("none"))).collect();
    if let [only] = values[..] { only } else { None }
}
