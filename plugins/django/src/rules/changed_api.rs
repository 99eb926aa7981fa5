use recoat_table_engine::{Hooks, KINDS, Rewriter, Row, python_manifests};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("django", HOOKS);

const HOOKS: Hooks = Hooks {
    class_of,
    rewriter,
    // `makemessages` finds only the calls that are spelled `gettext` or its like.
    is_known_by_name: |row| row.owner() == "django.utils.translation",
    declare: Some(python_manifests::declare),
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
        "request" => Some("django.http.HttpRequest"),
        "register" if node.file().text().contains("Library()") => Some("django.template.Library"),
        _ => None,
    }
}

fn rewriter(row: Row) -> Option<Rewriter> {
    let remove: Rewriter =
        |usage, _| Vec::from_iter(bodies::remove_decorator(Fix::safe("Remove the decorator"), usage));
    (row.word() == "python_2_unicode_compatible").then_some(remove)
}
