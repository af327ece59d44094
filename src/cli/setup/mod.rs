//! Installing into the hosts, checking that it works, and updating.

pub mod changes;
pub mod doctor;
pub mod host_settings;
pub mod install;
pub mod own_templates;
mod loaders;
pub mod purge;
pub mod root;
pub mod updates;
pub mod welcome;
