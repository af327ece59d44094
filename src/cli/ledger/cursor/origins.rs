//! Tracing a stored call to its chat, folder and project.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use cursor_usage::hosts::Host;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, named_params};

use crate::cost::{Id, Origin, UNATTRIBUTED, folder_name};
use crate::ledger::UNDATED;
use crate::ledger::names::name;

/// The calls of the chat `:chat` and of its subagents, as a condition in SQL.
pub const IN_CHAT: &str =
    "chat IN (SELECT :chat UNION ALL SELECT id FROM cursor_chats WHERE parent = :chat)";
/// Cursor makes its worktrees in `~/.cursor/worktrees/<repository>/<name>`.
const WORKTREES: [&str; 2] = ["/.cursor/worktrees/", r"\.cursor\worktrees\"];
const SEPARATORS: [char; 2] = ['/', '\\'];

/// Looks up each chat once.
pub struct Origins<'a> {
    db: &'a Connection,
    of_chats: HashMap<Option<Id>, Rc<Origin>>,
    /// The project for each folder of worktrees.
    of_worktrees: HashMap<String, String>,
}

#[derive(Default)]
pub struct ChatRow {
    pub parent: Option<Id>,
    folder: Option<String>,
    project: Option<String>,
}

impl ChatRow {
    pub fn load(db: &Connection, chat: Id) -> Result<Self> {
        let query = "SELECT parent, folder, project FROM cursor_chats WHERE id = ?";
        let found = db.prepare_cached(query)?.query_row([chat], |row| {
            Ok(Self {
                parent: row.get("parent")?,
                folder: row.get("folder")?,
                project: row.get("project")?,
            })
        });
        Ok(found.optional()?.unwrap_or_default())
    }
}

impl<'a> Origins<'a> {
    pub fn new(db: &'a Connection) -> Self {
        let unattributed = Rc::new(Origin::unattributed(Host::Cursor));
        Self {
            db,
            of_chats: HashMap::from([(None, unattributed)]),
            of_worktrees: HashMap::new(),
        }
    }

    pub fn of(&mut self, chat: Option<Id>) -> Result<Rc<Origin>> {
        if let Some(id) = chat
            && !self.of_chats.contains_key(&chat)
        {
            let origin = self.load(id)?;
            self.of_chats.insert(chat, Rc::new(origin));
        }
        Ok(self.of_chats[&chat].clone())
    }

    fn load(&mut self, chat: Id) -> Result<Origin> {
        let own = ChatRow::load(self.db, chat)?;
        let Some(parent) = own.parent else {
            return self.main_chat(chat, own);
        };
        Ok(Origin {
            subagent: Some(name(self.db, chat)?.into()),
            ..self.main_chat(parent, ChatRow::load(self.db, parent)?)?
        })
    }

    fn main_chat(&mut self, chat: Id, row: ChatRow) -> Result<Origin> {
        let project = row.project.map(|project| self.outside_worktree(project));
        let label = |text: Option<String>| text.as_deref().unwrap_or(UNATTRIBUTED).into();
        Ok(Origin {
            session: name(self.db, chat)?.into(),
            project: label(project.transpose()?),
            folder: label(row.folder),
            started: self.started(chat)?,
            ..Origin::unattributed(Host::Cursor)
        })
    }

    fn started(&self, chat: Id) -> Result<Option<Timestamp>> {
        let query =
            format!("SELECT min(time) FROM cursor_calls WHERE {IN_CHAT} AND time > :undated");
        let values = named_params! {":chat": chat, ":undated": UNDATED};
        let mut select = self.db.prepare_cached(&query)?;
        let first: Option<i64> = select.query_row(values, |row| row.get(0))?;
        Ok(first.and_then(|time| Timestamp::from_millisecond(time).ok()))
    }

    /// A stored project is inside a worktree only if that was gone before the chat was first seen.
    fn outside_worktree(&mut self, project: String) -> Result<String> {
        let Some(worktrees) = folder_of_worktrees(&project) else {
            return Ok(project);
        };
        if !self.of_worktrees.contains_key(worktrees) {
            let repository = self.repository_of(worktrees)?;
            self.of_worktrees.insert(worktrees.into(), repository);
        }
        Ok(self.of_worktrees[worktrees].clone())
    }

    /// The repository that other chats show these worktrees to be of: by a worktree beside them,
    /// or by its name. With none, the folder of worktrees stands for it. With several it is not
    /// known, since repositories of one name share that folder, and may be two clients'.
    fn repository_of(&self, worktrees: &str) -> Result<String> {
        let query = "SELECT DISTINCT folder, project FROM cursor_chats WHERE project NOT NULL";
        let mut select = self.db.prepare_cached(query)?;
        let mut rows = select.query([])?;
        let mut repositories = HashSet::new();
        while let Some(row) = rows.next()? {
            let folder: String = row.get("folder")?;
            let project: String = row.get("project")?;
            if folder_of_worktrees(&project).is_some() {
                continue;
            }
            let is_neighbour = folder_of_worktrees(&folder) == Some(worktrees);
            if is_neighbour || folder_name(&project) == folder_name(worktrees) {
                repositories.insert(project);
            }
        }
        Ok(match &Vec::from_iter(repositories)[..] {
            [] => worktrees.into(),
            [only] => only.clone(),
            _ => UNATTRIBUTED.into(),
        })
    }
}

/// `~/.cursor/worktrees/shop` for any path inside it.
fn folder_of_worktrees(path: &str) -> Option<&str> {
    let (_, inside) = WORKTREES.iter().find_map(|mark| path.split_once(mark))?;
    let repository = inside.split(SEPARATORS).next()?;
    Some(&path[..path.len() - inside.len() + repository.len()])
}
