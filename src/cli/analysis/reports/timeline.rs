//! Cost in even steps of time, with the empty ones too, for drawing.

use cursor_usage::units::money::Usd;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::Step;
use crate::cost::Entry;

/// The most that a phone can draw apart.
const MOST_SLOTS: usize = 72;

pub struct Timeline {
    pub step: Step,
    /// In order of time.
    pub slots: Vec<Slot>,
    /// The cost that has no time, or is older than the first slot.
    pub left_out: Usd,
}

pub struct Slot {
    pub start: DateTime,
    /// The cost of each named model, then of all the others.
    pub costs: Vec<Usd>,
}

impl Slot {
    pub fn total(&self) -> Usd {
        self.costs.iter().copied().sum()
    }
}

impl Timeline {
    /// Takes the shortest step that fits. `None` if no entry has a time.
    pub fn of(entries: &[Entry], models: &[&str], zone: &TimeZone) -> Option<Self> {
        let times = || entries.iter().filter_map(|entry| entry.time);
        let first = zone.to_datetime(times().min()?);
        let last = zone.to_datetime(times().max()?);
        let fits = |step: &Step| starts(*step, first, last).nth(MOST_SLOTS).is_none();
        let shorter_steps = [Step::Hour, Step::Day, Step::Week];
        let step = shorter_steps.into_iter().find(fits).unwrap_or(Step::Month);

        let empty = |start| Slot {
            start,
            costs: vec![Usd::ZERO; models.len() + 1],
        };
        let mut slots = Vec::from_iter(starts(step, first, last).take(MOST_SLOTS).map(empty));
        slots.reverse();
        let mut left_out = Usd::ZERO;
        for entry in entries {
            let time = entry.time.map(|time| zone.to_datetime(time));
            let series = models.iter().position(|model| **model == *entry.model);
            match time.and_then(|time| slot_at(&mut slots, time)) {
                Some(slot) => slot.costs[series.unwrap_or(models.len())] += entry.figures.cost,
                None => left_out += entry.figures.cost,
            }
        }
        Some(Self {
            step,
            slots,
            left_out,
        })
    }
}

/// The start of each step from `last` back to `first`. Hours cover whole days.
fn starts(step: Step, first: DateTime, last: DateTime) -> impl Iterator<Item = DateTime> {
    let earliest = step.start(first.start_of_day());
    let latest = step.start(last.end_of_day());
    let backwards = latest.series(-step.length());
    backwards.take_while(move |start| *start >= earliest)
}

fn slot_at(slots: &mut [Slot], time: DateTime) -> Option<&mut Slot> {
    let started = slots.partition_point(|slot| slot.start <= time);
    slots[..started].last_mut()
}
