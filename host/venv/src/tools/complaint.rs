//! Finds in a tool's output why it failed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use recoat_manifest::normalised;
use regex::Regex;

const MOST_LETTERS: usize = 900;
/// How the lines begin with which pip, uv and Poetry start to explain a failure.
const OPENINGS: [&str; 7] =
    ["error", "×", "because", "the conflict", "the current project", "traceback", "could not"];
/// From here on, the output gives advice about the tool's own flags.
const ENDINGS: [&str; 4] = ["hint:", "help:", "to fix this you could", "note: this "];

/// The lines that explain the failure. pip names the package whose build failed only before that, as it collects it.
fn explanation(output: &str) -> Vec<&str> {
    let lines = Vec::from_iter(output.lines().map(str::trim).filter(|line| !line.is_empty()));
    let opens = |line: &&str| OPENINGS.iter().any(|opening| line.to_lowercase().starts_with(opening));
    let start = lines.iter().position(opens).unwrap_or(0);
    let is_a_build =
        output.contains("subprocess-exited-with-error") && !output.contains("Building wheel for");
    let collected = lines[..start].iter().rfind(|line| is_a_build && line.starts_with("Collecting "));
    // pip lists every release that it passed over.
    let said = lines[start..].iter().filter(|line| {
        !line.contains("Ignored the following") && !line.contains("ResolutionImpossible: for help")
    });
    collected
        .into_iter()
        .chain(said)
        .map(|line| line.split(" (from versions:").next().unwrap_or(line))
        .collect()
}

/// On one line. Of a long one, the start names the package and the end the cause.
pub fn reason(output: &str) -> String {
    let lines = explanation(output);
    let said = lines
        .into_iter()
        .take_while(|line| !ENDINGS.iter().any(|ending| line.to_lowercase().starts_with(ending)));
    let openings = ["error:", "ERROR:", "×", "╰─▶", "├─▶", "│"];
    let said =
        said.map(|line| openings.iter().fold(line, |line, opening| line.trim_start_matches(opening)).trim());
    let letters = Vec::from_iter(Vec::from_iter(said).join(" ").replace(" cause: ", ": ").chars());
    if letters.len() <= MOST_LETTERS {
        return String::from_iter(letters);
    }
    let [start, end] = [&letters[..MOST_LETTERS / 3], &letters[letters.len() - MOST_LETTERS * 2 / 3..]]
        .map(String::from_iter);
    format!("{start} … {end}")
}

/// Every word of the explanation that could be a package's name.
pub fn words(output: &str) -> BTreeSet<String> {
    let lines = explanation(output).into_iter();
    lines
        .flat_map(|line| {
            line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"._-".contains(letter))
        })
        .map(normalised)
        .collect()
}

/// The package that a tool says it could not build.
pub fn unbuilt(output: &str) -> Option<String> {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"Failed (?:to build|to download and build|building wheel for) [`']?([\w.-]+)")
            .expect("the pattern is valid")
    });
    Some(normalised(&FAILURE.captures(output)?[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conflict_is_told_without_progress_or_advice() {
        let output = "Collecting calm\nERROR: Cannot install -r in.txt\n\nThe conflict is caused by:\n    \
            Acme_Lib 2 depends on base>=2\n\nTo fix this you could try to:\n1. loosen\n";
        assert_eq!(
            reason(output),
            "Cannot install -r in.txt The conflict is caused by: Acme_Lib 2 depends on base>=2"
        );
        let words = words(output);
        assert!(words.contains("acme-lib") && words.contains("base") && !words.contains("calm"));
    }

    #[test]
    fn a_failed_build_names_its_package() {
        let output = "Collecting calm\nCollecting old==1\n  error: subprocess-exited-with-error\n  No module named imp\n";
        assert_eq!(reason(output), "Collecting old==1 subprocess-exited-with-error No module named imp");
    }
}
