//! The commands that a screen points to, with the options that make them look at the same calls.

use cursor_usage::sys::environment::{Environment, Platform};
use jiff::tz::TimeZone;

use crate::analysis::history::History;
use crate::analysis::optimize::Scope;
use crate::sys::shell::{self, Shell};

pub fn why(env: &Environment, history: &History, chat: &str) -> String {
    command(env, history, vec!["why".into(), chat.into()])
}

/// The command that lists the savings of this scope.
pub fn optimize(env: &Environment, history: &History, scope: Scope) -> String {
    let query = &history.query;
    let mut words = vec!["optimize".to_owned()];
    let mut options = Vec::new();
    match (scope, query.period()) {
        (Scope::Last30Days, _) if query.is_local() => {}
        (Scope::Last30Days, _) => words.push("30d".into()),
        (Scope::Period | Scope::Chat, Some(when)) => words.push(when.to_string()),
        (Scope::Period | Scope::Chat, None) => {
            options.push(("--since", query.since.map(|when| when.to_string())));
            options.push(("--until", query.until.map(|when| when.to_string())));
        }
    }
    for project in &query.projects {
        options.push(("--project", Some(project.clone())));
    }
    options.push(("--branch", query.branch.clone()));
    options.push(("--model", query.model.clone()));
    options.push(("--chat", query.chat.clone()));
    for (name, value) in options {
        if let Some(value) = value {
            words.extend([name.into(), value]);
        }
    }
    command(env, history, words)
}

fn command(env: &Environment, history: &History, mut words: Vec<String>) -> String {
    for path in &history.query.from {
        let path = shell::slashed(&path.to_string_lossy(), env.platform);
        words.extend(["--from".into(), path]);
    }
    let zone = history.query.zone.iana_name();
    if let Some(name) = zone.filter(|_| zone != TimeZone::system().iana_name()) {
        words.extend(["--timezone".into(), name.into()]);
    }
    let shell = match env.platform {
        Platform::Windows => Shell::PowerShell,
        Platform::Linux | Platform::MacOs => Shell::Posix,
    };
    let quoted = Vec::from_iter(words.iter().map(|word| shell::quote(word, shell)));
    format!("cursor-usage {}", quoted.join(" "))
}
