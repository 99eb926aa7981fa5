//! Finds the function that really takes a keyword, where the one that is called only hands its `**kwargs` on.

use std::sync::LazyLock;

use recoat_packages::{OfferKind, ParameterKind};
use recoat_table::{Kind, names};
use regex::Regex;

use crate::comparison::offer;
use crate::namesakes::namesakes;
use crate::search::Search;
use crate::signatures::Signature;

const MOST_ANCESTORS: usize = 30;

/// The function that Python blames. Since 3.10 it comes with its class.
static REFUSER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([\w.]+)\(\) got an unexpected keyword").expect("the pattern is valid"));

impl Search<'_> {
    /// Its old signature, if that is known, and its new one.
    pub fn taker_of(&self, keyword: &str) -> Option<(Option<Signature>, Signature)> {
        let candidates = self.overridden().into_iter().chain(self.refusers());
        let both = candidates.filter_map(|name| {
            Some((self.versions.old_signature(&name), Signature::of(self.versions.new, &name)?))
        });
        let mut both: Vec<_> = both.filter(|(_, new)| !new.has(keyword)).collect();
        let took_it = both.iter().position(|(old, _)| old.as_ref().is_some_and(|old| old.has(keyword)));
        let refuses = || both.iter().position(|(_, new)| !new.has_kind(ParameterKind::MoreKeywords));
        let index = took_it.or_else(refuses)?;
        Some(both.swap_remove(index))
    }

    /// The bases of a class, or the methods of the same name in those of a method's class. The nearest come first.
    fn overridden(&self) -> Vec<String> {
        let class = if self.kind == Kind::Member { self.owner() } else { &self.name };
        let (mut classes, mut next) = (vec![class.to_owned()], 0);
        while next < classes.len().min(MOST_ANCESTORS) {
            let found =
                offer(self.versions.new, &classes[next]).filter(|found| found.kind == OfferKind::Class);
            classes.extend(found.into_iter().flat_map(|found| found.bases));
            next += 1;
        }
        let method = &self.name[class.len()..];
        classes.iter().skip(1).map(|base| format!("{base}{method}")).collect()
    }

    /// The library's functions and classes that an error may mean.
    fn refusers(&self) -> Vec<String> {
        let errors = self.versions.hints.errors.iter();
        let blamed = errors.filter_map(|error| Some(REFUSER.captures(error)?.get(1)?.as_str()));
        let mut found = Vec::new();
        for name in blamed.filter(|name| *name != "__init__").map(|name| name.trim_end_matches(".__init__")) {
            let all =
                namesakes(self.versions.new, &self.versions.library_modules(&self.name), names::last(name));
            found.extend(
                all.into_iter().map(|place| place.name).filter(|full| full.ends_with(&format!(".{name}"))),
            );
        }
        found
    }
}
