//! Finds transcripts: all of them, a project's newest, or those of one session.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cursor_usage::hosts::claude::config_folders;
use cursor_usage::sys::environment::Environment;

pub use super::listing::Listing;
pub use super::project_folder::project_folders;
pub use super::transcript::resolved;
use super::{Transcript, desktop};

/// The `projects` folder of each account in force.
pub fn roots(env: &Environment) -> Vec<PathBuf> {
    let accounts = config_folders(env).into_iter();
    accounts.map(|account| account.join("projects")).collect()
}

/// Every transcript of the accounts in force.
pub fn all(env: &Environment) -> Listing {
    let mut listing = Listing::default();
    for folder in config_folders(env) {
        add_account(&mut listing, env, &folder);
    }
    listing
}

/// Every transcript of the account with this configuration folder.
pub fn account(env: &Environment, folder: &Path) -> Listing {
    let mut listing = Listing::default();
    add_account(&mut listing, env, folder);
    listing
}

/// Every transcript in a configuration folder, or in any other folder.
pub fn folder(path: &Path) -> Listing {
    let mut listing = Listing::default();
    let projects = path.join("projects");
    if projects.is_dir() {
        listing.add_all(&resolved(&projects), &Some(account_name(path)));
    } else {
        listing.add_all(&resolved(path), &None);
    }
    listing
}

/// A main transcript and those of its subagents.
pub fn own_files(main: &Transcript) -> Listing {
    let mut listing = Listing::default();
    let subagents = main.path.with_extension("");
    if subagents != main.path {
        listing.add_all(&subagents, &main.account);
    }
    listing.transcripts.push(main.clone());
    listing
}

/// A session's own files, and those beside it that bear on what it paid for.
///
/// Claude Code 2.0 put subagents' files there, and its forks copied history without a mark.
pub fn session(main: &Transcript) -> Listing {
    let mut listing = Listing::default();
    if let Some(folder) = main.path.parent() {
        let in_project = main.account.is_some();
        listing.add_to_depth(folder, 1, &main.account);
        listing.transcripts.retain(|other| {
            let may_be_its_source = in_project && other.born() <= main.born();
            other.path != main.path && (other.is_of_subagent() || may_be_its_source)
        });
    }
    listing.append(own_files(main));
    listing
}

/// The main transcript that was written last in any of these projects' folders.
pub fn newest(folders: &[PathBuf]) -> Option<Transcript> {
    let mut listing = Listing::default();
    for folder in folders {
        listing.add_to_depth(folder, 1, &None);
    }
    let main = listing
        .transcripts
        .iter()
        .filter(|file| !file.is_of_subagent());
    let newest = main.max_by_key(|file| file.metadata.modified().ok())?;
    Transcript::at(&newest.path).ok()
}

/// The main transcript of the session with this id, in any project.
pub fn by_id(env: &Environment, id: &str) -> Option<Transcript> {
    let name = format!("{id}.jsonl");
    let roots = roots(env).into_iter().flat_map(fs::read_dir);
    let mut projects = roots.flatten().flatten();
    projects.find_map(|project| Transcript::at(&project.path().join(&name)).ok())
}

/// The main transcripts of the sessions whose ids start like this. A whole id gives only its own.
pub fn by_prefix(env: &Environment, prefix: &str) -> Vec<Transcript> {
    if let Some(exact) = by_id(env, prefix) {
        return vec![exact];
    }
    let mut listing = Listing::default();
    for root in roots(env) {
        listing.add_to_depth(&root, 2, &None);
    }
    let main = listing
        .transcripts
        .iter()
        .filter(|file| !file.is_of_subagent());
    let matching = main.filter(|file| file.session_by_path().starts_with(prefix));
    matching
        .flat_map(|file| Transcript::at(&file.path))
        .collect()
}

/// One spelling for a configuration folder, however it was reached.
pub fn account_name(folder: &Path) -> Arc<Path> {
    dunce::canonicalize(folder)
        .unwrap_or_else(|_| folder.to_owned())
        .into()
}

fn add_account(listing: &mut Listing, env: &Environment, folder: &Path) {
    let account = account_name(folder);
    let mut roots = vec![account.join("projects")];
    // The desktop app does not follow `CLAUDE_CONFIG_DIR`, so it goes with the usual folder.
    if account == account_name(&env.home.join(".claude")) {
        roots.extend(desktop::roots(env));
    }
    for root in roots {
        listing.add_all(&resolved(&root), &Some(account.clone()));
    }
}
