use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::settings::{Settings, TRUSTED_PROJECTS};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::{self, Kind};
use cursor_usage::templates::{Lookup, PROJECT_FOLDER, Template, trusted_root};
use serde_json::{Value, json};

use crate::setup::doctor;
use crate::sys::paths::short_path;
use crate::sys::settings::{self, store};
use crate::views::terminal::{self, labelled, print, printable_lines, wrap};
use cursor_usage::sys::paths::OwnFolder;

/// List, copy, check or trust the templates that word the advice
#[derive(clap::Args)]
pub struct Templates {
    #[command(subcommand)]
    action: Option<Action>,
    /// The project to look at, or to copy into [default: this folder; for eject, your own folder]
    #[arg(long, global = true, value_name = "DIR", value_parser = super::folder)]
    project: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show which version of each template is in use
    List,
    /// Copy built-in templates to where you can edit them, replacing none
    Eject {
        /// For example `conserve` [default: all]
        #[arg(value_parser = template)]
        names: Vec<Template>,
    },
    /// Find mistakes in your templates
    Check,
    /// Let a project's own templates speak, and see your usage
    Trust {
        #[arg(value_name = "DIR", default_value = ".", value_parser = super::folder)]
        folder: PathBuf,
        /// Take the trust back
        #[arg(long)]
        revoke: bool,
    },
}

impl Templates {
    pub fn run(self, env: &Environment) -> Result<ExitCode> {
        let settings = settings::layers(env).checked()?;
        let project = self
            .project
            .clone()
            .map_or_else(std::env::current_dir, Ok)?;
        match self.action.as_ref().unwrap_or(&Action::List) {
            Action::List => self.list(env, &settings, &project),
            Action::Eject { names } => self.eject(
                env,
                if names.is_empty() {
                    Template::ALL
                } else {
                    names
                },
            ),
            Action::Check => return self.check(env, &settings, &project),
            Action::Trust { folder, revoke } => trust(env, folder, !revoke),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self, env: &Environment, settings: &Settings, project: &Path) -> Result<()> {
        let (lookup, width) = (
            Lookup::new(env, settings, Some(project)),
            terminal::width(env),
        );
        let found = Template::ALL
            .iter()
            .map(|template| (template.file_name(), lookup.find(template.file_name())));
        if self.json {
            let entry = |(name, found): (&str, Result<Option<(PathBuf, _)>>)| json!({"name": name, "override": found.ok().flatten().map(|(path, _)| path.display().to_string())});
            return terminal::print_json(&json!({"templates": Vec::from_iter(found.map(entry))}));
        }
        let mut text = String::new();
        for (name, found) in found {
            let source = match found {
                Ok(None) => "built in".into(),
                Ok(Some((path, _))) => short_path(env, &path),
                Err(error) => format!("built in, since {error:#}"),
            };
            text += &labelled(name, &source, 22, width);
        }
        if project.join(PROJECT_FOLDER).is_dir() && trusted_root(settings, project).is_none() {
            text += &wrap(
                "\nThis project's templates are not used until you run `cursor-usage templates trust`.",
                0,
                width,
            );
        }
        print(&text)
    }

    fn eject(&self, env: &Environment, templates: &[Template]) -> Result<()> {
        let (folder, kind) = match &self.project {
            Some(project) => (project.join(PROJECT_FOLDER), Kind::Shared),
            None => (env.subfolder(OwnFolder::Templates), Kind::Private),
        };
        let mut text = String::new();
        for template in templates {
            let path = folder.join(template.file_name());
            let exists = path.symlink_metadata().is_ok();
            if !exists {
                files::replace(&path, template.built_in().as_bytes(), kind)?;
            }
            text += &format!(
                "{} {}\n",
                if exists { "kept   " } else { "created" },
                short_path(env, &path)
            );
        }
        let next = "Edit, then try `cursor-usage templates check` and `cursor-usage preview --all`. \
                    Delete a file to get the built-in back.";
        print(&(text + &wrap(next, 0, terminal::width(env))))
    }

    /// A project's templates are checked whether trusted or not: nothing reaches an agent from here.
    fn check(&self, env: &Environment, settings: &Settings, project: &Path) -> Result<ExitCode> {
        let lookup = Lookup::with_project(env, Some(project.canonicalize()?));
        let (count, flaws) = doctor::templates::check(env, settings, &lookup);
        if self.json {
            terminal::print_json(
                &json!({"ok": flaws.is_empty(), "checked": count, "flaws": flaws}),
            )?;
        } else {
            let lines: String = flaws.iter().map(|flaw| format!("{flaw}\n")).collect();
            print(&printable_lines(&format!(
                "{lines}Templates checked: {count}. Problems: {}.",
                flaws.len()
            )))?;
        }
        Ok(super::exit_code(flaws.is_empty()))
    }
}

fn trust(env: &Environment, folder: &Path, trusted: bool) -> Result<()> {
    // The hook compares what `canonicalize` gives it.
    let path = serde_json::to_value(folder.canonicalize()?)?;
    store::edit(env, |store| {
        let others = store
            .list(TRUSTED_PROJECTS)
            .into_iter()
            .filter(|other| *other != path);
        store.set(
            TRUSTED_PROJECTS,
            Value::Array(others.chain(trusted.then(|| path.clone())).collect()),
        );
        Ok(())
    })?;
    let state = if trusted {
        "now used, and can see your usage"
    } else {
        "no longer used"
    };
    print(&format!(
        "Templates in {} are {state}.",
        short_path(env, &folder.join(PROJECT_FOLDER))
    ))
}

fn template(name: &str) -> Result<Template, String> {
    let stem = name.split('.').next().unwrap_or(name);
    let found = Template::ALL
        .iter()
        .copied()
        .find(|template| cursor_usage::sys::jsonc::same_name(template.name(), stem));
    found.ok_or_else(|| {
        format!(
            "use one of {}",
            Vec::from_iter(Template::ALL.iter().map(|t| t.name())).join(", ")
        )
    })
}
