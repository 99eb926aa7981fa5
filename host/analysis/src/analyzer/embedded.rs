//! Ports the code that a Python 2 file holds in strings, by checking each piece as a file of its own.

use std::sync::Arc;

use recoat_model::{Change, FileEdits, Finding, Fix, ImportUse};
use recoat_plugin::Source;
use recoat_syntax::{Dialect, Document, EmbeddedCode, Language};

use super::Unsurveyed;
use crate::analyzer::cache::ReadLog;
use crate::analyzer::{Analyzer, Purpose};

impl Analyzer<'_> {
    /// Only what cannot work on the target is reported, since a piece shows too little for style or guesses.
    pub(super) fn check_embedded(
        &self,
        reads: &Arc<ReadLog>,
        source: &Source,
        purpose: Purpose,
    ) -> Result<Vec<Finding>, Unsurveyed> {
        let is_ported = reads.overlay.files.is_port() && source.document.dialect() == Dialect::Python2;
        if !is_ported || !matches!(purpose, Purpose::Report | Purpose::Fix | Purpose::Guess) {
            return Ok(Vec::new());
        }
        let mut findings = Vec::new();
        for code in source.document.embedded_code() {
            let document = Document::new(code.text.clone(), Language::Python, None).presumed_python2();
            if !document.syntax_errors().is_empty() {
                continue;
            }
            // With a path of its own, it is told nothing that the tests saw at the same offsets of the real file.
            let (path, module) = (format!("{}#{}", source.path, code.start), source.module.clone());
            let piece = Source { path: path.clone(), module, document, ..*source };
            let purpose = if purpose == Purpose::Guess { Purpose::Fix } else { purpose };
            let found = self.run_plugins(reads, piece, purpose)?.map(|checked| checked.findings);
            let is_needed =
                |finding: &Finding| finding.path == path && finding.fixes.iter().any(|fix| fix.required);
            for finding in found.into_iter().flatten().filter(is_needed) {
                let fix =
                    |fix: Fix| Some(Fix { change: change_in_file(&code, &source.path, &fix.change)?, ..fix });
                findings.push(Finding {
                    path: source.path.clone(),
                    span: code.span_in_file(finding.span),
                    fixes: finding.fixes.into_iter().filter_map(fix).collect(),
                    ..finding
                });
            }
        }
        Ok(findings)
    }
}

fn change_in_file(code: &EmbeddedCode, path: &str, change: &Change) -> Option<Change> {
    if change.files.len() > 1 || !change.operations.is_empty() {
        return None;
    }
    let import = |import: &ImportUse| match import {
        ImportUse::Present(span) => Some(ImportUse::Present(code.span_in_file(*span))),
        ImportUse::Added(edit) => code.import_in_file(edit).map(ImportUse::Added),
    };
    let file = |file: &FileEdits| {
        Some(FileEdits {
            path: path.to_owned(),
            edits: file.edits.iter().map(|edit| code.edit_in_file(edit)).collect::<Option<_>>()?,
            uses: file.uses.iter().map(import).collect::<Option<_>>()?,
            // They would be taken from the real file's imports.
            drops: Vec::new(),
        })
    };
    Some(Change { files: change.files.iter().map(file).collect::<Option<_>>()?, operations: Vec::new() })
}
