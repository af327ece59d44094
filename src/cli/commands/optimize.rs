use std::process::ExitCode;

use anyhow::{Result, bail};
use cursor_usage::sys::environment::Environment;

#[derive(clap::Args)]
pub struct Optimize {}

impl Optimize {
    pub fn run(self, _: &Environment) -> Result<ExitCode> {
        bail!("not built yet")
    }
}
