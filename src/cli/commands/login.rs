//! `cursor-usage login`.

use std::io::{IsTerminal, Read, stdin};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use cursor_usage::sys::environment::Environment;

use crate::cursor::credentials::Token;
use crate::cursor::credentials::browser::BrowserLogin;
use crate::refresh::login;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage login                      Sign in through the browser
  cursor-usage login --no-browser         Print the address, to open on any device
  cursor-usage login --stdin < token.txt  Use a token that you already have";

/// Sign in to Cursor through any browser, for when the editor's sign-in cannot be used
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Login {
    /// Read a token, or the WorkosCursorSessionToken cookie, from standard input instead
    #[arg(long, visible_alias = "with-token", alias = "token-stdin")]
    stdin: bool,
    /// Only print the address
    #[arg(long, conflicts_with = "stdin")]
    no_browser: bool,
    /// How long to wait for the sign-in
    #[arg(long, value_name = "SECONDS", value_parser = 1..=3600)]
    #[arg(default_value_t = login::TIMEOUT_SECONDS)]
    timeout: i64,
}

impl Login {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let token = if self.stdin {
            from_stdin()?
        } else {
            through_browser(env, self.timeout, !self.no_browser)?
        };
        let (message, current) = login::complete(env, token)?;
        let usage = match current.reading() {
            Ok(reading) => views::usage::figures(&env.later(), &current.situation(env), reading),
            Err(error) => format!("Usage could not be read: {error}."),
        };
        terminal::print(&format!(
            "{}\n{usage}",
            terminal::wrap(&message, 0, terminal::width(env))
        ))?;
        Ok(ExitCode::SUCCESS)
    }
}

pub fn through_browser(env: &Environment, seconds: i64, open: bool) -> Result<Token> {
    let flow = BrowserLogin::begin(env)?;
    terminal::print(&format!(
        "Sign in at this address, on any device:\n\n  {}\n\nWaiting...",
        flow.address
    ))?;
    if open {
        flow.open(env);
    }
    flow.wait(Duration::from_secs(seconds.unsigned_abs()))
}

fn from_stdin() -> Result<Token> {
    let text = if stdin().is_terminal() {
        rpassword::prompt_password("Token: ")?
    } else {
        let mut bytes = Vec::new();
        stdin().take(64 << 10).read_to_end(&mut bytes)?;
        encoding_rs::UTF_8.decode(&bytes).0.into_owned()
    };
    Token::parse(&text).context(
        "standard input holds no Cursor token; give the value of the WorkosCursorSessionToken \
         cookie",
    )
}
