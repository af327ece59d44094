//! The folder in which Claude Code keeps the transcripts of a project.

use std::fs;
use std::path::{Path, PathBuf};

use cursor_usage::sys::environment::Environment;

use super::locate::roots;
use super::transcript::resolved;

/// Claude Code cuts a longer folder name here and adds a hash.
const NAME_LIMIT: usize = 200;

/// The folders of the project that `directory` is in: its own, else the nearest parent's.
pub fn project_folders(env: &Environment, directory: &Path) -> Vec<PathBuf> {
    let roots = roots(env);
    for name in possible_names(env, directory) {
        let found = roots.iter().filter_map(|root| find_folder(root, &name));
        let found: Vec<_> = found.collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// The names that the project's folder may have, the likeliest first.
fn possible_names(env: &Environment, directory: &Path) -> Vec<String> {
    let mut names = Vec::new();
    if env.variable("CLAUDE_CONFIG_DIR").is_some() {
        names.extend(
            env.variable("CLAUDE_CODE_PROJECT_DIR_NAME")
                .map(String::from),
        );
    }
    let spellings = [resolved(directory), directory.components().collect()];
    let parents = spellings
        .iter()
        .flat_map(|spelling| spelling.ancestors().skip(1))
        // A session started in the home folder, or above it, is not every project's session.
        .filter(|parent| !env.home.starts_with(parent));
    let places = spellings.iter().map(PathBuf::as_path).chain(parents);
    names.extend(places.map(|place| folder_name(&place.to_string_lossy())));
    names
}

/// A directory's path, with a hyphen for each UTF-16 unit that is no ASCII letter or digit.
fn folder_name(directory: &str) -> String {
    let letter = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    let name: String = directory.encode_utf16().map(letter).collect();
    if name.len() <= NAME_LIMIT {
        return name;
    }
    let hash = directory.encode_utf16().fold(0i32, |hash, unit| {
        hash.wrapping_mul(31).wrapping_add(unit.into())
    });
    format!("{}-{}", &name[..NAME_LIMIT], base_36(hash.unsigned_abs()))
}

fn base_36(number: u32) -> String {
    let mut digits = match number / 36 {
        0 => String::new(),
        rest => base_36(rest),
    };
    digits.extend(char::from_digit(number % 36, 36));
    digits
}

fn find_folder(root: &Path, name: &str) -> Option<PathBuf> {
    let exact = root.join(name);
    if exact.is_dir() {
        return Some(exact);
    }
    // The hash may differ between releases of Claude Code, so take the one folder that starts alike.
    let start = name.get(..=NAME_LIMIT)?;
    let folders = fs::read_dir(root).ok()?.flatten();
    let alike = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with(start));
    match &alike.collect::<Vec<_>>()[..] {
        [only] => Some(only.path()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_named_as_claude_code_names_them() {
        assert_eq!(folder_name("/w/my_app.v2 é"), "-w-my-app-v2--");
        assert_eq!(folder_name("/w/项目😀x"), "-w-----x");
        assert_eq!(
            folder_name(r"C:\Users\john doe\my.project"),
            "C--Users-john-doe-my-project"
        );
        let long = folder_name(&format!("/home/dev/{}", "a".repeat(200)));
        assert_eq!(long, format!("-home-dev-{}-dma8kl", "a".repeat(190)));
    }
}
