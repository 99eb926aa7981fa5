//! Arguments that a standard function no longer accepts.

use recoat_sdk::prelude::*;
use recoat_sdk::python::classes::last_name;
use recoat_sdk::python::{Call, Str, is_anticipated, remove_items, target};

pub const TRIGGERS: [&str; 9] = ["U\"", "U'", "Ur\"", "Ur'", "Ub\"", "Ub'", "Ut\"", "Ut'", "json"];

/// The minor versions of Python 3 that deprecated an argument and that removed it.
#[derive(Clone, Copy)]
struct Life(u32, u32);

impl Life {
    fn is_deprecated(self) -> bool {
        target() >= (3, self.0)
    }

    fn is_removed(self) -> bool {
        target() >= (3, self.1)
    }

    fn finding(self, place: Node, subject: &str) -> Finding {
        let removed = self.1;
        if self.is_removed() {
            Finding::new(place, format!("{subject} was removed in Python 3.{removed}"))
                .severity(Severity::Error)
        } else {
            Finding::new(place, format!("{subject} is deprecated, and Python 3.{removed} removes it"))
        }
    }
}

pub fn call(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    match last_name(call.callee) {
        "open" | "fdopen" => universal_newlines(call),
        "load" | "loads" => json_encoding(call),
        _ => None,
    }
}

fn universal_newlines(call: Call) -> Option<Finding> {
    const LIFE: Life = Life(4, 11);
    let mode = Str::cast(call.argument(1, "mode")?).filter(|mode| !mode.is_formatted())?;
    let is_old = mode.body().contains('U') && mode.body().chars().all(|letter| "rbtU".contains(letter));
    let opens =
        || ["builtins.open", "io.open", "codecs.open", "os.fdopen"].iter().any(|it| call.callee.means(it));
    if !is_old || !LIFE.is_deprecated() || !opens() || is_anticipated(call.node) {
        return None;
    }
    let new = format!("r{}", mode.body().replace(['r', 'U'], ""));
    // Python 2 translated line ends in binary mode too.
    let grade = if new.contains('b') { Grade::Risky } else { Grade::Safe };
    let fix = if project::oldest_python() >= (3, 0) {
        Some(Fix::new(grade, "Drop `U` from the mode").replace(mode.body_span(), new))
    } else {
        // Python 2 translates line ends only when it is told to.
        let other = code![".version_info < (3,) else ", mode.quote, new, mode.quote];
        let fix = Fix::new(grade, "Keep `U` for Python 2 only");
        LIFE.is_removed().then(|| fix.insert_after(mode.node, code![" if ", import("sys"), other]))
    };
    let finding = LIFE.finding(mode.node, "the `U` mode").advice("Text mode already reads any line end.");
    Some(finding.fixes(fix.map(|fix| fix.required_if(LIFE.is_removed()).symptoms(&["invalid mode"]))))
}

fn json_encoding(call: Call) -> Option<Finding> {
    const LIFE: Life = Life(1, 9);
    let value = call.keyword("encoding")?;
    let is_json = call.callee.means("json.loads") || call.callee.means("json.load");
    // A decoder of the project's own may take the keyword.
    if !is_json || !LIFE.is_deprecated() || call.keyword("cls").is_some() || is_anticipated(call.node) {
        return None;
    }
    let argument = value.parent()?;
    // Python 2 decoded with it, and Python 3 ignored it.
    let is_inert = !call.node.file().is_python2() && value.subtree().all(|it| !it.is("call"));
    let is_default =
        Str::cast(value).is_some_and(|name| name.body().to_lowercase().replace('-', "") == "utf8");
    let is_still_read = project::oldest_python() < (3, 0) && !is_default;
    let fix = Fix::new(if is_inert { Grade::Safe } else { Grade::Risky }, "Drop `encoding`");
    let fix = remove_items(fix.required_if(LIFE.is_removed()), &call.arguments(), &[argument]);
    let finding = LIFE.finding(argument, "the `encoding` argument of `json.loads`");
    Some(
        finding
            .advice("Decode the bytes first, unless they are UTF-8.")
            .fixes(fix.filter(|_| !argument.has_comment() && !is_still_read)),
    )
}
