//! Finding who is signed in.
//!
//! The editor's token is read afresh each time, and never stored, refreshed or decrypted.

pub mod browser;
pub(super) mod cursor_cli;
pub mod stored;
mod token;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use cursor_usage::hosts::cursor::cli_folder;
use cursor_usage::settings::Layers;
use cursor_usage::state::cache::{Cause, Failure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::fingerprint::fingerprint;
use cursor_usage::units::typed;
use jiff::Timestamp;
use serde_json::Value;

pub use self::token::{Secret, Token};
use super::editor;
use crate::sys::fields;
use crate::sys::settings::{FORCE_LOGIN, STATE_DB};

/// How a token starts when the editor has encrypted it.
const ENCRYPTED: &str = "cursor-safe-storage:";

/// Where a token was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignIn {
    Editor,
    CursorCli,
    Login,
}

impl SignIn {
    /// The value of `authSource`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Editor => "local-token",
            Self::CursorCli => "cursor-cli",
            Self::Login => "login",
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Editor => "the Cursor editor's sign-in",
            Self::CursorCli => "the Cursor CLI's sign-in",
            Self::Login => "the stored login",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Credential {
    pub source: SignIn,
    pub token: Token,
    /// The team that was stored together with the token.
    pub team_id: Option<u64>,
    /// A team that was found elsewhere on this machine. It may be another user's.
    pub likely_team_id: Option<u64>,
    pub captured_at: Option<Timestamp>,
}

impl Credential {
    pub fn new(source: SignIn, token: Token) -> Self {
        Self {
            source,
            token,
            team_id: None,
            likely_team_id: None,
            captured_at: None,
        }
    }

    /// The team that this machine points to. Only Cursor can say whether it pays.
    pub fn chosen_team(&self) -> Option<u64> {
        self.team_id.or(self.likely_team_id)
    }

    fn parse(source: SignIn, text: &str) -> Result<Self, Failure> {
        if text.starts_with(ENCRYPTED) {
            let problem = "Cursor keeps its token encrypted, so it cannot be used";
            return Err(needs_login(Cause::EncryptedToken, problem));
        }
        let Some(token) = Token::parse(text) else {
            let problem = format!("{} is in an unknown form", source.describe());
            return Err(needs_login(Cause::SignedOut, &problem));
        };
        Ok(Self::new(source, token))
    }
}

pub struct Credentials {
    /// In the order to try them.
    pub usable: Vec<Credential>,
    /// Why each other sign-in was passed over.
    pub problems: Vec<(SignIn, Failure)>,
    /// Where the editor's database was looked for.
    pub database: PathBuf,
    /// A fingerprint of all the places that were looked in. Variables can change them.
    pub places: String,
}

impl Credentials {
    pub fn find(env: &Environment, layers: &Layers) -> Result<Self> {
        let database = editor::path(env, layers);
        let only_login = login_is_forced(layers)?;
        let places = format!("{database:?} {:?} {only_login}", cli_folder(env));
        let mut found = Self {
            usable: Vec::new(),
            problems: Vec::new(),
            database,
            places: fingerprint(&places),
        };
        let in_editor = InEditor::read(&found.database, layers);
        let editors_team = in_editor.as_ref().ok().and_then(|stored| stored.team_id);

        if !only_login {
            let credential = in_editor.and_then(InEditor::credential);
            found.add(SignIn::Editor, credential, env.now);
            found.add(SignIn::CursorCli, cursor_cli::load(env), env.now);
        }
        let login = stored::load(env).map_err(unreadable);
        found.add(SignIn::Login, login, env.now);
        let old_cookie = stored::old_cookie(&layers.store);
        found.add(SignIn::Login, Ok(old_cookie), env.now);

        for credential in &mut found.usable {
            credential.likely_team_id = credential.likely_team_id.or(editors_team);
        }
        Ok(found)
    }

    pub fn from(&self, source: SignIn) -> Option<&Credential> {
        self.usable
            .iter()
            .find(|credential| credential.source == source)
    }

    /// What to report when nothing is usable.
    pub fn absence(&self) -> Failure {
        match self.problems.first() {
            Some((_, failure)) => failure.clone(),
            None => Failure::new(
                Cause::SignedOut,
                "no Cursor sign-in was found; sign in to Cursor, or run `cursor-usage login`",
            ),
        }
    }

    fn add(&mut self, source: SignIn, found: Result<Option<Credential>, Failure>, now: Timestamp) {
        match found {
            Ok(None) => {}
            Ok(Some(credential)) if credential.token.expired(now) => {
                let problem = format!("{} has expired", source.describe());
                let failure = needs_login(Cause::SessionExpired, &problem);
                self.problems.push((source, failure));
            }
            Ok(Some(credential)) => self.usable.push(credential),
            Err(failure) => self.problems.push((source, failure)),
        }
    }
}

/// What the editor's database says about who is signed in.
#[derive(Default)]
struct InEditor {
    token: Option<Secret>,
    team_id: Option<u64>,
}

impl InEditor {
    fn read(database: &Path, layers: &Layers) -> Result<Self, Failure> {
        let path = database.display();
        if database.is_file() {
            Self::query(database).map_err(|error| {
                unreadable(anyhow!(
                    "could not read {path} ({error}); try again, or run `cursor-usage login`"
                ))
            })
        } else if layers.variable(STATE_DB).is_some() {
            Err(unreadable(anyhow!(
                "{STATE_DB} names {path}, which is no file; fix or unset it"
            )))
        } else {
            Ok(Self::default())
        }
    }

    fn query(path: &Path) -> rusqlite::Result<Self> {
        let database = editor::open(path)?;
        let item = |key| editor::value(&database, "ItemTable", key);
        let team = item("cursorAuth/cachedTeam")?.unwrap_or_default();
        let team: Value = serde_json::from_str(&team).unwrap_or_default();
        let team_ids = [&team["teamId"], &team["id"], &team["team"]["id"]];
        Ok(Self {
            token: item("cursorAuth/accessToken")?.map(Secret::new),
            team_id: team_ids.into_iter().find_map(fields::id),
        })
    }

    fn credential(self) -> Result<Option<Credential>, Failure> {
        let Some(token) = self.token else {
            return Ok(None);
        };
        Ok(Some(Credential {
            team_id: self.team_id,
            ..Credential::parse(SignIn::Editor, token.expose())?
        }))
    }
}

fn login_is_forced(layers: &Layers) -> Result<bool> {
    let Some((text, _)) = layers.variable(FORCE_LOGIN) else {
        return Ok(false);
    };
    typed::switch(text).map_err(|help| anyhow!("{FORCE_LOGIN} is {text:?}; {help}"))
}

fn needs_login(cause: Cause, problem: &str) -> Failure {
    Failure::new(cause, format!("{problem}; run `cursor-usage login`"))
}

fn unreadable(error: anyhow::Error) -> Failure {
    Failure::new(Cause::UnreadableCredentials, format!("{error:#}"))
}
