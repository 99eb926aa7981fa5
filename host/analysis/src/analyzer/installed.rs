//! Reports the uses of what the project's installed packages lack or deprecate. Without an environment it does nothing.

use std::collections::BTreeSet;

use recoat_derive::{CONFIDENT, Gap, Hints, Notice, notices, propose};
use recoat_model::{DEPRECATED_NAME, Finding, MISSING_NAME, Severity};
use recoat_packages::python::{Installation, STANDARD_LIBRARY};
use recoat_packages::{Packages, Side};
use recoat_plugin::{Snapshot, Source};
use recoat_syntax::Language;

use crate::analyzer::Analyzer;
use crate::analyzer::cache::{Digest, Stamp, Subject, digest};
use crate::files::Overlay;

/// What is worked out once for an audit.
pub(super) struct Installed {
    /// The modules at the top of the installed packages, apart from those that the project has itself.
    tops: BTreeSet<String>,
    /// Of all that the findings depend on beside their file.
    digest: Digest,
}

impl Installed {
    fn of(overlay: &Overlay) -> Option<Self> {
        let packages = &overlay.files.packages;
        let new = packages.installation(Side::After)?;
        let sources = overlay.paths().iter().filter_map(|path| path.strip_suffix(".py"));
        // A module inside one of the project's packages cannot hide an installed one.
        let is_package =
            |folder: &str| overlay.paths().binary_search(&format!("{folder}/__init__.py")).is_ok();
        let own: BTreeSet<&str> = sources
            .map(|path| path.strip_suffix("/__init__").unwrap_or(path))
            .map(|path| path.rsplit_once('/').unwrap_or(("", path)))
            .filter_map(|(folder, word)| (!is_package(folder)).then_some(word))
            .collect();
        let tops: BTreeSet<String> =
            new.tops().into_iter().filter(|top| !own.contains(top.as_str())).collect();
        let old = packages.installation(Side::Before).as_ref().map(Installation::identity);
        Some(Self { digest: digest(&(&tops, new.identity(), old)), tops })
    }

    /// Whether a line that imports something spells one of the installed modules.
    fn may_be_used_in(&self, text: &str) -> bool {
        let imports = text.lines().filter(|line| line.contains("import "));
        let mut words =
            imports.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        words.any(|word| self.tops.contains(word))
    }
}

impl Analyzer<'_> {
    /// The uses in one file of what the installed packages lack, apart from those that the user has suppressed.
    pub fn missing_names(&self, overlay: &Overlay, source: &Source) -> Vec<Finding> {
        let mut findings = self.check_installed(overlay, source, &[]);
        findings.retain(|finding| finding.rule == MISSING_NAME);
        if !findings.is_empty() {
            self.suppress(overlay, source, &mut findings, false);
        }
        findings
    }

    /// Leaves out the places that one of `found` has reported as outdated, since a table knows more of them.
    pub(super) fn check_installed(
        &self,
        overlay: &Overlay,
        source: &Source,
        found: &[Finding],
    ) -> Vec<Finding> {
        let is_wanted =
            self.workspace.options.select.is_empty() && source.document.language() == Language::Python;
        let installed = is_wanted.then(|| self.installed.get_or_init(|| Installed::of(overlay)).as_ref());
        let Some(installed) = installed.flatten() else { return Vec::new() };
        let check = || {
            if !installed.may_be_used_in(source.document.text()) {
                return Vec::new();
            }
            let packages = &overlay.files.packages;
            let mut all = notices(&source.document, packages);
            // The built-in tables answer for the standard library, and go by the target and not by the environment.
            all.retain(|notice| {
                let name = notice.gap.name();
                notice.package != STANDARD_LIBRARY
                    && name.split('.').next().is_some_and(|top| installed.tops.contains(top))
            });
            all.iter().map(|notice| finding(notice, &source.path, packages)).collect::<Vec<_>>()
        };
        let mut findings = match &self.cache {
            Some(cache) => cache
                .get_or_insert(Stamp::of(source, overlay, Subject::Installed).and(&installed.digest), check),
            None => check(),
        };
        let line = |finding: &Finding| source.document.lines().line(finding.span.start);
        let is_repeated = |own: &Finding| {
            found
                .iter()
                .any(|other| line(other) == line(own) && self.workspace.rules.is_about_versions(&other.rule))
        };
        findings.retain(|own| !is_repeated(own));
        findings
    }
}

fn finding(notice: &Notice, path: &str, packages: &Packages) -> Finding {
    let Notice { gap, package, span, deprecation } = notice;
    let version = packages.installation(Side::After).and_then(|new| new.version_of(package));
    let package = version.map_or_else(|| package.clone(), |version| format!("{package} {version}"));
    let message = match gap {
        _ if deprecation.is_some() => format!("{package} deprecates {gap}"),
        Gap::Keyword { callee, keyword } => format!("`{callee}` takes no `{keyword}` in {package}"),
        Gap::Arguments { callee } => format!("`{callee}` takes other arguments in {package}"),
        _ => format!("{package} lacks {gap}"),
    };
    let guess = || {
        let best = propose(gap, packages, &Hints::default())
            .into_iter()
            .next()
            .filter(|row| row.score >= CONFIDENT)?;
        Some(format!("{} This is a guess. {}", best.change.advice_for(&gap.name()), best.reason))
    };
    let (rule, severity, advice) = match deprecation {
        Some(note) => (
            DEPRECATED_NAME,
            Severity::Warning,
            (!note.is_empty()).then(|| format!("The package says: {note}")),
        ),
        None => (MISSING_NAME, Severity::Error, guess()),
    };
    Finding {
        rule: rule.into(),
        path: path.into(),
        span: *span,
        severity,
        message,
        advice,
        fixes: Vec::new(),
        blocks: None,
        on_failure: false,
    }
}
