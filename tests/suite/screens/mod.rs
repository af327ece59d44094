//! Snapshots of each screen, the page and each MCP reply. `support/screens.rs` has the helpers.

mod budgets;
mod mcp;
mod preview;
mod reports;
mod setup;
mod usage;
