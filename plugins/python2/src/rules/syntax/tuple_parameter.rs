use recoat_sdk::prelude::*;

use super::bodies::{fresh_name, prepend, variables};
use super::except_comma::bare;

rule! {
    /// Finds parameters that unpack a tuple, which Python 3 does not allow.
    ///
    /// A function unpacks the argument in its first statement, and a lambda indexes it.
    ///
    /// ```python2
    /// def area((width, height)):
    ///     return width * height
    ///
    /// ranked = sorted(scores, key=lambda (name, score): score)
    /// ```
    ///
    /// ```python
    /// def area(width_height):
    ///     width, height = width_height
    ///     return width * height
    ///
    /// ranked = sorted(scores, key=lambda item: item[1])
    /// ```
    id: "tuple-parameter",
    risk: "A lambda's argument must now support indexing, and its length is not checked.",
    severity: Severity::Error,
    kinds: &["parameters", "lambda_parameters"],
    triggers: &["def", "lambda"],
    dialects: &["python2"],
}

fn check(list: Node) -> Option<Finding> {
    let target = |parameter: Node| parameter.field("name").unwrap_or(parameter).of_kind("tuple_pattern");
    let patterns: Vec<Node> = list.parts().filter_map(target).collect();
    let finding = Finding::new(*patterns.first()?, "Python 3 cannot unpack a parameter");
    let function = list.parent()?;
    let (mut fix, mut tuples) = (Fix::safe("Take the tuple as one parameter").required(), Vec::new());
    for &written in &patterns {
        let pattern = inside_parentheses(written);
        let name = match pattern.kind() {
            "identifier" => pattern.text().to_owned(),
            _ => name_for(pattern, function, &tuples),
        };
        let follows_keyword =
            function.is("lambda") && written.start() == function.start() + "lambda".len() as u32;
        fix = fix.replace(written, code![if follows_keyword { " " } else { "" }, name.as_str()]);
        if !pattern.is("identifier") {
            tuples.push((pattern, name));
        }
    }
    if tuples.is_empty() {
        return Some(finding.fix(fix));
    }
    if function.is("lambda") {
        let indexed = indexed(fix.clone().at_best(Grade::Risky), &tuples);
        let grade = if indexed.is_some() { Grade::Speculative } else { Grade::Safe };
        let unpacked = unpacked(fix.at_best(grade).symptoms(&["not subscriptable"]), function, &tuples);
        return Some(finding.fixes(indexed).fixes(unpacked));
    }
    let lines: Vec<String> =
        tuples.iter().map(|(pattern, name)| format!("{} = {name}", bare(*pattern))).collect();
    Some(finding.fixes(prepend(fix, function, &lines)))
}

/// `(a)` is only `a`.
fn inside_parentheses(pattern: Node) -> Node {
    let inner =
        |node: &Node| node.of_kind("tuple_pattern").filter(|it| it.child(",").is_none())?.parts().next();
    std::iter::successors(Some(pattern), inner).last().unwrap_or(pattern)
}

fn name_for(pattern: Node, function: Node, earlier: &[(Node, String)]) -> String {
    let words: Vec<&str> =
        variables(pattern).map(|it| it.text().trim_matches('_')).filter(|it| !it.is_empty()).collect();
    let joined = if (2..=4).contains(&words.len()) { words.join("_") } else { "values".to_owned() };
    // Nested lambdas are fixed at the same time, and must not hide each other's new names.
    let depth = function.ancestors().filter(|it| it.is("lambda")).count();
    let is_first = function.is("lambda") && depth == 0 && earlier.is_empty();
    let name = fresh_name(function, &["item", joined.as_str()][usize::from(!is_first)..]);
    if depth > 0 || earlier.iter().any(|(_, other)| *other == name) {
        return fresh_name(function, &[&format!("{name}{}", depth + earlier.len() + 1)]);
    }
    name
}

/// `None` if the body gives one of the names another value.
fn indexed(mut fix: Fix, tuples: &[(Node, String)]) -> Option<Fix> {
    let mut pending = tuples.to_vec();
    while let Some((pattern, path)) = pending.pop() {
        if pattern.is("identifier") {
            let binding =
                pattern.binding().filter(|it| it.definitions.iter().all(|it| it.kind == "parameter"))?;
            fix = binding.uses.iter().fold(fix, |fix, read| fix.replace(*read, path.as_str()));
        } else {
            let items = pattern.parts().map(inside_parentheses).enumerate();
            pending.extend(items.map(|(index, item)| (item, format!("{path}[{index}]"))));
        }
    }
    Some(fix)
}

/// Unpacks as Python 2 did, for any iterable.
fn unpacked(fix: Fix, lambda: Node, tuples: &[(Node, String)]) -> Option<Fix> {
    let loops: Vec<String> =
        tuples.iter().map(|(pattern, name)| format!(" for {} in [{name}]", bare(*pattern))).collect();
    Some(fix.wrap(lambda.field("body")?, "[", loops.concat() + "][0]"))
}
