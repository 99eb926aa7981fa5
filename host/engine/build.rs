//! Rebuilds the crate when an example that it carries is added, removed or changed.

fn main() {
    for example in
        ["moment-billing", "new-release", "py2-inventory", "removed-apis", "router-shop", "unsafe-settings"]
    {
        println!("cargo::rerun-if-changed=../../examples/{example}");
    }
}
