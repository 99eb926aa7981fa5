//! Runs: who asked for what, and how far it has come.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use rusqlite::Row;
use serde::Serialize;
use serde_json::Value;

use crate::column::{self, key, now, words};
use crate::{Error, Store};

words!(Kind {
    Audit = "audit",
    Migrate = "migrate",
    Agent = "agent",
    Review = "review",
    Organize = "organize",
    Upgrade = "upgrade",
});

words!(Status {
    Queued = "queued",
    Running = "running",
    /// It has an open approval.
    Waiting = "waiting",
    Done = "done",
    Failed = "failed",
    Cancelled = "cancelled",
    /// Its process died.
    Interrupted = "interrupted",
});

words!(
    /// The parts of a run that hold JSON, and may be large.
    Slot {
        Result = "result",
        /// What a waiting run needs in order to go on.
        State = "state",
        Delivery = "delivery",
    }
);

#[derive(Clone, Debug, Serialize)]
pub struct RunInfo {
    pub id: String,
    /// Rises with each run, so it is the cursor of a list.
    pub number: i64,
    pub kind: Kind,
    /// Empty for the local user.
    pub owner: String,
    #[serde(serialize_with = "column::lossy")]
    pub root: PathBuf,
    pub status: Status,
    pub request: Value,
    /// Where its change went, or null.
    pub delivery: Value,
    pub error: Option<String>,
    pub cancel_requested: bool,
    pub created: String,
    pub updated: String,
}

/// The default matches every run.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub owner: Option<String>,
    pub kind: Option<Kind>,
    pub status: Option<Status>,
    /// Only runs with a lower number.
    pub before: Option<i64>,
    pub limit: Option<u32>,
}

const SELECT: &str = "SELECT id, number, kind, owner, root, status, request, delivery, error, \
                      cancel_requested, created, updated FROM runs";

fn read(row: &Row) -> rusqlite::Result<RunInfo> {
    Ok(RunInfo {
        id: row.get(0)?,
        number: row.get(1)?,
        kind: row.get(2)?,
        owner: row.get(3)?,
        root: column::path(row, 4)?,
        status: row.get(5)?,
        request: column::json(row, 6)?,
        delivery: column::json(row, 7)?,
        error: row.get(8)?,
        cancel_requested: row.get(9)?,
        created: row.get(10)?,
        updated: row.get(11)?,
    })
}

impl Store {
    /// Adds a queued run, and returns its id.
    pub fn add_run(&self, kind: Kind, root: &Path, owner: &str, request: &Value) -> Result<String, Error> {
        let sql = "INSERT INTO runs (id, kind, owner, root, status, request, created, updated)
                   VALUES (lower(hex(randomblob(6))), ?1, ?2, ?3, ?4, ?5, ?6, ?6) RETURNING id";
        let values = (kind, owner, key(root), Status::Queued, request.to_string(), now());
        Ok(self.select(sql, values, |row| row.get::<_, String>(0))?.concat())
    }

    pub fn run(&self, id: &str) -> Result<Option<RunInfo>, Error> {
        Ok(self.select(&format!("{SELECT} WHERE id = ?1"), [id], read)?.pop())
    }

    /// The newest first.
    pub fn runs(&self, filter: &Filter) -> Result<Vec<RunInfo>, Error> {
        let sql = format!(
            "{SELECT} WHERE (?1 IS NULL OR owner = ?1) AND (?2 IS NULL OR kind = ?2)
             AND (?3 IS NULL OR status = ?3) AND number < ?4 ORDER BY number DESC LIMIT ?5"
        );
        let (before, limit) = (filter.before.unwrap_or(i64::MAX), filter.limit.unwrap_or(u32::MAX));
        self.select(&sql, (&filter.owner, filter.kind, filter.status, before, limit), read)
    }

    pub fn running(&self) -> Result<Vec<String>, Error> {
        self.select("SELECT id FROM runs WHERE status = ?1", [Status::Running], |row| row.get(0))
    }

    pub fn set_status(&self, id: &str, status: Status) -> Result<(), Error> {
        self.execute("UPDATE runs SET status = ?2, updated = ?3 WHERE id = ?1", (id, status, now())).map(drop)
    }

    pub fn set_error(&self, id: &str, error: Option<&str>) -> Result<(), Error> {
        self.execute("UPDATE runs SET error = ?2 WHERE id = ?1", (id, error)).map(drop)
    }

    pub fn request_cancel(&self, id: &str) -> Result<(), Error> {
        self.execute("UPDATE runs SET cancel_requested = 1 WHERE id = ?1", [id]).map(drop)
    }

    pub fn put(&self, id: &str, slot: Slot, value: &Value) -> Result<(), Error> {
        let sql = format!("UPDATE runs SET {slot} = ?2, updated = ?3 WHERE id = ?1");
        self.execute(&sql, (id, value.to_string(), now())).map(drop)
    }

    pub fn slot(&self, id: &str, slot: Slot) -> Result<Option<Value>, Error> {
        let sql = format!("SELECT {slot} FROM runs WHERE id = ?1");
        Ok(self.select(&sql, [id], |row| column::json(row, 0))?.pop().filter(|value| !value.is_null()))
    }

    /// Notes whether the run's change is in place.
    pub fn set_landed(&self, id: &str, landed: bool) -> Result<(), Error> {
        let sql = "UPDATE runs SET landed = CASE WHEN ?2 THEN
                   coalesce(landed, (SELECT coalesce(max(landed), 0) + 1 FROM runs)) END WHERE id = ?1";
        self.execute(sql, (id, landed)).map(drop)
    }

    /// The runs whose change is in place, the last to land first.
    pub fn landed(&self) -> Result<Vec<RunInfo>, Error> {
        self.select(&format!("{SELECT} WHERE landed IS NOT NULL ORDER BY landed DESC"), (), read)
    }

    /// Of the runs whose owner matches the glob `owners`, those at rest that were last touched over `age` ago, or
    /// are not among the newest `keep`. Unless its project is a copy under `disposable`, one that can be undone
    /// never expires, and one that waits does so only by age.
    pub fn expired(
        &self,
        owners: &str,
        age: Option<Duration>,
        keep: Option<u32>,
        disposable: &Path,
    ) -> Result<Vec<String>, Error> {
        let cutoff = age.and_then(|age| Utc::now().checked_sub_signed(TimeDelta::from_std(age).ok()?));
        let sql = "SELECT id FROM (SELECT *, substr(root, 1, length(?5)) = ?5 AS is_copy FROM runs)
            WHERE owner GLOB ?6 AND status NOT IN (?1, ?2) AND (landed IS NULL OR is_copy)
            AND (updated <= ?3 OR (status != ?7 OR is_copy)
                AND number NOT IN (SELECT number FROM runs WHERE owner GLOB ?6 ORDER BY number DESC LIMIT ?4))";
        let values = (
            Status::Queued,
            Status::Running,
            cutoff.map(column::time),
            keep.unwrap_or(u32::MAX),
            key(disposable),
            owners,
            Status::Waiting,
        );
        self.select(sql, values, |row| row.get(0))
    }

    /// Its events and approvals go with it. Its actions stay.
    pub fn remove_run(&self, id: &str) -> Result<(), Error> {
        self.execute("DELETE FROM runs WHERE id = ?1", [id]).map(drop)
    }
}
