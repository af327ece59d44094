//! Finding a template: in a trusted project, then in the user's folder, then built in.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::advice::Stance;
use crate::advice::reminder::{Form, Reminder};
use crate::settings::Settings;
use crate::sys::environment::Environment;
use crate::sys::files;
use crate::sys::paths::OwnFolder;

pub const PROJECT_FOLDER: &str = ".cursor/usage-templates";
const TEMPLATE_LIMIT: u64 = 256 << 10;
/// The compiler recurses along an expression or a chain of branches, and a stack overflow cannot be
/// caught.
const TAG_LIMIT: usize = 2000;
const BRANCH_LIMIT: usize = 100;

macro_rules! templates {
    ($($variant:ident = $file:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Template { $($variant),* }

        impl Template {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn file_name(self) -> &'static str {
                match self { $(Self::$variant => $file),* }
            }

            pub fn built_in(self) -> &'static str {
                match self { $(Self::$variant => include_str!(concat!("../../../templates/", $file))),* }
            }
        }
    };
}

templates! {
    Reminder = "reminder.md.j2",
    Conserve = "conserve.md.j2",
    Exhausted = "exhausted.md.j2",
    Followup = "followup.md.j2",
    Footer = "footer.md.j2",
    Budget = "budget.md.j2",
    Notice = "notice.md.j2",
    Custom = "custom.md.j2",
    StatusLine = "statusline.txt.j2",
    Blocked = "blocked.txt.j2",
    Instructions = "instructions.md.j2",
}

impl Template {
    /// Those that `reminder.md.j2` joins.
    pub const PARTS: [Self; 7] = [
        Self::Conserve,
        Self::Exhausted,
        Self::Followup,
        Self::Budget,
        Self::Notice,
        Self::Footer,
        Self::Custom,
    ];

    pub fn is_part_of(self, reminder: &Reminder) -> bool {
        let exhausted = reminder
            .modes
            .stance
            .map(|s| matches!(s, Stance::OrgPays | Stance::UserPays));
        match self {
            Self::Conserve => exhausted == Some(false),
            Self::Exhausted => exhausted == Some(true),
            Self::Followup => reminder.modes.followup,
            Self::Budget => reminder.rung.is_some(),
            Self::Notice => reminder.notice.is_some(),
            Self::Footer => reminder.with_footer,
            Self::Custom => reminder.form != Form::Extras,
            _ => false,
        }
    }

    /// The file's name without its endings.
    pub fn name(self) -> &'static str {
        self.file_name().split('.').next().unwrap_or_default()
    }

    pub fn named(file_name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|template| template.file_name() == file_name)
    }
}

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
                ensure!(
                    longest_tag(&source) <= TAG_LIMIT
                        && source.matches("elif").count() <= BRANCH_LIMIT,
                    "{} has a tag of over {TAG_LIMIT} characters, or over {BRANCH_LIMIT} elifs; simplify it",
                    path.display()
                );
                return Ok(Some((path, source.replace("\r\n", "\n"))));
            }
        }
        Ok(None)
    }
}

fn longest_tag(source: &str) -> usize {
    let longest = |(open, close)| {
        source
            .split(close)
            .filter_map(|part| Some(part.split_once(open)?.1.len()))
            .max()
    };
    [("{{", "}}"), ("{%", "%}")]
        .into_iter()
        .filter_map(longest)
        .max()
        .unwrap_or(0)
}

/// The workspace's canonical path, if the user trusts it.
pub fn trusted_root(settings: &Settings, workspace: &Path) -> Option<PathBuf> {
    settings.trusted_projects.first()?;
    let root = workspace.canonicalize().ok()?;
    settings.trusted_projects.contains(&root).then_some(root)
}
