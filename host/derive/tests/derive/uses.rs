//! Which of a file's uses the new version breaks.

use recoat_derive::broken_uses;
use recoat_syntax::{Document, Language};

use crate::Upgrade;

const OLD: &str = "def gone(): ...\ndef get(url, wait=1): ...\n\
                   class Client:\n    def fetch(self): ...\n    def size(self): ...\n# file: acme/net.py\n";
const NEW: &str = "def get(url): ...\nclass Client:\n    @property\n    def size(self): ...\n";

fn broken(upgrade: &Upgrade, code: &str) -> Vec<String> {
    let uses =
        broken_uses("app.py", &Document::new(code.into(), Language::Python, None), None, &upgrade.packages());
    uses.iter().map(|found| format!("{} {} {}", found.line, found.package, found.gap)).collect()
}

#[test]
fn imports_names_members_and_calls_are_checked() {
    let code = "import acme.net\nfrom acme import gone, get, never\nacme.gone.__name__\nget('a', wait=2)\nget('a', 2)\nget('a')\n\
                def run():\n    client = acme.Client()\n    client.fetch()\n    client.size()\n    client.size\n    client.own\n";
    let expected = [
        "1 acme the module `acme.net`",
        "2 acme `acme.gone`",
        "3 acme `acme.gone`",
        "4 acme the keyword `wait` of `acme.get`",
        "5 acme the arguments of `acme.get`",
        "9 acme `acme.Client.fetch`",
        "10 acme `acme.Client.size`",
    ];
    assert_eq!(broken(&Upgrade::new(OLD, NEW), code), expected);
}

#[test]
fn what_the_file_guards_against_is_left_out() {
    let code = "import acme\ntry:\n    from acme import gone\nexcept ImportError:\n    gone = None\n\
                if hasattr(acme, 'gone'):\n    acme.gone()\nif acme.VERSION < (2,):\n    acme.gone()\nacme.gone = print\n";
    assert_eq!(broken(&Upgrade::new(OLD, NEW), code), [""; 0]);
}

#[test]
fn without_the_old_version_only_what_is_surely_lacking_counts() {
    let code = "from acme import gone\nfrom acme.lazy import made\nimport absent\n";
    let upgrade = Upgrade::only_new(&format!("{NEW}# file: acme/lazy.py\ndef __getattr__(name): ...\n"));
    assert_eq!(broken(&upgrade, code), ["1 acme `acme.gone`"]);
}
