//! Reads pip's requirements and constraints files.

use crate::declared::Declared;

pub fn read(text: &str) -> Vec<Declared> {
    let (mut found, mut start, mut joined) = (Vec::new(), 0, String::new());
    // The empty line ends a last one that is continued.
    for line in text.split('\n').chain([""]) {
        // Spaces stand for a continuation, so that offsets hold.
        if let Some(head) = line.strip_suffix('\\').filter(|_| !line.trim_start().starts_with('#')) {
            joined.extend([head, "  "]);
            continue;
        }
        joined.push_str(line);
        found.extend(Declared::of_requirement(requirement(&joined), start));
        start += joined.len() + 1;
        joined.clear();
    }
    found
}

/// The line without its comment, or options such as `--hash`.
fn requirement(line: &str) -> &str {
    let ends = [" #", "\t#", " --", "\t--"].into_iter().filter_map(|mark| line.find(mark));
    &line[..ends.min().unwrap_or(line.len())]
}
