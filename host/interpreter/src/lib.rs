//! Opens a Python interpreter's installation to a sandbox.

mod installation;

pub use installation::Installation;
pub use recoat_machine::{NoInterpreter, find_interpreter};
