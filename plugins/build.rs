//! The build script of each plugin that has tables. It compiles those in the plugin's `tables` into it.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Fewer files name these modules than hold the everyday words in them.
    let rare_modules: &[&str] = match env::var("CARGO_PKG_NAME")?.as_str() {
        "recoat-plugin-python2" => &["_ast", "ast", "operator", "socket", "string", "types"],
        "recoat-plugin-python" => &[
            "ast",
            "asyncio",
            "cgi",
            "collections",
            "distutils",
            "imp",
            "locale",
            "nose",
            "pipes",
            "pkg_resources",
            "platform",
            "pytest",
            "six",
            "sqlite3",
        ],
        _ => &[],
    };
    let out = env::var("OUT_DIR")?;
    println!("cargo::rerun-if-changed=tables");
    for entry in fs::read_dir("tables")? {
        let path = entry?.path();
        let table = recoat_table::Table::parse(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        fs::write(Path::new(&out).join(format!("{}.rs", table.name)), table.to_rust(rare_modules))?;
    }
    Ok(())
}
