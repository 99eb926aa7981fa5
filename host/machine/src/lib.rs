//! Finds the user's folders and Python interpreters by looking at files. It runs nothing.

mod find;
mod folders;
mod layout;

pub use find::{NoInterpreter, find_interpreter, find_program, find_python, has_own_environment};
pub use folders::{children, host_home, host_path, read_text};
pub use layout::{Layout, libraries, sites_of};
