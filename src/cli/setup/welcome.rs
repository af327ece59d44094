//! What to show of a host once it is installed: its figures, and what its agent will be told.

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::settings::Settings;
use cursor_usage::state::account::Account;
use cursor_usage::state::load;
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::{self, HOOK};
use cursor_usage::templates::Renderer;

use super::doctor::probe::{self, Transport};
use crate::analysis::preview::simulation::Simulation;

pub struct Welcome {
    pub situation: Situation,
    /// What a new chat would be told now.
    pub told: String,
    /// Where Cursor's plan could not be read: what the real hook says about an invented one.
    pub sample: Option<Result<String>>,
}

impl Welcome {
    pub fn of(env: &Environment, host: Host, settings: Settings) -> Self {
        let situation = load::situation(env, settings, &Account::in_force(env, host), "");
        let renderer = Renderer::in_workspace(env, &situation.settings, None);
        let preview = Simulation::new(situation.clone(), None).preview(&renderer);
        let sample = match host {
            Host::Cursor if situation.reading().is_none() => Some(sample(env, host)),
            Host::Cursor | Host::Claude => None,
        };
        let told = match host {
            Host::Cursor => preview.first_prompt,
            // It gets its advice once, at the start.
            Host::Claude => format!("{}\n{}", preview.session_start, preview.first_prompt),
        };
        Self {
            situation,
            told: told.trim().into(),
            sample,
        }
    }
}

fn sample(env: &Environment, host: Host) -> Result<String> {
    let hook = programs::path_of(HOOK)?;
    probe::reminder(env, host, &hook.to_string_lossy(), Transport::Direct)
}
