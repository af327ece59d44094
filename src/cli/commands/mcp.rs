//! `cursor-usage mcp`.

use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

const EXAMPLES: &str = "Examples:
  cursor-usage install --mcp        Have each host start this server by itself
  cursor-usage mcp --host claude    What Claude Code then runs";

/// Serve the optional MCP tools on standard input and output
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Mcp {
    /// The program that the server runs in, whose limits the advice follows
    #[arg(long, default_value = "cursor", value_parser = super::host(), ignore_case = true)]
    host: Host,
}

impl Mcp {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        crate::mcp::serve(env, self.host).map(|()| ExitCode::SUCCESS)
    }
}
