//! Finding and opening the editor's database, `state.vscdb`.
//!
//! It can be gigabytes and in use, so it is only read in place, and only by key.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use cursor_usage::settings::Layers;
use cursor_usage::sys::environment::{Environment, Platform};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use crate::sys::settings::STATE_DB;

const DATABASE: &str = "Cursor/User/globalStorage/state.vscdb";
const PATH_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':');

/// Where the platform keeps the settings of applications.
pub fn config_folder(env: &Environment) -> PathBuf {
    // On Windows, `dirs` obeys neither APPDATA nor a home that was moved with USERPROFILE.
    let app_data = match env.platform {
        Platform::Windows => env.path_variable("APPDATA"),
        Platform::Linux | Platform::MacOs => None,
    };
    let is_the_systems_home = dirs::home_dir().is_some_and(|home| home == env.home);
    app_data
        .filter(|folder| folder.is_absolute())
        .or_else(|| dirs::config_dir().filter(|_| is_the_systems_home))
        .unwrap_or_else(|| env.home.join("AppData/Roaming"))
}

/// The file that `CURSOR_STATE_DB` names, or else the usual one.
pub fn path(env: &Environment, layers: &Layers) -> PathBuf {
    match layers.variable(STATE_DB) {
        Some((path, _)) => env.expand_home(path.as_ref()),
        None => usual_path(env),
    }
}

/// Under WSL the editor runs on the Windows side, and its database is there too.
pub fn usual_path(env: &Environment) -> PathBuf {
    let native = config_folder(env).join(DATABASE);
    if native.exists() || env.variable("WSL_DISTRO_NAME").is_none() {
        return native;
    }
    windows_app_data().map_or(native, |folder| folder.join(DATABASE))
}

fn windows_app_data() -> Option<PathBuf> {
    // /U answers in UTF-16, so that an accent in the user's name survives.
    let answer = output_of("cmd.exe", &["/U", "/C", "echo %APPDATA%"])?;
    let (windows_path, ..) = encoding_rs::UTF_16LE.decode(&answer);
    let folder = output_of("wslpath", &["-u", windows_path.trim()])?;
    Some(String::from_utf8(folder).ok()?.trim_end().into())
}

fn output_of(program: &str, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut command = Command::new(program);
    let output = command.args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// Opens the database for reading, in the first way that works.
///
/// SQLite's `immutable` mode takes no lock and creates no file, but cannot see what is still in
/// the log. So it comes first when there is no log, and is otherwise the last resort.
pub fn open(path: &Path) -> rusqlite::Result<Connection> {
    let locking = format!("{}?mode=ro", file_address(path));
    let immutable = format!("{locking}&immutable=1");
    let has_log = ["-wal", "-journal"].iter().any(|ending| {
        let mut log = path.as_os_str().to_owned();
        log.push(ending);
        Path::new(&log).exists()
    });
    connect(if has_log { &locking } else { &immutable })
        .or_else(|_| connect(&locking))
        .or_else(|_| connect(&immutable))
}

fn file_address(path: &Path) -> String {
    let slashed = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = if !path.is_absolute() {
        "file:"
    } else if slashed.starts_with('/') {
        "file://"
    } else {
        // It starts with a drive letter.
        "file:///"
    };
    format!("{scheme}{}", utf8_percent_encode(&slashed, PATH_ESCAPES))
}

fn connect(address: &str) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = Connection::open_with_flags(address, flags)?;
    database.busy_timeout(Duration::from_millis(250))?;
    // A lock or damage shows only once something is read.
    database.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(database)
}

/// The text under a key, in one of the editor's tables of keys and values.
pub fn value(database: &Connection, table: &str, key: &str) -> rusqlite::Result<Option<String>> {
    let found = database
        .prepare_cached(&format!("SELECT value FROM {table} WHERE key = ?"))?
        .query_row([key], |row| Ok(text(row.get_ref("value")?)));
    Ok(found.optional()?.flatten())
}

/// Cursor stores text as UTF-8, or as UTF-16 without a mark, and sometimes in quotes.
pub fn text(value: ValueRef) -> Option<String> {
    let bytes = value.as_bytes().ok()?;
    let encoding = match bytes {
        [_, 0, ..] => encoding_rs::UTF_16LE,
        _ => encoding_rs::UTF_8,
    };
    let (text, ..) = encoding.decode(bytes);
    let text = text.trim().trim_matches('"');
    (!text.is_empty()).then(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_that_was_moved_never_leads_to_the_real_one() {
        let home = tempfile::tempdir().unwrap();
        let on_windows = |variables| {
            let now = Default::default();
            Environment::new(Platform::Windows, home.path().into(), variables, now)
        };
        let usual = home.path().join("AppData/Roaming");
        assert_eq!(config_folder(&on_windows(vec![])), usual);

        let moved = home.path().join("elsewhere");
        let variables = vec![("AppData".into(), moved.clone().into())];
        assert_eq!(config_folder(&on_windows(variables)), moved);
    }
}
