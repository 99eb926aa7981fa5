//! The tests that ought to pass, and why some do not.

use recoat_model::TestId;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Reference {
    /// The tests that pass on the reference interpreter.
    pub passed: usize,
    /// Those of them that pass after the migration.
    pub restored: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    /// The class and the first line of the message.
    pub error: String,
    pub kind: String,
    pub message: String,
    /// The errors that were being handled when this one was raised, nearest first.
    pub chain: Vec<Link>,
    pub path: Option<String>,
    pub line: Option<u32>,
    /// The module of an installed package in which it was raised.
    pub raised_in: Option<String>,
    /// How many tests it holds back. For a module that does not import, those that the reference ran there.
    pub blocks: usize,
    pub tests: Vec<TestId>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Link {
    pub error: String,
    pub path: Option<String>,
    pub line: Option<u32>,
}
