//! Turns an expression that prose recommends, such as "use `len(reader.pages)`", into a template.

use std::sync::LazyLock;

use recoat_packages::python::Form;
use recoat_table::{Change, Kind};
use regex::Regex;

use crate::comparison::{Presence, only_complains};
use crate::search::Search;

/// It outranks the bare names in it.
const EXPRESSION: u32 = 85;

/// Code with brackets, either between backticks or as the word after "use".
static SNIPPET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`([^`$]*[(\[][^`$]*[)\]][\w.]*)`|(?i:use) ([\w.]+[(\[][^\s$]*[)\]])")
        .expect("the pattern is valid")
});
/// A string, a keyword with its `=`, or a dotted name.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"'[^']*'|"[^"]*"|\w+=|\.[\w.]*|\d[\w.]*|([A-Za-z_][\w.]*)"#).expect("the pattern is valid")
});

impl Search<'_> {
    pub fn by_snippets(&mut self, speaker: &str, text: &str) {
        let Some(old) = self.old_definition().map(|old| old.definition.clone()) else { return };
        let own = old.parameters.iter().skip(usize::from(old.is_bound));
        let parameters: Vec<String> = own.take_while(|name| !name.starts_with('*')).cloned().collect();
        let required: Vec<&String> =
            parameters.iter().filter(|name| !old.defaults.contains_key(*name)).collect();
        for snippet in SNIPPET.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2))) {
            let Some(template) = self.template(snippet.as_str(), &required) else { continue };
            let change = match old.form {
                Form::Function => {
                    Change { call: vec![template], parameters: parameters.clone(), ..Change::default() }
                }
                Form::Property => Change { value: vec![template], is_read_only: true, ..Change::default() },
                _ => continue,
            };
            self.guess(change, EXPRESSION, &format!("{speaker} recommends `{}`.", snippet.as_str()));
        }
    }

    /// `None` unless every name is accounted for, and every required argument used.
    fn template(&self, snippet: &str, required: &[&String]) -> Option<String> {
        // `other()` only names a function, whatever that takes.
        if (snippet.ends_with("()") && snippet.matches('(').count() == 1) || snippet.contains("...") {
            return None;
        }
        let mut unused: Vec<&String> = required.to_vec();
        let (mut template, mut end, mut has_receiver) = (String::new(), 0, false);
        for name in TOKEN.captures_iter(snippet).filter_map(|token| token.get(1)) {
            let (written, rest) = (name.as_str(), &snippet[name.end()..]);
            let (head, path) = written.split_at(written.find('.').unwrap_or(written.len()));
            let is_usable = |full: &str| {
                self.versions.presence(full) == Presence::Present && !only_complains(self.versions.new, full)
            };
            let member = path.split('.').nth(1).map(|word| format!("{}.{word}", self.owner()));
            let is_receiver = self.kind == Kind::Member
                && member.map_or(rest.starts_with('['), |member| member != self.name && is_usable(&member));
            let global =
                || self.code_meanings(written).into_iter().find(|full| *full != self.name && is_usable(full));
            let spelled = if matches!(written, "True" | "False" | "None" | "in" | "not" | "is") {
                written.to_owned()
            } else if required.iter().any(|parameter| *parameter == head) {
                unused.retain(|parameter| *parameter != head);
                format!("${written}")
            } else if is_receiver && !std::mem::replace(&mut has_receiver, true) {
                format!("$self{path}")
            } else if let Some(full) = (rest.starts_with('(') || !path.is_empty()).then(global).flatten() {
                self.versions.placeholder(&full)?
            } else if path.is_empty() && !rest.starts_with('(') && !unused.is_empty() {
                // The writer has another name for the argument.
                format!("${}", unused.remove(0))
            } else {
                return None;
            };
            template.extend([&snippet[end..name.start()], spelled.as_str()]);
            end = name.end();
        }
        unused.is_empty().then(|| template + &snippet[end..])
    }
}
