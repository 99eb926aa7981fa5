//! Moves code from React Router 5 to 6.
