//! The built-in upgrades, against real releases of Python and of each library. See tests/releases.

use std::process::Command;
use std::sync::Mutex;

use recoat_tests::{Project, Ran, repository};

/// The scripts share the environments that they install.
static INSTALLING: Mutex<()> = Mutex::new(());

fn script(name: &str, arguments: &[&str]) -> Ran {
    let _alone = INSTALLING.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let project = Project::new(&[]);
    let mut python = Command::new(repository().join("target/test-env/bin/python"));
    python.arg("-B").arg(repository().join("tests/releases").join(name)).args(arguments);
    Ran::from(
        python
            .env("RECOAT_HOME", project.home())
            .output()
            .expect("run `cargo xtask test`, which installs it"),
    )
}

fn upgrades(plugin: &str) {
    script("programs.py", &[recoat_tests::binary().to_str().unwrap(), plugin]).exits(0).says(" 0 faults");
}

#[test]
fn every_row_agrees_with_the_real_releases() {
    script("check.py", &[]).exits(0).says(" 0 faults");
}

#[test]
fn a_wrong_version_or_successor_is_caught() {
    let table = "package = 'MarkupSafe'\nchange = [
        { name = 'markupsafe.soft_unicode', removed = '2.0', to = 'soft_str' },
        { name = 'markupsafe.text_type', removed = '2.0', to = 'text' },
    ]";
    let project = Project::new(&[("wrong.toml", table)]);
    script("check.py", &[project.root().join("wrong.toml").to_str().unwrap()])
        .exits(1)
        .says("markupsafe.soft_unicode was not removed in 2.0; it works in 1.1, 2.0")
        .says("markupsafe.text_type leads to markupsafe.text, which 2.0 lacks");
}

macro_rules! programs {
    ($($plugin:ident),+) => {
        $(#[test] fn $plugin() { upgrades(stringify!($plugin)) })+
    };
}

programs!(django, flask, marshmallow, numpy, pandas, pydantic, python, scipy, sqlalchemy, yaml);
