//! `cursor-usage-hook`: answers one event from a host.
//!
//! Whatever happens it prints one reply and exits with 0, since exit code 2 would block the user's
//! prompt. That is also why it has no argument parser.

mod background;
mod budget;
mod call;
mod events;
mod fail_open;
mod memory;
mod reader;
mod speech;
mod status_line;
mod wrapped_status_line;

use cursor_usage::hosts::Payload;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::programs::{HOOK, PASS_ON, VERSION};

fn main() {
    let argument = std::env::args_os().nth(1).unwrap_or_default();
    match argument.to_str() {
        Some("--version") => fail_open::finish(&format!("{HOOK} {VERSION}")),
        Some("statusline") if passes_on() => wrapped_status_line::run(),
        Some("statusline") => run(status_line::answer, ""),
        _ => run(events::answer, "{}"),
    }
}

fn passes_on() -> bool {
    std::env::args_os().any(|argument| argument == PASS_ON)
}

/// Prints the answer to the payload on stdin, or `neutral` if there is none.
fn run(answer: fn(&Environment, &Payload) -> Option<String>, neutral: &'static str) -> ! {
    fail_open::arm(neutral);
    let payload = reader::read(std::io::stdin().lock());
    let reply = payload.and_then(|payload| answer(&Environment::capture().ok()?, &payload));
    fail_open::finish(reply.as_deref().unwrap_or(neutral))
}
