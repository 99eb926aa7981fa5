//! Finds Python that is held in strings: the examples of docstrings, and the literals that are compiled.
//!
//! Each piece becomes a text of the same length as the string's contents, so that a place in one is the same place in
//! the other. All that is not code is blank there, and a prompt ends in a line break, which puts its code in the first
//! column.

use recoat_model::{Edit, Span};

use crate::{Document, Node};

const COMPILERS: [&str; 3] = ["compile", "eval", "exec"];
const REFUSALS: [&str; 5] = ["AttributeError", "Exception", "ImportError", "NameError", "SyntaxError"];
const PROMPT: &str = ">>> ";
const CONTINUATION: &str = "... ";

/// The code in one string.
#[derive(Debug)]
pub struct EmbeddedCode {
    pub text: String,
    /// Where that text begins in the file.
    pub start: u32,
    lines: Vec<Line>,
    quote: String,
    /// Whether `%` fills the string in before it is compiled.
    is_template: bool,
}

#[derive(Debug)]
struct Line {
    code: Span,
    /// For the first line of an example, its indentation and prompt.
    prompt: Option<String>,
}

impl EmbeddedCode {
    pub fn span_in_file(&self, span: Span) -> Span {
        Span::new(self.start + span.start, self.start + span.end)
    }

    /// The same edit to the file. `None` if it reaches past one line of code, or its text would need escapes.
    pub fn edit_in_file(&self, edit: &Edit) -> Option<Edit> {
        let line = self.lines.get(self.lines.partition_point(|line| line.code.end < edit.span.end))?;
        let text = match self.quote.as_str() {
            "\"" if !edit.text.contains('\'') => edit.text.replace('"', "'"),
            "'" if !edit.text.contains('"') => edit.text.replace('\'', "\""),
            _ => edit.text.clone(),
        };
        let is_plain = !text.contains(['\\', '\n']) && !text.contains(&self.quote);
        // Masks stand where the template has its fields, so new text must not copy from there.
        let copies_field = self.is_template && (text.contains('%') || text.contains(FIELD_MARK));
        (line.code.contains(edit.span) && is_plain && !copies_field)
            .then(|| Edit { span: self.span_in_file(edit.span), text })
    }

    /// An edit that adds an import, as an example of its own. A compiled string has no room for one.
    pub fn import_in_file(&self, edit: &Edit) -> Option<Edit> {
        let line = self.lines.iter().find(|line| line.code.start >= edit.span.start)?;
        let (prompt, statement) = (line.prompt.as_ref()?, edit.text.trim());
        let span = self.span_in_file(Span::empty(line.code.start));
        (edit.span.is_empty() && !statement.contains('\n'))
            .then(|| Edit { span, text: format!("{statement}\n{prompt}") })
    }
}

pub(crate) fn embedded_code(document: &Document) -> Vec<EmbeddedCode> {
    let text = document.text();
    if !text.contains(PROMPT) && !COMPILERS.iter().any(|name| text.contains(name)) {
        return Vec::new();
    }
    let strings = document.tree().root().subtree().filter(|node| node.kind() == "string");
    strings.filter_map(|string| code_in(document, string)).collect()
}

fn code_in(document: &Document, string: Node) -> Option<EmbeddedCode> {
    let source = document.text();
    let (opening, closing) = (string.children().next()?, string.children().last()?);
    let (start, quote) = (opening.span().end, closing.text(source).to_owned());
    let contents = source.get(start as usize..closing.span().start as usize)?;
    let template = string.parent().filter(|operation| {
        string.field_name() == "left" && operation.field("operator").is_some_and(|sign| sign.kind() == "%")
    });
    let is_raw = opening.text(source).contains(['r', 'R']);
    let (text, lines) = if is_compiled(document, template.unwrap_or(string)) {
        program(contents, is_raw, template.is_some())?
    } else if contents.contains(PROMPT) && holds_examples(string) {
        examples(contents)
    } else {
        return None;
    };
    (!lines.is_empty()).then_some(EmbeddedCode { text, start, lines, quote, is_template: template.is_some() })
}

/// Whether a string is a statement, or is assigned or listed as `__test__` and `__doc__` are. One that is passed to a
/// call or compared is data.
fn holds_examples(string: Node) -> bool {
    let is_at_top = || string.lineage().all(|outer| outer.kind() != "function_definition");
    string.parent().is_some_and(|parent| match parent.kind() {
        "expression_statement" => true,
        "assignment" | "pair" => is_at_top(),
        _ => false,
    })
}

/// Whether an expression goes straight to a compiler, or is the value of a variable that goes nowhere else.
fn is_compiled(document: &Document, value: Node) -> bool {
    let source = document.text();
    let is_given = |value: Node| {
        let Some(parent) = value.parent() else { return false };
        let is_first = parent.parts().next().is_some_and(|first| first.id() == value.id());
        let callee = parent.parent().and_then(|call| call.field("function"));
        is_first
            && !is_tried_out(value, source)
            && (parent.kind() == "exec_statement"
                || (parent.kind() == "argument_list"
                    && callee.is_some_and(|callee| is_compiler(document, callee, source))))
    };
    let variable = || {
        let target = value.parent().filter(|parent| parent.kind() == "assignment")?.field("left")?;
        document.names().binding(document.names().resolve(target.id())?)
    };
    let is_use_given = |usage: &u32| document.tree().node(*usage).is_some_and(is_given);
    is_given(value)
        || variable()
            .is_some_and(|variable| !variable.uses.is_empty() && variable.uses.iter().all(is_use_given))
}

/// Whether the code around a string expects that Python may refuse it. That is how a version is told by its syntax,
/// and a port of the string would give the wrong answer.
fn is_tried_out(value: Node, source: &str) -> bool {
    let names_refusal = |classes: Node| classes.subtree().any(|name| REFUSALS.contains(&name.text(source)));
    let expects_refusal = |part: Node| match part.kind() {
        "except_clause" => {
            part.parts().next().is_some_and(|first| first.kind() == "block" || names_refusal(first))
        }
        "with_clause" => names_refusal(part),
        _ => false,
    };
    let bodies = value.lineage().filter(|outer| outer.field_name() == "body");
    bodies.filter_map(|body| body.parent()).any(|statement| statement.parts().any(expects_refusal))
}

/// `re.compile` may be imported under the builtin's name.
fn is_compiler(document: &Document, callee: Node, source: &str) -> bool {
    let names = || document.names();
    let variable = || names().binding(names().resolve(callee.id())?);
    COMPILERS.contains(&callee.text(source))
        && variable().is_none_or(|variable| variable.definitions.is_empty())
}

/// The examples of a docstring, without the prose and the output around them.
fn examples(contents: &str) -> (String, Vec<Line>) {
    let (mut text, mut lines, mut is_in_example) = (String::new(), Vec::new(), false);
    for line in contents.split_inclusive('\n') {
        let (body, ending) = line.strip_suffix('\n').map_or((line, ""), |body| (body, "\n"));
        let rest = body.trim_start_matches([' ', '\t']);
        let is_first = rest.starts_with(PROMPT);
        is_in_example = is_first || (is_in_example && rest.starts_with(CONTINUATION.trim_end()));
        let code = rest.get(PROMPT.len()..).filter(|_| is_in_example).unwrap_or_default();
        let margin = body.len() - code.len();
        if code.is_empty() {
            text += &" ".repeat(margin);
        } else {
            text += &format!("{}\n", " ".repeat(margin - 1));
            let start = text.len() as u32;
            let prompt = is_first.then(|| body[..margin].to_owned());
            lines.push(Line { code: Span::new(start, start + code.len() as u32), prompt });
        }
        text += code;
        text += ending;
    }
    (text, lines)
}

/// Begins the name that stands for a field of a template.
const FIELD_MARK: &str = "_Z";

/// A string that is code throughout. `None` if it has an escape whose meaning takes up another length.
fn program(contents: &str, is_raw: bool, is_template: bool) -> Option<(String, Vec<Line>)> {
    let mut text =
        if is_raw { contents.to_owned() } else { contents.replace("\\n", " \n").replace("\\\n", " \n") };
    if !is_raw && text.contains('\\') {
        return None;
    }
    while let Some(start) = text.find('%').filter(|_| is_template) {
        let after_key = if text[start + 1..].starts_with('(') { text[start..].find(')')? } else { 0 };
        let length = after_key + 2;
        text.get(start + length - 1..start + length).filter(|kind| matches!(*kind, "s" | "r" | "d" | "i"))?;
        text.replace_range(start..start + length, &format!("{FIELD_MARK:_<length$}"));
    }
    let mut start = 0;
    let line = |line: &str| {
        let code = Span::new(start, start + line.len() as u32);
        start = code.end + 1;
        Line { code, prompt: None }
    };
    let lines = text.split('\n').map(line).collect();
    Some((text, lines))
}
