//! What Recoat remembers between runs, in one SQLite file.

mod ports;
mod schema;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rusqlite::Connection;

pub use ports::{Ported, PortedFiles};

const FILE_NAME: &str = "store.sqlite";

/// How long to wait for another run's transaction. None lasts more than moments.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot make the folder {}: {cause}; set RECOAT_HOME to a folder you can write to", path.display())]
    Folder { path: PathBuf, cause: io::Error },

    #[error(
        "cannot use the store at {}: {cause}; if it is damaged, move it away and Recoat starts a new one",
        path.display()
    )]
    Database { path: PathBuf, cause: rusqlite::Error },

    #[error(
        "the store at {} has schema version {found}, and this Recoat knows only up to {known}; upgrade \
         Recoat, or set RECOAT_HOME to another folder",
        path.display()
    )]
    Newer { path: PathBuf, found: u32, known: u32 },
}

#[derive(Debug)]
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Opens the store in `folder`, creating or upgrading it as needed.
    pub fn open(folder: &Path) -> Result<Store, Error> {
        fs::create_dir_all(folder).map_err(|cause| Error::Folder { path: folder.to_owned(), cause })?;
        let path = folder.join(FILE_NAME);
        let connect = || {
            let mut connection = Connection::open(&path)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            let version = schema::migrate(&mut connection)?;
            Ok((connection, version))
        };
        match connect() {
            Ok((connection, schema::VERSION)) => Ok(Store { connection, path }),
            Ok((_, found)) => Err(Error::Newer { path, found, known: schema::VERSION }),
            Err(cause) => Err(Error::Database { path, cause }),
        }
    }

    fn failed(&self, cause: rusqlite::Error) -> Error {
        Error::Database { path: self.path.clone(), cause }
    }
}
