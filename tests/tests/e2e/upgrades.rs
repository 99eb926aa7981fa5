//! Upgrades: how they are selected, and how package.json, node_modules and the lockfile follow the code.

use std::fs;
use std::process::Command;

use recoat_tests::server::{Answer, Server};
use recoat_tests::{Project, Ran, places, test_plugin};
use serde_json::{Value, json};

/// Each package's name, version and code.
const PACKAGES: [(&str, &str, &str); 9] = [
    ("addon", "1.0.0", ""),
    ("addon", "2.0.0", ""),
    ("addon", "3.0.0", ""),
    ("relic", "1.0.0", ""),
    ("lib", "2.1.0", "exports.after = 1;"),
    ("stale", "1.0.0", "exports.one = 1; exports.two = 2;"),
    ("fresh", "1.0.0", "exports.one = 1;"),
    ("lib", "1.0.0", "exports.before = exports.quirk = 1;"),
    ("lib", "2.0.0", "exports.after = 1;"),
];
/// The range of `lib` that a release accepts as its peer.
fn peers(name: &str, version: &str) -> Value {
    match name {
        "addon" | "relic" => json!({ "lib": format!("^{version}") }),
        _ => json!({}),
    }
}

const MANIFEST: &str = "{\r\n\t\"name\": \"app\",\r\n\t\"dependencies\": {\r\n\t\t\"lib\": \"^1.0.0\",\r\n\t\t\"stale\": \"^1.0.0\"\r\n\t}\r\n}\r\n";
const TEST: &str = "require('assert').ok(require('./a.js') && require('./b.js'));\n";
const SWAPPABLE: &str = "module.exports = require('stale').one;\n";
const OLD_CALL: &str = "module.exports = require('lib').before;\n";

/// A project, and a registry that the user's .npmrc names, with a login.
struct App {
    project: Project,
    registry: Server,
}

impl App {
    fn new(a: &str, b: &str) -> Self {
        let project =
            Project::new(&[("package.json", MANIFEST), ("a.js", a), ("b.js", b), ("check.js", TEST)]);
        let (shelf, marker) =
            (project.outside().to_owned(), "node -e \"fs.writeFileSync('index.js', 'throw 1')\"");
        for (name, version, code) in PACKAGES {
            let manifest = json!({ "name": name, "version": version, "scripts": { "postinstall": marker }, "peerDependencies": peers(name, version) });
            fs::create_dir_all(shelf.join("package")).unwrap();
            fs::write(shelf.join("package/package.json"), manifest.to_string()).unwrap();
            fs::write(shelf.join("package/index.js"), code).unwrap();
            let tar = ["czf", &format!("{name}-{version}.tgz"), "package"];
            assert!(Command::new("tar").args(tar).current_dir(&shelf).status().unwrap().success());
        }
        let registry = Server::http(move |asked| {
            let (name, file) = asked.path[1..].split_once("/-/").unwrap_or((&asked.path[1..], ""));
            let describe = |(name, version, _): &(&str, &str, &str)| {
                let file = format!("{name}-{version}.tgz");
                let dist =
                    json!({ "tarball": format!("http://{}/{name}/-/{file}", asked.header("host").unwrap()) });
                let about = json!({ "name": name, "version": version, "dist": dist, "hasInstallScript": true, "peerDependencies": peers(name, version) });
                shelf.join(file).exists().then(|| (version.to_string(), about))
            };
            let versions: Value = PACKAGES.iter().filter(|it| it.0 == name).filter_map(describe).collect();
            match fs::read(shelf.join(file)) {
                Ok(bytes) => Answer::new(200, bytes),
                Err(_) if versions == json!({}) => Answer::new(404, "{}"),
                Err(_) => {
                    let tags = json!({ "latest": versions.as_object().unwrap().keys().max() });
                    Answer::new(
                        200,
                        json!({ "name": name, "versions": versions, "dist-tags": tags }).to_string(),
                    )
                }
            }
        });
        let host = registry.url.trim_start_matches("http:");
        let npmrc = format!("registry={}\n{host}/:_authToken=made-up\n", registry.url);
        fs::write(project.outside().join("npmrc"), npmrc).unwrap();
        Self { project, registry }
    }

    fn output(&self, mut command: Command) -> Ran {
        // Under `npm run`, these would outrank the file.
        command
            .env_remove("npm_config_registry")
            .env_remove("NPM_CONFIG_REGISTRY")
            .env("NO_PROXY", "127.0.0.1");
        command.env("npm_config_userconfig", self.project.outside().join("npmrc"));
        command.env("npm_config_cache", self.project.outside().join("npm-cache"));
        command.current_dir(self.project.root()).output().expect("these tests need npm on PATH").into()
    }

    fn npm(self, arguments: &[&str]) -> Self {
        let mut command = Command::new("npm");
        command.args(arguments).args(["--ignore-scripts", "--no-audit", "--no-update-notifier"]);
        self.output(command).exits(0);
        self
    }

    fn installed(a: &str, b: &str) -> Self {
        Self::new(a, b).npm(&["install"])
    }

    fn run(&self, line: &str) -> Ran {
        let plugin = test_plugin("upgrade");
        let mut words: Vec<&str> = line.split(' ').collect();
        if words[0] == "migrate" {
            words.push("--apply");
            words.extend((!line.contains("--no-tests")).then_some("--test-cmd=node check.js"));
        }
        words.extend(["--plugins", &plugin, "--grant", "upgrade", "--format", "json"]);
        self.output(self.project.command(&words))
    }

    /// `recoat upgrade`, with a table in which `before` is `after` from version 2.
    fn upgrade(&self, line: &str) -> Ran {
        let table = "schema = 1\nname = 'lib'\npackage = 'lib'\nlanguage = 'javascript'\n\
            change = [{ name = 'lib.before', to = 'after', removed = '2' }]\n";
        self.project.write("../lib.toml", table);
        let flags =
            ["upgrade", "--install", "--test-cmd=node check.js", "--plugins=../lib.toml", "--format=json"];
        self.output(self.project.command(&Vec::from_iter(flags.into_iter().chain(line.split_whitespace()))))
    }

    fn locked(&self, name: &str) -> Value {
        let mut lock: Value = serde_json::from_str(&self.project.read("package-lock.json")).unwrap();
        lock["packages"][format!("node_modules/{name}")]["version"].take()
    }

    fn dependencies(&self) -> Value {
        serde_json::from_str::<Value>(&self.project.read("package.json")).unwrap()["dependencies"].take()
    }

    fn downloads(&self, file: &str) -> usize {
        self.registry.asked().iter().filter(|asked| asked.path.ends_with(file)).count()
    }
}

#[test]
fn audit_reports_an_upgrade_and_migrate_only_offers_it() {
    let app = App::new(SWAPPABLE, OLD_CALL);
    let found = places(&app.run("audit").exits(1).json()["findings"]);
    assert_eq!(found, ["upgrade/swap a.js:1", "upgrade/major b.js:1", "upgrade/major package.json:4"]);
    let report = app.run("migrate --no-tests").exits(0).says("`--select upgrade`").json();
    assert_eq!((&report["changed"], &report["target"]), (&json!([]), &Value::Null));

    app.project.write("recoat.toml", "select = ['upgrade']");
    app.run("migrate --no-tests --yes").exits(0).says("run `npm install`");
    let wanted = MANIFEST.replace("lib", "fresh").replace("stale\": \"^1", "lib\": \"^2");
    assert_eq!((app.project.read("package.json"), app.registry.asked().len()), (wanted, 0));

    app.project.write("recoat.toml", "install = true");
    app.run("migrate").exits(2).says("a project cannot open the network for itself");
}

#[test]
fn a_rejected_site_keeps_the_old_package_and_the_lockfile_fits() {
    let app = App::installed(SWAPPABLE, &SWAPPABLE.replace("one", "two"));
    let lock = app.project.read("package-lock.json").replace(&app.registry.url, "https://usual.test");
    app.project.write("package-lock.json", lock);
    app.project.write(".npmrc", "replace-registry-host=always\n");
    let report = app.run("migrate --select upgrade/swap --install").exits(0).json();
    assert_eq!(report["changed"], json!(["a.js", "package-lock.json", "package.json"]));
    assert_eq!(places(&report["rejected"]), ["upgrade/swap b.js:1"]);
    assert_eq!(app.dependencies(), json!({ "fresh": "^1.0.0", "lib": "^1.0.0", "stale": "^1.0.0" }));
    assert!(app.downloads("fresh-1.0.0.tgz") <= 2 && !app.project.root().join("node_modules/fresh").exists());
    let lock = app.project.read("package-lock.json");
    assert!(lock.contains("https://usual.test/fresh/-/") && !lock.contains(&app.registry.url), "{lock}");
    app.npm(&["ci"]);
}

#[test]
fn an_upgrade_that_loses_a_test_is_rejected_whole() {
    let app = App::installed(OLD_CALL, &OLD_CALL.replace("before", "quirk"));
    let report = app.run("migrate --select upgrade/major --yes").exits(1).json();
    assert_eq!(places(&report["rejected"]), ["upgrade/major a.js:1", "upgrade/major package.json:4"]);
    assert_eq!(
        (&report["changed"], &report["rejected"][1]["broke"]),
        (&json!([]), &json!(["node check.js"]))
    );
    assert_eq!(app.downloads("lib-2.1.0.tgz"), 1);

    let failure = &report["upgrade"]["steps"][0]["still_failing"][0]["error"];
    assert!(failure.as_str().unwrap().contains("AssertionError"), "{failure}");
    app.project.git(&format!("apply {}", report["delivery"]["attempts"][0].as_str().unwrap()));
    assert!(app.project.read("a.js").contains("after") && app.dependencies()["lib"] == "^2.0.0");
    assert_eq!(app.locked("lib"), "2.1.0");
}

#[test]
fn without_leave_or_after_a_failed_install_the_change_is_left_out() {
    let app = App::installed(SWAPPABLE, OLD_CALL);
    let asked = app.registry.asked().len();
    let ran = app.run("migrate --select upgrade").exits(1);
    let (warning, baseline) =
        (ran.stderr.find("pass --install").unwrap(), ran.stderr.find("Baseline").unwrap());
    assert!(warning < baseline && app.registry.asked().len() == asked, "{}", ran.stderr);
    assert_eq!(ran.json()["changed"], json!([]));

    fs::remove_file(app.project.outside().join("fresh-1.0.0.tgz")).unwrap();
    let report = app.run("migrate --select upgrade --install").exits(0).json();
    assert_eq!(places(&report["rejected"]), ["upgrade/swap a.js:1"]);
    assert!(report["rejected"][0]["reason"].as_str().unwrap().contains("E404"), "{report}");
    assert_eq!(app.dependencies(), json!({ "lib": "^2.0.0", "stale": "^1.0.0" }));
    assert!(
        app.registry.asked()[asked..].iter().all(|it| it.header("authorization") == Some("Bearer made-up"))
    );
}

#[test]
fn what_node_modules_has_needs_no_install_and_the_stale_lockfile_is_named() {
    let app = App::installed(SWAPPABLE, SWAPPABLE).npm(&["install", "--no-save", "fresh"]);
    let asked = app.registry.asked().len();
    let ran = app.run("migrate --select upgrade/swap").exits(0).says("package-lock.json is out of date");
    assert_eq!(ran.json()["changed"], json!(["a.js", "b.js", "package.json"]));
    assert_eq!(app.registry.asked().len(), asked);
}

#[test]
fn a_project_that_names_the_new_version_is_installed_and_mended() {
    let app = App::new(OLD_CALL, OLD_CALL);
    app.project.write("package.json", MANIFEST.replacen("^1", "^2", 1));
    assert_eq!(app.run("audit --ignore upgrade/swap").exits(0).json()["findings"], json!([]));
    let report = app.run("migrate --select upgrade/major --install").exits(0).json();
    assert_eq!(
        (&report["tests"]["before"]["failed"], &report["changed"]),
        (&json!(1), &json!(["a.js", "b.js"]))
    );
    assert!(!app.project.root().join("node_modules").exists());
}

#[test]
fn a_workspace_is_installed_at_its_root_and_its_own_registry_gets_no_login() {
    let app = App::new("module.exports = require('app');\n", "module.exports = 1;\n");
    app.project.write("package.json", r#"{"workspaces": ["packages/*"]}"#);
    app.project.write("packages/app/package.json", MANIFEST);
    app.project.write("packages/app/index.js", OLD_CALL);
    let app = app.npm(&["install"]);
    app.project.write(".npmrc", format!("@own:registry={}/own\n", app.registry.url));
    let asked = app.registry.asked().len();
    let report = app.run("migrate --select upgrade/major --install").exits(0).json();
    assert_eq!(
        report["changed"],
        json!(["package-lock.json", "packages/app/index.js", "packages/app/package.json"])
    );
    assert!(app.registry.asked()[asked..].iter().all(|it| it.header("authorization").is_none()));
}

#[test]
fn an_upgrade_is_not_made_in_half_of_the_files() {
    let app = App::new(OLD_CALL, OLD_CALL);
    let ran =
        app.run("migrate a.js --select upgrade/major --no-tests").exits(1).says("migrate the whole project");
    assert_eq!(ran.json()["changed"], json!([]));
}

#[test]
fn package_json_stays_valid_and_keeps_the_runners_settings() {
    let app = App::new("", "");
    app.run("migrate --select upgrade/meddle --no-tests")
        .exits(0)
        .says("syntax error")
        .says("runner's configuration");
    assert_eq!(app.project.read("package.json"), MANIFEST);
}

#[test]
fn a_policy_has_an_upgrade_reported_but_not_made() {
    let app = App::new(SWAPPABLE, OLD_CALL);
    app.project.write("policy.toml", "schema = 1\nrequire = ['moment']\n");
    app.project.write("package.json", r#"{"dependencies": {"moment": "^2.30.0"}}"#);
    app.project.write("a.js", "const moment = require('moment');\nexports.now = moment().valueOf();\n");
    let ran = app.project.run(&["migrate", "--no-tests", "--policy", "policy.toml", "--format", "json"]);
    let report = ran.exits(0).says("made only when it is selected").json();
    assert_eq!((&report["changed"], &report["rejected"]), (&json!([]), &json!([])));
}

#[test]
fn the_command_installs_the_very_version_that_is_named_and_keeps_the_ranges_style() {
    let app = App::installed(OLD_CALL, SWAPPABLE);
    let listed = app.upgrade("").exits(0).json();
    assert_eq!(
        listed["packages"],
        json!([{ "name": "lib", "ecosystem": "npm", "from": "1.0.0", "latest": "2.1.0", "broken_uses": null }])
    );
    app.upgrade("lib@7").exits(2).says("no release of `lib` that matches `7`");
    app.upgrade("fresh").exits(2).says("no package.json of the project names `fresh`");

    let report = app.upgrade("lib@2.0.0 --apply").exits(0).says("run `npm install`").json();
    assert_eq!(report["changed"], json!(["a.js", "package-lock.json", "package.json"]));
    assert_eq!(
        (app.project.read("package.json"), app.locked("lib")),
        (MANIFEST.replacen("^1", "^2", 1), json!("2.0.0"))
    );
    assert!(app.project.read("node_modules/lib/index.js").contains("before"));
    app.npm(&["ci"]);
}

#[test]
fn the_command_saves_a_failed_attempt_and_changes_nothing() {
    let app = App::installed(OLD_CALL, &OLD_CALL.replace("before", "quirk"));
    let report = app.upgrade("lib --apply").exits(1).says("Best attempt, which is not green").json();
    assert_eq!(
        (&report["changed"], &report["upgrade"]["steps"][0]["outcome"]),
        (&json!([]), &json!("failing"))
    );
    let attempt = fs::read_to_string(report["delivery"]["attempts"][0].as_str().unwrap()).unwrap();
    assert!(
        attempt.contains("+module.exports = require('lib').after;") && attempt.contains("^2.1.0"),
        "{attempt}"
    );
}

#[test]
fn a_package_that_needs_the_old_peer_rises_as_far_as_it_must_or_forbids_the_upgrade() {
    let app = App::new(OLD_CALL, OLD_CALL).npm(&["install", "addon@1"]);
    let report = app.upgrade("lib --apply").exits(0).json();
    assert_eq!(
        report["upgrade"]["steps"][0]["moved"][1],
        json!({ "name": "addon", "from": "1.0.0", "to": "2.0.0", "asked": false })
    );
    assert_eq!(app.dependencies(), json!({ "addon": "^2.0.0", "lib": "^2.1.0", "stale": "^1.0.0" }));

    let app = App::new(OLD_CALL, OLD_CALL).npm(&["install", "relic"]);
    app.upgrade("lib").exits(2).says("relic 1.0.0 needs lib ^1.0.0 as a peer, not 2.1.0");
    assert_eq!(app.upgrade("--all").exits(1).json()["upgrade"]["steps"][0]["outcome"], "unresolved");
}

#[test]
fn a_peer_range_widens_unless_the_patched_code_needs_the_new_version() {
    for (code, range) in [("module.exports = require('lib');\n", "^1.0.0 || ^2.1.0"), (OLD_CALL, "^2.1.0")] {
        let app = App::new(code, code);
        app.project.write(
            "package.json",
            r#"{"peerDependencies": {"lib": "^1.0.0"}, "devDependencies": {"lib": "^1.0.0"}}"#,
        );
        let app = app.npm(&["install"]);
        app.upgrade("--all --apply").exits(0);
        let manifest: Value = serde_json::from_str(&app.project.read("package.json")).unwrap();
        assert_eq!(
            manifest,
            json!({ "peerDependencies": { "lib": range }, "devDependencies": { "lib": "^2.1.0" } })
        );
        app.npm(&["ci"]);
    }
}

#[test]
fn since_compares_with_the_lockfile_of_the_earlier_commit() {
    let app = App::installed(OLD_CALL, OLD_CALL);
    app.project.write(".gitignore", "node_modules\n");
    app.project.commit();
    let app = app.npm(&["install", "lib@2"]);
    let report = app.upgrade("--since=HEAD --apply").exits(0).json();
    assert_eq!(
        (&report["upgrade"]["steps"][0]["title"], &report["changed"]),
        (&json!("lib from 1.0.0 to 2.1.0"), &json!(["a.js", "b.js"]))
    );
}
