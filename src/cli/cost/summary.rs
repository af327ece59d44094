//! The sum of some entries, by model.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use cursor_usage::units::text::Figure;
use serde::Serialize;

use super::{Entry, Figures, Pricing, UNATTRIBUTED};

#[derive(Clone, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub figures: Figures,
    pub cache_hit_pct: Option<Figure>,
    pub sessions: usize,
    /// Their tokens are counted, but the cost leaves some or all of them out.
    pub unpriced_models: Vec<String>,
    /// They are not listed, and count at the price of their family's newest model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub estimated_models: Vec<String>,
    /// The most expensive first.
    pub models: Vec<ModelShare>,
}

#[derive(Clone, Default, Serialize)]
pub struct ModelShare {
    pub model: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub unpriced: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub estimated: bool,
}

impl Summary {
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut by_model = BTreeMap::<&str, ModelShare>::new();
        let mut sessions = BTreeSet::new();
        let mut last_session = UNATTRIBUTED;
        for entry in entries {
            // A chat's entries mostly follow each other.
            if *entry.origin.session != *last_session {
                last_session = &entry.origin.session;
                sessions.insert(last_session);
            }
            let share = by_model.entry(&entry.model).or_default();
            share.figures += entry.figures;
            share.unpriced |= entry.pricing == Pricing::Unknown;
            share.estimated |= entry.pricing == Pricing::Estimated;
        }
        sessions.remove(UNATTRIBUTED);

        let mut figures = Figures::default();
        let mut models = Vec::new();
        for (model, mut share) in by_model {
            figures += share.figures;
            share.model = model.into();
            models.push(share);
        }
        models.sort_by_key(|share| Reverse(share.figures.cost));
        let names_where = |is_wanted: fn(&&ModelShare) -> bool| {
            let wanted = models.iter().filter(is_wanted);
            wanted.map(|share| share.model.clone()).collect()
        };
        Self {
            figures,
            cache_hit_pct: figures.tokens.cache_hit(),
            sessions: sessions.len(),
            unpriced_models: names_where(|share| share.unpriced),
            estimated_models: names_where(|share| share.estimated),
            models,
        }
    }
}
