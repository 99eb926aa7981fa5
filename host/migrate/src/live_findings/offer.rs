//! Turns findings into the catalog's sites and candidates, recognising those of earlier rounds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use recoat_analysis::{Files, is_same_on_reference};
use recoat_config::{Rules, Selection, Workspace, is_porting};
use recoat_gate::{Candidate, ChangeId, ChangeSet, Lines, Place, Role, Site, SiteId, Standing};
use recoat_model::{Change, Fix, Grade, ImportUse, Span};
use recoat_plugin::Origin;
use recoat_syntax::{Dialect, Evidence, Language};
use recoat_weave::{Anchor, Part, View, Weave};

use crate::borrowed::is_borrowed;
use crate::live_findings::Found;

/// The bounds within which a rule may weigh its own guesses.
const LEAST_LIKELIHOOD: f64 = 0.01;
const MOST_LIKELIHOOD: f64 = 10.0;

/// Names a finding across the rounds.
#[derive(PartialEq, Eq, Hash)]
struct SiteKey {
    rule: String,
    path: String,
    ends: [Option<Anchor>; 2],
    /// The change that has already been made there.
    after: Option<ChangeId>,
}

pub struct Register {
    sites: HashMap<SiteKey, SiteId>,
    /// The sites of `once` rules, by rule, path and first character.
    starts: HashMap<(String, String, Option<Anchor>), Vec<SiteId>>,
    /// By a hash of their sites and edits.
    changes: HashMap<u64, ChangeId>,
    pub terms: Terms,
}

/// What a run is about. It outlasts the catalog.
#[derive(Clone, Default)]
pub struct Terms {
    /// The groups that have fixes outside the paths that the command is narrowed to.
    pub held_back: BTreeSet<String>,
    /// Whether the run moves the project to another Python.
    pub is_port: bool,
    /// In an upgrade, the packages that it moves. `python` stands for the interpreter.
    pub upgraded: Option<Vec<String>>,
}

/// One fix of one finding.
#[derive(Clone, Copy)]
struct Offer<'a> {
    found: &'a Found,
    site: SiteId,
    rank: usize,
    /// The change that has already been made at the same place.
    after: Option<ChangeId>,
}

impl<'a> Offer<'a> {
    fn fix(self) -> &'a Fix {
        &self.found.finding.fixes[self.rank]
    }

    fn role(self, rules: &Rules) -> Role {
        let (fix, from_finish) = (self.fix(), self.found.from_finish);
        let is_upgrade = || {
            rules
                .find(&self.found.finding.rule)
                .is_some_and(|(_, rule)| rule.upgrade && rules.is(rule, Selection::On))
        };
        let is_needed =
            || self.found.finding.fixes.iter().any(|other| other.required && other.group == fix.group);
        match &fix.group {
            None if from_finish && (fix.required || fix.grade == Grade::Safe) => Role::Derived,
            Some(_) if is_needed() && is_upgrade() && from_finish => Role::Forcing,
            Some(_) if is_needed() && is_upgrade() => Role::Forced,
            _ => Role::Free,
        }
    }

    fn part(self) -> Part<'a> {
        (&self.fix().change, &self.found.finding.path, self.found.finding.span)
    }
}

struct Round<'a> {
    weave: &'a mut Weave,
    rules: &'a Rules,
    /// The paths that the command was given.
    named: &'a [String],
    state: &'a ChangeSet,
    /// Whether the project moves to another Python or another version of a library.
    is_moving: bool,
    views: HashMap<String, Arc<View>>,
}

impl Register {
    pub fn new(terms: Terms) -> Self {
        Self { sites: HashMap::new(), starts: HashMap::new(), changes: HashMap::new(), terms }
    }

    pub fn offer(
        &mut self,
        weave: &mut Weave,
        workspace: &Workspace,
        state: &ChangeSet,
        mut all: Vec<&mut Found>,
    ) {
        let (rules, named) = (&workspace.rules, &workspace.paths);
        let is_moving = self.terms.is_port || self.terms.upgraded.is_some();
        let mut round = Round { weave, rules, named, state, is_moving, views: HashMap::new() };
        let mut earlier = Vec::new();
        for found in &mut all {
            let site = self.site(&mut round, found);
            found.site = site.map(|(site, _)| site);
            earlier.push(site.and_then(|(_, after)| after));
        }

        let (mut bundles, mut groups) = (Vec::new(), BTreeMap::<&str, Vec<Offer>>::new());
        for (found, after) in all.iter().zip(earlier) {
            let Some(site) = found.site else { continue };
            for offer in (0..found.finding.fixes.len()).map(|rank| Offer { found, site, rank, after }) {
                let change = &offer.fix().change;
                // Plugins see an import until it is dropped, so they ask for that again and again.
                let does_something = !only_drops(change)
                    || (after.is_none()
                        && change.files.iter().any(|file| {
                            file.drops
                                .iter()
                                .any(|import| !round.weave.is_dropping(state, &file.path, import))
                        }));
                if does_something && change.files.iter().all(|file| round.view(&file.path).is_some()) {
                    match offer.fix().group.as_ref().filter(|_| offer.role(&workspace.rules) == Role::Free) {
                        Some(group) => groups.entry(group).or_default().push(offer),
                        None => bundles.push(vec![offer]),
                    }
                }
            }
        }
        bundles.extend(groups.into_values().map(innermost));

        let mut alternatives: BTreeMap<SiteId, Vec<(usize, ChangeId)>> =
            all.iter().filter_map(|found| Some((found.site?, Vec::new()))).collect();
        for bundle in bundles {
            let id = self.change(&mut round, &bundle);
            bundle
                .iter()
                .for_each(|offer| alternatives.entry(offer.site).or_default().push((offer.rank, id)));
        }
        weave.catalog.open = alternatives.keys().copied().collect();
        let blocker = |found: &&mut Found| {
            let (group, site) = (found.finding.blocks.clone()?, &weave.catalog.sites[found.site?]);
            Some((group, format!("{}:{}: {}", site.place.path, site.line, found.finding.message)))
        };
        // Of several findings, the first is the one that is quoted.
        weave.catalog.blocked = all.iter().rev().filter_map(blocker).collect();
        for (site, mut ids) in alternatives {
            ids.sort_unstable();
            weave.catalog.sites[site].alternatives = ids.into_iter().map(|(_, id)| id).collect();
        }
    }

    /// The finding's site, and the change that has already been made there.
    fn site(&mut self, round: &mut Round, found: &Found) -> Option<(SiteId, Option<ChangeId>)> {
        let finding = &found.finding;
        // The host's own findings have no rule.
        let rule = round.rules.find(&finding.rule).map(|(_, rule)| rule);
        let is_once = rule.is_some_and(|rule| rule.once);
        let view = round.view(&finding.path)?;
        let (catalog, state) = (&round.weave.catalog, round.state);
        let start = view.anchor(finding.span.start);
        let start_key = || (finding.rule.clone(), finding.path.clone(), start);
        if is_once {
            let mut begun_here = self.starts.get(&start_key()).into_iter().flatten();
            if start.is_some_and(|start| !start.is_original())
                || begun_here.any(|site| catalog.chosen(state, *site).is_some())
            {
                return None;
            }
        }
        let mut key = SiteKey {
            rule: finding.rule.clone(),
            path: finding.path.clone(),
            ends: view.identity(finding.span),
            after: None,
        };
        while let Some(&site) = self.sites.get(&key) {
            match catalog.chosen(state, site) {
                None => return Some((site, key.after)),
                // One change can fix two generations of a site only if it is a group.
                chosen if chosen == key.after => return None,
                chosen => key.after = chosen,
            }
        }
        let (site, after) = (catalog.sites.len(), key.after);
        let mut place = round.place(&finding.path, found.evidence)?;
        let own = round.lines(&finding.path, finding.span)?;
        place.function = *own.start().min(place.function.start())..=*own.end().max(place.function.end());
        let (line, is_guess) = (*own.start(), finding.on_failure);
        let standing = if is_borrowed(&finding.path, &round.weave.original(&finding.path).text, round.named) {
            Standing::Borrowed
        } else {
            standing(round.rules, &finding.rule, &self.terms, &round.weave.files)
        };
        round.weave.catalog.sites.push(Site {
            id: site,
            rule: finding.rule.clone(),
            line,
            place,
            is_guess,
            standing,
            alternatives: Vec::new(),
            offered: Vec::new(),
        });
        self.sites.insert(key, site);
        if is_once {
            self.starts.entry(start_key()).or_default().push(site);
        }
        Some((site, after))
    }

    fn change(&mut self, round: &mut Round, bundle: &[Offer]) -> ChangeId {
        let mut hasher = DefaultHasher::new();
        for offer in bundle {
            let fix = offer.fix();
            (offer.site, offer.rank, &fix.title, fix.grade, fix.required, &fix.change.operations)
                .hash(&mut hasher);
            for file in &fix.change.files {
                let view = &round.views[&file.path];
                let added = file.uses.iter().filter_map(|import| {
                    if let ImportUse::Added(edit) = import { Some(&edit.text) } else { None }
                });
                (&file.path, &file.drops, added.collect::<Vec<_>>()).hash(&mut hasher);
                for edit in &file.edits {
                    let ends =
                        [edit.span.start, edit.span.end.saturating_sub(1)].map(|offset| view.anchor(offset));
                    (ends, edit.span.len(), &edit.text).hash(&mut hasher);
                }
            }
        }
        let known =
            self.changes.get(&hasher.finish()).filter(|id| round.weave.catalog.fits(round.state, **id));
        if let Some(id) = known {
            return *id;
        }
        let mut candidate = round.candidate(bundle);
        // A project that already has the new version may follow it folder by folder.
        if candidate.role != Role::Forced
            && candidate.required_group().is_some_and(|group| self.terms.held_back.contains(group))
        {
            candidate.barred = Some("files outside PATH need the upgrade too; migrate the whole project");
        }
        let parts: Vec<Part> = bundle.iter().map(|offer| offer.part()).collect();
        let id = round.weave.add(
            round.state,
            candidate,
            &parts,
            bundle.iter().filter_map(|offer| offer.after).collect(),
        );
        self.changes.insert(hasher.finish(), id);
        id
    }
}

impl Round<'_> {
    fn view(&mut self, path: &str) -> Option<Arc<View>> {
        if !self.views.contains_key(path) {
            self.weave.open(path).ok()?;
            self.views.insert(path.to_owned(), self.weave.view(path, self.state));
        }
        self.views.get(path).cloned()
    }

    fn lines(&mut self, path: &str, span: Span) -> Option<Lines> {
        let view = self.view(path)?;
        Some(self.weave.lines(path, &view, span))
    }

    fn place(&mut self, path: &str, evidence: Evidence) -> Option<Place> {
        let view = self.view(path)?;
        Some(self.weave.place(path, &view, evidence))
    }

    fn candidate(&mut self, bundle: &[Offer]) -> Candidate {
        let (first, fixes) = (bundle[0], || bundle.iter().map(|offer| offer.fix()));
        let mut places: Vec<Place> =
            bundle.iter().map(|offer| self.weave.catalog.sites[offer.site].place.clone()).collect();
        for (path, evidence) in bundle.iter().flat_map(|offer| &offer.found.reach[offer.rank].places) {
            let place = self.place(path, *evidence);
            places.extend(place.filter(|new| {
                !places.iter().any(|known| known.path == new.path && known.statement == new.statement)
            }));
        }
        let files = || fixes().flat_map(|fix| &fix.change.files);
        let moved = fixes().flat_map(|fix| &fix.change.operations).flat_map(|operation| operation.paths());
        let mut paths: Vec<String> =
            files().map(|file| file.path.as_str()).chain(moved).map(Into::into).collect();
        paths.sort();
        paths.dedup();
        let attribute = |key: &'static str| fixes().filter_map(move |fix| fix.attributes.get(key));
        let family = attribute("family").next().cloned();
        let likelihood = attribute("likelihood")
            .find_map(|text| text.parse().ok().filter(|factor: &f64| !factor.is_nan()));
        Candidate {
            sites: bundle.iter().map(|offer| offer.site).collect(),
            rank: first.rank,
            title: first.fix().title.clone(),
            grade: fixes().map(|fix| fix.grade).max().unwrap_or(Grade::Safe),
            required: fixes().any(|fix| fix.required),
            group: first.fix().group.clone(),
            role: first.role(self.rules),
            family: family.unwrap_or_else(|| format!("{}: {}", first.found.finding.rule, first.fix().title)),
            symptoms: attribute("symptoms").flat_map(|text| text.lines()).map(Into::into).collect(),
            likelihood: likelihood.map_or(1.0, |factor| factor.clamp(LEAST_LIKELIHOOD, MOST_LIKELIHOOD)),
            only_where_raised: attribute("where-raised").next().is_some(),
            places,
            paths,
            width: fixes().map(|fix| width(&fix.change)).max().unwrap_or(0),
            only_imports: files().all(|file| file.edits.is_empty())
                && fixes().all(|fix| fix.change.operations.is_empty()),
            barred: bundle.iter().find_map(|offer| self.bar(*offer)),
        }
    }

    /// Why a fix may not be made, whatever the tests would say.
    fn bar(&self, offer: Offer) -> Option<&'static str> {
        let (fix, files) = (offer.fix(), &self.weave.files);
        let (plugin, rule) = self.rules.find(&offer.found.finding.rule)?;
        if rule.upgrade && self.rules.is(rule, Selection::Watched) {
            return Some("an upgrade is made only when it is selected; name it with --select");
        }
        if fix
            .change
            .operations
            .iter()
            .flat_map(|operation| operation.paths())
            .any(|path| files.is_test(path))
        {
            return Some("no fix may add, move or delete a test file");
        }
        let test = fix.change.files.iter().find(|file| files.is_test(&file.path))?;
        let is_first_required =
            offer.found.finding.fixes.iter().position(|fix| fix.required) == Some(offer.rank);
        let is_port =
            rule.upgrade || self.is_moving || self.weave.original(&test.path).dialect() == Dialect::Python2;
        if matches!(plugin.origin, Origin::Project(_)) {
            Some("a plugin that only the project names may not edit tests; pass it with --plugins")
        } else if fix.grade == Grade::Safe || is_first_required {
            None
        } else if !is_port && !fix.required {
            Some("tests get only safe and required fixes")
        } else {
            offer.found.reach[offer.rank]
                .touches_expected_value
                .then_some("it would change what an assertion expects")
        }
    }
}

fn standing(rules: &Rules, id: &str, Terms { is_port, upgraded, .. }: &Terms, files: &Files) -> Standing {
    let Some((plugin, rule)) = rules.find(id) else { return Standing::Named };
    // To ask for a port is to name the plugin that makes it.
    let is_asked_for = is_porting(rule) || (*is_port && plugin.manifest.rules.iter().any(is_porting));
    let (is_built_in, is_deprecation) =
        (plugin.origin == Origin::BuiltIn, rule.tags.iter().any(|tag| tag == "deprecation"));
    let is_about_python = is_built_in && is_deprecation && plugin.reads(Language::Python);
    let mut packages: Vec<&str> = plugin.packages().collect();
    packages.extend((packages.is_empty() && is_about_python).then_some("python"));
    let plain = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
    let stays = |package: &&str| match upgraded {
        Some(upgraded) => upgraded.iter().all(|other| plain(other) != plain(package)),
        None => is_built_in && is_same_on_reference(files, package),
    };
    let is_not_upgraded = !packages.is_empty() && packages.iter().all(stays);
    if rules.is_named(rule) || is_asked_for {
        Standing::Named
    } else if is_not_upgraded {
        Standing::NotUpgraded
    } else if !is_built_in {
        Standing::Named
    } else if is_deprecation {
        Standing::Deprecation
    } else if upgraded.is_some() {
        Standing::NotUpgraded
    } else if *is_port {
        Standing::OffTopic
    } else {
        Standing::Style
    }
}

fn only_drops(change: &Change) -> bool {
    let adds = |source: &ImportUse| matches!(source, ImportUse::Added(_));
    change.operations.is_empty()
        && change.files.iter().all(|file| file.edits.is_empty() && !file.uses.iter().any(adds))
}

fn width(change: &Change) -> u32 {
    let extents =
        change.files.iter().filter_map(|file| Some(file.edits.last()?.span.end - file.edits[0].span.start));
    extents.max().unwrap_or(0)
}

/// Of a group's fixes, one for each site and none that overlap. The rest come again in the next round.
fn innermost(mut group: Vec<Offer>) -> Vec<Offer> {
    group.sort_by_key(|offer| (width(&offer.fix().change), offer.rank));
    let (mut kept, mut taken) = (BTreeMap::new(), HashMap::<&str, Vec<Span>>::new());
    for offer in group {
        let files = &offer.fix().change.files;
        let spans =
            || files.iter().flat_map(|file| file.edits.iter().map(|edit| (file.path.as_str(), edit.span)));
        let clashes = |(path, span): (&str, Span)| {
            taken.get(path).is_some_and(|all| all.iter().any(|other| other.overlaps(span) || *other == span))
        };
        if !kept.contains_key(&offer.site) && !spans().any(clashes) {
            spans().for_each(|(path, span)| taken.entry(path).or_default().push(span));
            kept.insert(offer.site, offer);
        }
    }
    kept.into_values().collect()
}
