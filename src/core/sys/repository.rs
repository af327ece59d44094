//! Which git repository a folder belongs to, read from its files without running git.

use std::path::{Path, PathBuf};

use super::files;

/// Git's pointer files hold one path.
const POINTER_LIMIT: u64 = 8 << 10;

/// The main checkout of the repository that holds this folder, also from one of its worktrees.
///
/// A repository at or above `home` does not count: it holds dotfiles, not every project.
pub fn root_of(folder: &Path, home: &Path) -> Option<PathBuf> {
    let checkout = folder
        .ancestors()
        .take_while(|above| !home.starts_with(above))
        .find(|above| above.join(".git").exists())?;
    Some(main_checkout_of(checkout).unwrap_or_else(|| checkout.to_owned()))
}

/// The main checkout, if this folder is the top of a worktree.
///
/// The repository must point back at the worktree, since any folder could claim to be one.
pub fn main_checkout_of(worktree: &Path) -> Option<PathBuf> {
    let link = worktree.join(".git");
    let own_data = follow(&link, "gitdir:")?;
    if follow(&own_data.join("gitdir"), "")? != dunce::canonicalize(&link).ok()? {
        return None;
    }
    let shared_data = follow(&own_data.join("commondir"), "")?;
    // `shop/.git` belongs to `shop`. A bare `shop.git` has no checkout, and stands for itself.
    if shared_data.file_name()?.to_string_lossy().starts_with('.') {
        return shared_data.parent().map(Path::to_owned);
    }
    Some(shared_data)
}

/// The path that a pointer file names after its label.
fn follow(pointer: &Path, label: &str) -> Option<PathBuf> {
    let text = files::read_text(pointer, POINTER_LIMIT).ok()??;
    let target = text.strip_prefix(label)?.trim();
    dunce::canonicalize(pointer.parent()?.join(target)).ok()
}
