//! Finding a template: in a trusted project, then in the user's folder, then built in.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::settings::Settings;
use crate::sys::environment::Environment;
use crate::sys::fingerprint::fingerprint;
use crate::sys::paths::OwnFolder;
use crate::sys::{files, repository};

pub const PROJECT_FOLDER: &str = ".cursor/usage-templates";
/// The fingerprint of `blocked.txt.j2` as 0.1.0 ejected it. A copy that was never edited is passed
/// over: it cannot word a stopped turn, and its command would now raise both hosts' budgets.
const OLD_BLOCKED: &str = "74482bdfaa3cb7bd";
const TEMPLATE_LIMIT: u64 = 256 << 10;
/// The compiler recurses along an expression or a chain of branches, and a stack overflow cannot be
/// caught.
const TAG_LIMIT: usize = 2000;
const BRANCH_LIMIT: usize = 100;

/// The folders that hold overrides, strongest first. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Lookup(Vec<Folder>);

#[derive(Clone, Debug)]
struct Folder {
    path: PathBuf,
    /// The project that a template must stay inside.
    project: Option<PathBuf>,
}

impl Lookup {
    /// A project counts only once trusted: a cloned repository must not speak for us.
    pub fn new(env: &Environment, settings: &Settings, workspace: Option<&Path>) -> Self {
        let trusted = workspace.and_then(|workspace| trusted_root(settings, workspace));
        Self::with_project(env, trusted)
    }

    /// `project` must be a canonical path.
    pub fn with_project(env: &Environment, project: Option<PathBuf>) -> Self {
        let project = project.map(|root| Folder {
            path: root.join(PROJECT_FOLDER),
            project: Some(root),
        });
        let user = Folder {
            path: env.subfolder(OwnFolder::Templates),
            project: None,
        };
        Self(
            project
                .into_iter()
                .chain([user])
                .filter(|folder| folder.path.is_dir())
                .collect(),
        )
    }

    /// Each folder with a lookup of its own, so that one override does not hide another.
    pub fn each_folder(&self) -> impl Iterator<Item = (&Path, Self)> {
        self.0
            .iter()
            .map(|folder| (folder.path.as_path(), Self(vec![folder.clone()])))
    }

    /// The strongest override with this name, and its text.
    pub fn find(&self, name: &str) -> Result<Option<(PathBuf, String)>> {
        ensure!(
            !name.contains(['/', '\\', ':']),
            "a template can include only files beside it"
        );
        for Folder { path, project } in &self.0 {
            let path = path.join(name);
            if let Some(root) = project
                && let Ok(real) = path.canonicalize()
            {
                ensure!(
                    real.starts_with(root),
                    "{} leads outside its project; replace the link with a file",
                    path.display()
                );
            }
            if let Some(source) = files::read_text(&path, TEMPLATE_LIMIT)? {
                refuse_if_too_deep(&source, &path)?;
                let source = source.replace("\r\n", "\n");
                if fingerprint(&source) != OLD_BLOCKED {
                    return Ok(Some((path, source)));
                }
            }
        }
        Ok(None)
    }
}

fn refuse_if_too_deep(source: &str, path: &Path) -> Result<()> {
    let branches = source.matches("elif").count();
    ensure!(
        longest_tag(source) <= TAG_LIMIT && branches <= BRANCH_LIMIT,
        "{} has a tag of over {TAG_LIMIT} characters, or over {BRANCH_LIMIT} elifs; simplify it",
        path.display()
    );
    Ok(())
}

/// The length of the longest `{{ ... }}` or `{% ... %}`.
fn longest_tag(source: &str) -> usize {
    let mut longest = 0;
    for (open, close) in [("{{", "}}"), ("{%", "%}")] {
        for part in source.split(close) {
            let inside = part.split_once(open).map_or("", |(_, inside)| inside);
            longest = longest.max(inside.len());
        }
    }
    longest
}

/// The workspace's canonical path, if the user trusts it or the repository that it is a worktree
/// of.
pub fn trusted_root(settings: &Settings, workspace: &Path) -> Option<PathBuf> {
    if settings.trusted_projects.is_empty() {
        return None;
    }
    let is_trusted = |path: &PathBuf| settings.trusted_projects.contains(path);
    let root = workspace.canonicalize().ok()?;
    if is_trusted(&root) {
        return Some(root);
    }
    let main_checkout = repository::main_checkout_of(&root)?.canonicalize().ok()?;
    is_trusted(&main_checkout).then_some(root)
}

/// Whether the workspace has templates of its own that are not used, because it is not trusted.
pub fn has_untrusted_templates(settings: &Settings, workspace: &Path) -> bool {
    workspace.join(PROJECT_FOLDER).is_dir() && trusted_root(settings, workspace).is_none()
}
