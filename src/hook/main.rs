//! `cursor-usage-hook`: answers one event from a host.
//!
//! Whatever happens it prints one reply and exits with 0, since exit code 2 would block the user's
//! prompt. That is also why it has no argument parser.

mod details;
mod event;
mod fail_open;
mod payload;
mod status_line;

use cursor_usage::settings::{Layers, McpVariables, Settings};
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::programs::VERSION;
use cursor_usage::templates::{Context, EventInfo, Renderer};

use crate::payload::Payload;

fn main() {
    type Answer = fn(&Environment, &Payload) -> Option<String>;
    let (answer, neutral): (Answer, _) = match std::env::args_os().nth(1) {
        Some(argument) if argument == "statusline" => (status_line::answer, ""),
        Some(argument) if argument == "--version" => {
            fail_open::finish(&format!("cursor-usage-hook {VERSION}"))
        }
        _ => (event::answer, "{}"),
    };
    fail_open::arm(neutral);
    let payload = Payload::read(std::io::stdin().lock());
    let reply = payload.and_then(|payload| answer(&Environment::capture().ok()?, &payload));
    fail_open::finish(reply.as_deref().unwrap_or(neutral))
}

/// Settings that cannot be understood are passed over here and reported by `doctor`.
fn settings(env: &Environment) -> Settings {
    Layers::load(env, McpVariables::load(env).unwrap_or_default())
        .settings()
        .0
}

/// What it takes to put this situation into words.
fn voice(
    env: &Environment,
    situation: &Situation,
    occasion: EventInfo,
    max_mode: bool,
) -> (Renderer, Context) {
    let renderer = Renderer::in_workspace(env, &situation.settings, occasion.workspace);
    (renderer, Context::of(situation, max_mode, occasion))
}
