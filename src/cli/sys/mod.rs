//! The machine, for the command line: the network, other programs, and files that people edit.

pub mod console;
pub mod document;
pub mod fields;
pub mod http;
pub mod paths;
pub mod server_entry;
pub mod settings;
pub mod shell;
pub mod subprocess;
pub mod threads;
pub mod times;
pub mod usage_error;
pub mod when;
