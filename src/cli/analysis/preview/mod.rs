//! Seeing what the agent would be told, without telling it.

pub mod samples;
pub mod simulation;

use anyhow::Result;
use cursor_usage::hosts::Host;
use cursor_usage::state::account::Account;
use cursor_usage::state::load;
use cursor_usage::state::spend::ChatCost;
use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::Renderer;

use self::samples::Sample;
use self::simulation::{PreviewText, Simulation};
use super::answer;
use crate::refresh::plan::{self, Freshness};
use crate::sys::settings;

/// What a new chat would be told in one state.
pub struct Preview {
    /// The state's key in JSON.
    pub name: String,
    pub title: String,
    pub text: PreviewText,
}

pub fn of_samples(env: &Environment, samples: &[Sample]) -> Result<Vec<Preview>> {
    let settings = settings::layers(env).checked()?;
    let workspace = answer::workspace();
    let renderer = Renderer::in_workspace(env, &settings, workspace.as_deref());
    let preview = |sample: &Sample| {
        let simulation = Simulation::of_sample(*sample, env.now, &settings, workspace.as_deref());
        Preview {
            name: sample.name(),
            title: sample.title(),
            text: simulation.preview(&renderer),
        }
    };
    Ok(samples.iter().map(preview).collect())
}

pub fn of_now(env: &Environment, host: Host) -> Result<Preview> {
    let settings = settings::layers(env).checked()?;
    let workspace = answer::workspace();
    let renderer = Renderer::in_workspace(env, &settings, workspace.as_deref());
    let mut situation = match host {
        Host::Cursor => plan::current(env, Freshness::Recent)?.situation(env),
        Host::Claude => load::situation(env, settings, &Account::in_force(env, host), ""),
    };
    // A new chat has cost nothing.
    situation.chat.cost = Some(ChatCost::default());
    Ok(Preview {
        name: "now".into(),
        title: format!("Now, in {host} (--all shows sample states)"),
        text: Simulation::new(situation, workspace.as_deref()).preview(&renderer),
    })
}
