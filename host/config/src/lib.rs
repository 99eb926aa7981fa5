//! Opens a project with its settings, pins, policy and rules. It knows nothing of reports, runs or tests.

mod derived;
mod describe;
mod disk;
mod error;
mod home;
mod lock;
mod pin;
mod pins;
mod plugin_files;
mod policy;
mod rules;
mod scope;
mod seconds;
mod settings;
mod shipped;
mod toml_file;
mod workspace;

pub use disk::replace_file;
pub use error::{Error, PinError, PolicyError};
pub use home::Home;
pub use lock::Entry;
pub use pin::{Digest, Key, Pin, Spelled};
pub use pins::offer::{Offer, PolicyChange, Request};
pub use pins::upkeep::{Listed, PinState};
pub use pins::write::Pins;
pub use plugin_files::tables_in;
pub use policy::grants::describe;
pub use policy::imposed::impose;
pub use rules::{Loaded, Rules, Selection, is_porting};
pub use seconds::Seconds;
pub use settings::file::Settings;
pub use settings::options::{Options, PythonTarget, RunnerChoice, RunnerWords};
pub use settings::shared::{Grant, GuidePaths, SharedSettings};
pub use settings::user::{McpServer, ReviewSettings, SearchSettings, Trust, UserSettings};
pub use toml_file::parse_toml;
pub use workspace::{Workspace, without_key};
