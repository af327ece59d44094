//! `cursor-usage templates`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use cursor_usage::settings::Settings;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::jsonc::same_name;
use cursor_usage::templates::{Lookup, Template, has_untrusted_templates};
use serde_json::json;

use crate::setup::{doctor, own_templates};
use crate::sys::settings;
use crate::views::{self, terminal};

const EXAMPLES: &str = "\
Examples:
  cursor-usage templates eject custom    Make a file for your own words
  cursor-usage templates check           Find mistakes in your templates
  cursor-usage templates trust .         Use this project's templates";

/// List, copy, check or trust the templates that word the advice
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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
        let project = match &self.project {
            Some(project) => project.clone(),
            None => std::env::current_dir()?,
        };
        match self.action.as_ref().unwrap_or(&Action::List) {
            Action::List => self.list(env, &settings, &project)?,
            Action::Eject { names } if names.is_empty() => self.eject(env, Template::ALL)?,
            Action::Eject { names } => self.eject(env, names)?,
            Action::Check => return self.check(env, &settings, &project),
            Action::Trust { folder, revoke } => {
                own_templates::set_trust(env, folder, !revoke)?;
                terminal::print(&views::templates::trust(env, folder, !revoke))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self, env: &Environment, settings: &Settings, project: &Path) -> Result<()> {
        let templates = own_templates::in_use(env, settings, project);
        if self.json {
            return terminal::print_json(&views::templates::list_json(&templates));
        }
        let has_untrusted = has_untrusted_templates(settings, project);
        terminal::print(&views::templates::list(env, &templates, has_untrusted))
    }

    fn eject(&self, env: &Environment, templates: &[Template]) -> Result<()> {
        let mut files = Vec::new();
        for template in templates {
            files.push(own_templates::eject(
                env,
                *template,
                self.project.as_deref(),
            )?);
        }
        terminal::print(&views::templates::ejected(env, &files))
    }

    /// A project's templates are checked whether trusted or not: nothing reaches an agent from
    /// here.
    fn check(&self, env: &Environment, settings: &Settings, project: &Path) -> Result<ExitCode> {
        let lookup = Lookup::with_project(env, Some(project.canonicalize()?));
        let (count, flaws) = doctor::templates::check(env, settings, &lookup);
        if self.json {
            terminal::print_json(
                &json!({"ok": flaws.is_empty(), "checked": count, "flaws": flaws}),
            )?;
        } else {
            terminal::print(&views::templates::checked(count, &flaws))?;
        }
        Ok(super::exit_code(flaws.is_empty()))
    }
}

/// A template by its name, with or without the endings.
fn template(name: &str) -> Result<Template, String> {
    let stem = name.split('.').next().unwrap_or(name);
    let mut all = Template::ALL.iter().copied();
    all.find(|template| same_name(template.name(), stem))
        .ok_or_else(|| {
            let names = Vec::from_iter(Template::ALL.iter().map(|template| template.name()));
            format!("use one of {}", names.join(", "))
        })
}
