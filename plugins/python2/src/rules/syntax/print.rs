use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Precedence, Type, operand};

use super::softspace::Softspace;

rule! {
    /// Finds `print` statements, which are calls in Python 3.
    ///
    /// Most are syntax errors there. The rest change their meaning without a word: a bare `print` does
    /// nothing, and `print (a, b)` no longer prints a tuple.
    ///
    /// ```python2
    /// import sys
    ///
    /// print "Reading", len(sys.argv), "files...",
    /// print "done"
    /// print
    /// print >>sys.stderr, "Nothing was changed."
    /// ```
    ///
    /// ```python
    /// import sys
    ///
    /// print("Reading", len(sys.argv), "files...", end=" ")
    /// print("done")
    /// print()
    /// print("Nothing was changed.", file=sys.stderr)
    /// ```
    ///
    /// The output stays the same where Python 2 left a space out: after a line break or a tab, and at
    /// the end of a line. `print(a, b)` keeps printing a tuple in a file that still has `print`
    /// statements. Elsewhere it may have been ported already, so that fix is only speculative.
    id: "print",
    risk: "A space can appear where Python 2 wrote none: at the end of a line, or after a value that ends in a line break.",
    severity: Severity::Error,
    kinds: &["print_statement", "call"],
    triggers: &["print"],
    dialects: &["python2"],
    once: true,
}

const TITLE: &str = "Call `print`";

fn check(node: Node) -> Option<Finding> {
    let Some(print) = Print::cast(node) else { return printed_tuple(Call::cast(node)?) };
    // The loop's fix takes care of the `print` that ends its line.
    if print.values.is_empty() && node.previous_part().and_then(Row::cast).is_some() {
        return None;
    }
    let finding = Finding::new(node, "`print` is a function in Python 3");
    if node.has_error() {
        return Some(finding);
    }
    let row = node.parent().and_then(Node::parent).and_then(Row::cast);
    Some(finding.fixes(row.map_or_else(|| print.fixes(), |row| vec![row.fix()])))
}

/// For `print (a, b)`, which parses as a call.
fn printed_tuple(call: Call) -> Option<Finding> {
    let file = call.node.file();
    let is_statement = call.callee.is_builtin("print") && call.node.parent()?.is("expression_statement");
    if !is_statement || file.has_future("print_function") || file.attribute("syntax") == Some("python3") {
        return None;
    }
    let count = call.arguments().len();
    if count != call.positional().len() || (count == 1 && call.list.child(",").is_none()) {
        return None;
    }
    // Other Python 2 syntax is not enough: an earlier port may have stopped after the prints.
    let is_unported = file.is_plainly_python2() && file.root().subtree().any(|it| it.is("print_statement"));
    let (grade, severity) =
        if is_unported { (Grade::Safe, Severity::Error) } else { (Grade::Speculative, Severity::Info) };
    let fix = Fix::new(grade, "Keep printing a tuple").required_if(is_unported);
    let fix = fix.replace(Span::new(call.callee.end(), call.list.start() + 1), "((");
    let fix = fix.replace(Span::new(call.list.end() - 1, call.list.end()), "))");
    Some(
        Finding::new(call.node, "Python 2 prints this as a tuple, and Python 3 does not")
            .severity(severity)
            .fix(fix),
    )
}

struct Print {
    node: Node,
    /// What follows `>>`.
    stream: Option<Node>,
    values: Vec<Node>,
    ends_in_comma: bool,
}

impl Print {
    fn cast(node: Node) -> Option<Self> {
        let stream = node.of_kind("print_statement")?.child("chevron").and_then(|it| it.parts().next());
        let mut values: Vec<Node> = node.fields("argument").collect();
        // The call's parentheses will do for a lone value.
        if let [only] = &mut values[..]
            && !only.text().contains('\n')
            && !only.unwrapped().is("yield")
        {
            *only = only.unwrapped();
        }
        Some(Self { node, stream, values, ends_in_comma: node.text().ends_with(',') })
    }

    fn stream_text(&self) -> &'static str {
        self.stream.map_or("sys.stdout", Node::text)
    }

    /// The next statement, if it is a bare `print` to the same stream.
    fn line_end_after(&self, statement: Node) -> Option<Self> {
        Self::cast(statement.next_part()?)
            .filter(|next| next.values.is_empty() && next.stream_text() == self.stream_text())
    }

    fn fixes(&self) -> Vec<Fix> {
        let Some(&last) = self.values.last().filter(|_| self.ends_in_comma) else {
            return vec![self.call(Grade::Safe, None)];
        };
        let next_call = self
            .node
            .next_part()
            .and_then(|next| Method::cast(next.of_kind("expression_statement")?.parts().next()?));
        let is_written_to =
            next_call.is_some_and(|it| it.name.text() == "write" && it.receiver.text() == self.stream_text());
        // Both discard the pending space.
        if is_written_to || self.line_end_after(self.node).is_some() {
            return vec![self.call(Grade::Safe, Some(""))];
        }
        let ends = match Softspace::after(last) {
            Some(Softspace::Suppressed) => return vec![self.call(Grade::Safe, Some(""))],
            // Python 2 finishes an open line when the program exits.
            _ if self.stream.is_none() && ends_program(self.node) => [None, Some(" ")],
            None if last.text() == "line" => [Some(""), Some(" ")],
            _ => [Some(" "), Some("")],
        };
        vec![self.call(Grade::Risky, ends[0]), self.call(Grade::Speculative, ends[1])]
    }

    fn call(&self, grade: Grade, end: Option<&str>) -> Fix {
        let title = end.map_or(TITLE.to_owned(), |end| format!("{TITLE} with `end=\"{end}\"`"));
        let mut fix = Fix::new(grade, title).required();
        let keyword_end = self.node.start() + "print".len() as u32;
        let stream = self.stream.map(|stream| format!("file={}", stream.text()));
        let (Some(&first), Some(&last)) = (self.values.first(), self.values.last()) else {
            return fix.replace(
                Span::new(keyword_end, self.node.end()),
                code!["(", stream.unwrap_or_default(), ")"],
            );
        };
        let keywords = end.map(|end| format!("end=\"{end}\"")).into_iter().chain(stream);
        let keywords: String = keywords.flat_map(|keyword| [", ".to_owned(), keyword]).collect();
        // Parentheses that wrap a lone value over several lines become the call's.
        let wrapped = first.of_kind("parenthesized_expression").and_then(|it| it.parts().next());
        if let Some(value) = wrapped.filter(|value| first == last && !value.is("yield")) {
            let fix = fix.delete(Span::new(keyword_end, first.start())).insert_after(value, keywords);
            return fix.delete(Span::new(last.end(), self.node.end()));
        }
        let opening = Span::new(keyword_end, first.start());
        let line_break = first.indent().map(|indent| format!("\n{indent}"));
        fix = fix.replace(opening, code!["(", line_break.unwrap_or_default()]);
        fix = backslashes(self.node, Span::new(first.start(), last.end())).into_iter().fold(fix, Fix::delete);

        let is_glued = |pair: &&[Node]| Softspace::after(pair[0]) == Some(Softspace::Suppressed);
        let glued: Vec<&[Node]> = self.values.windows(2).filter(is_glued).collect();
        let mut closing = String::new();
        if !glued.is_empty() && glued.len() == self.values.len() - 1 {
            closing.push_str(", sep=\"\"");
        } else {
            for pair in glued {
                let (comma, value) =
                    (self.node.children().find(|it| it.is(",") && it.start() >= pair[0].end()), pair[1]);
                fix = comma.into_iter().fold(fix, |fix, comma| fix.replace(comma, " +"));
                if Type::of(value) != Some(Type::Str) || Precedence::of(value) < Precedence::Sum {
                    fix = fix.insert_before(value, code![builtin("str"), "("]);
                    if value == last { closing.push(')') } else { fix = fix.insert_after(value, ")") }
                }
            }
        }
        fix.replace(Span::new(last.end(), self.node.end()), closing + &keywords + ")")
    }
}

/// Whether nothing follows a statement, at the top level or under `if __name__ == "__main__":`.
fn ends_program(statement: Node) -> bool {
    let is_main = |it: &Node| {
        it.is("if_statement") && it.field("condition").is_some_and(|it| it.text().contains("__main__"))
    };
    statement.next_part().is_none()
        && statement
            .parent()
            .is_some_and(|body| body.is("module") || body.parent().filter(is_main).is_some_and(ends_program))
}

/// The backslashes that continue lines in a stretch of a statement, with the space before each.
pub fn backslashes(statement: Node, within: Span) -> Vec<Span> {
    let is_token =
        |it: &Node| it.is("string") || (it.children().next().is_none() && !it.is("line_continuation"));
    let (mut found, mut end) = (Vec::new(), within.start);
    for token in statement.subtree().filter(is_token) {
        if token.start() < end || token.end() > within.end {
            continue;
        }
        if let Some(at) = statement.file().slice(Span::new(end, token.start())).find('\\') {
            found.push(Span::new(end, end + at as u32 + 1));
        }
        end = token.end();
    }
    found
}

/// A loop that prints one value after another on a line, and the bare `print` that ends the line.
/// As separate calls, they would leave a space at its end.
struct Row {
    repeat: Node,
    target: Node,
    iterable: Node,
    value: Node,
    line_end: Print,
}

impl Row {
    fn cast(repeat: Node) -> Option<Self> {
        let [only] = repeat.of_kind("for_statement")?.field("body")?.parts().collect::<Vec<_>>()[..] else {
            return None;
        };
        let print = Print::cast(only).filter(|print| print.ends_in_comma)?;
        let ([value], line_end) =
            (<[Node; 1]>::try_from(&print.values[..]).ok()?, print.line_end_after(repeat)?);
        let (target, iterable) = (repeat.field("left")?, repeat.field("right")?);
        // The variable must not be needed once the loop is gone, unless by another loop that sets it.
        let is_set_again = |read: &Node| {
            let sets = |it: Node| {
                it.field("left").is_some_and(|left| left.subtree().any(|name| name.text() == read.text()))
            };
            read.ancestors().any(|outer| {
                outer.is("for_statement") && sets(outer) && (outer == repeat || !outer.holds(repeat))
            })
        };
        let stays_inside =
            target.subtree().filter_map(Node::binding).all(|binding| binding.uses.iter().all(is_set_again));
        // A call could print too, which would now come first.
        let calls_out = value.subtree().filter_map(Call::cast).any(|call| call.callee.builtin().is_none());
        let text = repeat.file().slice(Span::new(repeat.start(), line_end.node.end()));
        let is_plain = !text.contains(['#', ';', '\\'])
            && text.lines().count() <= 3
            && repeat.field("alternative").is_none();
        let fits = stays_inside
            && is_plain
            && !calls_out
            && !repeat.has_error()
            && !repeat.scope().is("class_definition");
        (fits && Softspace::after(value) != Some(Softspace::Suppressed) && value.text() != "line")
            .then_some(Self { repeat, target, iterable, value, line_end })
    }

    fn fix(&self) -> Fix {
        let (open, close) = match self.value.text() == self.target.text() && self.target.is("identifier") {
            true => (String::new(), ""),
            false => (
                format!("({} for {} in ", operand(self.value, Precedence::Conditional), self.target.text()),
                ")",
            ),
        };
        let (left, right) =
            if Precedence::of(self.iterable) < Precedence::BitOr { ("(", ")") } else { ("", "") };
        let stream =
            self.line_end.stream.map(|stream| format!(", file={}", stream.text())).unwrap_or_default();
        Fix::risky("Print the line with one call")
            .required()
            .replace(Span::new(self.repeat.start(), self.iterable.start()), code!["print(*", open, left])
            .replace(
                Span::new(self.iterable.end(), self.line_end.node.end()),
                code![right, close, stream, ")"],
            )
    }
}
