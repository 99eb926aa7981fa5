//! Reports as Markdown. Text from a project, a plugin or a test always stays text.

use recoat_model::{InForce, PluginError, counted, printable};

use crate::audit::{Audit, Part, Suppressed};
use crate::derived::Derived;
use crate::failing::{Cause, Link};
use crate::located::Located;
use crate::migration::{Kept, Report};
use crate::upgrade::UpgradeStep;

/// Longer lists are cut. The JSON report has them whole.
const MOST_ITEMS: usize = 200;

#[derive(Default)]
struct Page(String);

impl Page {
    fn paragraph(&mut self, text: impl AsRef<str>) {
        self.0 += text.as_ref();
        self.0 += "\n\n";
    }

    fn table(&mut self, header: &[&str], rows: impl Iterator<Item = Vec<String>>) {
        let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let head = [header.iter().map(|&cell| cell.into()).collect(), vec!["---".into(); header.len()]];
        self.paragraph(head.into_iter().chain(rows).map(row).collect::<Vec<_>>().join("\n"));
    }

    /// Nothing is written for an empty list.
    fn list<T>(&mut self, title: &str, items: &[T], item: impl Fn(&T) -> String) {
        if items.is_empty() {
            return;
        }
        self.paragraph(format!("## {title}"));
        let mut lines: Vec<String> = items
            .iter()
            .take(MOST_ITEMS)
            .map(|entry| format!("- {}", item(entry).replace('\n', "\n  ")))
            .collect();
        if items.len() > MOST_ITEMS {
            lines.push(format!("- and {} more, which the JSON report lists", items.len() - MOST_ITEMS));
        }
        self.paragraph(lines.join("\n"));
    }

    fn causes(&mut self, title: &str, causes: &[Cause]) {
        let at = |path: &Option<String>, line: Option<u32>| {
            path.as_ref()
                .zip(line)
                .map(|(path, line)| format!(" at {}", place(path, line)))
                .unwrap_or_default()
        };
        self.list(title, causes, |cause| {
            let (blocks, example) = (counted(cause.blocks, "test"), code(&cause.tests[0]));
            let link = |link: &Link| format!("\n- after {}{}", code(&link.error), at(&link.path, link.line));
            let chain: String = cause.chain.iter().map(link).collect();
            format!("{blocks}{}: {}, as in {example}{chain}", at(&cause.path, cause.line), code(&cause.error))
        });
    }

    fn provenance(&mut self, InForce { version, commit, plugins, policies }: &InForce) {
        let digests = plugins
            .iter()
            .map(|plugin| (&plugin.name, plugin.sha256.as_str()))
            .chain(policies.iter().map(|policy| (&policy.source, policy.sha256.as_str())));
        let digests: Vec<String> =
            digests.map(|(name, digest)| code(&format!("{name} {digest:.12}"))).collect();
        let at = commit.as_ref().map(|commit| format!(" at commit {}", code(commit))).unwrap_or_default();
        self.paragraph(format!("Made by Recoat {}{at}, with {}.", text(version), digests.join(", ")));
    }

    fn troubles(
        mut self,
        skipped: &[recoat_model::Skipped],
        errors: &[PluginError],
        notes: &[String],
    ) -> String {
        self.list("Plugin errors", errors, |error| text(&error.to_string()));
        self.list("Skipped", skipped, |file| format!("{}: {}", code(&file.path), text(&file.reason)));
        self.list("Notes", notes, |note| text(note));
        self.0.trim_end().to_owned() + "\n"
    }
}

/// Keeps `code spans`, which rules use in their messages, and disarms everything else.
fn text(raw: &str) -> String {
    let raw = printable(raw).replace('\n', " ");
    let parts: Vec<&str> = raw.split('`').collect();
    let has_spans = parts.len() % 2 == 1 && !raw.contains("``") && !raw.contains('|');
    let escaped = |part: &str| {
        part.chars()
            .flat_map(|c| "\\`*_[]<>|&~#!@$:".contains(c).then_some('\\').into_iter().chain([c]))
            .collect()
    };
    let part = |(index, part): (usize, &&str)| if index % 2 == 1 { code(part) } else { escaped(part) };
    if has_spans { parts.iter().enumerate().map(part).collect() } else { escaped(&raw) }
}

fn fence(raw: &str, least: usize) -> String {
    "`".repeat(raw.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn code(raw: &str) -> String {
    let (fence, pad) = (fence(raw, 1), if raw.contains('`') { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", printable(raw).replace('\n', " "))
}

fn block(language: &str, raw: &str) -> String {
    format!("\n{0}{language}\n{1}\n{0}", fence(raw, 3), printable(raw))
}

fn place(path: &str, line: u32) -> String {
    code(&format!("{path}:{line}"))
}

fn finding(it: &Located) -> String {
    let advice = it.advice.iter().map(|advice| format!(" {}", text(advice)));
    let advice = advice.chain(it.guide.iter().map(|guide| format!(" See {}.", code(&guide.command()))));
    let more: String =
        advice.chain(it.held.iter().map(|held| format!(" Not fixed: {}.", text(held)))).collect();
    format!(
        "{} {}: {}.{more}{}",
        place(&it.path, it.line),
        code(&it.rule),
        text(it.message.trim_end_matches('.')),
        if it.snippet.text.is_empty() { String::new() } else { block("", &it.snippet.text) }
    )
}

fn kept(fix: &&Kept) -> String {
    let signed =
        |sign: char, lines: &str| lines.lines().map(|line| format!("{sign}{line}")).collect::<Vec<_>>();
    let diff = [signed('-', &fix.before), signed('+', &fix.after)].concat().join("\n");
    format!(
        "{} {}: {} ({}{}; {}){}",
        place(&fix.path, fix.line),
        code(&fix.rule),
        text(&fix.title),
        fix.grade,
        if fix.required { ", required" } else { "" },
        text(&fix.evidence),
        if fix.before == fix.after { String::new() } else { block("diff", &diff) },
    )
}

fn derived(change: &Derived) -> String {
    let made = change
        .sites
        .iter()
        .map(|site| (site, if site.ran { "run by a passing test" } else { "run by no passing test" }));
    let sites = made.chain(change.left.iter().map(|site| (site, "left alone")));
    let sites: String = sites
        .take(MOST_ITEMS)
        .map(|(site, state)| format!("\n- {}: {state}", place(&site.path, site.line)))
        .collect();
    format!("{}: {}. {}{sites}", text(&change.subject), text(&change.title), text(&change.reason))
}

impl Audit {
    pub fn markdown(&self) -> String {
        let mut page = Page::default();
        page.paragraph("# Recoat audit");
        page.paragraph(format!(
            "{} in {}.",
            counted(self.findings.len(), "finding"),
            counted(self.files, "file")
        ));
        if !self.parts.is_empty() {
            let row = |part: &Part| {
                [code(&part.project)]
                    .into_iter()
                    .chain([part.files, part.findings, part.suppressed].map(|count| count.to_string()))
                    .collect()
            };
            page.table(&["Project", "Files", "Findings", "Suppressed"], self.parts.iter().map(row));
        }
        page.list("Findings", &self.findings, finding);
        page.list("Suppressed", &self.suppressed, |Suppressed { finding: it, by }| {
            format!(
                "{} {}, by {}",
                place(&it.path, it.line),
                code(&it.rule),
                format!("{by:?}").to_lowercase()
            )
        });
        page.provenance(&self.in_force);
        page.troubles(&self.skipped_in_silence(), &self.errors, &self.notes)
    }
}

impl Report {
    pub fn markdown(&self) -> String {
        let mut page = Page::default();
        let target = self.target.as_ref().map(|target| format!(" to {}", text(target)));
        match self.upgrade.as_ref().filter(|_| self.upgrades_not_made.is_empty()) {
            Some(_) => page.paragraph("# Recoat upgrade"),
            None => page.paragraph(format!("# Recoat migration{}", target.unwrap_or_default())),
        }
        self.upgrade_section(&mut page);
        page.paragraph(format!(
            "Kept {} in {}, rejected {}, and left {}.{}",
            counted(self.kept.len(), "fix"),
            counted(self.changed.len(), "file"),
            self.rejected.len(),
            counted(self.remaining.len(), "finding"),
            if self.stopped { " The run ended early, with the best state that it had verified." } else { "" },
        ));
        page.causes(&format!("Still failing: {}", self.blocked()), &self.causes);
        page.list("Missing packages", &self.requirements, |needed| {
            format!("{}, for {}", code(&needed.package), code(&needed.module))
        });
        page.list("Broken by the upgrade until rewritten by hand", &self.broken_uses(), |broken| {
            finding(broken)
        });
        self.tests_section(&mut page);
        self.model.iter().for_each(|usage| page.paragraph(format!("Model: {}.", text(&usage.to_string()))));
        if !self.rules.is_empty() {
            page.paragraph("## Rules");
            let rows = self.rules.iter().map(|(id, rule)| {
                let counts =
                    [rule.before, rule.kept, rule.rejected, rule.remaining].map(|count| count.to_string());
                [code(id)].into_iter().chain(counts).chain([text(&rule.risk)]).collect()
            });
            page.table(&["Rule", "Before", "Kept", "Rejected", "After", "Risk"], rows);
        }
        page.list("Worked out from the libraries", &self.derived, derived);
        page.list("Warnings that no rule can fix", &self.warnings, |cause| {
            let places: String =
                cause.places.iter().take(20).map(|at| format!("\n- {}", place(&at.path, at.line))).collect();
            let warning = code(&format!("{}: {}", cause.category, cause.message));
            format!("{}: {warning}{places}", counted(cause.places.len(), "place"))
        });
        page.list("Rejected", &self.rejected, |fix| {
            let broke: String = fix.broke.iter().take(20).map(|test| format!("\n- {}", code(test))).collect();
            format!(
                "{} {}: {}; {}{broke}",
                place(&fix.path, fix.line),
                code(&fix.rule),
                text(&fix.title),
                text(&fix.reason)
            )
        });
        page.list("Doubtful places that no test decided", &self.undecided, |site| {
            let chosen = site.chosen.as_ref().map_or("Left alone".into(), |title| text(title));
            let others: String =
                site.alternatives.iter().map(|title| format!("; or: {}", text(title))).collect();
            format!("{} {}: {chosen}{others}", place(&site.path, site.line), code(&site.rule))
        });
        let mut fixes: Vec<&Kept> = self.kept.iter().collect();
        // What most needs a reader's eye comes before the cut.
        fixes.sort_by_key(|fix| (std::cmp::Reverse(fix.grade), fix.tested, !fix.weak));
        let (in_tests, in_source): (Vec<&Kept>, _) = fixes.into_iter().partition(|fix| fix.in_tests);
        page.list("Kept", &in_source, kept);
        page.list("Kept in tests", &in_tests, kept);
        page.list("Remaining", &self.remaining, finding);
        page.list("Newly passing tests", &self.tests.newly_passing, |test| code(test));
        page.list("Set aside as flaky", &self.tests.flaky, |test| code(test));
        page.list("Withheld from the tests", &self.tests.withheld, |path| code(path));
        page.provenance(&self.in_force);
        page.troubles(&self.skipped, &self.errors, &self.notes)
    }

    /// What fails comes first.
    fn upgrade_section(&self, page: &mut Page) {
        let mut steps: Vec<&UpgradeStep> = self.upgrade.iter().flat_map(|upgrade| &upgrade.steps).collect();
        steps.sort_by_key(|step| step.outcome.is_success());
        for step in steps {
            let attempt =
                step.attempt.iter().map(|name| format!("The run keeps the best attempt as `{name}`."));
            let sentences = [step.verdict()].into_iter().chain(step.details()).chain(attempt);
            page.paragraph(Vec::from_iter(sentences.map(|sentence| text(&sentence))).join(" "));
            if step.still_failing != self.causes {
                page.causes(&format!("Still failing with {}", text(&step.title)), &step.still_failing);
            }
            page.list(
                &format!("Broken by {} until rewritten by hand", text(&step.title)),
                &step.broken_uses,
                finding,
            );
        }
    }

    fn tests_section(&self, page: &mut Page) {
        let tests = &self.tests;
        if let Some(reason) = tests.absence() {
            return page.paragraph(reason);
        }
        let Some(about) = &tests.runner else { return };
        let rows = [("Before", tests.before), ("After", tests.after)].into_iter().map(|(when, counts)| {
            vec![
                when.into(),
                counts.passed.to_string(),
                counts.failed.to_string(),
                counts.skipped.to_string(),
            ]
        });
        page.table(&["Tests", "Passed", "Failed", "Skipped"], rows);
        if !tests.after.finished {
            page.paragraph("The last run did not reach every test, so more may fail.");
        }
        if let Some(reference) = tests.reference {
            page.paragraph(format!(
                "Of the {} that pass on the reference interpreter, {} pass now.",
                reference.passed, reference.restored
            ));
        }
        if let Some(origin) = about.origin() {
            let digest =
                about.module.as_ref().map(|module| format!(" Its SHA-256 is {}.", code(&module.sha256)));
            page.paragraph(format!("The tests ran on {}.{}", text(&origin), digest.unwrap_or_default()));
        }
        let names = |in_force: bool| {
            let names: Vec<&str> = about
                .protections
                .iter()
                .filter(|protection| protection.in_force == in_force)
                .map(|protection| protection.name)
                .collect();
            if names.is_empty() { "none".into() } else { names.join(", ") }
        };
        page.paragraph(format!(
            "{} was started {}, {} of them on the whole suite. Protections in force: {}. Not in force: {}. {}",
            code(&about.runner),
            counted(tests.runs as usize, "time"),
            tests.full_runs,
            names(true),
            names(false),
            text(&about.notes.join(" ")),
        ).trim_end());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_message_stays_text() {
        assert_eq!(text("use `a<b>` not <img> [x](y)"), "use `a<b>` not \\<img\\> \\[x\\](y)");
        assert_eq!(text("a ` | b\n# c"), "a \\` \\| b \\# c");
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(block("", "```\x1b"), "\n````\n```\\u{1b}\n````");
    }
}
