//! Copies a record into a project's AgentDB through ruflo's own command, which owns that
//! database's locking, encryption and search index.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::paths::Lock;
use cursor_usage::sys::{files, jsonc};
use serde_json::Value;

use super::Record;
use crate::sys::subprocess::{self, Finished};

const PACKAGE: &str = "@claude-flow/cli@3.42.5";
/// Long enough for npx to download ruflo the first time.
const TIMEOUT: Duration = Duration::from_secs(300);

/// A folder in which ruflo finds a database.
pub struct AgentDb {
    folder: PathBuf,
}

pub struct Ruflo {
    program: PathBuf,
    arguments: &'static [&'static str],
}

impl Ruflo {
    pub fn on_path(env: &Environment) -> Option<Self> {
        let program = find_program(env, "ruflo").or_else(|| find_program(env, "claude-flow"))?;
        Some(Self {
            program,
            arguments: &[],
        })
    }

    /// May download and run a package, so it is only for a command that the user typed.
    pub fn on_path_or_npx(env: &Environment) -> Result<Self> {
        let npx = || {
            Some(Self {
                program: find_program(env, "npx")?,
                arguments: &["-y", PACKAGE],
            })
        };
        Self::on_path(env).or_else(npx).with_context(|| {
            format!(
                "could not find ruflo, claude-flow or npx on PATH to reach AgentDB; \
                 run `npm install -g {PACKAGE}`"
            )
        })
    }
}

fn find_program(env: &Environment, name: &str) -> Option<PathBuf> {
    // A relative entry of PATH would run whatever a project has put there.
    which::which_in_global(name, env.variable("PATH"))
        .ok()?
        .find(|path| path.is_absolute())
}

impl AgentDb {
    /// The one in `CLAUDE_FLOW_CWD` if that is set, else in the first of these folders to have one.
    pub fn find<'a>(
        env: &Environment,
        folders: impl IntoIterator<Item = &'a Path>,
    ) -> Option<Self> {
        let folders = match env.path_variable("CLAUDE_FLOW_CWD") {
            Some(folder) => vec![folder],
            None => folders.into_iter().map(Path::to_owned).collect(),
        };
        let has_one =
            |folder: &PathBuf| folder.is_dir() && folder.join(database(env, folder)).is_file();
        folders
            .into_iter()
            .find(has_one)
            .map(|folder| Self { folder })
    }

    pub fn store(
        &self,
        env: &Environment,
        ruflo: &Ruflo,
        namespace: &str,
        record: &Record,
    ) -> Result<()> {
        let key = record.key();
        let place = ["--namespace", namespace, "--key", &key];
        self.store_and_check(env, ruflo, &place, &serde_json::to_string(record)?)
            .with_context(|| {
                let folder = self.folder.display();
                format!("could not store {key} in the AgentDB of {folder}")
            })
    }

    /// Reads the record back, because ruflo can report success and store nothing.
    fn store_and_check(
        &self,
        env: &Environment,
        ruflo: &Ruflo,
        place: &[&str],
        json: &str,
    ) -> Result<()> {
        const LOST: &str = "ruflo reported success, but the record did not come back; \
                            if its native SQLite module is not installed, \
                            set CLAUDE_FLOW_DISABLE_BRIDGE=1";
        // A rival's record must not arrive between this one and its check.
        let _lock = files::lock(env, Lock::AgentDb, TIMEOUT)?;
        let value = argument(json, env.platform);
        let store = [&["store"], place, &["--value", &value, "--upsert"]].concat();
        let retrieve = [&["retrieve"], place, &["--value-only"]].concat();
        self.run(ruflo, &store)?;
        let found = self.run(ruflo, &retrieve).context(LOST)?;

        let sent: Value = serde_json::from_str(json)?;
        let is_sent =
            |text: &str| serde_json::from_str(text).is_ok_and(|value: Value| value == sent);
        ensure!(is_sent(&found) || found.lines().any(is_sent), LOST);
        Ok(())
    }

    /// The output of `ruflo memory ...`.
    fn run(&self, ruflo: &Ruflo, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(&ruflo.program);
        command
            .args(ruflo.arguments)
            .arg("memory")
            .args(arguments)
            .current_dir(&self.folder);
        command
            .env("RUFLO_DAEMON_AUTOSTART", "0")
            .env("CLAUDE_FLOW_AUTO_UPDATE", "false");
        // ruflo reads this one too, and a relative one would now mean another folder.
        command.env_remove("CLAUDE_FLOW_CWD");
        let program = ruflo.program.display();
        let Finished {
            status,
            stdout,
            stderr,
        } = subprocess::run(&mut command, b"", TIMEOUT)?.with_context(|| {
            format!("{program} did not answer in {} seconds", TIMEOUT.as_secs())
        })?;
        let [output, errors] =
            [stdout, stderr].map(|text| anstream::adapter::strip_str(&text).to_string());
        if !status.success() {
            let said = output + "\n" + &errors;
            let last = said
                .lines()
                .map(str::trim)
                .rfind(|line| !line.is_empty())
                .unwrap_or("no message");
            bail!("{program} failed ({status}): {last:.300}");
        }
        Ok(output)
    }
}

/// Where ruflo looks for its database, from the folder that it runs in.
fn database(env: &Environment, folder: &Path) -> PathBuf {
    let configured = |name: &str| {
        let config = jsonc::read_object(&folder.join(name)).ok()?;
        let memory = config.get("memory")?;
        ["persistPath", "path"]
            .iter()
            .find_map(|key| memory.get(key)?.as_str())
            .map(PathBuf::from)
    };
    env.path_variable("CLAUDE_FLOW_DB_PATH").unwrap_or_else(|| {
        let place = env.path_variable("CLAUDE_FLOW_MEMORY_PATH");
        let configs = ["claude-flow.config.json", ".claude-flow/config.json"];
        let place = place.or_else(|| configs.into_iter().find_map(configured));
        place.unwrap_or_else(|| ".swarm".into()).join("memory.db")
    })
}

/// On Windows ruflo is a batch file, so spell out whatever `cmd` would act on or recode.
fn argument(json: &str, platform: Platform) -> String {
    if platform != Platform::Windows {
        return json.into();
    }
    // Backslashes come in escapes, and the other characters only inside strings.
    let json = json.replace(r"\\", r"\u005c").replace(r#"\""#, r"\u0022");
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() && !b" %!^&|<>()".contains(&byte) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_reaches_a_batch_file_with_nothing_for_cmd_to_act_on() {
        let record = serde_json::json!({"cwd": r#"C:\R&D "100%" (Zoë😀)\"#, "n": 1});
        let spelled = argument(&record.to_string(), Platform::Windows);
        assert!(
            spelled.is_ascii() && !spelled.contains(['&', '%', ' ', '(']),
            "{spelled}"
        );
        assert!(!spelled.contains(r#"\""#), "{spelled}");
        assert_eq!(serde_json::from_str::<Value>(&spelled).unwrap(), record);
    }
}
