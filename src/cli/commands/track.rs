use std::process::ExitCode;

use anyhow::{Result, bail};
use cursor_usage::environment::Environment;

#[derive(clap::Args)]
pub struct Track {}

impl Track {
    pub fn run(self, _: &Environment) -> Result<ExitCode> {
        bail!("not built yet")
    }
}
