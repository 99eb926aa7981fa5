//! What npm's packages offer.

use recoat_packages::Ecosystem::Npm;

use crate::Disk;

const CLIENT: &str = "
import { Base } from 'base';
export interface Options extends Shared { timeout?: number; check(url: string): boolean }
interface Shared { retries: number }
export declare class Client extends Base {
    constructor(url: string, options?: Options);
    /** @deprecated Use {@link list}.
     * It is faster.
     * @param all Whether to. */
    fetchAll(all: boolean): Client;
    list(...filters: string[]): Promise<Client>;
    /** @deprecated Pass a string. */
    get(id: number): void;
    get(id: string): void;
}
export {};
";

#[test]
fn declarations_are_followed_through_exports_and_other_packages() {
    let exports =
        r#"{"exports": {".": {"types": "./dist/index.d.ts"}, "./client": {"types": "./dist/client.d.ts"}}}"#;
    let index = "export * from './client.js';\ndeclare function open(name: string): void;\n\
        export { open, /** @deprecated Use open. */ open as connect };\n";
    let disk = Disk::new(&[
        ("node_modules/@acme/db/package.json", exports),
        ("node_modules/@acme/db/dist/index.d.ts", index),
        ("node_modules/@acme/db/dist/client.d.ts", CLIENT),
        ("node_modules/base/index.d.ts", "export class Base { close(): void }"),
    ]);
    disk.answers(
        Npm,
        "@acme/db => module @acme/db
        @acme/db.open => function @acme/db.open(/name)
        @acme/db.connect => function @acme/db.open(/name) [deprecated: Use open.]
        @acme/db.Client => class @acme/db/dist/client.Client(/url, /options=) < base.Base
        @acme/db/client.Client.list => function @acme/db/dist/client.Client.list(*filters) -> @acme/db/dist/client.Client
        @acme/db.Client.fetchAll => function @acme/db/dist/client.Client.fetchAll(/all) -> @acme/db/dist/client.Client [deprecated: Use {@link list}. It is faster.]
        @acme/db.Client.get => function @acme/db/dist/client.Client.get
        @acme/db.Client.prototype.close => function base.Base.close()
        @acme/db.Options => type @acme/db/dist/client.Options < @acme/db/dist/client.Shared
        @acme/db.Options.check => function @acme/db/dist/client.Options.check(/url)
        @acme/db.Options.retries => variable @acme/db/dist/client.Shared.retries
        @acme/db.gone => lacking
        @acme/db.Client.gone => cannot tell
        @acme/db.Options.gone => cannot tell
        other.thing => cannot tell",
    );
}

#[test]
fn commonjs_and_borrowed_declarations_prove_no_lack() {
    let namespace = "export = days;\ndeclare function days(text?: string): days.Day;\n\
        declare namespace days {\n  interface Day { add(count: number): Day }\n  /** @deprecated */ function lang(): void;\n}\n";
    let disk = Disk::new(&[
        ("node_modules/days.js/index.d.ts", namespace),
        ("node_modules/plain/index.js", "exports.run = function (task) {};"),
        ("node_modules/modern/index.js", "export function run(task = 1) {}"),
        ("node_modules/typed/index.js", "module.exports = make();"),
        ("node_modules/@types/typed/index.d.ts", "export function run(task: string): void;"),
    ]);
    disk.answers(
        Npm,
        "days.js => function days.js.days(/text=) -> days.js.days.Day
        days.js.lang => function days.js.days.lang() [deprecated: ]
        days.js.Day.add => function days.js.days.Day.add(/count) -> days.js.days.Day
        days.js.gone => cannot tell
        plain.run => function plain.run(/task)
        plain.gone => cannot tell
        modern.run => function modern.run(/task=)
        modern.gone => lacking
        modern/missing.run => cannot tell
        days.js/missing => cannot tell
        typed.run => function typed.run(/task)
        typed.gone => cannot tell",
    );
}

#[test]
fn pnpms_links_are_followed_and_the_nearest_copy_wins() {
    let store = "node_modules/.pnpm/acme@1/node_modules";
    let disk = Disk::new(&[
        (&format!("{store}/acme/index.d.ts"), "export { help } from 'helper';"),
        (&format!("{store}/helper/index.d.ts"), "export function help(): void;"),
        ("node_modules/twice/index.d.ts", "export const far: 1;"),
        ("src/node_modules/twice/index.d.ts", "export const near: 1;"),
    ]);
    disk.link("node_modules/acme", &format!("{store}/acme"));
    disk.answers(Npm, "acme.help => function helper.help()\ntwice.far => lacking");
}
