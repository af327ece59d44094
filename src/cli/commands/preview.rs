//! `cursor-usage preview`.

use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::has_untrusted_templates;
use serde_json::{Map, json};

use crate::analysis::preview;
use crate::analysis::preview::samples::Sample;
use crate::refresh::hosts;
use crate::sys::console::warn;
use crate::sys::settings;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage preview              What a new chat would be told now
  cursor-usage preview long-chat    The same in one sample state
  cursor-usage preview --all        Every sample state";

/// Show what the agent would be told, now or in a sample state
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Preview {
    /// A sample state, which needs no account
    #[arg(value_enum, ignore_case = true)]
    state: Option<Sample>,
    /// Show every sample state
    #[arg(long, conflicts_with = "state")]
    all: bool,
    /// Whose present state to show [default: the first host in use]
    #[arg(long, value_parser = super::host(), ignore_case = true)]
    #[arg(conflicts_with_all = ["state", "all"])]
    host: Option<Host>,
    /// Print JSON, by state
    #[arg(long)]
    json: bool,
}

impl Preview {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let previews = match self.state {
            Some(sample) => preview::of_samples(env, &[sample])?,
            None if self.all => preview::of_samples(env, &all_samples(env))?,
            None => vec![preview::of_now(env, self.host(env))?],
        };
        let settings = settings::layers(env).checked()?;
        if std::env::current_dir().is_ok_and(|here| has_untrusted_templates(&settings, &here)) {
            warn(views::templates::NOT_TRUSTED);
        }
        if self.json {
            let by_state = previews.into_iter().map(|one| (one.name, json!(one.text)));
            terminal::print_json(&Map::from_iter(by_state))?;
        } else {
            terminal::print(&views::preview::render(&previews, terminal::width(env)))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn host(&self, env: &Environment) -> Host {
        let first_in_use = || hosts::in_use(env).first().copied();
        self.host.or_else(first_in_use).unwrap_or(Host::Cursor)
    }
}

/// Someone with only Claude Code is shown nothing of Cursor.
fn all_samples(env: &Environment) -> Vec<Sample> {
    let hosts: &[Host] = match hosts::in_use(env)[..] {
        [Host::Claude] => &[Host::Claude],
        [] | [Host::Cursor] | [_, _, ..] => &Host::ALL,
    };
    Sample::of_hosts(hosts, env.now)
}
