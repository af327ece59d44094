//! Calls that no report can tell apart, summed. Reports read these, since they are far fewer.

use std::collections::HashMap;
use std::rc::Rc;

use jiff::Timestamp;

use super::{Call, Figures, Origin, Pricing};

/// In every time zone, days and hours start on a quarter of an hour.
pub const QUARTER_MS: i64 = 15 * 60 * 1000;

/// The calls of one origin to one model within a quarter of an hour.
#[derive(Clone)]
pub struct Entry {
    pub origin: Rc<Origin>,
    /// The start of the quarter of an hour.
    pub time: Option<Timestamp>,
    pub model: Rc<str>,
    pub pricing: Pricing,
    pub figures: Figures,
}

/// What calls must share to be summed into one entry.
#[derive(PartialEq, Eq, Hash)]
struct Kind<'a> {
    origin: *const Origin,
    time: Option<Timestamp>,
    model: &'a str,
    pricing: Pricing,
}

impl Entry {
    /// Sums calls into entries, in the order in which each is first met.
    pub fn sum_up<'a>(calls: impl IntoIterator<Item = &'a Call>) -> Vec<Self> {
        let mut entries: Vec<Self> = Vec::new();
        let mut places = HashMap::new();
        for call in calls {
            let time = call.time.and_then(start_of_quarter);
            let kind = Kind {
                origin: Rc::as_ptr(&call.origin),
                time,
                model: &call.model,
                pricing: call.pricing,
            };
            let place = *places.entry(kind).or_insert(entries.len());
            match entries.get_mut(place) {
                Some(entry) => entry.figures += call.figures(),
                None => entries.push(Self {
                    origin: call.origin.clone(),
                    pricing: call.pricing,
                    time,
                    model: call.model.clone(),
                    figures: call.figures(),
                }),
            }
        }
        entries
    }
}

fn start_of_quarter(time: Timestamp) -> Option<Timestamp> {
    let quarter = time.as_millisecond().div_euclid(QUARTER_MS);
    Timestamp::from_millisecond(quarter * QUARTER_MS).ok()
}
