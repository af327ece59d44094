//! The one process that answers an account's requests.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use cursor_usage::state::account::Account;
use cursor_usage::state::spend::request::{self, Request};
use cursor_usage::sys::environment::Environment;

/// What the worker does for one host.
pub trait Figures {
    /// The time between two rounds.
    const PAUSE: Duration;

    /// Brings the figures of these chats up to date. It must be quick when nothing is new.
    fn update(&mut self, env: &Environment, requests: &[Request]);
}

/// Works until no request is left. It ends at once if the account already has a worker.
pub fn run(env: &Environment, account: &Account, mut figures: impl Figures) -> Result<()> {
    let stamp = request::worker_stamp(env, account);
    while let Some(held) = stamp.hold() {
        answer_all(env, account, &mut figures)?;
        drop(held);
        // A hook that asked just now saw the stamp held, and so started no worker.
        if Request::list(env, account).is_empty() {
            break;
        }
    }
    Ok(())
}

fn answer_all<F: Figures>(env: &Environment, account: &Account, figures: &mut F) -> Result<()> {
    loop {
        let env = env.later();
        let requests = Request::list(&env, account);
        if requests.is_empty() {
            return Ok(());
        }
        figures.update(&env, &requests);
        let mut is_following = false;
        for request in &requests {
            if request.has_ended(env.now) {
                request.remove(&env)?;
            } else {
                is_following = true;
            }
        }
        if is_following {
            sleep(F::PAUSE);
        }
    }
}
