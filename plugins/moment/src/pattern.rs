//! Translates moment's format patterns into those of date-fns.

use crate::{Attempt, literal};

pub const DEFAULT: &str = "YYYY-MM-DDTHH:mm:ssZ";

/// English presets, a longer one before any that it starts with.
const PRESETS: [(&str, &str); 10] = [
    ("LTS", "h:mm:ss A"),
    ("LT", "h:mm A"),
    ("LLLL", "dddd, MMMM D, YYYY h:mm A"),
    ("LLL", "MMMM D, YYYY h:mm A"),
    ("LL", "MMMM D, YYYY"),
    ("L", "MM/DD/YYYY"),
    ("llll", "ddd, MMM D, YYYY h:mm A"),
    ("lll", "MMM D, YYYY h:mm A"),
    ("ll", "MMM D, YYYY"),
    ("l", "M/D/YYYY"),
];

/// Each is `moment=date-fns`, with nothing on the right where date-fns has no counterpart.
const NUMERIC: &str = "M=M MM=MM Q=Q D=d DD=dd DDD=D DDDD=DDD d= E=i W=I WW=II Y=yyyy YY=yy YYYY=yyyy YYYYY= \
    YYYYYY= GG= GGGG=RRRR GGGGG= H=H HH=HH h=h hh=hh k=k kk=kk m=m mm=mm s=s ss=ss S=S SS=SS SSS=SSS \
    SSSS=SSS0 SSSSS=SSS00 SSSSSS=SSS000 SSSSSSS=SSS0000 SSSSSSSS=SSS00000 SSSSSSSSS=SSS000000 \
    Z=xxx ZZ=xx X=t x=T z= zz= w|= W|=";
const LOCALIZED: &str = "Mo=Mo MMM=MMM MMMM=MMMM Qo=Qo Do=do DDDo=Do do= dd=EEEEEE ddd=EEE dddd=EEEE e= w=w wo=wo \
    ww=ww Wo=Io gg=YY gggg=YYYY ggggg= A=a a=aaa N= y=";

#[derive(Default)]
pub struct Pattern {
    pub text: String,
    /// What it prints depends on the locale.
    pub is_localized: bool,
    /// It prints Unix seconds, which the libraries round differently before 1970.
    pub has_seconds: bool,
    /// The options without which date-fns refuses some of its tokens.
    pub options: Vec<&'static str>,
}

/// The longest token that starts the text.
fn token(text: &str) -> Option<(&'static str, &'static str)> {
    let all = NUMERIC.split(' ').chain(LOCALIZED.split(' ')).filter_map(|entry| entry.split_once('='));
    all.filter(|(old, _)| text.starts_with(old)).max_by_key(|(old, _)| old.len())
}

/// The `[escaped text]` that starts the text. It runs to the last `]` before another `[`.
fn bracketed(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?.split('[').next()?;
    Some(&text[..inside.rfind(']')? + 2])
}

fn expand(mut rest: &str) -> String {
    let mut expanded = String::new();
    while let Some(first) = rest.chars().next() {
        let plain = bracketed(rest).unwrap_or(&rest[..first.len_utf8()]);
        let (old, new) = PRESETS.into_iter().find(|it| rest.starts_with(it.0)).unwrap_or((plain, plain));
        expanded += new;
        rest = &rest[old.len()..];
    }
    expanded
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn escape(literal: &str) -> String {
    let mut text = literal.replace('\'', "''");
    let needs_quotes = |c: char| c.is_ascii_alphabetic() || is_line_break(c);
    if let Some((start, (last, c))) = text.find(needs_quotes).zip(text.rmatch_indices(needs_quotes).next()) {
        text.insert(last + c.len(), '\'');
        text.insert(start, '\'');
    }
    text
}

pub fn translate(pattern: &str) -> Attempt<Pattern> {
    if ["\\L", "\\l", "\\[", "\\\\"].iter().any(|it| pattern.contains(it)) {
        return Err("its pattern escapes a preset, a bracket or a backslash with a backslash".into());
    }
    let expanded = expand(if pattern.is_empty() { DEFAULT } else { pattern });
    let is_localized = !pattern.is_empty() && expanded != pattern;
    let mut new = Pattern { is_localized, ..Pattern::default() };
    let (mut rest, mut literal) = (expanded.as_str(), String::new());
    while let Some(first) = rest.chars().next() {
        let length = if let Some(escaped) = bracketed(rest) {
            literal += &escaped[1..escaped.len() - 1];
            escaped.len()
        } else if first == '\\' {
            let joined = ["Hmmss", "hmmss", "Hmm", "hmm"].into_iter().find(|it| rest[1..].starts_with(it));
            let escaped = joined.or(token(&rest[1..]).map(|it| it.0)).unwrap_or_default();
            literal += escaped;
            1 + escaped.len()
        } else if let Some((old, counterpart)) = token(rest) {
            new.text += &escape(&std::mem::take(&mut literal));
            new.push(old, counterpart)?;
            old.len()
        } else {
            // moment drops a line break that is not escaped.
            literal.extend(Some(first).filter(|c| !is_line_break(*c)));
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    new.text += &escape(&literal);
    if new.text.is_empty() { Err("date-fns refuses an empty pattern".into()) } else { Ok(new) }
}

impl Pattern {
    fn push(&mut self, old: &str, new: &str) -> Attempt<()> {
        let first = new.chars().next().ok_or_else(|| format!("date-fns has no token for `{old}`"))?;
        if self.text.ends_with(first) {
            return Err(format!("date-fns would read `{old}` and the token before it as one"));
        }
        let option = match first {
            'D' => Some("useAdditionalDayOfYearTokens: true"),
            'Y' => Some("useAdditionalWeekYearTokens: true"),
            _ => None,
        };
        let option = option.filter(|it| !self.options.contains(it));
        self.options.extend(option);
        self.is_localized |= LOCALIZED.split(' ').any(|entry| entry.split('=').next() == Some(old));
        self.has_seconds |= old == "X";
        self.text += new;
        Ok(())
    }
}

const MONTHS: &str = "January February March April May June July August September October November December";

/// Whether the text is a valid date or time written exactly in the pattern, which all parsers read alike.
pub fn fits(mut text: &str, mut pattern: &str) -> Option<()> {
    const FIELDS: [&str; 7] = ["YYYY", "MM", "DD", "HH", "mm", "ss", "SSS"];
    let (mut fields, mut is_twelve_hour, mut has_meridiem) = ([None; 7], false, false);
    while let Some(first) = pattern.chars().next() {
        let Some((old, _)) = token(pattern) else {
            text = text.strip_prefix(first).filter(|_| " -/.:,T".contains(first))?;
            pattern = &pattern[1..];
            continue;
        };
        pattern = &pattern[old.len()..];
        if matches!(old, "A" | "a") && !has_meridiem {
            text = ["AM", "PM", "am", "pm"].iter().find_map(|it| text.strip_prefix(it))?;
            has_meridiem = pattern.is_empty();
            has_meridiem.then_some(())?;
            continue;
        }
        let (index, value, width) = if matches!(old, "MMM" | "MMMM") {
            let word = text.split(|c: char| !c.is_ascii_alphabetic()).next()?;
            let month = MONTHS.split(' ').position(|it| word == if old == "MMM" { &it[..3] } else { it })?;
            (1, month as i64 + 1, word.len())
        } else {
            let field = old.replace('h', "H");
            let index = FIELDS.iter().position(|it| *it == field || (it.len() == 2 && it[..1] == field))?;
            let run = text.bytes().take_while(u8::is_ascii_digit).count();
            let width = if old.len() == 1 && run == 2 && !text.starts_with('0') { 2 } else { old.len() };
            let is_whole = run == width || (run > width && old.len() > 1);
            (index, text.get(..width).filter(|_| is_whole)?.parse().ok()?, width)
        };
        is_twelve_hour |= old.starts_with('h');
        fields[index].replace(value).is_none().then_some(())?;
        text = &text[width..];
    }
    // A time alone is today's, and any valid day will do to check it.
    if fields[..3] == [None; 3] && fields[3].is_some() {
        fields[..3].copy_from_slice(&[Some(2000), Some(1), Some(1)]);
    }
    let has_hour = is_twelve_hour == has_meridiem && (!is_twelve_hour || matches!(fields[3], Some(1..=12)));
    let leading: Vec<i64> = fields.iter().map_while(|it| *it).collect();
    let is_whole = text.is_empty() && leading.len() == fields.iter().flatten().count();
    (has_hour && is_whole && literal::is_date(&leading)).then_some(())
}
