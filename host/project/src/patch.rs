//! Renders results as a patch that `git apply` accepts.
//!
//! The diff is over raw bytes, and as in git only `\n` ends a line.

use std::collections::HashMap;
use std::ops::Range;

use recoat_model::FileResult;
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::Project;

const CONTEXT_LINES: usize = 3;

impl Project {
    /// A git-style unified diff, in order of path. Paths are relative to the project's root.
    pub fn patch(&self, files: &[FileResult]) -> Vec<u8> {
        let mut files: Vec<&FileResult> = files.iter().filter(|file| file.before != file.after).collect();
        files.sort_by_key(|file| &file.path);

        // A new path and the deletion of the path it came from are one rename.
        let mut deleted: HashMap<&str, &FileResult> = files
            .iter()
            .filter(|file| file.after.is_none())
            .map(|file| (file.path.as_str(), *file))
            .collect();
        let renamed: HashMap<&str, &FileResult> = files
            .iter()
            .filter(|file| file.before.is_none())
            .filter_map(|file| Some((file.path.as_str(), deleted.remove(file.moved_from.as_deref()?)?)))
            .collect();

        let mut patch = Vec::new();
        for file in files {
            if file.after.is_some() || deleted.contains_key(file.path.as_str()) {
                self.write_file(&mut patch, renamed.get(file.path.as_str()).unwrap_or(&file), file);
            }
        }
        patch
    }

    /// Writes the step from `old`'s path and `before` to `new`'s path and `after`.
    fn write_file(&self, patch: &mut Vec<u8>, old: &FileResult, new: &FileResult) {
        let (old_name, new_name) = (quote("a/", &old.path), quote("b/", &new.path));
        let mut header = format!("diff --git {old_name} {new_name}\n");
        if old.before.is_none() {
            header += &format!("new file mode {}\n", self.git_mode(new));
        } else if new.after.is_none() {
            header += &format!("deleted file mode {}\n", self.git_mode(old));
        } else if old.path != new.path {
            header += &format!("rename from {}\nrename to {}\n", quote("", &old.path), quote("", &new.path));
        }
        let before = old.before.as_deref().unwrap_or_default();
        let after = new.after.as_deref().unwrap_or_default();
        if before != after {
            header += &format!("--- {}\n", label(&old_name, old.before.is_some()));
            header += &format!("+++ {}\n", label(&new_name, new.after.is_some()));
        }
        patch.extend(header.bytes());
        write_hunks(patch, before, after);
    }

    fn git_mode(&self, file: &FileResult) -> &'static str {
        let mode = file.moved_from.iter().chain([&file.path]).find_map(|path| self.mode(path));
        if mode.is_some_and(|mode| mode & 0o100 != 0) { "100755" } else { "100644" }
    }
}

fn write_hunks(patch: &mut Vec<u8>, before: &[u8], after: &[u8]) {
    let old: Vec<&[u8]> = before.split_inclusive(|&byte| byte == b'\n').collect();
    let new: Vec<&[u8]> = after.split_inclusive(|&byte| byte == b'\n').collect();
    // Lines that the new side has gained so far, which places each hunk there.
    let mut shift = 0;
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let Some(start) = hunk.iter().map(|op| op.old_range().start).min() else { continue };
        let old_count: usize = hunk.iter().map(|op| op.old_range().len()).sum();
        let new_count: usize = hunk.iter().map(|op| op.new_range().len()).sum();
        let new_start = start.saturating_add_signed(shift);
        shift += new_count as isize - old_count as isize;
        let (from, to) = (range(start..start + old_count), range(new_start..new_start + new_count));
        patch.extend(format!("@@ -{from} +{to} @@\n").bytes());
        for op in hunk {
            if op.tag() == DiffTag::Equal {
                write_lines(patch, b' ', &old[op.old_range()]);
            } else {
                write_lines(patch, b'-', &old[op.old_range()]);
                write_lines(patch, b'+', &new[op.new_range()]);
            }
        }
    }
}

fn write_lines(patch: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        patch.push(sign);
        patch.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            patch.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

fn range(lines: Range<usize>) -> String {
    match lines.len() {
        // An empty range is named after the line before it.
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        count => format!("{},{count}", lines.start + 1),
    }
}

fn label(name: &str, exists: bool) -> String {
    match exists {
        false => "/dev/null".to_owned(),
        // Without the tab, what follows a space could be taken for a timestamp.
        true if name.contains(' ') => format!("{name}\t"),
        true => name.to_owned(),
    }
}

/// Quotes a name as git does, in C style, if it is anything but plain ASCII.
fn quote(prefix: &str, path: &str) -> String {
    let mut name = prefix.to_owned();
    for byte in path.bytes() {
        match byte {
            b'"' | b'\\' => name.extend(['\\', char::from(byte)]),
            b' '..=b'~' => name.push(char::from(byte)),
            _ => name += &format!("\\{byte:03o}"),
        }
    }
    if name.contains('\\') { format!("\"{name}\"") } else { name }
}
