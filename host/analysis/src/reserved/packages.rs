//! Answers the facts about installed packages. They need no grant, since they name none of the project's files.

use std::borrow::Cow;

use recoat_packages::{Ecosystem, Lookup, Offer, Parameter, ParameterKind, Side, Versions};
use recoat_syntax::Language;

use super::Answer;
use crate::files::Files;

const QUESTIONS: [&str; 3] = ["versions", "offer", "offer-before"];

/// Adds the path of the file under check to a key about packages. The answer depends on that file's language and
/// folder, and the result cache knows an answer only by its key.
pub fn asked_by<'a>(key: &'a str, path: &str) -> Cow<'a, str> {
    match key.strip_prefix("host:").and_then(|question| question.split_once(' ')) {
        Some((word, _)) if QUESTIONS.contains(&word) => format!("{key}\0{path}").into(),
        _ => key.into(),
    }
}

/// `None` for a question about something else.
pub(super) fn answer(files: &Files, question: &str) -> Option<Answer> {
    let (word, rest) = question.split_once(' ').filter(|(word, _)| QUESTIONS.contains(word))?;
    let (name, path) = rest.rsplit_once('\0')?;
    let lines = match word {
        "versions" => version_lines(versions(files, name, path), has_reference(files)),
        "offer-before" => offer_lines(look_up(files, Side::Before, name, path)),
        _ => offer_lines(look_up(files, Side::After, name, path)),
    };
    Some(lines.into_iter().map(|line| (String::new(), line)).collect())
}

/// A file of neither language, and `finish`, may mean a package of either.
fn ecosystems(path: &str) -> &'static [Ecosystem] {
    match Language::of(path) {
        Language::Python => &[Ecosystem::Python],
        Language::Text => &[Ecosystem::Python, Ecosystem::Npm],
        _ => &[Ecosystem::Npm],
    }
}

fn has_reference(files: &Files) -> bool {
    files.packages.reference_version().is_some()
}

/// Whether there is a reference interpreter, and it has the very version of a package that the project moves to.
pub fn is_same_on_reference(files: &Files, package: &str) -> bool {
    has_reference(files) && {
        let Versions { before, after } = versions(files, package, "");
        before == after
    }
}

pub(crate) fn versions(files: &Files, name: &str, path: &str) -> Versions {
    if name == "python" {
        return python_versions(files, path);
    }
    let mut found = ecosystems(path).iter().map(|ecosystem| files.packages.versions(*ecosystem, name, path));
    found.find(|versions| *versions != Versions::default()).unwrap_or_default()
}

fn python_versions(files: &Files, path: &str) -> Versions {
    let after = files.target();
    let presumed =
        || if files.is_port() { Some((2, 7)) } else { files.oldest_python(path).or(after).min(after) };
    let spell = |(major, minor)| format!("{major}.{minor}");
    Versions {
        before: files.packages.reference_version().or_else(presumed).map(spell),
        after: after.map(spell),
    }
}

fn version_lines(Versions { before, after }: Versions, has_reference: bool) -> Vec<String> {
    let lines = [
        before.map(|version| format!("before {version}")),
        after.map(|version| format!("after {version}")),
        has_reference.then(|| "reference true".to_owned()),
    ];
    lines.into_iter().flatten().collect()
}

fn look_up(files: &Files, side: Side, name: &str, path: &str) -> Lookup {
    let mut found =
        ecosystems(path).iter().map(|ecosystem| files.packages.look_up(*ecosystem, side, name, path));
    found.find(|lookup| *lookup != Lookup::Unknown).unwrap_or(Lookup::Unknown)
}

/// docs/packages.md describes these lines to plugin authors.
fn offer_lines(lookup: Lookup) -> Vec<String> {
    let Offer { kind, defined, parameters, bases, returns, deprecation, members } = match lookup {
        Lookup::Offered(offer) => offer,
        Lookup::Lacking => return vec!["lacking true".into()],
        Lookup::Unknown => return Vec::new(),
    };
    let mut lines = vec![format!("kind {}", kind.name()), format!("defined {defined}")];
    lines.extend(parameters.as_ref().map(|all| format!("parameters {}", all.len())));
    lines.extend(parameters.iter().flatten().map(parameter_line));
    lines.extend(bases.iter().map(|base| format!("base {base}")));
    lines.extend(returns.map(|class| format!("returns {class}")));
    lines.extend(deprecation.map(|note| format!("deprecation {note}")));
    lines.extend(members.iter().map(|member| format!("member {member}")));
    lines
}

fn parameter_line(Parameter { name, kind, has_default }: &Parameter) -> String {
    let (kind, is_required) = match kind {
        ParameterKind::Positional => ("positional", !has_default),
        ParameterKind::PositionalOrKeyword => ("either", !has_default),
        ParameterKind::Keyword => ("keyword", !has_default),
        ParameterKind::MorePositional => ("rest", false),
        ParameterKind::MoreKeywords => ("keywords", false),
    };
    format!("parameter {kind} {} {name}", if is_required { "required" } else { "optional" })
}
