//! Reads the last Python traceback in a command's output.

use recoat_model::{Failure, Frame, Stage};

use super::{ProjectFiles, plain_failure};

pub(super) fn read(output: &str, files: &ProjectFiles) -> Option<Failure> {
    let mut last: Option<Failure> = None;
    let mut frames: Option<Vec<Frame>> = None;
    let mut is_chained = false;
    for line in output.lines() {
        if let Some((path, line, function)) = frame(line) {
            let own = files.relative(path).map(|path| Frame { path, line, function: function.to_owned() });
            frames.get_or_insert_default().extend(own);
        } else if line.starts_with("During handling of the above") || line.starts_with("The above exception")
        {
            is_chained = true;
        } else if !line.is_empty()
            && !line.starts_with(' ')
            && let Some(frames) = frames.take()
            && let Some(mut failure) = exception(line)
        {
            failure.frames = frames;
            if let Some(mut cause) = last.take().filter(|_| std::mem::take(&mut is_chained)) {
                failure.causes = std::mem::take(&mut cause.causes);
                failure.causes.insert(0, cause);
            }
            last = Some(failure);
        }
    }
    last
}

/// Reads `  File "a.py", line 3, in f`. The place of a syntax error names no function.
fn frame(line: &str) -> Option<(&str, u32, &str)> {
    let (path, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
    let (number, function) = rest.split_once(", in ").unwrap_or((rest, "<module>"));
    Some((path, number.trim().parse().ok()?, function.trim()))
}

fn exception(line: &str) -> Option<Failure> {
    let (class, message) = line.split_once(':').unwrap_or((line, ""));
    let kind = class.rsplit('.').next().filter(|_| !class.contains(' '))?;
    let stage = match kind {
        "SyntaxError" | "IndentationError" | "TabError" => Stage::Compile,
        "ImportError" | "ModuleNotFoundError" => Stage::Import,
        _ => Stage::Call,
    };
    Some(Failure { stage, ..plain_failure(kind, message.trim()) })
}
