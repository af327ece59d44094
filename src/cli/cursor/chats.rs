//! What the editor knows of a chat: its title, its folder, and the chat that started it.
//!
//! The layout is undocumented and has changed several times. Whatever cannot be read is left out.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;

use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files;
use percent_encoding::percent_decode_str;
use rusqlite::Connection;
use serde::Deserialize;
use serde_json::Value;

use super::editor;
use crate::sys::{fields, settings};

/// Subagents can start subagents. A longer line of them is taken for a loop.
const DEEPEST_SUBAGENT: usize = 16;

/// Where a chat belongs.
pub struct Lineage {
    pub id: String,
    /// For a subagent, the chat that the user started.
    pub parent: Option<String>,
    /// The folder of the chat that the user started, or else the nearest that is known.
    pub folder: Option<String>,
}

#[derive(Default)]
struct EditorChat {
    /// The user's text, made safe for a terminal. It must never be stored.
    title: Option<String>,
    folder: Option<String>,
    /// Only a subagent has one.
    parent: Option<String>,
}

pub struct EditorChats {
    database: Connection,
    /// The folder in which each workspace has a `workspace.json`.
    workspace_storage: PathBuf,
    /// Cursor 3.0 kept all headers in one value, which is read at most once.
    old_headers: OnceCell<HashMap<String, Header>>,
}

/// The parts of the editor's record of a chat that we need. The messages are passed over.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    composer_id: Value,
    name: Value,
    workspace_id: Value,
    workspace_identifier: Value,
    subagent_info: Value,
}

/// The title of each of these chats that has one.
pub fn titles<'a>(
    env: &Environment,
    ids: impl IntoIterator<Item = &'a str>,
) -> HashMap<String, String> {
    let Some(chats) = EditorChats::open(env) else {
        return HashMap::new();
    };
    let with_title = |id: &str| Some((id.to_owned(), chats.find(id)?.title?));
    ids.into_iter().filter_map(with_title).collect()
}

impl EditorChats {
    /// Gives `None` where there is no editor, or its database cannot be read just now.
    pub fn open(env: &Environment) -> Option<Self> {
        let path = editor::path(env, &settings::layers(env));
        Some(Self {
            database: editor::open(&path).ok()?,
            workspace_storage: path.parent()?.with_file_name("workspaceStorage"),
            old_headers: OnceCell::new(),
        })
    }

    /// Gives `None` for a chat that the editor does not have.
    pub fn lineage(&self, id: &str) -> Option<Lineage> {
        let own = self.find(id)?;
        let mut lineage = Lineage {
            id: id.into(),
            parent: None,
            folder: own.folder,
        };
        let mut next = own.parent;
        for _ in 0..DEEPEST_SUBAGENT {
            let Some(parent) = next else {
                return Some(lineage);
            };
            let above = self.find(&parent).unwrap_or_default();
            lineage.parent = Some(parent);
            lineage.folder = above.folder.or(lineage.folder);
            next = above.parent;
        }
        lineage.parent = None;
        Some(lineage)
    }

    /// Looks in the newest layout first, and in the older ones for whatever is still missing.
    fn find(&self, id: &str) -> Option<EditorChat> {
        let mut found = None;
        for layout in [Self::in_table, Self::in_old_list, Self::in_whole_chat] {
            let Some(header) = layout(self, id) else {
                continue;
            };
            let known: EditorChat = found.take().unwrap_or_default();
            let parent = fields::name(&header.subagent_info["parentComposerId"]);
            let chat = found.insert(EditorChat {
                title: known.title.or_else(|| header.title()),
                folder: known.folder.or_else(|| self.folder(&header)),
                parent: known.parent.or(parent),
            });
            if chat.title.is_some() && chat.folder.is_some() && !header.lacks_its_parent() {
                break;
            }
        }
        found
    }

    fn in_table(&self, id: &str) -> Option<Header> {
        // The columns vary, so one that is missing must not fail the query.
        let query = "SELECT * FROM composerHeaders WHERE composerId = ?";
        let mut select = self.database.prepare_cached(query).ok()?;
        let mut rows = select.query([id]).ok()?;
        let row = rows.next().ok()??;
        let text = |column: &str| editor::text(row.get_ref(column).ok()?);
        let mut header = text("value").and_then(parse).unwrap_or_default();
        if let Some(workspace) = text("workspaceId") {
            header.workspace_id = workspace.into();
        }
        if row.get("isSubagent").unwrap_or(false) && header.subagent_info.is_null() {
            header.subagent_info = Value::Object(Default::default());
        }
        Some(header)
    }

    fn in_old_list(&self, id: &str) -> Option<Header> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct List {
            all_composers: Vec<Option<Header>>,
        }

        let read = || {
            let json = editor::value(&self.database, "ItemTable", "composer.composerHeaders");
            let list: List = serde_json::from_str(&json.ok()??).ok()?;
            let with_id = |header: Header| Some((header.composer_id.as_str()?.to_owned(), header));
            let headers = list.all_composers.into_iter().flatten();
            Some(headers.filter_map(with_id).collect())
        };
        let headers = self.old_headers.get_or_init(|| read().unwrap_or_default());
        headers.get(id).cloned()
    }

    fn in_whole_chat(&self, id: &str) -> Option<Header> {
        let key = format!("composerData:{id}");
        parse(editor::value(&self.database, "cursorDiskKV", &key).ok()??)
    }

    fn folder(&self, header: &Header) -> Option<String> {
        let workspace = &header.workspace_identifier;
        if let Some(path) = workspace["uri"]["fsPath"].as_str()
            && !path.is_empty()
        {
            return Some(path.into());
        }
        let id = header.workspace_id.as_str().or(workspace["id"].as_str())?;
        // The id becomes part of a path.
        if id.contains(['/', '\\', '.', ':']) {
            return None;
        }
        let file = self.workspace_storage.join(id).join("workspace.json");
        let workspace: Value = files::read_json(&file)?;
        path_of_address(workspace["folder"].as_str()?)
    }
}

impl Header {
    fn title(&self) -> Option<String> {
        let words = Vec::from_iter(self.name.as_str()?.split_whitespace());
        fields::name(&words.join(" ").into())
    }

    fn lacks_its_parent(&self) -> bool {
        self.subagent_info.is_object() && self.subagent_info["parentComposerId"].is_null()
    }
}

fn parse(json: String) -> Option<Header> {
    serde_json::from_str(&json).ok()
}

/// The folder that an address names, as a hook that runs beside the folder would see it.
fn path_of_address(address: &str) -> Option<String> {
    let (scheme, rest) = address.split_once("://")?;
    let (host, path) = rest.split_once('/')?;
    let path = percent_decode_str(path).decode_utf8().ok()?;
    let has_drive = matches!(path.as_bytes(), [_, b':'] | [_, b':', b'/', ..]);
    Some(if has_drive {
        path.replace('/', "\\")
    } else if scheme == "file" && !host.is_empty() {
        format!("\\\\{host}\\{}", path.replace('/', "\\"))
    } else {
        format!("/{path}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_becomes_a_path_of_its_own_system() {
        for (address, path) in [
            ("file:///home/zo%C3%AB/my%20shop", "/home/zoë/my shop"),
            ("file:///c%3A/Users/dev/shop", r"c:\Users\dev\shop"),
            ("file://server/share/shop", r"\\server\share\shop"),
            ("vscode-remote://wsl%2Bubuntu/srv/shop", "/srv/shop"),
        ] {
            assert_eq!(path_of_address(address).as_deref(), Some(path));
        }
        assert_eq!(path_of_address("empty-window"), None);
    }
}
