//! Questions to the index of projects that are held in memory.

mod javascript;
mod project;
mod python;
