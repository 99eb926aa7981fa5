//! Checks what a plugin returned, and turns it into findings and changes.

use std::sync::Arc;

use recoat_model::{Change, Edit, FileEdits, FileOperation, Finding, Fix, Grade, Import, Severity, Span};

use crate::grants::Access;
use crate::host::State;
use crate::wit::types;
use crate::{Call, Fault, Source, limits};

pub(crate) struct Acceptor<'a> {
    plugin: &'a str,
    call: &'a Call<'a>,
    under_check: Option<&'a Arc<Source>>,
    state: &'a mut State,
}

impl<'a> Acceptor<'a> {
    pub fn new(
        plugin: &'a str,
        call: &'a Call,
        under_check: Option<&'a Arc<Source>>,
        state: &'a mut State,
    ) -> Self {
        Self { plugin, call, under_check, state }
    }

    pub fn findings(mut self, found: Vec<types::Finding>) -> Result<Vec<Finding>, Fault> {
        if found.len() > limits::FINDINGS {
            return Err(Fault::Output(format!("more than {} findings", limits::FINDINGS)));
        }
        let accept = |finding: types::Finding| {
            let rule = clipped(finding.rule.clone());
            self.finding(finding)
                .map_err(|reason| Fault::Invalid(format!("in `{rule}`, {}", clipped(reason))))
        };
        found.into_iter().map(accept).collect()
    }

    fn source(&mut self, access: Access, path: Option<&str>) -> Result<Arc<Source>, String> {
        match (self.under_check, path) {
            (Some(own), _) if path.is_none_or(|path| path == own.path) => Ok(Arc::clone(own)),
            (_, None) => Err("a finding from `finish` must name its file".into()),
            (_, Some(path)) => self.state.reach(access, path),
        }
    }

    fn finding(&mut self, finding: types::Finding) -> Result<Finding, String> {
        let rule = self.call.rules.iter().find(|rule| rule.id == finding.rule);
        let rule = rule.ok_or("there is a finding, but that rule was not asked to run")?;
        let source = self.source(Access::Read, finding.path.as_deref())?;
        let fixes =
            finding.fixes.into_iter().map(|fix| self.fix(fix, &source.path)).collect::<Result<_, _>>()?;
        Ok(Finding {
            rule: format!("{}/{}", self.plugin, rule.id),
            path: source.path.clone(),
            span: span("a finding", finding.span, &source)?,
            severity: finding.severity.map_or(rule.severity, |severity| match severity {
                types::Severity::Info => Severity::Info,
                types::Severity::Warning => Severity::Warning,
                types::Severity::Error => Severity::Error,
            }),
            message: clipped(finding.message),
            advice: finding.advice.map(clipped),
            fixes,
            on_failure: rule.on_failure || finding.attributes.iter().any(|(key, _)| key == "on-failure"),
            blocks: finding
                .attributes
                .into_iter()
                .find(|(key, _)| key == "blocks")
                .map(|(_, group)| format!("{}/{group}", self.plugin)),
        })
    }

    fn fix(&mut self, fix: types::Fix, home: &str) -> Result<Fix, String> {
        let mut change = Change::default();
        for file in fix.files {
            let source = self.source(Access::Edit, Some(file.path.as_deref().unwrap_or(home)))?;
            if self.under_check.is_none_or(|own| own.path != source.path) {
                self.state.snapshot.check_writable(&source.path)?;
            }
            if change.files.iter().any(|other| other.path == source.path) {
                return Err(format!("a fix lists {} twice", source.path));
            }
            change.files.push(self.edits(file, &source)?);
        }
        for operation in fix.operations {
            change.operations.push(self.operation(operation)?);
        }
        Ok(Fix {
            title: clipped(fix.title),
            grade: match fix.grade {
                types::Grade::Safe => Grade::Safe,
                types::Grade::Risky => Grade::Risky,
                types::Grade::Speculative => Grade::Speculative,
            },
            required: fix.required,
            group: fix.group.map(|group| format!("{}/{group}", self.plugin)),
            change: if self.call.with_changes { change } else { Change::default() },
            attributes: fix.attributes.into_iter().collect(),
        })
    }

    fn edits(&self, mut file: types::FileEdits, source: &Source) -> Result<FileEdits, String> {
        let drops = file.drop_imports.into_iter().map(import).collect();
        let mut result = FileEdits { path: source.path.clone(), drops, ..FileEdits::default() };
        let mut uses = Vec::new();
        let mut place = |wanted: types::ImportRef, offset: u32, named: bool| {
            if !self.call.with_changes {
                return Ok::<_, String>(String::new());
            }
            let placed = source.document.place_import(&import(wanted), offset, named)?;
            uses.extend(placed.source.filter(|source| !uses.contains(source)));
            Ok(placed.name)
        };
        file.edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        for edit in file.edits {
            let span = span("an edit", edit.span, source)?;
            let mut text = String::new();
            for piece in edit.replacement {
                text += &match piece {
                    types::Piece::Text(text) => text,
                    types::Piece::Imported(wanted) => place(wanted, span.start, true)?,
                };
            }
            match result.edits.last_mut() {
                Some(last) if last.span.end > span.start => {
                    return Err(format!(
                        "two edits of one fix overlap at byte {} of {}",
                        span.start, source.path
                    ));
                }
                Some(last) if last.span == span => last.text += &text,
                _ => result.edits.push(Edit { span, text }),
            }
        }
        for wanted in file.add_imports {
            place(wanted, 0, false)?;
        }
        result.edits.retain(|edit| source.document.text()[edit.span.range()] != edit.text);
        Ok(FileEdits { uses, ..result })
    }

    fn operation(&mut self, operation: types::FileOperation) -> Result<FileOperation, String> {
        let operation = match operation {
            types::FileOperation::Create((path, text)) => FileOperation::Create { path, text },
            types::FileOperation::Move((from, to)) => FileOperation::Move { from, to },
            types::FileOperation::Delete(path) => FileOperation::Delete { path },
        };
        for path in operation.paths() {
            self.state.grants.check(Access::Edit, path)?;
            self.state.snapshot.check_writable(path)?;
        }
        if let FileOperation::Move { from: path, .. } | FileOperation::Delete { path } = &operation
            && !self.state.snapshot.paths().contains(path)
        {
            return Err(format!("a fix removes {path}, which does not exist or is ignored"));
        }
        Ok(operation)
    }
}

fn import(import: types::ImportRef) -> Import {
    Import { module: import.module, name: import.name, attributes: import.attributes.into_iter().collect() }
}

fn span(what: &str, types::Span { start, end }: types::Span, source: &Source) -> Result<Span, String> {
    let (span, text) = (Span::new(start, end), source.document.text());
    let fault = match () {
        () if span.fits(text) => return Ok(span),
        () if start > end => "ends before it starts",
        () if end as usize > text.len() => "goes past the end of the file",
        () => "splits a character",
    };
    Err(format!("{what} at bytes {start}..{end} of {} {fault}", source.path))
}

pub(crate) fn clipped(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(limits::TEXT_BYTES));
    text
}
