//! Rebuilds the crate when a folder that it carries gains, loses or changes a file.

fn main() {
    for folder in ["templates", "tools", "../../sdk", "../../wit"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
