//! Change tables. A table is data, and one built-in component applies its rows inside the sandbox.

use std::sync::LazyLock;

use recoat_model::{sha256, without_bom};
use recoat_table::Table;

use crate::accept::clipped;
use crate::{Error, Manifest};

pub(crate) const ENGINE: &[u8] = include_bytes!("../../../plugins/dist/table.wasm");
pub(crate) static ENGINE_DIGEST: LazyLock<String> = LazyLock::new(|| sha256(ENGINE));

pub(crate) fn load(file_name: &str, bytes: &[u8]) -> Result<(Manifest, Table), Error> {
    let invalid =
        |line, message| Error::Table { file: file_name.to_owned(), line, message: clipped(message) };
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
        invalid(line, "it is not UTF-8; save it as that".into())
    })?;
    let table = Table::parse(without_bom(text)).map_err(|error| invalid(error.line, error.message))?;
    Ok((Manifest::from_json(table.manifest())?, table))
}
