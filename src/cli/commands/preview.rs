use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;
use cursor_usage::hosts::Host;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::Renderer;
use serde_json::{Map, json};

use crate::analysis::answer;
use crate::analysis::preview::rehearsal::Simulation;
use crate::analysis::preview::samples::Sample;
use crate::refresh::plan::{self, Freshness};
use crate::sys::settings;
use crate::views;
use crate::views::terminal::{self, heading};
use cursor_usage::state::account::Account;
use cursor_usage::state::load;

/// Show what the agent would be told, now or in a sample state
#[derive(clap::Args)]
pub struct Preview {
    /// A sample state, which needs no account
    #[arg(value_enum, ignore_case = true)]
    state: Option<Sample>,
    /// Show every sample state
    #[arg(long, conflicts_with = "state")]
    all: bool,
    /// Whose present state to show
    #[arg(long, default_value = "cursor", value_parser = super::host(), ignore_case = true, conflicts_with_all = ["state", "all"])]
    host: Host,
    /// Print JSON, by state
    #[arg(long)]
    json: bool,
}

impl Preview {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let (settings, workspace) = (settings::layers(env).checked()?, answer::workspace());
        let workspace = workspace.as_deref();
        let renderer = Renderer::in_workspace(env, &settings, workspace);
        let samples = if self.all {
            Sample::value_variants()
        } else {
            self.state.as_slice()
        };
        let mut states: Vec<_> = (samples.iter())
            .map(|sample| {
                (
                    sample.name(),
                    sample.title(),
                    Simulation::of_sample(*sample, env.now, &settings, workspace),
                )
            })
            .collect();
        if states.is_empty() {
            let situation = match self.host {
                Host::Cursor => plan::current(env, Freshness::Recent)?.situation(env),
                Host::Claude => {
                    load::situation(env, settings, &Account::in_force(env, Host::Claude), "")
                }
            };
            let title = format!("Now, in {} (--all shows sample states)", self.host);
            states.push(("now".into(), title, Simulation::new(situation, workspace)));
        }

        let (width, scripts) = (
            terminal::width(env),
            states
                .into_iter()
                .map(|(n, t, r)| (n, t, r.script(&renderer))),
        );
        if self.json {
            terminal::print_json(&Map::from_iter(
                scripts.map(|(name, _, script)| (name, json!(script))),
            ))?;
        } else {
            let texts = scripts.map(|(_, title, script)| {
                heading(&title, width) + &views::script::render(&script, width)
            });
            terminal::print(&Vec::from_iter(texts).join("\n"))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
