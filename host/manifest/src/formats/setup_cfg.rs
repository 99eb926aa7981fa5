//! Reads setuptools' setup.cfg, and tox's settings there or in tox.ini.

use super::requirements::without_comment;
use crate::contents::{Contents, Entry, Item, Place, Text, of_extra};
use crate::declared::{Group, Include};
use crate::list::{Layout, List};
use crate::requirement::Requirement;
use crate::source::Source;

struct Setting<'a> {
    section: &'a str,
    key: &'a str,
    /// The lines of its value that are not empty, without comments.
    lines: Vec<&'a str>,
}

pub fn read(source: &Source) -> Contents {
    let (mut contents, settings) = (Contents::default(), settings(source));
    for setting in &settings {
        let items = setting.lines.iter().map(|line| source.span_of(line)).collect();
        let list = List { layout: Layout::Lines, start: source.span_of(setting.key).end, items };
        let is_literal = setting.files().is_none();
        // On one line, semicolons part the requirements. A second line would make markers of them.
        let is_one_a_line = setting.requirements().len() == setting.lines.len();
        let (group, condition) =
            match (setting.section, setting.key.to_lowercase().replace('-', "_").as_str()) {
                ("options" | "metadata", "python_requires" | "requires_python") => {
                    contents.support.requirement = setting.lines.join("\n");
                    contents.pythons.extend(
                        list.items.first().zip(list.items.last()).map(|(first, last)| first.start..last.end),
                    );
                    continue;
                }
                ("metadata", "classifiers" | "classifier") => {
                    contents.support.classifiers = setting.lines.join("\n");
                    contents.classifiers.push(list);
                    continue;
                }
                ("tox" | "tox:tox", "envlist" | "env_list") => {
                    contents.support.environments = setting.lines.join("\n");
                    continue;
                }
                // What only some of tox's environments get, such as `py38: name`, is no plain requirement and is left out.
                ("testenv", "deps") => {
                    let group = Group::Dev("test".into());
                    let read = |line: &&str| Entry::read(source, Text::of(source, line), &group, None).ok();
                    contents.entries.extend(setting.lines.iter().filter_map(read));
                    continue;
                }
                ("options", "install_requires") => {
                    contents.runtime = (is_literal && is_one_a_line).then_some(Place::List(list));
                    (Group::Runtime, None)
                }
                ("options", "tests_require") => (Group::Dev("test".into()), None),
                ("options.extras_require", _) => of_extra(setting.key),
                _ => continue,
            };
        let files = setting.files().unwrap_or_default().into_iter();
        contents
            .manifest
            .includes
            .extend(files.map(|path| Include { path: path.into(), group: group.clone() }));
        // `%(name)s` stands for another list, which is read where it is.
        for requirement in
            setting.requirements().into_iter().filter(|line| is_literal && !line.starts_with("%("))
        {
            let item = is_one_a_line.then(|| Item::Listed(Layout::Lines, source.span_of(requirement)));
            let entry = Entry::read(source, Text::of(source, requirement), &group, condition);
            contents.push(entry.map(|entry| Entry { item, ..entry }));
        }
    }
    let mut options = settings.iter().filter(|setting| setting.section == "options");
    if options.clone().all(|setting| setting.key.replace('-', "_") != "install_requires") {
        contents.opening = options.next_back().map(|last| {
            let end = source.span_of(last.lines.last().unwrap_or(&last.key)).end;
            Place::Between {
                at: source.line_end(end),
                before: "\ninstall_requires =\n    ".into(),
                after: String::new(),
            }
        });
    }
    contents
}

impl<'a> Setting<'a> {
    /// The files that a value such as `file: a.txt, b.txt` names.
    fn files(&self) -> Option<Vec<&'a str>> {
        let (first, rest) = self.lines.split_first()?;
        let lines = std::iter::once(first.strip_prefix("file:")?).chain(rest.iter().copied());
        Some(lines.flat_map(|line| line.split(',')).map(str::trim).filter(|path| !path.is_empty()).collect())
    }

    fn requirements(&self) -> Vec<&'a str> {
        let [line] = self.lines[..] else { return self.lines.clone() };
        let parts = Vec::from_iter(line.split(';').map(str::trim).filter(|part| !part.is_empty()));
        if parts.iter().all(|part| part.parse::<Requirement>().is_ok()) { parts } else { vec![line] }
    }
}

/// As in Python's configparser, a value goes on for as long as its lines are indented deeper than its key.
fn settings<'a>(source: &'a Source) -> Vec<Setting<'a>> {
    let (mut all, mut section, mut key_depth) = (Vec::<Setting>::new(), "", None);
    for (_, line) in source.lines() {
        let (code, depth) = (without_comment(line).trim(), line.len() - line.trim_start().len());
        if code.is_empty() || code.starts_with(';') {
            continue;
        }
        if let Some(open) = all.last_mut().filter(|_| key_depth.is_some_and(|key_depth| depth > key_depth)) {
            open.lines.push(code);
        } else if let Some((name, _)) = code.strip_prefix('[').and_then(|header| header.split_once(']')) {
            (section, key_depth) = (name, None);
        } else if let Some((key, value)) = code.split_once(['=', ':']) {
            let lines = Vec::from_iter(Some(value.trim()).filter(|value| !value.is_empty()));
            all.push(Setting { section, key: key.trim_end(), lines });
            key_depth = Some(depth);
        }
    }
    all
}
