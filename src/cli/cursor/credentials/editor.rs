//! The editor's `state.vscdb`. It can be gigabytes and in use, so it is only ever queried in place.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cursor_usage::sys::environment::{Environment, Platform};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::Value;

use super::token::Secret;
use crate::sys::fields;

const DATABASE: &str = "Cursor/User/globalStorage/state.vscdb";
const PATH_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':');

#[derive(Default)]
pub struct Stored {
    pub token: Option<Secret>,
    pub team_id: Option<u64>,
}

/// Where the platform keeps applications' settings.
pub fn config_folder(env: &Environment) -> PathBuf {
    let moved = |name| env.path_variable(name).filter(|path| path.is_absolute());
    match env.platform {
        Platform::MacOs => env.home.join("Library/Application Support"),
        Platform::Windows => moved("APPDATA").unwrap_or_else(|| env.home.join("AppData/Roaming")),
        Platform::Linux => moved("XDG_CONFIG_HOME").unwrap_or_else(|| env.home.join(".config")),
    }
}

/// The usual place, or under WSL the Windows user's.
pub fn database(env: &Environment) -> PathBuf {
    let native = config_folder(env).join(DATABASE);
    if native.exists() || env.variable("WSL_DISTRO_NAME").is_none() {
        return native;
    }
    windows_app_data().map_or(native, |folder| folder.join(DATABASE))
}

fn windows_app_data() -> Option<PathBuf> {
    let ask = |program: &str, arguments: &[&str]| {
        let mut command = std::process::Command::new(program);
        let output = command
            .args(arguments)
            .stdin(std::process::Stdio::null())
            .output()
            .ok()?;
        output.status.success().then_some(output.stdout)
    };
    // /U answers in UTF-16, so that an accent in the user's name survives.
    let answer = ask("cmd.exe", &["/U", "/C", "echo %APPDATA%"])?;
    let folder = ask(
        "wslpath",
        &["-u", encoding_rs::UTF_16LE.decode(&answer).0.trim()],
    )?;
    Some(String::from_utf8(folder).ok()?.trim_end().into())
}

pub fn read(path: &Path) -> rusqlite::Result<Stored> {
    let slashed = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let root = if path.is_absolute() { "//" } else { "" };
    let drive = if path.is_absolute() && !slashed.starts_with('/') {
        "/"
    } else {
        ""
    };
    let uri = format!(
        "file:{root}{drive}{}?mode=ro",
        utf8_percent_encode(&slashed, PATH_ESCAPES)
    );
    // `immutable` needs no lock and creates no file, but cannot see a token still in the log. So it
    // comes first only when there is no log, and is otherwise the last resort.
    let immutable = format!("{uri}&immutable=1");
    let logged = ["-wal", "-journal"]
        .iter()
        .any(|log| Path::new(&format!("{slashed}{log}")).exists());
    query(if logged { &uri } else { &immutable })
        .or_else(|_| query(&uri))
        .or_else(|_| query(&immutable))
}

fn query(uri: &str) -> rusqlite::Result<Stored> {
    let database = Connection::open_with_flags(
        uri,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )?;
    database.busy_timeout(Duration::from_millis(250))?;
    let mut select = database.prepare("SELECT value FROM ItemTable WHERE key = ?")?;
    let mut item = |key: &str| {
        let value = select.query_row([key], |row| Ok(row.get_ref(0)?.as_bytes().ok().map(decode)));
        value
            .optional()
            .map(|value| value.flatten().filter(|text| !text.is_empty()))
    };
    let token = item("cursorAuth/accessToken")?.map(Secret::new);
    let team: Value = serde_json::from_str(&item("cursorAuth/cachedTeam")?.unwrap_or_default())
        .unwrap_or_default();
    let team_id = [&team["teamId"], &team["id"], &team["team"]["id"]]
        .into_iter()
        .find_map(fields::id);
    Ok(Stored { token, team_id })
}

/// Cursor stores these ASCII values as UTF-8 or as UTF-16 without a mark, sometimes in quotes.
fn decode(bytes: &[u8]) -> String {
    let encoding = if bytes.get(1) == Some(&0) {
        encoding_rs::UTF_16LE
    } else {
        encoding_rs::UTF_8
    };
    encoding.decode(bytes).0.trim().trim_matches('"').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_has_its_place() {
        let place = |platform, variables: &[(&str, &str)]| {
            let variables = variables
                .iter()
                .map(|(k, v)| (k.into(), v.into()))
                .collect();
            let env = Environment::new(platform, "/h".into(), variables, Default::default());
            config_folder(&env)
        };
        assert_eq!(
            place(Platform::MacOs, &[]),
            Path::new("/h/Library/Application Support")
        );
        assert_eq!(
            place(Platform::Windows, &[]),
            Path::new("/h/AppData/Roaming")
        );
        assert_eq!(
            place(Platform::Linux, &[("XDG_CONFIG_HOME", "near")]),
            Path::new("/h/.config")
        );
    }
}
