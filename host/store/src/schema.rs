//! The store's tables, and the steps that bring an older file up to them.

use rusqlite::{Connection, TransactionBehavior};

/// Step N takes a file from version N to N + 1. A released step never changes; add another.
const MIGRATIONS: &[&str] = &["
    -- The SHA-256 of every file that a Python 2 port has produced.
    CREATE TABLE port_results (
        digest BLOB PRIMARY KEY
    ) STRICT, WITHOUT ROWID;

    -- The paths that an applied port has changed, and the SHA-256 of what it started from.
    CREATE TABLE applied_ports (
        root BLOB NOT NULL,
        path TEXT NOT NULL,
        started_from BLOB NOT NULL,
        PRIMARY KEY (root, path, started_from)
    ) STRICT, WITHOUT ROWID;
"];

pub(crate) const VERSION: u32 = MIGRATIONS.len() as u32;

/// Returns the file's version afterwards. A file newer than [`VERSION`] is left as it is.
pub(crate) fn migrate(connection: &mut Connection) -> rusqlite::Result<u32> {
    let found = version(connection)?;
    if found >= VERSION {
        return Ok(found);
    }
    // Another run may be doing the same, so the version is read again under the write lock.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let found = version(&transaction)?;
    for step in MIGRATIONS.iter().skip(found as usize) {
        transaction.execute_batch(step)?;
    }
    let reached = found.max(VERSION);
    transaction.pragma_update(None, "user_version", reached)?;
    transaction.commit()?;
    Ok(reached)
}

fn version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}
