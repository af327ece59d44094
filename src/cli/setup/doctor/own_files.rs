//! The checks that belong to no host: our folder, settings, budgets, templates and crashes.

use std::path::Path;

use cursor_usage::hosts::Host;
use cursor_usage::settings::Settings;
use cursor_usage::settings::budget::Level;
use cursor_usage::state::crash::Crash;
use cursor_usage::sys::clock::{DAY, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile, Kind};
use cursor_usage::sys::programs::VERSION;
use cursor_usage::templates::{Lookup, PROJECT_FOLDER, has_untrusted_templates};

use super::{Checks, Health, templates};
use crate::analysis::budgets::Budgets;
use crate::sys::paths::short_path;
use crate::sys::times::ago;

/// How long a crash stays a problem.
const CRASH_SECONDS: i64 = 7 * DAY;

pub fn check(
    checks: &mut Checks,
    env: &Environment,
    settings: &Settings,
    problems: &[String],
    workspace: &Path,
) {
    let written = files::stage(&env.folder.join("probe"), b"{}", Kind::Cache);
    let folder = short_path(env, &env.folder);
    checks.add(
        "folder",
        written.map(|_| format!("{folder} can be written to")),
    );
    for problem in problems {
        checks.push("settings", Health::Problem, problem);
    }
    check_templates(checks, env, settings, workspace);
    check_crash(checks, env);
}

/// A budget whose spend is not known cannot warn or stop in time.
pub fn check_budgets(checks: &mut Checks, env: &Environment, named: Option<Host>) {
    let budgets = match Budgets::check(env, None, &mut |_, _| {}) {
        Ok(budgets) => budgets.each,
        Err(error) => return checks.add("budgets", Err(error)),
    };
    for checked in budgets {
        let (host, period) = (checked.budget.source, checked.budget.period.name());
        if named.is_some_and(|named| named != host) {
            continue;
        }
        let name = format!("{period} budget");
        if checked.level() == Level::Unknown {
            let detail = format!("UNKNOWN in {host}. {}", checked.action());
            checks.push(&name, Health::Problem, detail);
        } else {
            checks.push(&name, Health::Ok, format!("its spend in {host} is known"));
        }
    }
}

fn check_templates(checks: &mut Checks, env: &Environment, settings: &Settings, workspace: &Path) {
    let lookup = Lookup::new(env, settings, Some(workspace));
    let (count, flaws) = templates::check(env, settings, &lookup);
    for flaw in &flaws {
        let detail = format!("{flaw}; until you fix or delete it, the built-in is used");
        checks.push("templates", Health::Problem, detail);
    }
    if flaws.is_empty() {
        checks.push("templates", Health::Ok, format!("{count} of your own"));
    }
    if has_untrusted_templates(settings, workspace) {
        let detail = format!(
            "those in {} are not trusted yet, so they are not used; read them, then run \
             `cursor-usage templates trust` in that project",
            short_path(env, &workspace.join(PROJECT_FOLDER))
        );
        checks.push("project templates", Health::Warning, detail);
    }
}

fn check_crash(checks: &mut Checks, env: &Environment) {
    let Some(crash) = Crash::load(env) else {
        return;
    };
    if crash.version == VERSION && within(crash.at, env.now, CRASH_SECONDS) {
        let detail = format!(
            "version {VERSION} crashed {} at {}, and that event went unanswered. This is a fault \
             of ours: please report it, then delete {}",
            ago(crash.at, env.now),
            crash.place,
            short_path(env, &env.file(Crash::FILE))
        );
        checks.push("hook", Health::Problem, detail);
    }
}
