//! Moves code from moment to date-fns.
