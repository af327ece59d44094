//! Turns the ids in rows into origins and priced models, looking each up only once.

use std::collections::HashMap;
use std::rc::Rc;

use cursor_usage::hosts::Host;
use cursor_usage::units::text::printable;
use rusqlite::{Connection, Result};

use super::accounts::Covered;
use super::origins::OriginRow;
use super::sessions::{SessionRow, timestamp};
use crate::cost::prices::{Prices, Tariff};
use crate::cost::{Id, Origin, UNKNOWN, folder_of};
use crate::ledger::names::{NameCache, name};

pub struct Origins<'a> {
    db: &'a Connection,
    covered: Covered,
    /// `None` for an origin of an account that is not covered.
    by_id: HashMap<i64, Option<Rc<Origin>>>,
    /// What all the origins of a session share.
    by_session: HashMap<Id, Origin>,
    names: NameCache<'a>,
}

pub struct Models<'a> {
    db: &'a Connection,
    prices: &'a Prices,
    /// In order of id. A history has few models, so a list is quicker than a map.
    known: Vec<Model<'a>>,
}

pub struct Model<'a> {
    id: Id,
    /// Safe to print, whatever a gateway called the model.
    pub name: Rc<str>,
    pub tariff: Tariff<'a>,
}

impl<'a> Origins<'a> {
    pub fn new(db: &'a Connection, covered: Covered) -> Self {
        Self {
            db,
            covered,
            by_id: HashMap::new(),
            by_session: HashMap::new(),
            names: NameCache::new(db),
        }
    }

    /// The origin with this id, unless it belongs to an account that is not covered.
    pub fn get(&mut self, id: i64) -> Result<Option<Rc<Origin>>> {
        if let Some(known) = self.by_id.get(&id) {
            return Ok(known.clone());
        }
        let origin = self.load(id)?.map(Rc::new);
        self.by_id.insert(id, origin.clone());
        Ok(origin)
    }

    fn load(&mut self, id: i64) -> Result<Option<Origin>> {
        let row = OriginRow::load(self.db, id)?;
        let account = match self.names.get(row.accounts)? {
            None => None,
            Some(set) => match self.covered.first_in(&set) {
                Some(account) => Some(account.into()),
                None => return Ok(None),
            },
        };
        let chat = Origin {
            account,
            ..self.of_session(row.session)?
        };
        row.describe(chat, &mut self.names).map(Some)
    }

    fn of_session(&mut self, id: Id) -> Result<Origin> {
        if let Some(known) = self.by_session.get(&id) {
            return Ok(known.clone());
        }
        let row = SessionRow::load(self.db, id)?;
        let origin = Origin {
            session: name(self.db, id)?.into(),
            project: row.project.as_deref().unwrap_or(UNKNOWN).into(),
            folder: folder_of(row.folder.as_deref().unwrap_or(UNKNOWN)).into(),
            started: timestamp(row.started),
            ..Origin::unattributed(Host::Claude)
        };
        self.by_session.insert(id, origin.clone());
        Ok(origin)
    }
}

impl<'a> Models<'a> {
    pub fn new(db: &'a Connection, prices: &'a Prices) -> Self {
        Self {
            db,
            prices,
            known: Vec::new(),
        }
    }

    pub fn get(&mut self, id: Id) -> Result<&Model<'a>> {
        let place = self.known.partition_point(|model| model.id < id);
        if self.known.get(place).is_none_or(|model| model.id != id) {
            let name = name(self.db, id)?;
            let model = Model {
                id,
                name: printable(&name).into(),
                tariff: self.prices.tariff(&name),
            };
            self.known.insert(place, model);
        }
        Ok(&self.known[place])
    }
}
