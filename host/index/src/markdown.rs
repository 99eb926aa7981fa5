//! Finds a Markdown text's headings.

/// Of the files that have headings, and that GitHub renders.
pub const EXTENSIONS: [&str; 4] = ["md", "markdown", "mdx", "rst"];

/// For each heading, the index of its line, and its text after that of the heading above it.
pub fn headings(lines: &[&str]) -> Vec<(usize, Vec<String>)> {
    let (mut found, mut open, mut fence) = (Vec::new(), Vec::<(usize, String)>::new(), None);
    for (index, line) in lines.iter().enumerate().skip(body_start(lines)) {
        let run = |mark: char| line.trim_start().chars().take_while(|c| *c == mark).count();
        if let Some((mark, length)) =
            ['`', '~'].map(|mark| (mark, run(mark))).into_iter().find(|it| it.1 >= 3)
        {
            fence = match fence {
                None => Some((mark, length)),
                Some((opened, least)) => fence.filter(|_| opened != mark || length < least),
            };
            continue;
        }
        let is_rule = |mark| {
            lines
                .get(index + 1)
                .is_some_and(|next| next.len() > 2 && next.trim_end().chars().all(|c| c == mark))
        };
        let (level, title) = match line.split_once(' ') {
            _ if fence.is_some() || line.trim().is_empty() => continue,
            Some((marks, title)) if marks.len() == run('#') && !marks.is_empty() => {
                (marks.len(), title.trim_end_matches(['#', ' ']))
            }
            _ if is_rule('=') => (1, *line),
            _ if is_rule('-') => (2, *line),
            _ => continue,
        };
        open.retain(|(outer, _)| *outer < level);
        open.push((level, title.trim().to_owned()));
        found.push((index, open.iter().map(|(_, title)| title.clone()).collect()));
    }
    found
}

/// The lines between the `---` lines that open a file.
pub fn front_matter<'a>(lines: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let rest = lines.strip_prefix(&["---"])?;
    rest.get(..rest.iter().position(|line| *line == "---")?)
}

/// The index of the first line after the front matter.
pub fn body_start(lines: &[&str]) -> usize {
    front_matter(lines).map_or(0, |matter| matter.len() + 2)
}
