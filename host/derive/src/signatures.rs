//! Compares what a function took with what it takes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use recoat_packages::python::{Definition, Installation, Term};
use recoat_packages::{OfferKind, Packages, Parameter, ParameterKind};
use recoat_table::{Change, Kind, names};
use regex::Regex;

use crate::comparison::{Comparison, definition, is_private, members, offer};
use crate::gap::Hints;
use crate::heirs::news_of;
use crate::likeness::name_score;
use crate::prose::{mentions, spells};
use crate::search::Search;
use crate::wrappers::render;

/// The old code stored the one parameter in the other.
const STORED: u32 = 88;
/// A new parameter stands where the old one stood.
const SAME_PLACE: u32 = 52;
/// Few parameters are new in one version, so a like name among them says much.
const NEW_KEYWORD_BONUS: u32 = 26;
/// It is one of a few that are new.
const NEWCOMER: u32 = 24;
const FEW_NEW: usize = 3;
/// Dropping an argument may change what the call does, so it comes after any plausible new name.
const DROPPED: u32 = 38;
const RESHAPED: u32 = 75;
const OLD_DEFAULT: u32 = 40;

/// `options["key"] = value`, `options = {"key": value}` or `options.setdefault("key", value)`.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(\w+)(?:\[| = \{|\.setdefault\()['"](\w+)['"](?:\] =|:|,) (\w+)[})]?$"#)
        .expect("the pattern is valid")
});
/// How Python names the arguments that a call lacks or should not have.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"'(\w+)'").expect("the pattern is valid"));

/// What one version's function or constructor takes.
#[derive(Default)]
pub(crate) struct Signature {
    pub parameters: Vec<Parameter>,
    definition: Definition,
    /// The package that defines it.
    top: String,
}

impl Signature {
    pub fn of(installed: Installation, callee: &str) -> Option<Self> {
        let found = offer(installed, callee)?;
        let is_class = found.kind == OfferKind::Class;
        let function = if is_class { format!("{}.__init__", found.defined) } else { found.defined };
        let read = |name: &str| definition(installed, name).map(|place| place.definition).unwrap_or_default();
        let mut definition = read(&function);
        if is_class {
            definition.docstring.extend(["\n\n", &read(callee).docstring]);
        }
        Some(Self { parameters: found.parameters?, definition, top: names::root(&function).to_owned() })
    }

    /// The fields of a class whose constructor is generated, as that of a dataclass is.
    fn of_fields(installed: Installation, class: &str) -> Option<Self> {
        offer(installed, class).filter(|found| found.kind == OfferKind::Class)?;
        let is_field = |word: &String| {
            let found = offer(installed, &format!("{class}.{word}"));
            !is_private(word) && found.is_some_and(|found| found.kind != OfferKind::Function)
        };
        let parameter = |name| Parameter { name, kind: ParameterKind::Keyword, has_default: true };
        let parameters = members(installed, class).into_iter().filter(is_field).map(parameter).collect();
        Some(Self { parameters, ..Self::default() })
    }

    /// Adds what another function takes, to which this one hands its `**kwargs`.
    fn join(&mut self, other: Self) {
        let added: Vec<Parameter> = other.named().filter(|added| !self.has(&added.name)).cloned().collect();
        self.parameters.extend(added);
        let Definition { defaults, remarks, transfers, docstring, .. } = other.definition;
        for (name, default) in defaults {
            self.definition.defaults.entry(name).or_insert(default);
        }
        self.definition.remarks.extend(remarks);
        self.definition.transfers.extend(transfers);
        self.definition.docstring.extend(["\n\n", &docstring]);
    }

    pub fn named(&self) -> impl Iterator<Item = &Parameter> {
        let is_many = |kind| matches!(kind, ParameterKind::MorePositional | ParameterKind::MoreKeywords);
        self.parameters.iter().filter(move |parameter| !is_many(parameter.kind))
    }

    pub fn positional(&self) -> Vec<&str> {
        let plain = self.named().filter(|parameter| parameter.kind != ParameterKind::Keyword);
        plain.map(|parameter| parameter.name.as_str()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.named().any(|parameter| parameter.name == name)
    }

    pub fn has_kind(&self, kind: ParameterKind) -> bool {
        self.parameters.iter().any(|parameter| parameter.kind == kind)
    }

    /// Whether a decorator may accept arguments that the parameters do not show.
    pub fn may_be_wrapped(&self) -> bool {
        self.definition.is_decorated
    }

    /// Whether its `**kwargs` may lead to something that still takes a keyword.
    fn may_hand_on(&self, installed: Installation, keyword: &str) -> bool {
        let modules = installed.modules_in(&self.top);
        modules.iter().any(|module| installed.spells(module, keyword))
    }

    /// Whether it takes a keyword only to warn of it.
    pub fn retires(&self, keyword: &str) -> bool {
        let is_subject = |text: &String| {
            let first = mentions(text).into_iter().find(|mention| mention.is_code && self.has(mention.name));
            first.is_some_and(|mention| mention.name == keyword)
        };
        self.definition.remarks.iter().any(is_subject)
    }
}

impl Comparison<'_> {
    pub fn old_signature(&self, callee: &str) -> Option<Signature> {
        Signature::of(self.old?, &self.former_name(callee))
    }
}

/// Whether a function or a class has another default for one of its parameters than it had.
pub fn has_other_defaults(callee: &str, packages: &Packages) -> bool {
    let hints = Hints::default();
    let both = Comparison::new(packages, &hints)
        .and_then(|versions| Signature::of(versions.old?, callee).zip(Signature::of(versions.new, callee)));
    both.is_some_and(|(old, new)| {
        let now = &new.definition.defaults;
        old.definition
            .defaults
            .iter()
            .any(|(name, was)| now.get(name).is_some_and(|is| is_other_value(was, is)))
    })
}

/// What may become of one keyword.
#[derive(Clone, PartialEq)]
enum Fate {
    Renamed(String),
    /// It is an entry of a dictionary that another parameter takes.
    Nested {
        parameter: String,
        key: String,
    },
    Dropped,
}

struct Signatures<'a> {
    versions: Comparison<'a>,
    old: Option<Signature>,
    new: Signature,
}

impl Signatures<'_> {
    fn is_new(&self, name: &str) -> bool {
        self.old.as_ref().is_none_or(|old| !old.has(name))
    }

    /// The parameter that now comes before the old one's follower, or else at the old one's position.
    fn in_place_of(&self, gone: &str) -> Option<&str> {
        let (old, new) = (self.old.as_ref()?.positional(), self.new.positional());
        let place = old.iter().position(|name| *name == gone)?;
        let follower = old.get(place + 1).and_then(|follower| new.iter().position(|name| name == follower));
        new.get(follower.map_or(Some(place), |at| at.checked_sub(1))?).copied()
    }

    /// False where one parameter is a flag and the other is not.
    fn have_like_defaults(&self, old: &str, new: &str) -> bool {
        let is_flag = |signature: &Signature, name: &str| {
            let default = signature.definition.defaults.get(name).map(Vec::as_slice);
            matches!(default, Some([Term::Text(text)]) if text == "True" || text == "False")
        };
        self.old.as_ref().is_none_or(|before| is_flag(before, old) == is_flag(&self.new, new))
    }

    /// Best first.
    fn fates(&self, keyword: &str) -> Vec<(u32, Fate, String)> {
        let mut fates = vec![(DROPPED, Fate::Dropped, "The new version has no use for it.".to_owned())];
        let others =
            || self.new.named().map(|parameter| parameter.name.as_str()).filter(|name| *name != keyword);
        let heir = self.in_place_of(keyword);
        let newcomers =
            if self.old.is_some() { others().filter(|name| self.is_new(name)).count() } else { usize::MAX };
        for other in others() {
            let is_in_place =
                self.is_new(other) && heir == Some(other) && self.have_like_defaults(keyword, other);
            let by_name = match name_score(keyword, other) {
                0 => 0,
                score if self.old.is_none() => score + NEW_KEYWORD_BONUS / 2,
                score if self.is_new(other) => score + NEW_KEYWORD_BONUS,
                score => score / 2,
            };
            let by_place = if is_in_place {
                SAME_PLACE
            } else if newcomers <= FEW_NEW && self.is_new(other) && self.have_like_defaults(keyword, other) {
                NEWCOMER
            } else {
                0
            };
            let reason = if by_place > by_name {
                "It has taken the old one's place."
            } else {
                "Its name is like the old one."
            };
            let score = by_name.max(by_place) + by_name.min(by_place) / 2;
            fates.extend(
                (score > 0)
                    .then(|| (score.min(STORED - 1), Fate::Renamed(other.to_owned()), reason.to_owned())),
            );
        }
        let definitions = || self.old.iter().chain([&self.new]).map(|signature| &signature.definition);
        let hints = self.versions.hints;
        let news = news_of(&self.new.definition, keyword);
        let remarks = definitions().flat_map(|found| &found.remarks).chain(&news);
        let texts = remarks.chain(&hints.warnings).chain(&hints.errors);
        for text in texts.filter(|text| spells(text, keyword)) {
            // A decorator's table may hold several pairs, and a successor follows its own old name.
            let after = text.find(keyword).map_or(text.as_str(), |at| &text[at..]);
            let named =
                mentions(after).into_iter().find(|mention| others().any(|other| other == mention.name));
            fates.extend(named.map(|found| {
                (
                    found.score,
                    Fate::Renamed(found.name.to_owned()),
                    format!("The library names `{}`.", found.name),
                )
            }));
        }
        for transfer in definitions().flat_map(|found| &found.transfers) {
            let reason = || format!("The library's own code has `{transfer}`.");
            let stored = others().find(|other| *transfer == format!("{other} = {keyword}"));
            fates.extend(stored.map(|other| (STORED, Fate::Renamed(other.to_owned()), reason())));
            if let Some(entry) =
                ENTRY.captures(transfer).filter(|entry| &entry[3] == keyword && self.new.has(&entry[1]))
            {
                fates.push((
                    STORED,
                    Fate::Nested { parameter: entry[1].to_owned(), key: entry[2].to_owned() },
                    reason(),
                ));
            }
        }
        fates.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
        fates
    }

    /// The old parameters, as a row lists them.
    fn old_parameters(&self) -> Vec<String> {
        self.old.iter().flat_map(Signature::positional).map(str::to_owned).collect()
    }

    /// The row that mends every call at once, with the likeliest fate for each parameter that went.
    fn reshaped(&self, old: &Signature) -> Change {
        let mut change = Change { parameters: self.old_parameters(), ..Change::default() };
        let hands_on = self.new.has_kind(ParameterKind::MoreKeywords)
            || self.new.has_kind(ParameterKind::MorePositional);
        for gone in old.named().map(|parameter| &parameter.name).filter(|name| !self.new.has(name)) {
            let is_free = |name: &String| !change.keywords.iter().any(|(_, taken)| taken == name);
            let fate = self.fates(gone).into_iter().find_map(|(_, fate, _)| match fate {
                Fate::Renamed(name) if is_free(&name) => Some(Some(name)),
                Fate::Dropped => Some(None),
                _ => None,
            });
            match fate.flatten() {
                Some(name) => change.keywords.push((gone.clone(), name)),
                None if hands_on && self.new.may_hand_on(self.versions.new, gone) => {}
                None => change.drop.push(gone.clone()),
            }
        }
        let renamed = |name: &String| {
            change.keywords.iter().find(|(old, _)| old == name).map_or(name, |(_, new)| new).clone()
        };
        let kept: Vec<String> =
            change.parameters.iter().filter(|name| !change.drop.contains(name)).map(renamed).collect();
        let order: Vec<String> = self.new.positional().into_iter().map(str::to_owned).collect();
        if !order.starts_with(&kept) && !self.new.has_kind(ParameterKind::MorePositional) {
            change.order = if order.is_empty() { vec!["*".to_owned()] } else { order };
        }
        change
    }

    /// What a call can pass for a parameter that has become required: its old default, or else a variable of its name.
    fn value_for(&self, name: &str) -> String {
        let default = self.old.as_ref().and_then(|old| old.definition.defaults.get(name));
        default
            .and_then(|code| render(self.versions, code, &BTreeMap::new()))
            .unwrap_or_else(|| name.to_owned())
    }
}

impl<'a> Search<'a> {
    fn signatures(&self) -> Signatures<'a> {
        let old = self.versions.old_signature(&self.name);
        Signatures {
            versions: self.versions,
            old,
            new: Signature::of(self.versions.new, &self.name).unwrap_or_default(),
        }
    }

    /// With the parameters that a keyword can reach beyond the callee's own.
    fn signatures_for(&self, keyword: &str) -> Signatures<'a> {
        let mut both = self.signatures();
        if Signature::of(self.versions.new, &self.name).is_none() {
            both.new = Signature::of_fields(self.versions.new, &self.name).unwrap_or_default();
            both.old = both.old.or_else(|| Signature::of_fields(self.versions.old?, &self.name));
        } else if both.new.has_kind(ParameterKind::MoreKeywords)
            && let Some((old, new)) = self.taker_of(keyword)
        {
            both.new.join(new);
            if let Some(old) = old {
                both.old.get_or_insert_default().join(old);
            }
        }
        both
    }

    pub fn by_keyword(&mut self, keyword: &str) {
        let signatures = self.signatures_for(keyword);
        for (score, fate, reason) in signatures.fates(keyword) {
            let change = match fate {
                Fate::Renamed(name) => {
                    Change { keywords: vec![(keyword.to_owned(), name)], ..Change::default() }
                }
                Fate::Dropped => Change { drop: vec![keyword.to_owned()], ..Change::default() },
                Fate::Nested { parameter, key } => Change {
                    call: vec![format!("{}($*, {parameter}={{\"{key}\": ${keyword}}})", self.own_callee())],
                    parameters: vec!["*".to_owned(), keyword.to_owned()],
                    ..Change::default()
                },
            };
            self.guess(change, score, &reason);
        }
    }

    /// The callee as a template spells it.
    fn own_callee(&self) -> String {
        match self.kind {
            Kind::Member => format!("$self.{}", self.word()),
            _ => format!("${{{}}}.{}", self.owner(), self.word()),
        }
    }

    pub fn by_signatures(&mut self) {
        let signatures = self.signatures();
        if Signature::of(self.versions.new, &self.name).is_none() {
            return;
        }
        let mut change = match &signatures.old {
            Some(old) => signatures.reshaped(old),
            None => self.reshaped_by_errors(&signatures.new),
        };
        let errors = self.versions.hints.errors.join("\n");
        let is_quoted = |name: &str| QUOTED.captures_iter(&errors).any(|quoted| &quoted[1] == name);
        for Parameter { name, has_default, .. } in signatures.new.named() {
            let was = signatures.old.iter().flat_map(Signature::named).find(|old| old.name == *name);
            let is_new = was.is_none() && (signatures.old.is_some() || is_quoted(name));
            if change.keywords.iter().any(|(_, renamed)| renamed == name) {
                continue;
            }
            if !has_default && (is_new || was.is_some_and(|old| old.has_default)) {
                change.add.push((name.clone(), signatures.value_for(name)));
            }
        }
        if change.changes_arguments() {
            self.guess(change, RESHAPED, "The two signatures differ in this way.");
        }
        let Some(old) = &signatures.old else { return };
        for name in old.named().map(|parameter| &parameter.name) {
            let new = &signatures.new;
            let is_lost_entry = |transfer: &String| {
                ENTRY.captures(transfer).is_some_and(|entry| entry[3] == **name && entry[2] != **name)
                    && !new.definition.transfers.contains(transfer)
            };
            let is_swallowed = !new.has(name) && new.has_kind(ParameterKind::MoreKeywords);
            if new.retires(name) || is_swallowed || old.definition.transfers.iter().any(is_lost_entry) {
                self.by_keyword(name);
            }
            let defaults =
                old.definition.defaults.get(name).zip(signatures.new.definition.defaults.get(name));
            let differing = defaults.filter(|(old, new)| is_other_value(old, new));
            if let Some(value) = differing.and_then(|(old, _)| render(self.versions, old, &BTreeMap::new())) {
                let parameters = signatures.old_parameters();
                let change =
                    Change { defaults: vec![(name.clone(), value)], parameters, ..Change::default() };
                self.guess(change, OLD_DEFAULT, &format!("The default of `{name}` has changed."));
            }
        }
    }

    /// Without the old version, only Python's complaint tells how the call was written.
    fn reshaped_by_errors(&self, new: &Signature) -> Change {
        let errors = self.versions.hints.errors.join("\n");
        let mut change = Change {
            parameters: new.positional().into_iter().map(str::to_owned).collect(),
            ..Change::default()
        };
        let order = change.parameters.clone();
        let has_too_many = errors.contains("positional argument") && errors.contains(" given");
        if has_too_many && new.has_kind(ParameterKind::Keyword) {
            change.parameters = new.named().map(|parameter| parameter.name.clone()).collect();
            change.order = if order.is_empty() { vec!["*".to_owned()] } else { order };
        } else if has_too_many {
            change.drop.push("removed_argument".to_owned());
            change.parameters.extend(change.drop.clone());
        }
        change
    }
}

/// A default that is `None` or a name may stand for the old value still.
fn is_other_value(old: &[Term], new: &[Term]) -> bool {
    let plain = |text: &str| text.replace('\'', "\"");
    matches!((old, new), ([Term::Text(old)], [Term::Text(new)]) if new != "None" && plain(old) != plain(new))
}
