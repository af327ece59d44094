//! Where this copy came from, which is where its updates come from.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cursor_usage::environment::Environment;
use semver::Version;
use serde_json::Value;

use crate::{http, subprocess};

/// `owner/name` on GitHub, given by the release workflow.
const REPOSITORY: Option<&str> = option_env!("CURSOR_USAGE_REPOSITORY");
const TIME_LIMIT: Duration = Duration::from_secs(6);

pub struct Release {
    pub version: Version,
}

pub enum Installation {
    Release,
    Checkout(&'static str),
    CargoGit,
    Cargo,
}

impl Installation {
    pub fn of_this_copy() -> Self {
        let source = env!("CARGO_MANIFEST_DIR");
        let inside = |folder: &str| Path::new(source).iter().any(|part| part == folder);
        match REPOSITORY {
            Some(_) => Self::Release,
            None if inside("git") && inside("checkouts") => Self::CargoGit,
            None if Path::new(source).join(".git").exists() => Self::Checkout(source),
            None => Self::Cargo,
        }
    }

    pub fn key(&self) -> &'static str {
        match self {
            Self::Release => "release",
            Self::Checkout(_) => "git",
            Self::CargoGit | Self::Cargo => "cargo",
        }
    }

    pub fn checkout(&self) -> Option<&'static str> {
        if let Self::Checkout(folder) = self { Some(folder) } else { None }
    }

    pub fn next_step(&self) -> String {
        let installer =
            if cfg!(windows) { r"installers\install.ps1" } else { "sh installers/install.sh" };
        match self {
            Self::Release => "Run `cursor-usage update`.".into(),
            Self::Checkout(folder) => {
                format!("In {folder}, run `git pull` and then `{installer}`.")
            }
            Self::CargoGit => "Run the same `cargo install --git` again.".into(),
            Self::Cargo => "Run the same `cargo install` again, from the new version.".into(),
        }
    }
}

pub fn latest_release(env: &Environment) -> Result<Release> {
    let published =
        REPOSITORY.map(|name| format!("https://api.github.com/repos/{name}/releases/latest"));
    match (
        env.variable("CURSOR_USAGE_UPDATE_URL").or(published.as_deref()),
        Installation::of_this_copy(),
    ) {
        (Some(url), _) => published_release(url),
        (None, Installation::Checkout(folder)) => newest_tag(folder.as_ref()),
        (None, _) => bail!(NO_SOURCE),
    }
}

const NO_SOURCE: &str =
    "this build does not know where releases are published; set CURSOR_USAGE_UPDATE_URL";

fn published_release(url: &str) -> Result<Release> {
    let agent = http::config(url, TIME_LIMIT).max_redirects(5).build().new_agent();
    let mut reply = agent.get(url).call().context("the release server did not answer")?;
    ensure!(reply.status() == 200, "the release server answered HTTP {}", reply.status().as_u16());
    let release: Value =
        serde_json::from_slice(&http::body(&mut reply, http::REPLY_LIMIT)?).unwrap_or_default();
    let version = release["tag_name"].as_str().and_then(version);
    Ok(Release { version: version.context("the release server named no version")? })
}

fn newest_tag(checkout: &Path) -> Result<Release> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        // A check in the background must never ask for a password.
        git.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
        git.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
        subprocess::output(git.arg("-C").arg(checkout).args(arguments), b"", TIME_LIMIT)
    };
    git(&["remote", "get-url", "origin"]).ok().context(NO_SOURCE)?;
    // Git's own words are left out, since they can quote a remote's password.
    let listed = git(&["ls-remote", "--tags", "--refs", "origin"]).ok();
    let listed = listed.context("git could not list the tags of the checkout's origin")?;
    let tags = listed.lines().filter_map(|line| version(line.split_once("refs/tags/")?.1));
    let newest = tags.filter(|version| version.pre.is_empty()).max();
    Ok(Release { version: newest.context("the checkout's origin has no release tag")? })
}

fn version(tag: &str) -> Option<Version> {
    Version::parse(tag.trim().trim_start_matches(['v', 'V'])).ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_checkout_compares_with_the_tags_of_its_origin() {
        let scratch = tempfile::tempdir().unwrap();
        let script = "git init -q origin && cd origin && git -c user.name=a -c user.email=a@example.com \
            commit -q --allow-empty -m x && git clone -q . ../clone \
            && for tag in v0.9.0 v0.10.0 v1.0.0-rc.1 nightly; do git tag $tag; done";
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(&scratch).env_clear().env("HOME", scratch.path());
        assert!(shell.status().unwrap().success());

        assert_eq!(
            newest_tag(&scratch.path().join("clone")).unwrap().version,
            Version::new(0, 10, 0)
        );
        assert_eq!(
            newest_tag(&scratch.path().join("origin")).err().unwrap().to_string(),
            NO_SOURCE
        );
    }
}
