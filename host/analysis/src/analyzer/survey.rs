//! Gathers what a plugin says of every file, for its rules to look up.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock, PoisonError};

use recoat_config::Selection;
use recoat_plugin::{Call, Plugin, Rule, parallel};
use recoat_syntax::Language;

use crate::analyzer::cache::{ReadLog, Stamp, Subject};
use crate::analyzer::{Analyzer, Purpose};
use crate::files::Overlay;

/// Keys and values.
type Said = Vec<(String, String)>;

#[derive(Default)]
pub(super) struct Survey {
    by_path: BTreeMap<String, Said>,
    pub facts: Arc<HashMap<String, Fact>>,
}

#[derive(Default)]
pub(super) struct Fact {
    /// Each path that has the key, with its value there.
    pub values: Vec<(String, String)>,
    pub digest: OnceLock<[u8; 32]>,
}

/// By plugin and key, the files whose checks asked for a fact.
pub(super) type Askers = HashMap<(usize, String), BTreeSet<String>>;

fn by_key(said: &[(String, String)]) -> BTreeMap<&str, Vec<&str>> {
    let mut values = BTreeMap::<&str, Vec<&str>>::new();
    said.iter().for_each(|(key, value)| values.entry(key).or_default().push(value));
    values
}

impl Analyzer<'_> {
    /// Brings the facts about some files up to date. It gives the files whose checks asked for one that has changed,
    /// which the caller must check again.
    pub fn resurvey(&mut self, overlay: &Arc<Overlay>, paths: &[String]) -> BTreeSet<String> {
        let mut outdated = BTreeSet::new();
        for index in 0..self.surveys.len() {
            if self.surveys[index].is_some() {
                let changed = self.survey(index, overlay, paths);
                let askers = self.askers.get_mut().unwrap_or_else(PoisonError::into_inner);
                outdated.extend(changed.into_iter().filter_map(|key| askers.remove(&(index, key))).flatten());
            }
        }
        outdated
    }

    /// Notes which facts the checks of a file asked for.
    pub(super) fn note_asker(&self, path: &str, reads: &ReadLog) {
        let mut askers = self.askers.lock().unwrap_or_else(PoisonError::into_inner);
        for fact in reads.facts().into_iter().filter(|(_, key)| !key.starts_with("host:")) {
            askers.entry(fact).or_default().insert(path.into());
        }
    }

    /// Gives the keys whose facts have changed.
    pub(super) fn survey(
        &mut self,
        index: usize,
        overlay: &Arc<Overlay>,
        paths: &[String],
    ) -> BTreeSet<String> {
        let _phase = tracing::info_span!("survey").entered();
        overlay.files.expect_rereading();
        // Meanwhile an empty one stands in, since a survey sees no facts.
        let mut survey = self.surveys[index].replace(Survey::default()).unwrap_or_default();
        let mut changed = BTreeSet::new();
        for (path, said) in
            paths.iter().zip(parallel::map(paths, |path| self.survey_file(index, overlay, path)))
        {
            let said = said.unwrap_or_default();
            let old = survey.by_path.get(path).map_or(&[][..], Vec::as_slice);
            if old != said {
                let [old, new] = [old, &said].map(by_key);
                let keys = old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key));
                changed.extend(keys.map(|key| (*key).to_owned()));
                survey.by_path.insert(path.clone(), said);
            }
        }
        if !changed.is_empty() {
            let mut facts = HashMap::<String, Fact>::new();
            for (path, (key, value)) in
                survey.by_path.iter().flat_map(|(path, all)| all.iter().map(move |fact| (path, fact)))
            {
                facts.entry(key.clone()).or_default().values.push((path.clone(), value.clone()));
            }
            survey.facts = Arc::new(facts);
        }
        self.surveys[index] = Some(survey);
        changed
    }

    fn survey_file(&self, index: usize, overlay: &Arc<Overlay>, path: &str) -> Option<Said> {
        let loaded = &self.workspace.rules.plugins[index];
        // A library's plugin may have a rule for its templates, which is no reason to read every other text.
        let reads_all_text = loaded.plugin.manifest.libraries.is_empty();
        let reads =
            |language| loaded.plugin.reads(language) && (reads_all_text || language != Language::Text);
        let source = overlay.source(path, &reads).ok()?;
        // Another file can bear only on a fix, so an audit lets an idle plugin be idle there too.
        let idle = &self.idle(overlay).plugins;
        let names_library = || {
            loaded.plugin.manifest.libraries.values().any(|module| source.document.text().contains(module))
        };
        if self.is_audit && idle[index] && !names_library() {
            return None;
        }
        let stamp = self.cache.as_ref().map(|_| Stamp::of(&source, overlay, Subject::Survey(index)));
        if let Some(said) = stamp.as_ref().and_then(|stamp| self.recall(stamp, overlay).ok()?) {
            return Some(said);
        } else if source.document.excess().is_some() {
            return None;
        }
        let rules = loaded.plugin.manifest.rules.iter().zip(&loaded.selected);
        let rules: Vec<&Rule> =
            rules.filter(|(_, selection)| **selection != Selection::Off).map(|(rule, _)| rule).collect();
        let (reads, survey) = (ReadLog::for_survey(overlay), |plugin: &Plugin, call: &Call| {
            plugin.survey(call, &Arc::new(source))
        });
        let said = self.call(index, &reads, &rules, Purpose::Report, path, survey).ok()??;
        stamp.into_iter().for_each(|stamp| self.remember(stamp, &reads, &said));
        Some(said)
    }
}
