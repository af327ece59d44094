//! Finding the newest release, and downloading its programs.

use std::env::consts::{ARCH, EXE_SUFFIX};
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cursor_usage::sys::environment::{Environment, Platform};
use semver::Version;
use serde_json::Value;
use sha2::{Digest, Sha256};
use ureq::http::Response;
use ureq::{Body, ResponseExt};

use super::origin::{self, Installation};
use super::pair::Pair;
use crate::sys::{http, subprocess};

const TIME_LIMIT: Duration = Duration::from_secs(6);
const DOWNLOAD_TIME_LIMIT: Duration = Duration::from_secs(600);
const PROGRAM_LIMIT: u64 = 256 << 20;
const NO_SOURCE: &str =
    "this build does not know where releases are published; set CURSOR_USAGE_UPDATE_URL";

pub struct Release {
    pub version: Version,
    assets: Value,
}

impl Release {
    pub fn latest(env: &Environment) -> Result<Self> {
        if let Some(url) = env.variable("CURSOR_USAGE_UPDATE_URL") {
            return published(url);
        }
        match (
            Installation::of_this_copy().checkout(),
            origin::repository(),
        ) {
            (Some(folder), _) => newest_tag(folder.as_ref()),
            (_, Some(name)) => published(&format!(
                "https://api.github.com/repos/{name}/releases/latest"
            )),
            _ => bail!(NO_SOURCE),
        }
    }

    /// Both programs for this machine, from an archive that matches its checksum.
    pub fn download(&self) -> Result<Pair> {
        let system = match Platform::CURRENT {
            Platform::Linux => "unknown-linux-musl",
            Platform::MacOs => "apple-darwin",
            Platform::Windows => "pc-windows-msvc",
        };
        let name = format!("cursor-usage-{ARCH}-{system}.tar.gz");
        let checksum = self.asset(&format!("{name}.sha256"))?;
        let archive = self.asset(&name)?;
        let actual: String = Sha256::digest(&archive)
            .iter()
            .map(|b| format!("{b:02x}"))
            .collect();
        ensure!(
            checksum
                .get(..actual.len())
                .is_some_and(|c| c.eq_ignore_ascii_case(actual.as_bytes())),
            "{name} does not match its SHA-256 checksum; try again later"
        );
        Pair::gather(|program| unpack(&archive, &format!("{program}{EXE_SUFFIX}")))
            .with_context(|| format!("could not unpack {name}"))
    }

    fn asset(&self, name: &str) -> Result<Vec<u8>> {
        let asset = self
            .assets
            .as_array()
            .into_iter()
            .flatten()
            .find(|a| a["name"] == name);
        let url = asset.and_then(|asset| asset["browser_download_url"].as_str());
        let url = url.with_context(|| format!("the release has no {name}"))?;
        get(url, DOWNLOAD_TIME_LIMIT).with_context(|| format!("could not download {name}"))
    }
}

/// Into memory, so that no name in the archive decides where anything is written.
fn unpack(archive: &[u8], name: &str) -> Result<Vec<u8>> {
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        ensure!(
            entry.size() <= PROGRAM_LIMIT,
            "it holds a file over {} MB",
            PROGRAM_LIMIT >> 20
        );
        if entry.path()?.ends_with(name) && entry.header().entry_type().is_file() {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
    }
    bail!("it holds no {name}")
}

/// Follows redirects, as GitHub's downloads need, which is safe since no credential is sent.
fn get(url: &str, time_limit: Duration) -> Result<Vec<u8>> {
    const INSECURE: &str = "releases are fetched over https only, or from this machine";
    let secure = |url: &str| url.starts_with("https://") || http::is_loopback(url);
    ensure!(secure(url), INSECURE);
    let config = http::config(url, time_limit).https_only(!http::is_loopback(url));
    let agent = config.max_redirects(5).build().new_agent();
    let mut reply = agent
        .get(url)
        .call()
        .context("the release server did not answer")?;
    ensure!(secure(&reply.get_uri().to_string()), INSECURE);
    ensure!(
        !is_rate_limited(&reply),
        "GitHub's rate limit is used up for your network, which others may share; try again in \
         an hour"
    );
    ensure!(
        reply.status() == 200,
        "the release server answered HTTP {}",
        reply.status().as_u16()
    );
    Ok(http::body(&mut reply, http::REPLY_LIMIT)?)
}

/// GitHub answers 403 or 429 then, and says why only in a header.
fn is_rate_limited(reply: &Response<Body>) -> bool {
    let remaining = reply.headers().get("x-ratelimit-remaining");
    let is_used_up = remaining.is_some_and(|count| count == "0");
    matches!(reply.status().as_u16(), 403 | 429) && is_used_up
}

fn published(url: &str) -> Result<Release> {
    let release: Value = serde_json::from_slice(&get(url, TIME_LIMIT)?).unwrap_or_default();
    let version = release["tag_name"].as_str().and_then(version);
    let version = version.context("the release server named no version")?;
    Ok(Release {
        version,
        assets: release["assets"].clone(),
    })
}

fn newest_tag(checkout: &Path) -> Result<Release> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        // A check in the background must never ask for a password.
        git.env("GIT_TERMINAL_PROMPT", "0")
            .env("GCM_INTERACTIVE", "never");
        git.env("SSH_ASKPASS", "false")
            .env("SSH_ASKPASS_REQUIRE", "force");
        subprocess::output(git.arg("-C").arg(checkout).args(arguments), b"", TIME_LIMIT)
    };
    git(&["remote", "get-url", "origin"])
        .ok()
        .context(NO_SOURCE)?;
    // Git's own words are left out, since they can quote a remote's password.
    let listed = git(&["ls-remote", "--tags", "--refs", "origin"]).ok();
    let listed = listed.context("git could not list the tags of the checkout's origin")?;
    let tags = listed
        .lines()
        .filter_map(|line| version(line.split_once("refs/tags/")?.1));
    let newest = tags.filter(|version| version.pre.is_empty()).max();
    let version = newest.context("the checkout's origin has no release tag")?;
    Ok(Release {
        version,
        assets: Value::Null,
    })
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
        shell
            .args(["-c", script])
            .current_dir(&scratch)
            .env_clear()
            .env("HOME", scratch.path());
        assert!(shell.status().unwrap().success());

        assert_eq!(
            newest_tag(&scratch.path().join("clone")).unwrap().version,
            Version::new(0, 10, 0)
        );
        assert_eq!(
            newest_tag(&scratch.path().join("origin"))
                .err()
                .unwrap()
                .to_string(),
            NO_SOURCE
        );
    }
}
