//! Finding who is signed in. The editor's token is read afresh each time, and never stored,
//! refreshed or decrypted.

pub mod browser;
mod editor;
pub mod stored;
mod token;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use cursor_usage::settings::Layers;
use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::sys::environment::{Environment, Platform};
use cursor_usage::sys::jsonc;
use cursor_usage::units::typed;
use jiff::Timestamp;

use crate::sys::settings::{FORCE_LOGIN, STATE_DB};

pub use self::token::{Secret, Token};

const ENCRYPTED: &str = "cursor-safe-storage:";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Editor,
    CursorCli,
    Login,
}

impl Source {
    /// The value of `authSource`.
    pub fn key(self) -> &'static str {
        ["local-token", "cursor-cli", "login"][self as usize]
    }

    pub fn describe(self) -> &'static str {
        [
            "the Cursor editor's sign-in",
            "the Cursor CLI's sign-in",
            "the stored login",
        ][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Credential {
    pub source: Source,
    pub token: Token,
    pub team_id: Option<u64>,
    /// The editor's team, for a token from elsewhere. It may be another account's.
    pub likely_team_id: Option<u64>,
    pub captured_at: Option<Timestamp>,
}

impl Credential {
    pub fn new(source: Source, token: Token) -> Self {
        Self {
            source,
            token,
            team_id: None,
            likely_team_id: None,
            captured_at: None,
        }
    }
}

pub struct Credentials {
    /// In the order to try them.
    pub usable: Vec<Credential>,
    /// Why each other source was passed over.
    pub problems: Vec<(Source, Failure)>,
    pub database: PathBuf,
    now: Timestamp,
}

impl Credentials {
    pub fn find(env: &Environment, layers: &Layers) -> Result<Self> {
        let forced = layers
            .variable(FORCE_LOGIN)
            .map_or(Ok(false), |(text, _)| {
                typed::switch(text).map_err(|help| anyhow!("{FORCE_LOGIN} is {text:?}; {help}"))
            })?;
        let chosen = layers
            .variable(STATE_DB)
            .map(|(path, _)| env.expand_home(path.as_ref()));
        let database = chosen.clone().unwrap_or_else(|| editor::database(env));
        let mut found = Self {
            usable: Vec::new(),
            problems: Vec::new(),
            database,
            now: env.now,
        };
        let stored = found.editor(chosen.is_some());
        let team_id = stored.as_ref().ok().and_then(|stored| stored.team_id);
        if !forced {
            let usable = |secret: Secret| {
                Ok(Credential {
                    team_id,
                    ..credential(Source::Editor, secret.expose())?
                })
            };
            found.add(
                Source::Editor,
                stored.and_then(|stored| stored.token.map(usable).transpose()),
            );
            found.add(Source::CursorCli, cursor_cli(env));
        }
        found.add(Source::Login, stored::load(env).map_err(unreadable));
        found.add(Source::Login, Ok(stored::old_cookie(&layers.store)));
        found
            .usable
            .iter_mut()
            .for_each(|credential| credential.likely_team_id = team_id);
        Ok(found)
    }

    pub fn from(&self, source: Source) -> Option<&Credential> {
        self.usable
            .iter()
            .find(|credential| credential.source == source)
    }

    /// What to report when nothing is usable.
    pub fn absence(&self) -> Failure {
        self.problems
            .first()
            .map(|(_, failure)| failure.clone())
            .unwrap_or_else(|| {
                let message =
                    "no Cursor sign-in was found; sign in to Cursor, or run `cursor-usage login`";
                Failure::new(Cause::SignedOut, message)
            })
    }

    fn add(&mut self, source: Source, found: Result<Option<Credential>, Failure>) {
        match found {
            Ok(None) => {}
            Ok(Some(credential)) if credential.token.expired(self.now) => {
                let message = format!(
                    "{} has expired; run `cursor-usage login`",
                    source.describe()
                );
                self.problems
                    .push((source, Failure::new(Cause::SessionExpired, message)));
            }
            Ok(Some(credential)) => self.usable.push(credential),
            Err(failure) => self.problems.push((source, failure)),
        }
    }

    fn editor(&self, chosen: bool) -> Result<editor::Stored, Failure> {
        let path = self.database.display();
        match (self.database.is_file(), chosen) {
            (true, _) => {}
            (false, false) => return Ok(editor::Stored::default()),
            (false, true) => {
                return Err(unreadable(anyhow!(
                    "{STATE_DB} names {path}, which is no file; fix or unset it"
                )));
            }
        }
        editor::read(&self.database).map_err(|error| {
            unreadable(anyhow!(
                "could not read {path} ({error}); try again, or run `cursor-usage login`"
            ))
        })
    }
}

fn cursor_cli(env: &Environment) -> Result<Option<Credential>, Failure> {
    let path = match env.platform {
        Platform::MacOs => env.home.join(".cursor/auth.json"),
        Platform::Windows => editor::config_folder(env).join("Cursor/auth.json"),
        Platform::Linux => editor::config_folder(env).join("cursor/auth.json"),
    };
    let auth = jsonc::read_object(&path).map_err(unreadable)?;
    let text = auth.get("accessToken").and_then(jsonc::text);
    text.map(|text| credential(Source::CursorCli, &text))
        .transpose()
}

fn credential(source: Source, text: &str) -> Result<Credential, Failure> {
    if text.starts_with(ENCRYPTED) {
        let message =
            "Cursor keeps its token encrypted, so it cannot be used; run `cursor-usage login`";
        return Err(Failure::new(Cause::EncryptedToken, message));
    }
    Token::parse(text)
        .map(|token| Credential::new(source, token))
        .ok_or_else(|| {
            let message = format!(
                "{} is in an unknown form; run `cursor-usage login`",
                source.describe()
            );
            Failure::new(Cause::SignedOut, message)
        })
}

fn unreadable(error: anyhow::Error) -> Failure {
    Failure::new(Cause::UnreadableCredentials, format!("{error:#}"))
}
