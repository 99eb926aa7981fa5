//! Compiles the tables in `tables` into the plugin.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Fewer files name these modules than hold the everyday words in them.
    let rare_modules = ["ast", "asyncio", "cgi", "collections", "locale", "pipes", "platform"];
    let out = std::env::var("OUT_DIR")?;
    println!("cargo::rerun-if-changed=tables");
    for rule in ["deprecated-api", "deprecated-module"] {
        let path = format!("tables/{rule}.toml");
        let table = recoat_table::Table::parse(&std::fs::read_to_string(&path)?)
            .map_err(|error| format!("{path}: {error}"))?;
        std::fs::write(Path::new(&out).join(format!("{rule}.rs")), table.to_rust(&rare_modules))?;
    }
    Ok(())
}
