//! Rebuilds the binary when an example that it carries gains or loses a file.

fn main() {
    for example in ["py2-inventory", "removed-apis", "unsafe-settings"] {
        println!("cargo::rerun-if-changed=../../examples/{example}");
    }
}
