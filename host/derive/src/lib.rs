//! Works out what replaces something that a library's new version lacks, and says so as rows of a change table.
//!
//! It reads the two versions and runs neither. Every row is a guess with a score, and tests choose among them.
//!
//! | Evidence | Module |
//! |---|---|
//! | An alias or a thin wrapper in the old version | `aliases`, `wrappers` |
//! | A deprecation note, a warning or an error | `prose`, `snippets` |
//! | A new docstring that names the old name | `heirs` |
//! | The same name somewhere else | `namesakes`, `modules` |
//! | A like name or a like body | `likeness` |
//! | A method that became a property, or the reverse | `forms` |
//! | Two signatures | `signatures`, `forwarding` |

mod aliases;
mod comparison;
mod draft;
mod explain;
mod forms;
mod forwarding;
mod gap;
mod heirs;
mod likeness;
mod modules;
mod namesakes;
mod propose;
mod prose;
mod search;
mod signatures;
mod snippets;
mod table;
mod uses;
mod wrappers;

pub use draft::{CONFIDENT, draft, gaps_of, is_installed_in, is_lost};
pub use explain::explain;
pub use forms::is_read_only;
pub use gap::{Gap, Hints, Seen};
pub use propose::{package_of, propose};
pub use signatures::has_other_defaults;
pub use table::{Proposed, row_id, table};
pub use uses::{Notice, Use, broken_uses, notices};
