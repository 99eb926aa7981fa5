use recoat_sdk::python::{remove_in_place, remove_statement};
use recoat_upgrades::prelude::*;

use crate::since;

rule! {
    /// Finds settings that Django no longer reads, and defaults that have changed.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 2 | `SessionAuthenticationMiddleware` is gone, and `MIDDLEWARE_CLASSES` is ignored. |
    /// | 4 | `PASSWORD_RESET_TIMEOUT_DAYS` is `PASSWORD_RESET_TIMEOUT`. `CSRF_TRUSTED_ORIGINS` needs schemes. |
    /// | 5 | `USE_TZ` is true by default. |
    /// | 5.1 | `DEFAULT_FILE_STORAGE` and `STATICFILES_STORAGE` are `STORAGES`. |
    /// | 6 | `DEFAULT_AUTO_FIELD` is `BigAutoField` by default. |
    ///
    /// ```python
    /// # file: requirements.txt
    /// django==5.2
    /// # file: settings.py
    /// INSTALLED_APPS = ["shop"]
    /// PASSWORD_RESET_TIMEOUT_DAYS = 2
    /// ```
    ///
    /// ```python
    /// # file: settings.py
    /// INSTALLED_APPS = ["shop"]
    /// PASSWORD_RESET_TIMEOUT = 2 * 24 * 60 * 60
    /// USE_TZ = False
    /// ```
    ///
    /// It reads a module of settings, `settings.configure` and `override_settings`. An old default is written out only where
    /// `INSTALLED_APPS` is set and nothing is imported with `*`. Settings for tests get a `SECRET_KEY` if a test fails for want of one.
    id: "settings",
    risk: "A trusted origin is taken to use HTTPS.",
    languages: &["python"],
    tags: &["deprecation"],
    kinds: &["module", "call", "dictionary"],
    words: &[
        "INSTALLED_APPS", "MIDDLEWARE", "MIDDLEWARE_CLASSES", "PASSWORD_RESET_TIMEOUT_DAYS", "CSRF_TRUSTED_ORIGINS",
        "DEFAULT_FILE_STORAGE", "STATICFILES_STORAGE",
    ],
}

/// Each setting, the alias that takes its place in `STORAGES`, and the default there.
const STORAGES: [(&str, &str, &str); 2] = [
    ("DEFAULT_FILE_STORAGE", "default", "django.core.files.storage.FileSystemStorage"),
    ("STATICFILES_STORAGE", "staticfiles", "django.contrib.staticfiles.storage.StaticFilesStorage"),
];

/// A module's assignments, a call's keywords or a dictionary's entries.
struct Settings {
    owner: Node,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    whole: Node,
    name: &'static str,
    name_span: Span,
    value: Node,
}

fn check(node: Node) -> Vec<Finding> {
    let Some(settings) = Settings::of(node) else { return Vec::new() };
    let outdated = settings.entries.iter().map(|entry| settings.outdated(*entry));
    outdated.chain(settings.old_defaults()).flatten().collect()
}

impl Settings {
    fn of(owner: Node) -> Option<Self> {
        let named =
            |whole, name: Node, value| Entry { whole, name: name.text(), name_span: name.span(), value };
        let entries: Vec<Entry> = match Call::cast(owner) {
            Some(call) => arguments::keywords(call)
                .into_iter()
                .filter_map(|(name, value)| Some(named(name.parent()?, name, value)))
                .collect(),
            None if owner.is("module") => {
                let statements =
                    owner.subtree().filter(|node| node.is("expression_statement") && node.scope() == owner);
                statements
                    .filter_map(bodies::Assignment::cast)
                    .filter_map(|set| Some(named(set.statement, set.name, set.value?)))
                    .collect()
            }
            None => {
                let entry = |pair: Node| {
                    let key = Str::cast(pair.field("key")?)?;
                    Some(Entry {
                        whole: pair,
                        name: key.body(),
                        name_span: key.body_span(),
                        value: pair.field("value")?,
                    })
                };
                owner.parts().filter_map(entry).collect()
            }
        };
        let settings = Self { owner, entries };
        let is_named = match Call::cast(owner) {
            Some(call) => matches!(last_name(call.callee), "configure" | "override_settings" | "settings"),
            None => owner.is("module") && owner.file().path().contains("settings"),
        };
        (is_named || settings.get("INSTALLED_APPS").is_some()).then_some(settings)
    }

    fn get(&self, name: &str) -> Option<Entry> {
        self.entries.iter().copied().find(|entry| entry.name == name)
    }

    fn add(&self, fix: Fix, name: &str, value: &str) -> Option<Fix> {
        let is_outermost =
            |entry: &&Entry| !self.owner.is("module") || entry.whole.parent() == Some(self.owner);
        let last = self
            .entries
            .iter()
            .filter(is_outermost)
            .rfind(|entry| !entry.name.contains(char::is_lowercase))?;
        let quote = if self.owner.text().matches('\'').count() > self.owner.text().matches('"').count() {
            "'"
        } else {
            "\""
        };
        let value = value.replace('"', quote);
        let separator = last.whole.indent().map_or(", ".to_owned(), |indent| format!(",\n{indent}"));
        Some(match self.owner.kind() {
            "module" => fix.insert_after(bodies::line_end(last.whole), format!("\n{name} = {value}")),
            "call" => fix.insert_after(last.whole, format!("{separator}{name}={value}")),
            _ => fix.insert_after(last.whole, format!("{separator}{quote}{name}{quote}: {value}")),
        })
    }

    fn outdated(&self, Entry { name, name_span, value, .. }: Entry) -> Option<Finding> {
        let ignored = |fix: Option<Fix>| Finding::new(name_span, format!("`{name}` is ignored")).fixes(fix);
        match name {
            "PASSWORD_RESET_TIMEOUT_DAYS" if self.get("PASSWORD_RESET_TIMEOUT").is_none() => {
                let fix = Fix::safe("Give it in seconds").replace(name_span, "PASSWORD_RESET_TIMEOUT");
                since("4").removed(ignored(Some(arguments::follow(fix, value, " * 24 * 60 * 60"))))
            }
            "CSRF_TRUSTED_ORIGINS" => {
                let bare: Vec<Str> = value
                    .parts()
                    .filter_map(Str::cast)
                    .filter(|origin| !origin.body().contains("://") && !origin.is_formatted())
                    .collect();
                let scheme =
                    |origin: &Str| if origin.body().starts_with('.') { "https://*" } else { "https://" };
                let fix = bare.iter().fold(Fix::risky("Add the scheme"), |fix, origin| {
                    fix.insert_before(origin.body_span(), scheme(origin))
                });
                let is_list = matches!(value.kind(), "list" | "tuple");
                since("4").removed(
                    Finding::new(bare.first().filter(|_| is_list)?.node, "a trusted origin needs its scheme")
                        .fix(fix),
                )
            }
            "MIDDLEWARE_CLASSES"
                if !self.owner.text().contains("MIDDLEWARE =") && self.get("MIDDLEWARE").is_none() =>
            {
                since("2")
                    .changed(ignored(Some(Fix::risky("Use `MIDDLEWARE`").replace(name_span, "MIDDLEWARE"))))
            }
            "MIDDLEWARE" => {
                let gone = value.parts().find(|item| {
                    item.is("string") && item.text().contains(".SessionAuthenticationMiddleware")
                })?;
                since("2").removed(
                    Finding::new(gone, "this middleware is gone")
                        .fix(remove_in_place(Fix::safe("Remove it"), gone)),
                )
            }
            _ if STORAGES
                .iter()
                .find_map(|(old, ..)| self.get(old))
                .is_some_and(|first| first.value == value) =>
            {
                since("5.1").removed(ignored(self.storages()).advice("Name the backend in `STORAGES`."))
            }
            _ => None,
        }
    }

    fn storages(&self) -> Option<Fix> {
        let given: Vec<Entry> = self
            .entries
            .iter()
            .copied()
            .filter(|entry| STORAGES.iter().any(|(old, ..)| *old == entry.name))
            .collect();
        let first = *STORAGES.iter().find_map(|(old, ..)| given.iter().find(|entry| entry.name == *old))?;
        let is_simple = given.len() <= 2
            && given.iter().all(|entry| {
                entry.whole.parent() == first.whole.parent()
                    && (entry.name != first.name || entry.whole == first.whole)
            });
        // What another module sets would be lost.
        if !is_simple || self.get("STORAGES").is_some() || (given.len() < 2 && self.inherits()) {
            return None;
        }
        let backend = |(old, alias, default): (&str, &str, &str)| {
            let value = self.get(old).map_or(format!("\"{default}\""), |entry| entry.value.text().to_owned());
            format!("\n    \"{alias}\": {{\"BACKEND\": {value}}},")
        };
        let lines = STORAGES.map(backend).concat() + "\n}";
        let value = match first.whole.indent() {
            Some(indent) => format!("{{{}", bodies::indented(&lines[1..], indent, first.whole)),
            None => format!("{{{}", lines.replace("\n    ", "").replace("},\"", "}, \"").replace(",\n", "")),
        };
        let fix =
            Fix::safe("Use `STORAGES`").replace(first.name_span, "STORAGES").replace(first.value, value);
        let remove = if self.owner.is("module") { remove_statement } else { remove_in_place };
        Some(
            given
                .iter()
                .filter(|entry| entry.whole != first.whole)
                .fold(fix, |fix, other| remove(fix, other.whole)),
        )
    }

    /// Whether some of the settings come from elsewhere.
    fn inherits(&self) -> bool {
        match Call::cast(self.owner) {
            Some(call) => call.has_splat(),
            None => self.owner.subtree().any(|node| {
                node.is("wildcard_import")
                    || (node.is("dictionary_splat") && node.parent() == Some(self.owner))
            }),
        }
    }

    fn old_defaults(&self) -> Vec<Option<Finding>> {
        let is_override =
            Call::cast(self.owner).is_some_and(|call| last_name(call.callee).ends_with("settings"));
        let Some(apps) = self.get("INSTALLED_APPS").filter(|_| !is_override) else { return Vec::new() };
        let missing = |name: &str, value: &str, symptoms: &[&str]| {
            let fix = self
                .add(Fix::safe(format!("Set `{name}`")).symptoms(symptoms), name, value)
                .filter(|_| !self.owner.text().contains(name))?;
            Some(Finding::new(apps.name_span, format!("`{name}` has another default")).fix(fix))
        };
        let changed = |version, finding| {
            if self.inherits() { since(version).guess(finding) } else { since(version).changed(finding) }
        };
        let is_for_tests = self.owner.file().path().contains("test");
        vec![
            missing("USE_TZ", "False", &["naive", "tzinfo", "+00:00"])
                .and_then(|finding| changed("5", finding)),
            missing("DEFAULT_AUTO_FIELD", "\"django.db.models.AutoField\"", &["BigAutoField"])
                .and_then(|finding| changed("6", finding)),
            missing("SECRET_KEY", "\"only-for-tests\"", &["SECRET_KEY"])
                .filter(|_| is_for_tests)
                .and_then(|finding| since("3.2").guess(finding)),
        ]
    }
}
