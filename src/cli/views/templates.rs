//! What the `templates` command says.

use std::path::Path;

use cursor_usage::sys::environment::Environment;
use cursor_usage::templates::PROJECT_FOLDER;
use serde_json::{Value, json};

use super::terminal::{self, labelled, printable_lines, wrap};
use crate::setup::doctor::templates::Flaw;
use crate::setup::own_templates::{Ejected, InUse};
use crate::sys::paths::short_path;

pub const NOT_TRUSTED: &str =
    "This project's templates are not used until you run `cursor-usage templates trust`.";

pub fn list(env: &Environment, templates: &[InUse], has_untrusted: bool) -> String {
    let width = terminal::width(env);
    let mut text = String::new();
    for InUse { name, own } in templates {
        let source = match own {
            Ok(None) => "built in".into(),
            Ok(Some(path)) => short_path(env, path),
            Err(error) => format!("built in, since {error:#}"),
        };
        text += &labelled(name, &source, 22, width);
    }
    if has_untrusted {
        text += &format!("\n{}", wrap(NOT_TRUSTED, 0, width));
    }
    text
}

pub fn list_json(templates: &[InUse]) -> Value {
    let entry = |InUse { name, own }: &InUse| {
        let path = own.as_ref().ok().and_then(Option::as_ref);
        json!({"name": name, "override": path.map(|path| path.to_string_lossy())})
    };
    json!({"templates": Vec::from_iter(templates.iter().map(entry))})
}

pub fn ejected(env: &Environment, files: &[Ejected]) -> String {
    let mut text = String::new();
    for Ejected { path, is_new } in files {
        let verb = if *is_new { "created" } else { "kept" };
        text += &format!("{verb:7} {}\n", short_path(env, path));
    }
    let next = "Edit, then try `cursor-usage templates check` and `cursor-usage preview --all`. \
                Delete a file to get the built-in back.";
    text + &wrap(next, 0, terminal::width(env))
}

pub fn checked(count: usize, flaws: &[Flaw]) -> String {
    let lines: String = flaws.iter().map(|flaw| format!("{flaw}\n")).collect();
    let problems = flaws.len();
    printable_lines(&format!(
        "{lines}Templates checked: {count}. Problems: {problems}."
    ))
}

pub fn trust(env: &Environment, project: &Path, is_trusted: bool) -> String {
    let folder = short_path(env, &project.join(PROJECT_FOLDER));
    if is_trusted {
        format!("Templates in {folder} are now used, and can see your usage.")
    } else {
        format!("Templates in {folder} are no longer used.")
    }
}
