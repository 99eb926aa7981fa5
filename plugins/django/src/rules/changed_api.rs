use recoat_table_engine::{Hooks, KINDS, Rewriter, Row, python_manifests};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("django", HOOKS);

const HOOKS: Hooks = Hooks {
    class_of,
    rewriter,
    // `makemessages` finds only the calls that are spelled `gettext` or its like.
    is_known_by_name: |row| row.owner() == "django.utils.translation",
    declare: Some(python_manifests::declare),
    renames_overrides: false,
    ..Hooks::LIBRARY
};

rule! {
    /// Finds names, methods and keywords that the project's version of Django has deprecated or removed.
    ///
    /// ```python
    /// from django.conf.urls import url
    /// from django.utils.translation import ugettext_lazy as _
    ///
    /// urlpatterns = [url(_(r"^cart/$"), cart)]
    /// ```
    ///
    /// ```python
    /// from django.urls import re_path
    /// from django.utils.translation import gettext_lazy as _
    ///
    /// urlpatterns = [re_path(_(r"^cart/$"), cart)]
    /// ```
    ///
    /// Anything called `request` is taken for a request, unless the code shows its class.
    ///
    #[doc = docs!()]
    id: "changed-api",
    languages: &["python"],
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    TABLE.findings(node)
}

fn class_of(node: Node) -> Option<&'static str> {
    match last_name(node) {
        "request" if index::type_of(node).is_none() => Some("django.http.HttpRequest"),
        "register" if node.file().text().contains("Library()") => Some("django.template.Library"),
        _ => None,
    }
}

fn rewriter(row: Row) -> Option<Rewriter> {
    match row.word() {
        "python_2_unicode_compatible" => Some(|usage, _| {
            Vec::from_iter(bodies::remove_decorator(Fix::safe("Remove the decorator"), usage))
        }),
        "PY2" | "PY3" => Some(|usage, word| vec![branches::replace_flag(usage, word == "PY3")]),
        "_get_choices" | "_set_choices" => {
            Some(|usage, word| Vec::from_iter(inherited_property(usage, word)))
        }
        _ => None,
    }
}

/// `super()` can read a property of the base, and cannot set one.
fn inherited_property(usage: Node, word: &str) -> Option<Fix> {
    let Method { call, receiver, name } = Call::of_callee(usage)?.method()?;
    let (class, fix) = (classes::of_super(receiver)?, Fix::safe("Use the property"));
    Some(match (word, call.exactly()) {
        ("_set_choices", Some([value])) => {
            let setter = format!("super({}, type(self)).choices.fset(self, ", name_of(class));
            fix.replace(Span::new(usage.start(), value.start()), setter)
        }
        _ => fix.replace(Span::new(name.start(), call.node.end()), "choices"),
    })
}
