use recoat_upgrades::prelude::*;

use crate::since;

rule! {
    /// Finds Django's assertions in a form that they no longer take.
    ///
    /// Since 4.1, `assertQuerySetEqual` compares the objects themselves, and not their `repr`. Since 5, `assertFormError`
    /// and `assertFormSetError` take the form, and not a response and its name.
    ///
    /// ```python
    /// # file: test_signup.py
    /// from django.test import TestCase
    ///
    /// class Signup(TestCase):
    ///     def test_empty(self):
    ///         self.assertFormError(self.client.post("/"), "form", "name", "Required")
    /// ```
    ///
    /// ```python
    /// # file: test_signup.py
    /// from django.test import TestCase
    ///
    /// class Signup(TestCase):
    ///     def test_empty(self):
    ///         self.assertFormError(self.client.post("/").context["form"], "name", "Required")
    /// ```
    id: "test-assertions",
    languages: &["python"],
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["assertFormError", "assertFormsetError", "assertFormSetError", "assertQuerysetEqual", "assertQuerySetEqual"],
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|call| !call.has_splat())?;
    match last_name(call.callee) {
        "assertFormError" => takes_response(call, 4),
        "assertFormsetError" | "assertFormSetError" => takes_response(call, 5),
        "assertQuerysetEqual" | "assertQuerySetEqual" => compares_text(call),
        _ => None,
    }
}

/// `count` is how many arguments the old form needed.
fn takes_response(call: Call, count: usize) -> Option<Finding> {
    let given = call.positional();
    let (response, name) =
        (*given.first()?, *given.get(1).filter(|name| Type::of(**name) == Some(Type::Str))?);
    let named =
        ["field", "errors", "form_index"].iter().filter(|keyword| call.keyword(keyword).is_some()).count();
    let fix = Fix::safe("Pass the form")
        .replace(Span::new(response.end(), name.start()), ".context[")
        .insert_after(name, "]");
    let no_errors = call.argument(count - 1, "errors").filter(|errors| errors.is("none"));
    let fix = no_errors.into_iter().fold(fix, |fix, none| fix.replace(none, "[]"));
    (given.len() + named >= count)
        .then(|| since("5").removed(Finding::new(response, "this takes the form itself").fix(fix)))?
}

fn compares_text(call: Call) -> Option<Finding> {
    let expected = call.argument(1, "values").filter(|_| call.argument(2, "transform").is_none())?;
    let written = expected.binding().and_then(Binding::value).unwrap_or(expected);
    let first = written
        .field("body")
        .or(written.parts().next().filter(|_| matches!(written.kind(), "list" | "tuple")));
    let is_repr = first.is_some_and(|first| {
        first.text().starts_with("repr(")
            || first.subtree().find_map(Str::cast).is_some_and(|text| text.body().starts_with('<'))
    });
    let fix = arguments::append(
        Fix::safe("Compare by `repr`").symptoms(&["differ", "First has"]).where_raised(),
        call,
        "transform=repr",
    );
    let finding = Finding::new(call.callee, "the objects are not turned into text").fix(fix);
    (written.text() != "[]")
        .then(|| since("4.1").removed_if(finding, is_repr || written.text().starts_with("map(repr")))?
}
