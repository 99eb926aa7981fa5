//! A plugin that misbehaves on request.

recoat_sdk::plugin! { name: "faulty", rules: [obey], languages: &["python"], edit: &["notes.txt"] }

mod obey {
    use std::hint::black_box;

    use recoat_sdk::prelude::*;

    rule! {
        /// Does what a file's text says, and otherwise reports the file.
        id: "obey",
        kinds: &["module"],
    }

    fn check(root: Node) -> Option<Finding> {
        let finding = Finding::new(root, "all is well");
        let fix = Fix::safe("Misbehave");
        Some(match root.text().trim() {
            "panic" => panic!("it was told to"),
            "spin" => loop {
                black_box(());
            },
            // Memory that is never touched counts against the limit, and costs the machine nothing.
            "hoard" => loop {
                black_box(Vec::<u8>::with_capacity(64 << 20)).leak();
            },
            "overreach" => finding.fix(fix.delete(Span::new(0, u32::MAX))),
            "create" => finding.fix(fix.create_file("notes.txt", "new\n")),
            "escape" => finding.fix(fix.create_file("../notes.txt", "new\n")),
            _ => finding,
        })
    }
}
