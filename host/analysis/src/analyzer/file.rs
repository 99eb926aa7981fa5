//! Checks one file, with as little parsing as its triggers allow.

use std::sync::Arc;

use recoat_model::Finding;
use recoat_plugin::{Call, Fault, Plugin, Reply, Rule, Source};
use recoat_syntax::{Dialect, Language};

use super::{Unsurveyed, covering, wanted};
use crate::analyzer::cache::{ReadLog, Stamp, Subject};
use crate::analyzer::calls::{PluginCall, Woken};
use crate::analyzer::{Analyzer, Checked, Purpose};
use crate::files::{Overlay, Unread};
use crate::unchecked;

/// The findings, and whether only Python 2 or only Python 3 accepts the file.
type Stored = (Vec<Finding>, Option<bool>);

impl<'a> Analyzer<'a> {
    pub(super) fn check_file(
        &self,
        overlay: &Arc<Overlay>,
        source: Source,
        purpose: Purpose,
    ) -> Result<Result<Checked, Unread>, Unsurveyed> {
        let stamp_of = |_| Stamp::of(&source, overlay, Subject::Findings).and(&self.idle(overlay).digest);
        let stamp = self.cache.as_ref().map(stamp_of);
        let mut checked =
            match stamp.as_ref().map(|key| self.recall::<Stored>(key, overlay)).transpose()?.flatten() {
                Some((findings, is_old)) => {
                    let plain_dialect =
                        is_old.map(|is_old| if is_old { Dialect::Python2 } else { Dialect::Python3 });
                    Checked { source: Arc::new(source), findings, is_whole: true, plain_dialect }
                }
                None => {
                    let reads = ReadLog::new(overlay);
                    let mut checked = match self.run_plugins(&reads, source, purpose)? {
                        Ok(checked) => checked,
                        Err(unread) => return Ok(Err(unread)),
                    };
                    checked.findings.extend(self.check_embedded(&reads, &checked.source, purpose)?);
                    if !self.is_audit && purpose != Purpose::Guard {
                        self.index.watch(&checked.source.path, &reads);
                        self.note_asker(&checked.source.path, &reads);
                    }
                    let stored =
                        (&checked.findings, checked.plain_dialect.map(|key| key == Dialect::Python2));
                    stamp.into_iter().for_each(|stamp| self.remember(stamp, &reads, &stored));
                    checked
                }
            };
        if self.is_audit && purpose == Purpose::Report {
            let more = self.check_installed(overlay, &checked.source, &checked.findings);
            checked.findings.extend(more);
        }
        if purpose != Purpose::Guard {
            self.suppress(overlay, &checked.source, &mut checked.findings, self.is_audit && checked.is_whole);
        }
        Ok(Ok(checked))
    }

    /// The inner error is why the file is not worth parsing.
    pub(super) fn run_plugins(
        &self,
        reads: &Arc<ReadLog>,
        mut source: Source,
        purpose: Purpose,
    ) -> Result<Result<Checked, Unread>, Unsurveyed> {
        let mut calls = self.wake(&reads.overlay, &source, purpose)?;
        if let Some(reason) = calls.first().and_then(|_| source.document.excess()) {
            return Ok(Err(Unread::Skipped(reason)));
        }
        if self.shortcuts {
            PluginCall::narrow(&mut calls, &source.document);
        } else {
            source.document.forgo_quick_parse();
        }
        let cares = || {
            self.plugins()
                .flat_map(|(_, loaded)| wanted(loaded, purpose))
                .any(|(_, rule)| !rule.dialects.is_empty())
        };
        let is_told = self.is_audit && source.document.language() == Language::Python && cares();
        let plain_dialect = is_told.then(|| source.document.plain_dialect()).flatten();
        // A fix needs the whole tree, to place its imports.
        let local = || calls.iter().filter(|call| purpose == Purpose::Report && call.is_local());
        let abridged =
            local().next().and_then(|_| source.abridged(local().flat_map(PluginCall::marks).collect()));
        let (whole, abridged) = (Arc::new(source), abridged.map(Arc::new));
        let mut checked =
            Checked { source: Arc::clone(&whole), findings: Vec::new(), is_whole: true, plain_dialect };
        for planned in &calls {
            let rules: Vec<&Rule> = planned.rules.iter().map(|woken| woken.rule).collect();
            let check = |plugin: &Plugin, call: &Call| {
                let check_in = |source: &Arc<Source>| {
                    let visits = &planned.visits(&source.document);
                    if visits.len() == rules.len() && visits.iter().all(|(_, ids)| ids.is_empty()) {
                        return Reply::unlogged(Ok(Vec::new()));
                    }
                    reads.show(source);
                    plugin.check(&Call { visits, ..*call }, source)
                };
                match abridged.as_ref().filter(|_| planned.is_local()).map(check_in) {
                    None | Some(Reply { result: Err(Fault::Abridged), .. }) => check_in(&whole),
                    Some(reply) => reply,
                }
            };
            match self.call(planned.plugin, reads, &rules, purpose, &whole.path, check)? {
                Some(findings) => checked.findings.extend(findings),
                None => checked.is_whole = false,
            }
        }
        if purpose != Purpose::Guess {
            checked.findings.retain(|finding| !finding.on_failure);
        }
        if self.reports_syntax_errors && matches!(purpose, Purpose::Report | Purpose::Fix | Purpose::Guess) {
            let parsed =
                abridged.as_ref().filter(|_| whole.document.tree_so_far().is_none()).unwrap_or(&whole);
            checked.findings.extend(unchecked::unparsed(parsed, &checked.findings));
        }
        Ok(Ok(checked))
    }

    /// The calls that the file's text asks for.
    fn wake(
        &self,
        overlay: &Overlay,
        source: &Source,
        purpose: Purpose,
    ) -> Result<Vec<PluginCall<'_>>, Unsurveyed> {
        let (document, idle, mut calls) = (&source.document, &self.idle(overlay).plugins, Vec::new());
        // The guard sees few files, and must not be outwitted by a spelling that no trigger foresaw.
        let found =
            (purpose != Purpose::Guard).then(|| self.triggers.find(&self.workspace.rules, idle, document));
        for (index, loaded) in self.plugins() {
            if idle[index] && found.as_ref().is_some_and(|hits| !hits.names_library(index, document)) {
                continue;
            }
            let found = found.as_ref().filter(|_| self.shortcuts && !idle[index]);
            let wake = |(number, rule): (usize, &'a Rule)| {
                let places = found
                    .filter(|_| rule.has_triggers())
                    .map(|found| found.of(index, number, rule, document));
                let dialect = || document.dialect().name(document.language());
                let runs = places.as_ref().is_none_or(|places| !places.is_empty())
                    && (rule.dialects.is_empty() || rule.dialects.iter().any(|name| name == dialect()));
                let places = places.filter(|_| runs && (rule.local || rule.anchored));
                runs.then(|| Woken { rule, marks: places.and_then(|places| document.follow_imports(places)) })
            };
            let rules: Vec<Woken> =
                covering(loaded, purpose, &source.path, document.language()).filter_map(wake).collect();
            if self.surveys[index].is_none()
                && !self.surveys_lazily()
                && rules.iter().any(|woken| woken.rule.survey)
            {
                return Err(Unsurveyed(index));
            }
            calls.extend((!rules.is_empty()).then_some(PluginCall { plugin: index, rules }));
        }
        Ok(calls)
    }
}
