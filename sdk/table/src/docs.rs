//! Says in words what a row does, for its reference page and for its findings.

use crate::{Change, Grade, Kind, Language, Table, names, template};

/// A summary names this many of a row's names, and counts the rest.
const MOST_NAMES_SHOWN: usize = 3;

impl Table {
    pub(crate) fn docs(&self, change: &Change) -> String {
        let shown: Vec<String> = change.names.iter().map(|name| format!("`{name}`")).collect();
        let (subject, whole_list) = match shown.len() {
            count if count > MOST_NAMES_SHOWN => (
                format!("{} and {} more", shown[0], count - 1),
                Some(format!("It finds {}.", shown.join(", "))),
            ),
            _ => (shown.join(", "), None),
        };
        let summary = match change.keeps_name() {
            true => format!("Finds outdated calls of {subject}."),
            false => format!("Finds {subject}."),
        };
        let package = if self.package == "python" { "Python" } else { &self.package };
        let verb = if change.keeps_name() { "changed" } else { "removed" };
        let events = [
            (&change.since, "brought the successor"),
            (&change.deprecated, "deprecated it"),
            (&change.removed, &format!("{verb} it")),
            (&change.restored, "restored it"),
        ];
        let history = events
            .iter()
            .filter_map(|(version, event)| Some(format!("{package} {} {event}.", version.as_ref()?)));
        let has_fix = change.replacement(&change.names[0]).is_some()
            || change.changes_arguments()
            || change.define.is_some();
        let fixes = match change.grade {
            _ if !has_fix => "It has no fix.",
            Grade::Safe => "Its fixes are safe.",
            Grade::Risky => "Its fixes are risky.",
            Grade::Speculative => "Its fixes are speculative.",
        };
        let facts: Vec<String> = history.chain([fixes.to_owned()]).collect();
        let tag = if self.language == Language::Python { "python" } else { "javascript" };
        let blocks =
            change.example.iter().flat_map(|example| [&example.before].into_iter().chain(&example.after));
        let blocks = blocks.map(|code| format!("```{tag}\n{}\n```", code.strip_suffix('\n').unwrap_or(code)));
        // A fence in the advice would be taken for the example.
        let advice = change.advice_for(&change.names[0]).replace("```", "`");
        let opening = format!("{summary} {advice}").trim_end().to_owned();
        let paragraphs = [opening].into_iter().chain(whole_list).chain([facts.join(" ")]).chain(blocks);
        paragraphs.collect::<Vec<_>>().join("\n\n")
    }
}

impl Change {
    /// What takes the place of one of its names, as a person would read it.
    pub fn replacement(&self, name: &str) -> Option<String> {
        let shown = |to: &str| match self.kind {
            Kind::Member if names::parent(to) == names::parent(name) => names::last(to).to_owned(),
            _ => to.strip_prefix("builtins.").unwrap_or(to).replace(':', "."),
        };
        let successor =
            self.split_into().map(str::to_owned).or_else(|| Some(shown(self.successors(name).first()?)));
        successor.or_else(|| Some(template::describe(self.call.last().or(self.value.first())?)))
    }

    /// The row's own advice, or else what its fixes do.
    pub fn advice_for(&self, name: &str) -> String {
        let needs = self.requires.iter().map(|requirement| format!("It needs `{requirement}`."));
        if let Some(advice) = &self.advice {
            return [advice.trim().to_owned()].into_iter().chain(needs).collect::<Vec<_>>().join(" ");
        }
        let passed = self.add.iter().chain(&self.defaults);
        let sentences = (self.replacement(name).into_iter().map(|new| format!("Use `{new}`.")))
            .chain(self.define.iter().map(|_| "A few lines of your own can take its place.".to_owned()))
            .chain(self.keywords.iter().map(|(old, new)| format!("`{old}` is now `{new}`.")))
            .chain(self.drop.iter().map(|old| format!("Drop `{old}`.")))
            .chain(passed.map(|(name, value)| format!("Pass `{}` as `{name}`.", template::describe(value))))
            .chain(
                (!self.order.is_empty()).then(|| format!("The order is now `{}`.", self.order.join(", "))),
            );
        sentences.chain(needs).collect::<Vec<_>>().join(" ")
    }
}
