//! When the built-in upgrades run, and how they judge by versions. Their rules are tested in releases.rs.

use recoat_tests::{Project, Ran, places};

const FLOATS: &str = "import numpy as np\n\nKIND = np.float\n";
const OPTIONAL: &str = "from typing import Optional\n\nfrom pydantic import BaseModel\n\n\nclass Order(BaseModel):\n    note: Optional[str]\n";

fn rules(ran: &Ran) -> Vec<String> {
    let findings = ran.json()["findings"].as_array().unwrap().clone();
    findings.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

fn audit(project: &Project, arguments: &[&str]) -> Vec<String> {
    rules(&project.run(&[&["audit", "--format=json"], arguments].concat()))
}

fn migrate(project: &Project, arguments: &[&str]) {
    project.run(&[&["migrate", "--no-tests", "--apply"], arguments].concat()).exits(0);
}

#[test]
fn a_plugin_goes_by_the_version_that_the_project_has() {
    let project = Project::new(&[("app.py", FLOATS), ("requirements.txt", "numpy==1.19.5\n")]);
    assert_eq!(audit(&project, &[]), [""; 0]);
    project.write("requirements.txt", "numpy==1.26.4\n");
    assert_eq!(audit(&project, &[]), ["numpy/changed-api"]);
}

#[test]
fn templates_are_read_only_where_the_project_uses_django() {
    let project = Project::new(&[
        ("templates/page.html", "{% load staticfiles %}\n"),
        ("requirements.txt", "Django==4.2\n"),
    ]);
    assert_eq!(audit(&project, &[]), [""; 0]);
    project.write("app.py", "import django\n");
    assert_eq!(audit(&project, &[]), ["django/template-tags"]);
}

#[test]
fn a_changed_meaning_is_mended_only_for_code_that_is_said_to_be_old() {
    let project = Project::new(&[("app.py", OPTIONAL), ("requirements.txt", "pydantic==2.9.2\n")]);
    assert_eq!(audit(&project, &[]), [""; 0]);
    migrate(&project, &[]);
    assert_eq!(project.read("app.py"), OPTIONAL);
    migrate(&project, &["--select=pydantic"]);
    assert_eq!(project.read("app.py"), OPTIONAL.replace("[str]", "[str] = None"));
}

#[test]
fn a_rule_on_request_runs_when_its_plugin_is_named() {
    let project =
        Project::new(&[("app.py", "def each(items):\n    for item in items:\n        yield item\n")]);
    assert_eq!(audit(&project, &[]), [""; 0]);
    assert_eq!(audit(&project, &["--select=python"]), ["python/yield-from"]);
}

#[test]
fn a_projects_table_may_take_the_name_of_a_librarys_plugin_unless_a_policy_requires_that() {
    let table = "schema = 1\nname = 'numpy'\npackage = 'numpy'\nchange = [{ id = 'ours', name = 'numpy.float', advice = 'Ask.' }]\n";
    let project = Project::new(&[
        ("app.py", FLOATS),
        ("requirements.txt", "numpy==1.26.4\n"),
        ("numpy.toml", table),
        ("recoat.toml", "plugins = ['numpy.toml']\n"),
    ]);
    assert_eq!(audit(&project, &[]), ["numpy/ours"]);

    project.write("policy.toml", "schema = 1\nallow-unlisted = true\nrequire = ['numpy']\n");
    let mut command = project.command(&["audit"]);
    Ran::from(command.env("RECOAT_POLICY", project.root().join("policy.toml")).output().unwrap())
        .exits(2)
        .says("`numpy`");
}

#[test]
fn a_function_with_no_successor_is_written_once_and_imports_are_joined() {
    let table = r#"
        schema = 1
        name = "acme"
        package = "acme"
        grade = "safe"
        [[change]]
        name = "acme.text.squeeze"
        define = "def squeeze(text):\n    \"\"\"Makes each run of spaces into one.\"\"\"\n    return ${re}.sub(' +', ' ', text)"
        [[change]]
        name = "acme.text.pad"
        to = "acme.layout.pad"
    "#;
    let before = "import sys\n\nfrom acme.layout import wrap\nfrom acme.text import pad, squeeze\n\n\
        print(wrap(pad(squeeze(sys.argv[1]))), squeeze(sys.argv[2]))\n";
    let after = "import re\nimport sys\n\nfrom acme.layout import pad, wrap\n\n\n\
        def squeeze(text):\n    \"\"\"Makes each run of spaces into one.\"\"\"\n    return re.sub(' +', ' ', text)\n\n\n\
        print(wrap(pad(squeeze(sys.argv[1]))), squeeze(sys.argv[2]))\n";
    let project =
        Project::new(&[("app.py", before), ("acme.toml", table), ("requirements.txt", "acme==2.0\n")]);
    for _ in 0..2 {
        migrate(&project, &["--plugins=acme.toml", "--select=acme"]);
        assert_eq!(project.read("app.py"), after);
    }
}

#[test]
fn a_module_that_ends_like_the_librarys_still_has_its_variable_renamed() {
    let urls = "from django.conf.urls import url\n\nurlpatterns = [url('^$', print)]\n";
    let project = Project::new(&[
        ("shop/urls.py", urls),
        ("blog/urls.py", urls),
        ("requirements.txt", "Django==4.2\n"),
    ]);
    migrate(&project, &[]);
    assert_eq!(
        project.read("shop/urls.py"),
        "from django.urls import re_path\n\nurlpatterns = [re_path('^$', print)]\n"
    );
}

#[test]
fn a_translation_whose_new_name_is_taken_is_read_from_its_module() {
    let before = "from django.utils.translation import ugettext, ugettext_lazy as _\n\n\
        def gettext(text):\n    return ugettext(text) + _(text)\n";
    let project = Project::new(&[("app.py", before), ("requirements.txt", "Django==4.2\n")]);
    migrate(&project, &[]);
    let after = project.read("app.py");
    assert!(after.contains("translation.gettext(text)") && !after.contains("ugettext"), "{after}");
}

#[test]
fn a_project_that_is_a_library_is_not_moved_to_its_later_release() {
    let user = ("app.py", "from jinja2 import Markup\n");
    let audit = |files: &[(&str, &str)]| {
        let project = Project::new(&[files, &[("requirements.txt", "Jinja2==3.1.4\n")]].concat());
        places(&project.run(&["audit", "--format=json", "--select=flask"]).json()["findings"])
    };
    assert_eq!(audit(&[user]), ["flask/jinja-api app.py:1"]);
    assert_eq!(audit(&[user, ("jinja2/__init__.py", "class Markup(str):\n    pass\n")]), [""; 0]);
}
