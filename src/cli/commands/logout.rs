//! `cursor-usage logout`.

use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::sys::environment::Environment;

use crate::refresh::login;
use crate::views::terminal;

const EXAMPLES: &str = "\
Examples:
  cursor-usage logout                   Delete the stored login
  cursor-usage logout --forget-browser  Delete the old browser profile too";

/// Delete the stored login. Cursor's own sign-in is not touched
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Logout {
    /// Also delete the browser profile that cursor-usage-optimizer left
    #[arg(long)]
    forget_browser: bool,
}

impl Logout {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let (message, _) = login::forget(env, self.forget_browser)?;
        terminal::print(&terminal::wrap(&message, 0, terminal::width(env)))?;
        Ok(ExitCode::SUCCESS)
    }
}
