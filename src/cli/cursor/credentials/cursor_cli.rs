//! The sign-in of Cursor's own command line, where it is kept in a file.

use std::path::PathBuf;

use cursor_usage::hosts::cursor::cli_folder;
use cursor_usage::state::cache::Failure;
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::jsonc;

use super::{Credential, SignIn, unreadable};
use crate::cursor::editor::config_folder;
use crate::sys::fields;

/// The `auth.json` in the platform's usual place, or else the one beside the CLI's settings.
pub fn auth_file(env: &Environment) -> Option<PathBuf> {
    let usual = match env.platform {
        Platform::MacOs => env.home.join(".cursor"),
        Platform::Windows => config_folder(env).join("Cursor"),
        Platform::Linux => config_folder(env).join("cursor"),
    };
    let mut files = [usual, cli_folder(env)]
        .into_iter()
        .map(|folder| folder.join("auth.json"));
    files.find(|file| file.exists())
}

pub fn load(env: &Environment) -> Result<Option<Credential>, Failure> {
    let Some(file) = auth_file(env) else {
        return Ok(None);
    };
    let auth = jsonc::read_object(&file).map_err(unreadable)?;
    let Some(token) = auth.get("accessToken").and_then(jsonc::text) else {
        return Ok(None);
    };
    Ok(Some(Credential {
        likely_team_id: chosen_team(env),
        ..Credential::parse(SignIn::CursorCli, &token)?
    }))
}

/// The team in the CLI's settings. They can be older than the token, so it is only a hint.
fn chosen_team(env: &Environment) -> Option<u64> {
    let settings = jsonc::read_object(&cli_folder(env).join("cli-config.json")).ok()?;
    fields::id(&settings.get("authInfo")?["teamId"])
}
