//! The sum of some entries, by model.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use cursor_usage::units::text::Figure;
use serde::Serialize;

use super::{Entry, Figures, UNATTRIBUTED};

#[derive(Clone, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub figures: Figures,
    pub cache_hit_pct: Option<Figure>,
    pub sessions: usize,
    /// Their tokens are counted, but the cost leaves some or all of them out.
    pub unpriced_models: Vec<String>,
    /// Dearest first.
    pub models: Vec<ModelShare>,
}

#[derive(Clone, Serialize)]
pub struct ModelShare {
    pub model: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub unpriced: bool,
}

impl Summary {
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let (mut figures, mut sessions) = (Figures::default(), BTreeSet::new());
        let mut models = BTreeMap::<&str, (Figures, bool)>::new();
        for entry in entries {
            figures += entry.figures;
            if &*entry.session != UNATTRIBUTED {
                sessions.insert(&entry.session);
            }
            let (sum, unpriced) = models.entry(&entry.model).or_default();
            *sum += entry.figures;
            *unpriced |= !entry.priced;
        }
        let share = |(model, (figures, unpriced)): (&str, _)| ModelShare {
            model: model.into(),
            figures,
            unpriced,
        };
        let mut models: Vec<_> = models.into_iter().map(share).collect();
        models.sort_by_key(|share| Reverse(share.figures.cost));
        let unpriced = models.iter().filter(|share| share.unpriced);
        Self {
            figures,
            cache_hit_pct: figures.tokens.cache_hit(),
            sessions: sessions.len(),
            unpriced_models: unpriced.map(|share| share.model.clone()).collect(),
            models,
        }
    }
}
