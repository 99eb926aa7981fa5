//! Downloads a guide, and turns a web page into Markdown.

use recoat_net::{Client, Request, Url, is_private_channel};
use recoat_syntax::{Language, decode};

use crate::Error;

const MOST_BYTES: u64 = 2 << 20;
/// Elements that hold no part of an article.
const HIDDEN: &[&str] = &["aside", "button", "footer", "head", "nav", "script", "style", "svg"];
const BLOCKS: &[&str] = &["blockquote", "br", "dd", "div", "dt", "ol", "p", "section", "table", "tr", "ul"];
const ENTITIES: &[(&str, char)] =
    &[("amp", '&'), ("apos", '\''), ("gt", '>'), ("lt", '<'), ("nbsp", ' '), ("quot", '"')];

pub fn fetch(address: &str) -> Result<String, Error> {
    let url = Url::parse(address).ok().filter(is_private_channel);
    let mut url = url.ok_or_else(|| Error::Guide("a guide's URL must begin with https://".into()))?;
    if url.host_str() == Some("github.com")
        && url.path_segments().and_then(|mut it| it.nth(2)) == Some("blob")
    {
        url.set_path(&url.path().replacen("/blob/", "/raw/", 1));
    }
    let shown = recoat_net::redacted(&url);
    let request = Request::get(url).header("accept", "text/markdown, text/plain;q=0.9, text/html;q=0.5")?;
    let response = Client::default().send(&request)?.success()?;
    let is_page = response.header("content-type").is_some_and(|kind| kind.contains("html"));
    let (text, _) = decode(&response.bytes(MOST_BYTES)?, Language::Text)
        .map_err(|reason| Error::Guide(format!("{shown} is no Markdown, text or web page: {reason}")))?;
    Some(if is_page { markdown(&text) } else { text }).filter(|text| !text.trim().is_empty()).ok_or_else(
        || Error::Guide(format!("{shown} has no text; it may need a browser, so try its Markdown source")),
    )
}

/// Keeps a page's headings, paragraphs, lists and code.
fn markdown(page: &str) -> String {
    let (mut text, mut in_code) = (String::new(), false);
    let mut rest = page
        .find("<main")
        .map_or(page, |start| &page[start..page.rfind("</main").unwrap_or(page.len()).max(start)]);
    while !rest.is_empty() {
        let (words, after) = rest.split_once('<').unwrap_or((rest, ""));
        for letter in unescaped(words).chars() {
            match letter.is_whitespace() && !in_code {
                true if text.ends_with([' ', '\n']) => {}
                true => text.push(' '),
                false => text.push(letter),
            }
        }
        let (tag, after) =
            after.split_once(if after.starts_with("!--") { "-->" } else { ">" }).unwrap_or_default();
        let (closes, name) =
            (tag.starts_with('/'), tag.trim_start_matches('/').split([' ', '\n', '\t', '/']).next());
        let name = name.unwrap_or_default().to_lowercase();
        rest = after;
        match name.as_str() {
            name if HIDDEN.contains(&name) && !closes => {
                rest = rest.split_once(&format!("</{name}>")).map_or(rest, |it| it.1)
            }
            "pre" => {
                in_code = !closes;
                text += "\n```\n";
            }
            "br" if in_code => text.push('\n'),
            _ if in_code => {}
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if !closes => {
                text += &format!("\n\n{} ", "#".repeat(name[1..].parse().unwrap_or(1)));
            }
            "li" if !closes => text += "\n- ",
            "code" => text.push('`'),
            "td" | "th" => text.push(' '),
            name if (BLOCKS.contains(&name) || name.len() == 2 && name.starts_with('h'))
                && !text.ends_with("\n\n") =>
            {
                text += "\n\n"
            }
            _ => {}
        }
    }
    text.trim().to_owned() + "\n"
}

fn unescaped(text: &str) -> String {
    let letter = |entity: &str| match entity.strip_prefix('#') {
        Some(number) => char::from_u32(
            number.strip_prefix(['x', 'X']).map_or(number.parse(), |it| u32::from_str_radix(it, 16)).ok()?,
        ),
        None => ENTITIES.iter().find(|(name, _)| *name == entity).map(|it| it.1),
    };
    let mut pieces = text.split('&');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        match piece.split_once(';').and_then(|(entity, rest)| Some((letter(entity)?, rest))) {
            Some((letter, rest)) => format!("{done}{letter}{rest}"),
            None => format!("{done}&{piece}"),
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_page_keeps_its_headings_and_code() {
        let page = "<head><title>x</title></head><nav>menu</nav><h2 id=a>Hooks</h2>\n<p>Use  <code>a&lt;b</code>\n&#x41;&c</p><pre><b>f(\n  1)</b></pre>";
        assert_eq!(super::markdown(page), "## Hooks\n\nUse `a<b` A&c\n\n\n```\nf(\n  1)\n```\n");
    }
}
