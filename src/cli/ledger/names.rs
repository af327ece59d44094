//! Texts that many rows share are stored once, and the rows hold their ids.

use std::collections::HashMap;
use std::rc::Rc;

use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, Result, ToSql};

use crate::cost::Id;

/// Looks up each name only once.
pub struct NameCache<'a> {
    db: &'a Connection,
    known: HashMap<Id, Rc<str>>,
}

impl<'a> NameCache<'a> {
    pub fn new(db: &'a Connection) -> Self {
        let known = HashMap::new();
        Self { db, known }
    }

    pub fn get(&mut self, id: Option<Id>) -> Result<Option<Rc<str>>> {
        let Some(id) = id else { return Ok(None) };
        if !self.known.contains_key(&id) {
            self.known.insert(id, name(self.db, id)?.into());
        }
        Ok(self.known.get(&id).cloned())
    }
}

pub fn name(db: &Connection, id: Id) -> Result<String> {
    let mut select = db.prepare_cached("SELECT name FROM names WHERE id = ?")?;
    select.query_row([id], |row| row.get("name"))
}

/// Stores a text, and gives its id.
pub fn add_name(db: &Connection, name: &str) -> Result<Id> {
    let id = Id::of(name.as_bytes());
    add_with_id(db, id, name)?;
    Ok(id)
}

/// Stores a text whose id was made from bytes that may not have been valid text.
pub fn add_with_id(db: &Connection, id: Id, name: &str) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT OR IGNORE INTO names (id, name) VALUES (?, ?)")?;
    insert.execute((id, name))?;
    Ok(())
}

pub(super) fn merge(db: &Connection, other: &Connection) -> Result<()> {
    let mut select = other.prepare("SELECT id, name FROM names")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        add_with_id(db, row.get("id")?, &row.get::<_, String>("name")?)?;
    }
    Ok(())
}

impl ToSql for Id {
    fn to_sql(&self, slot: Assign) -> Result<()> {
        self.0.to_sql(slot)
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}
