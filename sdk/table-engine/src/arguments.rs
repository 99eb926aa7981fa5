//! Renames, drops, adds and reorders the arguments of one call.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{remove_in_place, remove_items};
use recoat_table::Language;

use crate::Row;
use crate::syntax::{self, Call, Keyword};
use crate::template::expand;

pub struct Rewrite {
    pub fix: Fix,
    /// Whether the call needed any edit.
    pub is_edited: bool,
    /// Whether the call might as well be written for the new version already, which the edits would then spoil.
    pub is_in_doubt: bool,
}

struct Arguments {
    row: Row,
    call: Call,
    /// Each positional argument that stays, with the new name of its parameter if the row lists that.
    positional: Vec<(Node, Option<&'static str>)>,
    dropped: Vec<Node>,
    keywords: Vec<Keyword>,
    /// The parameters that the new version takes by position.
    order: Vec<&'static str>,
}

/// `skipped` counts the arguments that come before the row's parameters, as an explicit `self` does.
/// `None` if the call cannot be rewritten.
pub fn rewrite(fix: Fix, row: Row, call: Call, skipped: usize) -> Option<Rewrite> {
    let (change, all) = (row.change, call.arguments());
    let moves = !change.order.is_empty() || change.drop.iter().any(|name| change.parameters.contains(name));
    if moves && all.iter().copied().any(syntax::is_spread) {
        return None;
    }
    let arguments = Arguments::read(row, call, skipped);
    let mut rewrite = Rewrite { fix, is_edited: false, is_in_doubt: false };
    rewrite = arguments.rename_keywords(rewrite)?;
    rewrite = match row.engine.language {
        Language::Python => arguments.reshape_python(rewrite)?,
        Language::JavaScript => arguments.reshape_options(arguments.reshape_list(rewrite)?)?,
    };
    if change.old_keywords().next().is_some() && arguments.may_hide_keywords() {
        rewrite.fix = rewrite.fix.at_best(Grade::Risky);
    }
    Some(rewrite)
}

impl Rewrite {
    fn edit(self, edit: impl FnOnce(Fix) -> Fix) -> Self {
        Self { fix: edit(self.fix), is_edited: true, ..self }
    }

    fn doubt(self, is_in_doubt: bool) -> Self {
        Self { is_in_doubt: self.is_in_doubt || is_in_doubt, ..self }
    }
}

fn new_name(row: Row, old: &'static str) -> &'static str {
    row.change.keywords.iter().find(|(name, _)| name == old).map_or(old, |(_, new)| new)
}

impl Arguments {
    fn read(row: Row, call: Call, skipped: usize) -> Self {
        let change = row.change;
        let is_dropped = |name: &str| change.drop.iter().any(|dropped| dropped == name);
        let parameters = change.parameters.iter().map(String::as_str).take_while(|name| *name != "*");
        let given =
            call.arguments().into_iter().take_while(|node| syntax::is_positional(*node)).skip(skipped);
        let named = given.zip(parameters.clone().map(Some).chain(std::iter::repeat(None)));
        let (dropped, kept): (Vec<_>, Vec<_>) = named.partition(|(_, name)| name.is_some_and(is_dropped));
        let order = match change.order.is_empty() {
            true => parameters.filter(|name| !is_dropped(name)).map(|name| new_name(row, name)).collect(),
            false => change.order.iter().map(String::as_str).collect(),
        };
        Self {
            row,
            call,
            positional: kept
                .into_iter()
                .map(|(node, name)| (node, name.map(|name| new_name(row, name))))
                .collect(),
            dropped: dropped.into_iter().map(|(node, _)| node).collect(),
            keywords: call.keywords(),
            order,
        }
    }

    fn may_hide_keywords(&self) -> bool {
        let is_opaque = |node: Node| match self.row.engine.language {
            Language::Python => node.is("dictionary_splat"),
            Language::JavaScript if self.call.options().is_some() => syntax::is_spread(node),
            Language::JavaScript => {
                !matches!(node.kind(), "string" | "template_string" | "number" | "arrow_function")
            }
        };
        self.call.options().unwrap_or(self.call.list).parts().any(is_opaque)
    }

    /// A call that keeps its name and passes arguments by position looks the same before and after the change.
    fn is_order_in_doubt(&self) -> bool {
        self.row.change.keeps_name() && !self.row.is_crossed_now()
    }

    fn rename_keywords(&self, mut rewrite: Rewrite) -> Option<Rewrite> {
        for keyword in &self.keywords {
            let new = new_name(self.row, keyword.name);
            if new == keyword.name {
                continue;
            }
            if self
                .keywords
                .iter()
                .any(|other| other.node != keyword.node && new_name(self.row, other.name) == new)
            {
                return None;
            }
            rewrite = rewrite.edit(|fix| match keyword.node.kind() {
                "shorthand_property_identifier" => fix.insert_before(keyword.node, format!("{new}: ")),
                _ => fix.replace(keyword.name_span, new),
            });
        }
        Some(rewrite)
    }

    /// The row's `add` and `defaults` that the call does not give, and whether one is a default that is in doubt.
    fn missing(&self, is_wanted: impl Fn(&str) -> bool) -> (Vec<(&'static str, Code)>, bool) {
        let change = self.row.change;
        let is_missing = |(name, _): &&(String, String)| {
            is_wanted(name)
                && !self.keywords.iter().any(|keyword| new_name(self.row, keyword.name) == name)
                && !self.positional.iter().any(|(_, given)| *given == Some(name.as_str()))
        };
        // Only the new version takes more arguments than the old one had parameters.
        let has_extra =
            !change.parameters.is_empty() && self.positional.iter().any(|(_, name)| name.is_none());
        let wanted = change.add.iter().filter(|_| !has_extra).chain(&change.defaults).filter(is_missing);
        let is_old_code = self.row.is_deprecated() || self.row.is_crossed_now() || !change.keeps_name();
        let is_in_doubt = !is_old_code && change.defaults.iter().any(|default| is_missing(&default));
        (wanted.map(|(name, value)| (name.as_str(), expand(value))).collect(), is_in_doubt)
    }

    /// `add = { context = "context" }` passes on a variable of the caller's, which it may not have.
    fn lacks_variable(&self, missing: &[(&str, Code)]) -> bool {
        let is_missing = |name: &str| missing.iter().any(|(other, _)| *other == name);
        let mut added = self.row.change.add.iter();
        added.any(|(name, value)| name == value && is_missing(name) && self.call.node.lookup(name).is_none())
    }

    fn dropped_keywords(&self) -> impl Iterator<Item = Node> {
        let is_dropped = |keyword: &&Keyword| self.row.change.drop.iter().any(|name| name == keyword.name);
        self.keywords.iter().filter(is_dropped).map(|keyword| keyword.node)
    }

    fn reshape_python(&self, mut rewrite: Rewrite) -> Option<Rewrite> {
        let has_order = !self.row.change.order.is_empty();
        // An argument that moved up into a dropped one's place would be dropped by a second run.
        let dropped = self.dropped.first().filter(|_| self.row.change.keeps_name());
        let is_misplaced = |(index, (node, name)): (usize, &(Node, Option<&str>))| {
            (has_order && *name != self.order.get(index).copied())
                || (name.is_some() && dropped.is_some_and(|dropped| dropped.start() < node.start()))
        };
        let first =
            self.positional.iter().enumerate().position(is_misplaced).unwrap_or(self.positional.len());
        let misplaced = &self.positional[first..];
        let due_at = |index: usize| {
            misplaced.iter().find(|(_, name)| name.is_some() && *name == self.order.get(index).copied())
        };
        let swapped: Option<Vec<_>> = (first..self.positional.len()).map(due_at).collect();
        for (index, (node, name)) in misplaced.iter().enumerate() {
            // Keywords are right for both versions, and a second run leaves them alone.
            rewrite = match swapped.as_ref().filter(|_| !self.row.change.keeps_name()) {
                Some(swapped) => rewrite.edit(|fix| fix.replace(*node, swapped[index].0)),
                None => {
                    let name = name.filter(|_| *node != self.call.list)?;
                    rewrite.edit(|fix| fix.insert_before(*node, format!("{name}=")))
                }
            };
        }
        let (missing, has_doubtful_default) = self.missing(|_| true);
        let all = self.call.arguments();
        if self.lacks_variable(&missing) {
            return None;
        }
        if !missing.is_empty() && all.iter().any(|node| node.kind().ends_with("splat")) {
            return None;
        }
        let moves = !misplaced.is_empty() || !self.dropped.is_empty();
        let unwanted: Vec<Node> = self.dropped.iter().copied().chain(self.dropped_keywords()).collect();
        let added = missing.into_iter().map(|(name, value)| code![name, "=", value]).collect();
        let rewrite = rewrite.doubt(has_doubtful_default || (moves && self.is_order_in_doubt()));
        edit_list(rewrite, self.call.list, &all, &unwanted, added)
    }

    /// JavaScript's arguments, which have only their positions.
    fn reshape_list(&self, rewrite: Rewrite) -> Option<Rewrite> {
        let (missing, has_doubtful_default) = self.missing(|name| self.order.contains(&name));
        let all = self.call.arguments();
        if self.row.change.order.is_empty() && missing.is_empty() {
            let rewrite = rewrite.doubt(!self.dropped.is_empty() && self.is_order_in_doubt());
            return edit_list(rewrite, self.call.list, &all, &self.dropped, Vec::new());
        }
        let given = |name: &str| {
            self.positional.iter().find(|(_, known)| *known == Some(name)).map(|(node, _)| *node)
        };
        let has_place =
            |(_, name): &(Node, Option<&str>)| name.is_some_and(|name| self.order.contains(&name));
        if !self.positional.iter().all(has_place) || all.iter().copied().any(syntax::is_spread) {
            return None;
        }
        let unmoved =
            self.order.iter().zip(&all).take_while(|(name, node)| given(name) == Some(**node)).count();
        let value = |name: &&str| {
            let added = || missing.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone());
            given(name).map(Code::from).or_else(added)
        };
        let mut tail: Vec<Option<Code>> = self.order[unmoved..].iter().map(value).collect();
        while tail.pop_if(|last| last.is_none()).is_some() {}
        let tail = tail.into_iter().map(|value| value.unwrap_or_else(|| "undefined".into())).collect();
        let moves = unmoved < all.len();
        let rewrite = rewrite.doubt(has_doubtful_default || (moves && self.is_order_in_doubt()));
        edit_list(rewrite, self.call.list, &all, &all[unmoved..], tail)
    }

    fn reshape_options(&self, rewrite: Rewrite) -> Option<Rewrite> {
        let (missing, has_doubtful_default) = self.missing(|name| !self.order.contains(&name));
        let added: Vec<Code> = missing.into_iter().map(|(name, value)| code![name, ": ", value]).collect();
        let rewrite = rewrite.doubt(has_doubtful_default);
        let all = self.call.arguments();
        match self.call.options() {
            // Its text is being moved, so an edit inside it would be lost.
            Some(_) if !self.row.change.order.is_empty() && !added.is_empty() => None,
            Some(object) if added.is_empty() || !self.may_hide_keywords() => {
                let unwanted: Vec<Node> = self.dropped_keywords().collect();
                edit_list(rewrite, object, &Vec::from_iter(object.parts()), &unwanted, added)
            }
            None if added.is_empty() => Some(rewrite),
            None if all.len() == self.row.change.parameters.len() && !rewrite.is_edited => {
                edit_list(rewrite, self.call.list, &all, &[], vec![code!["{ ", joined(added, ", "), " }"]])
            }
            _ => None,
        }
    }
}

fn joined(items: Vec<Code>, separator: &str) -> Code {
    items.into_iter().reduce(|all, item| code![all, separator, item]).unwrap_or_default()
}

/// Removes some items from a list in brackets, and appends others.
fn edit_list(
    rewrite: Rewrite,
    list: Node,
    items: &[Node],
    unwanted: &[Node],
    added: Vec<Code>,
) -> Option<Rewrite> {
    if unwanted.is_empty() && added.is_empty() {
        return Some(rewrite);
    }
    if unwanted.iter().any(|item| item.has_comment()) {
        return None;
    }
    let last_kept = items.iter().rfind(|item| !unwanted.contains(item));
    let separator =
        last_kept.and_then(|item| item.indent()).map_or(", ".to_owned(), |indent| format!(",\n{indent}"));
    let is_appending = !added.is_empty();
    let added = joined(added, &separator);
    Some(rewrite.edit(|fix| {
        match last_kept {
            // A generator that has the call's parentheses to itself needs its own.
            Some(last) if *last == list => fix.wrap(list, "(", code![", ", added, ")"]),
            Some(last) => {
                let fix = remove_items(fix.clone(), items, unwanted).unwrap_or(fix);
                if is_appending { fix.insert_after(*last, code![separator, added]) } else { fix }
            }
            None if list.has_comment() => unwanted
                .iter()
                .copied()
                .fold(fix, remove_in_place)
                .insert_after(Span::at(list.start() + 1), added),
            None => fix.replace(Span::new(list.start() + 1, list.end() - 1), added),
        }
    }))
}
