//! Looking for a newer release, and moving to it.

mod origin;
mod pair;
mod release;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use cursor_usage::settings::Settings;
use cursor_usage::state::release::ReleaseCheck;
use cursor_usage::sys::clock::{DAY, within};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, CacheFile};
use cursor_usage::sys::paths::Lock;
use cursor_usage::sys::programs::{CLI, VERSION};
use semver::Version;
use serde_json::{Value, json};

pub use self::origin::Installation;
use self::pair::Pair;
use self::release::Release;
use super::install::follow_budgets;
use crate::sys::subprocess;

/// Longer than the daily check, or replacing the programs, takes.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// "Up to date" and "could not check" are different answers.
pub enum Finding {
    UpToDate,
    Newer { release: Release, dismissed: bool },
    Unknown(String),
}

/// Looks now, and records the attempt so that the background does not repeat it today.
pub fn check(env: &Environment) -> Finding {
    let latest = Release::latest(env);
    let mut record = ReleaseCheck::load(env).unwrap_or_default();
    if record.checked_by != VERSION {
        record.newer = None;
    }
    let finding = match latest {
        Err(error) => Finding::Unknown(format!("{error:#}")),
        Ok(release) if Version::parse(VERSION).is_ok_and(|own| own >= release.version) => {
            record.newer = None;
            Finding::UpToDate
        }
        Ok(release) => {
            record.newer = Some(release.version.to_string());
            let skipped = record
                .dismissed
                .as_deref()
                .and_then(|text| Version::parse(text).ok());
            let dismissed = skipped.is_some_and(|skipped| skipped >= release.version);
            if dismissed {
                record.newer = record.dismissed.clone();
            }
            Finding::Newer { release, dismissed }
        }
    };
    let _ = ReleaseCheck {
        checked_by: VERSION.into(),
        last_checked_at: env.now,
        ..record
    }
    .save(env);
    finding
}

pub fn is_due(env: &Environment, settings: &Settings) -> bool {
    settings.update_check
        && ReleaseCheck::load(env).is_none_or(|last| !within(last.last_checked_at, env.now, DAY))
}

/// The background's part: at most once a day, and silent whatever happens.
pub fn check_if_due(env: &Environment, settings: &Settings) {
    let Ok(_lock) = files::lock(env, Lock::Update, Duration::ZERO) else {
        return;
    };
    finish_an_earlier_update(env);
    if is_due(env, settings) {
        check(env);
        if let Ok(folder) = origin::folder() {
            pair::sweep(&folder);
        }
    }
}

/// The `update` of 0.1.0 replaces the programs and nothing else. So the first time that a new
/// release runs in the background, it brings its own hook entries up to date.
fn finish_an_earlier_update(env: &Environment) {
    let Some(record) = ReleaseCheck::load(env).filter(|last| last.checked_by != VERSION) else {
        return;
    };
    if matches!(Installation::of_this_copy(), Installation::Release) {
        // `doctor` reports entries that could not be changed.
        let _ = follow_budgets(env);
        let done = ReleaseCheck {
            checked_by: VERSION.into(),
            newer: None,
            ..record
        };
        let _ = done.save(env);
    }
}

/// The programs that an update has put in place.
pub struct Installed {
    pub version: String,
    folder: PathBuf,
}

/// Replaces both programs with the release's.
pub fn install(env: &Environment, release: &Release) -> Result<Installed> {
    let replace = || -> Result<Installed> {
        let pair = release.download()?;
        let _lock = files::lock(env, Lock::Update, LOCK_TIMEOUT)?;
        let folder = origin::folder()?;
        let version = pair.place(&folder)?;
        Ok(Installed { version, folder })
    };
    let wanted = &release.version;
    replace().with_context(|| format!("could not update to {wanted}, so {VERSION} stays"))
}

impl Installed {
    /// Has the new program update the hook entries, since only it knows its events. Gives the
    /// sentences that it printed.
    pub fn update_entries(&self) -> Result<Vec<String>> {
        let mut program = Command::new(pair::program(&self.folder, CLI));
        program.args(["update", "--entries"]);
        let said = subprocess::output(&mut program, b"", pair::START_LIMIT)?;
        let sentences = said.lines().filter(|line| !line.is_empty());
        Ok(sentences.map(String::from).collect())
    }
}

/// The installers' step: copies this program and its hook, and gives their version.
pub fn copy_to(env: &Environment, folder: &Path, released: bool) -> Result<String> {
    let pair = Pair::read(&origin::folder()?)?;
    let _lock = files::lock(env, Lock::Update, LOCK_TIMEOUT)?;
    let version = pair.place(folder)?;
    origin::mark(folder, released)?;
    Ok(version)
}

/// Gives a sentence for the user, and the version that will no longer be offered.
pub fn dismiss(env: &Environment) -> Result<(String, Option<String>)> {
    let record = ReleaseCheck::load(env).unwrap_or_default();
    let newer = record
        .newer
        .clone()
        .filter(|_| record.checked_by == VERSION);
    let Some(version) = &newer else {
        let message = "No newer version is known, so there is nothing to dismiss.";
        return Ok((message.into(), None));
    };
    let message = format!("Version {version} is dismissed. A newer one will be offered.");
    let dismissed = ReleaseCheck {
        dismissed: newer.clone(),
        ..record
    };
    dismissed.save(env)?;
    Ok((message, newer))
}

impl Finding {
    pub fn describe(&self) -> String {
        match self {
            Self::UpToDate => format!("cursor-usage {VERSION} is up to date."),
            Self::Unknown(cause) => format!("Could not check for updates: {cause}."),
            Self::Newer { release, dismissed } => format!(
                "cursor-usage {} is out{}; this is {VERSION}. {}",
                release.version,
                if *dismissed { " (dismissed)" } else { "" },
                Installation::of_this_copy().next_step()
            ),
        }
    }

    /// With the keys of cursor-usage-optimizer's `check_update`.
    pub fn to_json(&self) -> Value {
        let installation = Installation::of_this_copy();
        let mut json = json!({
            "checked": !matches!(self, Self::Unknown(_)),
            "available": matches!(self, Self::Newer { dismissed: false, .. }),
            "mode": installation.key(),
            "local": VERSION,
            "aheadBy": null,
            "repoDir": installation.checkout(),
            "howToUpdate": installation.next_step(),
        });
        match self {
            Self::UpToDate => json["latest"] = VERSION.into(),
            Self::Unknown(cause) => json["error"] = cause.as_str().into(),
            Self::Newer { release, dismissed } => {
                json["latest"] = release.version.to_string().into();
                json["dismissed"] = (*dismissed).into();
            }
        }
        json
    }
}
