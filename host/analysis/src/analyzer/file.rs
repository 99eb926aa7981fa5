//! Checks one file, with as little parsing as its triggers allow.

use std::sync::Arc;

use recoat_model::{Finding, Span};
use recoat_plugin::{Call, Fault, Plugin, Reply, Rule, Source};
use recoat_syntax::{Dialect, Language};

use super::{Unsurveyed, covering, wanted};
use crate::analyzer::cache::{ReadLog, Stamp, Subject, digest};
use crate::analyzer::{Analyzer, Checked, Purpose};
use crate::files::{Overlay, Unread};
use crate::unchecked;

/// The findings, and whether only Python 2 or only Python 3 accepts the file.
type Stored = (Vec<Finding>, Option<bool>);

impl Analyzer<'_> {
    pub(super) fn check_file(
        &self,
        overlay: &Arc<Overlay>,
        source: Source,
        purpose: Purpose,
    ) -> Result<Result<Checked, Unread>, Unsurveyed> {
        let stamp_of = |_| Stamp::of(&source, overlay, Subject::Findings).and(&digest(&self.idle(overlay)));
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
                    if !self.is_audit && purpose != Purpose::Guard {
                        self.index.watch(&checked.source.path, &reads);
                    }
                    checked.findings.extend(self.check_embedded(&reads, &checked.source, purpose)?);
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
        let (document, mut calls) = (&source.document, Vec::new());
        // The guard sees few files, and must not be outwitted by a spelling that no trigger foresaw.
        let idle = self.idle(&reads.overlay);
        let found =
            (purpose != Purpose::Guard).then(|| self.triggers.find(&self.workspace.rules, idle, document));
        for (index, loaded) in self.plugins() {
            if idle[index] && found.as_ref().is_some_and(|hits| !hits.names_library(index)) {
                continue;
            }
            let runs = |(number, rule): &(usize, &Rule)| {
                let dialect = || document.dialect().name(document.language());
                found
                    .as_ref()
                    .filter(|_| self.shortcuts && !idle[index])
                    .is_none_or(|hits| !rule.has_triggers() || hits.has(index, *number, rule, document))
                    && (rule.dialects.is_empty() || rule.dialects.iter().any(|name| name == dialect()))
            };
            let rules: Vec<(usize, &Rule)> =
                covering(loaded, purpose, &source.path, document.language()).filter(runs).collect();
            if self.surveys[index].is_none()
                && !(self.is_audit && self.shortcuts)
                && rules.iter().any(|(_, rule)| rule.survey)
            {
                return Err(Unsurveyed(index));
            }
            calls.extend((!rules.is_empty()).then_some((index, rules)));
        }
        if let Some(reason) = calls.first().and_then(|_| document.excess()) {
            return Ok(Err(Unread::Skipped(reason)));
        }
        let all = || {
            calls
                .iter()
                .flat_map(|(index, rules)| rules.iter().map(move |(number, rule)| (*index, *number, *rule)))
        };
        if !self.shortcuts {
            source.document.forgo_quick_parse();
        // A fix needs the whole tree, to place its imports.
        } else if let Some(found) = found.filter(|_| purpose == Purpose::Report)
            && !calls.is_empty()
            && all().all(|(index, _, rule)| rule.local && rule.has_triggers() && !idle[index])
        {
            let mut marks: Vec<Span> =
                all().flat_map(|(index, number, rule)| found.of(index, number, rule, document)).collect();
            marks.sort_unstable_by_key(|mark| mark.end);
            source.document.abridge(&marks);
        }
        let cares = || {
            self.plugins()
                .flat_map(|(_, loaded)| wanted(loaded, purpose))
                .any(|(_, rule)| !rule.dialects.is_empty())
        };
        let is_told = self.is_audit && source.document.language() == Language::Python && cares();
        let plain_dialect = is_told.then(|| source.document.plain_dialect()).flatten();
        let mut checked =
            Checked { source: Arc::new(source), findings: Vec::new(), is_whole: true, plain_dialect };
        for (index, rules) in calls {
            let (path, rules) =
                (checked.source.path.clone(), Vec::from_iter(rules.into_iter().map(|entry| entry.1)));
            reads.show(&checked.source);
            let check = |plugin: &Plugin, call: &Call| match plugin.check(call, &checked.source) {
                Reply { result: Err(Fault::Abridged), .. } => {
                    let Source { path, module, document, .. } = &*checked.source;
                    let (path, module, document) = (path.clone(), module.clone(), document.unabridged());
                    checked.source = Arc::new(Source { path, module, document, ..*checked.source });
                    reads.show(&checked.source);
                    plugin.check(call, &checked.source)
                }
                reply => reply,
            };
            match self.call(index, reads, &rules, purpose, &path, check)? {
                Some(findings) => checked.findings.extend(findings),
                None => checked.is_whole = false,
            }
        }
        if purpose != Purpose::Guess {
            checked.findings.retain(|finding| !finding.on_failure);
        }
        if self.reports_syntax_errors && matches!(purpose, Purpose::Report | Purpose::Fix | Purpose::Guess) {
            checked.findings.extend(unchecked::unparsed(&checked.source, &checked.findings));
        }
        Ok(Ok(checked))
    }
}
