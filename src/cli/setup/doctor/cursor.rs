//! The checks that only Cursor needs.

use anyhow::Result;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;

use super::{Checks, Health, hooks};
use crate::refresh::plan::{self, Freshness};
use crate::setup::install::{Target, cursor};
use crate::sys::paths::short_path;

const RULE: &str = "Cursor rule";

pub fn check_plan(checks: &mut Checks, env: &Environment) {
    checks.add("Cursor usage", read_plan(env));
}

fn read_plan(env: &Environment) -> Result<String> {
    let current = plan::current(env, Freshness::Now)?;
    if let Some(failure) = &current.cache.failure {
        return Err(failure.clone().into());
    }
    let source = current.credential()?.source.describe();
    Ok(format!("read through {source}"))
}

pub fn check_files(checks: &mut Checks, target: &Target) {
    let rule = cursor::rule_file(target);
    if target.project.is_some() {
        return checks.own_file(RULE, target, &rule);
    }
    let unsent = cursor::unsent_rule_file(target.env);
    let is_enterprise = Cache::load(target.env).is_some_and(|cache| cursor::is_enterprise(&cache));
    if unsent.exists() && !rule.exists() {
        let problem = format!(
            "{} is not sent to the agent",
            short_path(target.env, &unsent)
        );
        checks.needs_install(RULE, target, &problem);
    } else if is_enterprise && rule.exists() {
        checks.push(RULE, Health::Warning, cursor::PLUGINS_MAY_BE_OFF);
    } else {
        checks.own_file(RULE, target, &rule);
    }
    if let Ok(document) = cursor::cli_config(target.env).open() {
        hooks::check_status_line(checks, target, &document);
    }
}
