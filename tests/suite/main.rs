//! Black-box tests: the real programs, in a throwaway home with a cleared environment.

mod budgets;
mod claude;
mod costs;
mod docs;
mod faults;
mod hook;
mod install;
mod layers;
mod mcp;
mod payloads;
mod plans;
mod real_clients;
mod releases;
mod screens;
mod settings;
mod sign_in;
mod support;
mod switching;
mod templates;
mod wording;
