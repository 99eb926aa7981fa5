use recoat_symbols::Question::{Ancestors, Definers, Importers, Resolve, Subclasses};

use crate::project::{Project, expect};

#[test]
fn a_name_is_followed_through_exports_of_either_kind() {
    let project = Project::new(&[
        (
            "lib/index.ts",
            "export * from './db.js'; export * as all from 'acme'; export { default as Tool } from './tool';",
        ),
        ("lib/db.ts", "export { connect as dial } from 'acme/db'; export const own = () => 1, count = 2;"),
        ("lib/tool.js", "export default class { static run() {} }"),
        (
            "lib/old.cjs",
            "const { connect } = require('acme/db'); module.exports = { open: connect, own() {} }; exports.more = connect;",
        ),
        ("lib/whole.js", "module.exports = require('node:fs');"),
        (
            "use.js",
            "import { dial, all, Tool, count } from './lib'; import * as lib from './lib';\n\
             const old = require('./lib/old.cjs'), { readFile: read } = require('./lib/whole');\n\
             f(dial, all.x, Tool, Tool.run, count, lib.own, old.open, old.own, old.more, read, window.fetch, require('./gone').x);",
        ),
    ]);
    expect(
        |text| project.origin("use.js", text),
        &[
            ("dial", "acme/db.connect"),
            ("all.x", "acme.x"),
            ("Tool", "./lib/tool.default"),
            ("Tool.run", "./lib/tool.default.run"),
            ("count", "./lib/db.count"),
            ("lib.own", "./lib/db.own"),
            ("old.open", "acme/db.connect"),
            ("old.own", "./lib/old.own"),
            ("old.more", "acme/db.connect"),
            ("read", "fs.readFile"),
            ("window.fetch", "globalThis.fetch"),
            ("require('./gone').x", "./gone.x"),
        ],
    );
    assert_eq!(project.ask(Resolve("./lib/index.dial".into())), "acme/db.connect");
    assert_eq!(project.ask(Importers("lib/db.ts".into())), "lib/index.ts");
    assert_eq!(project.ask(Importers("acme".into())), "lib/db.ts lib/index.ts lib/old.cjs");
}

#[test]
fn aliases_come_from_tsconfig_and_then_from_convention() {
    let user = "import { a } from '#db'; import { b } from '@ui/button'; import { c } from '@/util';\n\
        import { c as d } from 'util/index'; import { e } from 'history'; import { c as g } from 'util'; f(a, b, c, d, e, g);";
    let mut files = vec![
        ("package.json", r##"{ "imports": { "#db": "./src/db.ts" }, "dependencies": { "history": "5" } }"##),
        ("base.json", r#"{ "compilerOptions": { "paths": { "@ui/*": ["./widgets/*"] } } } // A comment."#),
        ("src/db.ts", "export const a = 1;"),
        ("src/history.ts", "export const e = 1;"),
        ("src/pages/use.ts", user),
        ("src/util/index.ts", "export const c = 1;"),
        ("widgets/button.tsx", "export const b = 1;"),
        ("tsconfig.json", r#"{ "extends": "./base.json" }"#),
    ];
    let project = Project::new(&files);
    expect(
        |text| project.origin("src/pages/use.ts", text),
        &[
            ("a", "./src/db.a"),
            ("b", "./widgets/button.b"),
            ("c", "./src/util/index.c"),
            ("d", "./src/util/index.c"),
            ("e", "history.e"),
            ("g", "util.c"),
        ],
    );
    files.last_mut().unwrap().1 = "{ broken";
    let project = Project::new(&files);
    expect(
        |text| project.origin("src/pages/use.ts", text),
        &[("b", "@ui/button.b"), ("c", "./src/util/index.c")],
    );
}

#[test]
fn classes_and_types_cross_files() {
    let project = Project::new(&[
        (
            "store.ts",
            "import { Client, Pool } from 'acme';\nexport default class Store extends Client<string> implements Thing {\n\
             spare?: Pool;\n constructor(private pool: Pool) { super(); this.made = new Pool(); super.close(); }\n\
             get self() { return this; }\n fetchAll() {}\n}\n\
             export async function open() { return new Store(); }\nexport declare function later(): Promise<Store | null>;",
        ),
        ("other.js", "export class Store { fetchAll() {} }\nStore.prototype.extra = function () {};"),
        (
            "use.ts",
            "import Base, { open, later } from './store';\nconst Heir = class extends Base {};\n\
             async function f(a: Base, b) { let c; c = new Heir();\n\
             g(a, b, c, c.pool, c.made, c.spare, a.self, open(), await open(), await later()); }",
        ),
    ]);
    expect(
        |text| project.type_of("use.ts", text),
        &[
            ("a", "./store.Store"),
            ("b", ""),
            ("c", "./use.Heir"),
            ("c.pool", "acme.Pool"),
            ("c.made", "acme.Pool"),
            ("c.spare", "acme.Pool"),
            ("a.self", "./store.Store"),
            ("open()", ""),
            ("await open()", "./store.Store"),
            ("await later()", "./store.Store"),
        ],
    );
    assert_eq!(project.type_of("store.ts", "super"), "acme.Client");
    assert_eq!(project.ask(Subclasses("acme.Client".into())), "./store.Store ./use.Heir");
    assert_eq!(project.ask(Ancestors("./use.Heir".into())), "./store.Store acme.Client");
    assert_eq!(project.ask(Definers("fetchAll".into())), "./other.Store ./store.Store");
    assert_eq!(project.record("./other.Store"), "./other.Store |  | extra fetchAll |  | extra");
}

#[test]
fn circles_end() {
    let project = Project::new(&[
        (
            "a.js",
            "export * from './b'; export { default, x } from './b'; import B, { y } from './b'; class A extends B.z {} f(y, B);",
        ),
        ("b.js", "export * from './a'; export { default, x } from './a';"),
    ]);
    assert_eq!(project.type_of("a.js", "y"), "");
    assert_eq!(project.type_of("a.js", "B"), "");
    assert_eq!(project.ask(Subclasses("./a.A".into())), "");
}
