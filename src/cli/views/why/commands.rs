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
    let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
    for project in &query.projects {
        option("--project", project.clone());
    }
    let filters = [
        ("--branch", &query.branch),
        ("--model", &query.model),
        ("--chat", &query.chat),
    ];
    for (name, value) in filters {
        value.iter().for_each(|value| option(name, value.clone()));
    }
    match (scope, query.since, query.until) {
        (Scope::Last30Days, ..) if query.is_local() => {}
        (Scope::Last30Days, ..) => words.insert(1, "30d".into()),
        (_, Some(since), Some(until)) if since == until => words.insert(1, since.to_string()),
        (_, since, until) => {
            since
                .iter()
                .for_each(|when| option("--since", when.to_string()));
            until
                .iter()
                .for_each(|when| option("--until", when.to_string()));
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
