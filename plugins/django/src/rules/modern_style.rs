use recoat_sdk::python::remove_statement;
use recoat_upgrades::prelude::*;

use crate::since;

rule! {
    /// Finds code that still works, and that the project's version of Django can say more plainly.
    ///
    /// | Old | New |
    /// |---|---|
    /// | `re_path` with a fixed address from `^` to `$` | `path` |
    /// | `request.META["HTTP_ACCEPT"]` | `request.headers["Accept"]` |
    /// | `admin.site.register(Model, Admin)` right below the class | `@admin.register(Model)` |
    /// | `default_app_config`, `USE_L10N = True` | Nothing |
    ///
    /// ```python
    /// from django.urls import path, re_path
    ///
    /// urlpatterns = [re_path(r"^cart/$", cart), re_path(r"^year/(\d+)/$", year)]
    /// ```
    ///
    /// ```python
    /// from django.urls import path, re_path
    ///
    /// urlpatterns = [path("cart/", cart), re_path(r"^year/(\d+)/$", year)]
    /// ```
    ///
    /// A pattern with a group stays, since a converter would pass the view another type.
    id: "modern-style",
    default: false,
    on_request: true,
    severity: Severity::Info,
    risk: "`request.headers` is read once, so it misses what is put into `META` later.",
    languages: &["python"],
    kinds: &["call", "attribute", "expression_statement"],
    words: &["re_path", "META", "register", "default_app_config", "USE_L10N"],
}

fn check(node: Node) -> Option<Finding> {
    let (version, fix) = match (node.kind(), Call::cast(node)) {
        (_, Some(call)) if call.callee.means("django.urls.re_path") => ("2", plain_path(call)?),
        (_, Some(call)) if call.callee.means("django.contrib.admin.site.register") => ("2", decorator(call)?),
        ("attribute", _) => ("2.2", header(node)?),
        ("expression_statement", _) => {
            let set = bodies::Assignment::cast(node).filter(|_| node.scope().is("module"))?;
            let version = match (set.name.text(), set.value?.kind()) {
                ("default_app_config", "string") => "4.1",
                ("USE_L10N", "true") => "4",
                _ => return None,
            };
            (version, remove_statement(Fix::safe("Remove it"), node))
        }
        _ => return None,
    };
    since(version).is_reached().then(|| Finding::new(node, "this has a plainer form").fix(fix))
}

fn plain_path(call: Call) -> Option<Fix> {
    let pattern = Str::cast(*call.positional().first()?).filter(|pattern| !pattern.is_formatted())?;
    let address = pattern.body().strip_prefix('^')?.strip_suffix('$')?;
    let is_fixed = address.chars().all(|letter| letter.is_alphanumeric() || "/-_".contains(letter));
    let fix = arguments::respell(Fix::safe("Use `path`"), call.callee, "django.urls", "path");
    (is_fixed && !call.list.text().contains("include("))
        .then(|| fix.replace(pattern.node, format!("{0}{address}{0}", pattern.quote)))
}

fn header(meta: Node) -> Option<Fix> {
    meta.field("object").filter(|request| last_name(*request) == "request" && last_name(meta) == "META")?;
    let key = match Method::of_receiver(meta) {
        Some(method) => *method.call.positional().first().filter(|_| method.name.text() == "get")?,
        None => meta.fills("subscript", "value").filter(|item| !item.is_target())?.field("subscript")?,
    };
    let key = Str::cast(key).filter(|key| !key.is_formatted())?;
    let capitalize =
        |word: &str| word.chars().take(1).chain(word.to_lowercase().chars().skip(1)).collect::<String>();
    let name = Vec::from_iter(key.body().strip_prefix("HTTP_")?.split('_').map(capitalize)).join("-");
    Some(
        Fix::risky("Use `headers`")
            .replace(meta.field("attribute")?, "headers")
            .replace(key.body_span(), name),
    )
}

fn decorator(call: Call) -> Option<Fix> {
    let ([model, admin], statement) = (call.exactly()?, call.node.statement()?);
    let class = classes::resolve(admin).filter(|class| {
        statement.previous_part() == Some(*class) && arguments::is_inert(model) && !model.is("list")
    })?;
    let module = call.callee.field("object")?.field("object")?;
    let fix = Fix::safe("Use `admin.register`")
        .insert_before(class, code!["@", module, ".register(", model, ")\n", class.indent()?]);
    let gap = Span::new(bodies::line_end(class).end, statement.end());
    (!statement.file().slice(gap).contains('#')).then(|| fix.delete(gap))
}
