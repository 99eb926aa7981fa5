//! Starting, building and inspecting a plugin.
