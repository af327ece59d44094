//! Installing into the hosts, checking that it works, and updating.

pub mod changes;
pub mod doctor;
pub mod host_settings;
pub mod install;
mod loaders;
pub mod own_templates;
pub mod purge;
pub mod root;
pub mod updates;
pub mod welcome;
