//! Which project a folder belongs to. A project is a repository, with its subfolders and worktrees.

use std::path::{Path, PathBuf};

use cursor_usage::sys::repository::root_of;

/// Claude Code keeps a repository's worktrees in this folder of it.
const WORKTREES: [&str; 2] = ["/.claude/worktrees/", r"\.claude\worktrees\"];

/// The repository that holds a folder, or else the folder itself.
///
/// It looks at the disk, so store the answer: that keeps a project whole once a worktree is gone.
pub fn project_of(folder: &str) -> String {
    let outside_worktree = WORKTREES
        .iter()
        .find_map(|worktrees| folder.split_once(worktrees))
        .map_or(folder, |(repository, _)| repository);
    match repository_on_disk(Path::new(outside_worktree)) {
        Some(repository) => folder_of(&repository.to_string_lossy()),
        None => folder_of(outside_worktree),
    }
}

fn repository_on_disk(folder: &Path) -> Option<PathBuf> {
    // Another system's path is relative here, and must not be looked for in the current folder.
    if !folder.is_absolute() {
        return None;
    }
    let root = root_of(folder, &std::env::home_dir()?)?;
    dunce::canonicalize(root).ok()
}

/// The last part of a path from any system.
pub fn folder_name(path: &str) -> &str {
    let mut parts = path.rsplit(['/', '\\']);
    parts.find(|part| !part.is_empty()).unwrap_or(path)
}

/// One spelling for a folder: a Windows drive letter in upper case, and no separator at the end.
///
/// A history may come from another system, so this goes by the text alone.
pub fn folder_of(path: &str) -> String {
    let mut folder = path.to_owned();
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if has_drive {
        folder = folder.replace('/', r"\");
        folder[..1].make_ascii_uppercase();
    }
    let root_length = if has_drive { r"C:\".len() } else { "/".len() };
    while folder.len() > root_length && folder.ends_with(['/', '\\']) {
        folder.pop();
    }
    folder
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_one_spelling() {
        assert_eq!(folder_of(r"c:\Users\dev\shop\"), r"C:\Users\dev\shop");
        assert_eq!(folder_of("c:/Users/dev/shop"), r"C:\Users\dev\shop");
        assert_eq!(folder_of(r"c:\"), r"C:\");
        assert_eq!(folder_of("/work/shop/"), "/work/shop");
        assert_eq!(folder_of("/"), "/");
    }

    #[test]
    fn a_worktree_that_is_gone_belongs_to_its_repository() {
        assert_eq!(
            project_of("/gone/shop/.claude/worktrees/a/src"),
            "/gone/shop"
        );
        assert_eq!(project_of(r"q:\shop\.claude\worktrees\a"), r"Q:\shop");
    }
}
