use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;

/// Serve the optional MCP tools on standard input and output
#[derive(clap::Args)]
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
