//! An edit at one place, which no row of a table could say.

use recoat_model::{Change, DERIVED, FileEdits, Finding, Fix, Grade, Severity, Span};

use crate::code::File;

#[derive(Clone)]
pub struct Repair {
    /// What no longer works.
    pub subject: String,
    pub reason: &'static str,
    pub finding: Finding,
    /// Whether it follows a row that rests on a likeness.
    pub is_guess: bool,
}

/// One kind of repair.
pub struct Remedy {
    pub rule: &'static str,
    pub title: &'static str,
    pub reason: &'static str,
}

impl Remedy {
    /// `None` if the edits would touch what an assertion expects.
    pub fn at(&self, file: &File, span: Span, subject: String, mut edits: FileEdits) -> Option<Repair> {
        if file.is_test && edits.edits.iter().any(|edit| file.document.touches_expected_value(edit.span)) {
            return None;
        }
        edits.path.clone_from(&file.path);
        edits.edits.sort_by_key(|edit| edit.span);
        if edits.edits.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
            return None;
        }
        let fix = Fix {
            title: self.title.into(),
            grade: Grade::Speculative,
            required: false,
            group: None,
            change: Change { files: vec![edits], operations: Vec::new() },
            attributes: Default::default(),
        };
        let finding = Finding {
            rule: format!("{DERIVED}/{}", self.rule),
            path: file.path.clone(),
            span,
            severity: Severity::Error,
            message: self.reason.into(),
            advice: None,
            fixes: vec![fix],
            blocks: None,
            on_failure: false,
        };
        Some(Repair { subject, reason: self.reason, finding, is_guess: false })
    }
}

#[cfg(test)]
impl Repair {
    /// The text with its edits. An import is dropped only later, by the weave.
    pub fn applied_to(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for edit in self.finding.fixes[0].change.files[0].edits.iter().rev() {
            text.replace_range(edit.span.range(), &edit.text);
        }
        text
    }
}
