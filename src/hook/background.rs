//! Starting the slow work that keeps the hook's figures fresh.

use cursor_usage::advice::budgets;
use cursor_usage::hosts::{Event, Host};
use cursor_usage::state::cache::FRESH_FOR;
use cursor_usage::state::chat;
use cursor_usage::state::situation::Plan;
use cursor_usage::sys::background;
use cursor_usage::sys::paths::ChatFile;
use cursor_usage::sys::stamp::Stamp;

use crate::call::HookCall;

pub fn start(call: &HookCall) {
    match &call.situation.plan {
        Plan::Cursor(cache) => {
            if cache.check_due(call.env.now) {
                background::refresh_cursor(call.env);
            }
        }
        Plan::Claude(_) => track_session(call),
    }
}

fn track_session(
    HookCall {
        env,
        message,
        situation,
        ..
    }: &HookCall,
) {
    let Some(transcript) = message.transcript else {
        return;
    };
    // A blocked prompt starts no turn, but the figure that blocks it may have changed.
    let is_blocked = message.event == Event::Prompt && budgets::blocker(situation).is_some();
    let wait = if is_blocked { 2 } else { FRESH_FOR };
    let stamp = Stamp::at(chat::file(
        env,
        Host::Claude,
        message.chat_id,
        ChatFile::Tracked,
    ));
    if stamp.claim(env.now, wait) || message.event == Event::Finish {
        let session = format!("--session={}", message.chat_id);
        let transcript = format!("--transcript={}", transcript.display());
        background::refresh(env, &[&session, &transcript]);
    }
}
