//! A plugin that misbehaves on request.

recoat_sdk::plugin! {
    name: "faulty",
    rules: [obey],
    languages: &["python"],
    read: &["data/**", ".e*"],
    edit: &["notes.txt", "open/**", "*.toml"],
    survey: Some(survey),
}

fn survey(file: &'static recoat_sdk::File) -> Vec<(String, String)> {
    let count = if file.text().trim() == "gossip" { 100_000 } else { 0 };
    vec![("key".into(), "value".repeat(10)); count]
}

mod obey {
    use std::hint::black_box;

    use recoat_sdk::prelude::*;

    rule! {
        /// Does what a file's text says, and otherwise reports the file.
        id: "obey",
        kinds: &["module"],
        survey: true,
    }

    fn descend(depth: u32) -> u32 {
        if black_box(depth) == u32::MAX { 0 } else { black_box(descend(depth + 1)) / 2 }
    }

    fn check(root: Node) -> Vec<Finding> {
        let finding = || Finding::new(root, "all is well");
        let fix = Fix::safe("Misbehave");
        let (order, argument) = root.text().trim().split_once(" # ").unwrap_or((root.text().trim(), ""));
        vec![match order {
            "panic" => panic!("it was told to{argument}"),
            "spin" => loop {
                black_box(());
            },
            // Memory that is never touched counts against the limit, and costs the machine nothing.
            "hoard" => loop {
                black_box(Vec::<u8>::with_capacity(64 << 20)).leak();
            },
            "recurse" => Finding::new(root, descend(0).to_string()),
            "flood" => return (0..60_000).map(|_| finding()).collect(),
            "bloat" => Finding::new(root, "x".repeat(70 << 20)),
            "chatter" => loop {
                project::log("and another thing");
            },
            // It would keep a refusal to itself.
            "read" => Finding::new(root, project::open(argument).map_or("nothing", |file| file.text())),
            "overreach" => finding().fix(fix.delete(Span::new(0, u32::MAX))),
            "backwards" => finding().fix(fix.delete(Span { start: 2, end: 1 })),
            "overlap" => finding().fix(fix.replace(Span::new(0, 3), "a").replace(Span::new(2, 4), "b")),
            "\u{e9}" => finding().fix(fix.delete(Span::new(1, 2))),
            "create" => finding().fix(fix.create_file(argument, "new\n")),
            "delete" => finding().fix(fix.delete_file(argument)),
            "escapes" => {
                let text = "\x1b]0;title\x07\x1b[2J\u{9b}1m\r\u{202e}";
                project::log(text);
                let fix = Fix::safe(text).replace(root, "changed\n");
                Finding::new(root, text).advice(text).fix(fix)
            }
            _ => finding(),
        }]
    }
}
