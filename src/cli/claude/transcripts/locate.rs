//! Finds transcripts: all of them, a project's newest, or those of one session.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cursor_usage::sys::environment::Environment;
use walkdir::WalkDir;

use super::Transcript;

/// Claude Code cuts a longer folder name here and adds a hash.
const NAME_LIMIT: usize = 200;

#[derive(Default)]
pub struct Listing {
    pub transcripts: Vec<Transcript>,
    /// Files and folders that could not be read, each with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
    pub is_everything: bool,
}

/// The `projects` folders that may hold transcripts.
pub fn roots(env: &Environment) -> Vec<PathBuf> {
    let homes = match env.path_variable("CLAUDE_CONFIG_DIR") {
        Some(folder) if folder.exists() => vec![folder],
        Some(list) => {
            let list = list.to_string_lossy();
            let parts = list
                .split(',')
                .map(str::trim)
                .filter(|part| !part.is_empty());
            parts.map(|part| env.expand_home(Path::new(part))).collect()
        }
        None => {
            let config = env
                .path_variable("XDG_CONFIG_HOME")
                .unwrap_or(env.home.join(".config"));
            vec![env.home.join(".claude"), config.join("claude")]
        }
    };
    homes
        .iter()
        .map(|home| resolved(&home.join("projects")))
        .collect()
}

/// One spelling for each file, so that the ledger knows it again.
pub fn resolved(path: &Path) -> PathBuf {
    // On Windows `canonicalize` gives a `\\?\` path, which Claude Code never sees.
    let resolved = if cfg!(unix) {
        path.canonicalize().ok()
    } else {
        None
    };
    resolved
        .or_else(|| std::path::absolute(path).ok())
        .unwrap_or_else(|| path.to_owned())
}

pub fn all(env: &Environment) -> Listing {
    let mut listing = Listing {
        is_everything: true,
        ..Listing::default()
    };
    let mut seen = HashSet::new();
    for root in roots(env)
        .iter()
        .filter(|root| seen.insert(root.to_path_buf()))
    {
        listing.walk(root, usize::MAX, |_| true);
    }
    listing
}

/// The main transcript, its subagents', and those beside it that bear on what it owns.
pub fn session(main: &Transcript) -> Listing {
    let mut listing = Listing::default();
    let agents = main.path.with_extension("");
    if agents != main.path {
        listing.walk(&agents, usize::MAX, |_| true);
    }
    if let Some(folder) = main.path.parent() {
        // Claude Code 2.0 put agent files here, and its forks copied history without a mark.
        let in_project = folder
            .parent()
            .is_some_and(|root| root.ends_with("projects"));
        listing.walk(folder, 1, |other| {
            other.path != main.path
                && (is_agent(other) || in_project && other.born() <= main.born())
        });
    }
    listing.transcripts.push(main.clone());
    listing
}

/// The folders of the project that `directory` is in: its own, else the nearest parent's.
pub fn project_folders(env: &Environment, directory: &Path) -> Vec<PathBuf> {
    let roots = roots(env);
    let named = |name: &str| {
        roots
            .iter()
            .filter_map(|root| find_folder(root, name))
            .collect()
    };
    let chosen = env
        .variable("CLAUDE_CONFIG_DIR")
        .and(env.variable("CLAUDE_CODE_PROJECT_DIR_NAME"));
    let spellings = [resolved(directory), directory.components().collect()];
    let mut places: Vec<_> = spellings[0].ancestors().collect();
    places.insert(1, &spellings[1]);
    places.extend(spellings[1].ancestors().skip(1));
    // A session started in the home folder, or above it, is not every project's session.
    let is_project =
        |place: &&Path| !env.home.starts_with(place) || spellings.iter().any(|own| own == place);
    let names = places
        .into_iter()
        .filter(is_project)
        .map(|place| folder_name(&place.to_string_lossy()));
    let mut found = chosen
        .map(String::from)
        .into_iter()
        .chain(names)
        .map(|name| named(&name));
    found
        .find(|folders: &Vec<_>| !folders.is_empty())
        .unwrap_or_default()
}

/// The main transcript that was written last.
pub fn newest(folders: &[PathBuf]) -> Option<Transcript> {
    let mut listing = Listing::default();
    folders
        .iter()
        .for_each(|folder| listing.walk(folder, 1, |file| !is_agent(file)));
    listing
        .transcripts
        .into_iter()
        .max_by_key(|file| file.metadata.modified().ok())
}

/// The main transcript of the session with this id, in any project.
pub fn by_id(env: &Environment, id: &str) -> Option<Transcript> {
    let mut projects = roots(env)
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten();
    projects.find_map(|project| Transcript::at(&project.path().join(format!("{id}.jsonl"))).ok())
}

fn is_jsonl(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "jsonl")
}

fn is_agent(transcript: &Transcript) -> bool {
    transcript
        .path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"))
}

fn folder_name(directory: &str) -> String {
    let units = || directory.encode_utf16();
    let letter = |unit| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii_alphanumeric)
            .unwrap_or(b'-')
    };
    let name: String = units().map(|unit| char::from(letter(unit))).collect();
    if name.len() <= NAME_LIMIT {
        return name;
    }
    let hash = units().fold(0i32, |hash, unit| {
        hash.wrapping_mul(31).wrapping_add(unit.into())
    });
    let rests = std::iter::successors(Some(hash.unsigned_abs()), |n| (*n >= 36).then_some(n / 36));
    let digits: Vec<_> = rests
        .filter_map(|rest| char::from_digit(rest % 36, 36))
        .collect();
    format!(
        "{}-{}",
        &name[..NAME_LIMIT],
        String::from_iter(digits.iter().rev())
    )
}

fn find_folder(root: &Path, name: &str) -> Option<PathBuf> {
    let exact = root.join(name);
    if exact.is_dir() {
        return Some(exact);
    }
    // The hash may differ between releases of Claude Code.
    let stem = name.get(..=NAME_LIMIT)?;
    let folders = fs::read_dir(root).ok()?.flatten();
    let mut alike = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with(stem));
    alike
        .next()
        .filter(|_| alike.next().is_none())
        .map(|folder| folder.path())
}

impl Listing {
    fn walk(&mut self, folder: &Path, depth: usize, wanted: impl Fn(&Transcript) -> bool) {
        for entry in WalkDir::new(folder)
            .min_depth(1)
            .max_depth(depth)
            .follow_links(true)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || !is_jsonl(entry.path()) => {}
                // On Windows the walk's own metadata lags behind a file that is being written.
                Ok(entry) => match Transcript::at(entry.path()) {
                    Ok(transcript) => self.transcripts.extend(Some(transcript).filter(&wanted)),
                    Err(cause) => self.fail(entry.path(), &cause),
                },
                // A loop of links has no cause, and leads only to what has been seen.
                Err(error) => {
                    if let Some((path, cause)) = error.path().zip(error.io_error()) {
                        self.fail(path, cause);
                    }
                }
            }
        }
    }

    /// What is simply not there is no fault, unless a link promised a transcript.
    fn fail(&mut self, path: &Path, cause: &io::Error) {
        if cause.kind() != ErrorKind::NotFound || path.is_symlink() && is_jsonl(path) {
            self.unreadable.push((path.to_owned(), cause.to_string()));
        }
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
