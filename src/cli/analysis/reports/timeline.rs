//! Cost in even steps of time, with the empty ones too, for drawing.

use cursor_usage::units::money::Usd;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan};

use super::Grouping;
use crate::cost::Entry;

/// The most that a phone can draw apart.
const SLOTS: usize = 72;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Hour,
    Period(Grouping),
}

pub struct Timeline {
    pub step: Step,
    /// Each step's start, and its cost for each series.
    pub slots: Vec<(DateTime, Vec<Usd>)>,
    /// The cost that has no time, or is older than the first slot.
    pub left_out: Usd,
}

impl Timeline {
    /// Takes the shortest step that fits. Each named model is a series, and the rest are one more.
    pub fn of(entries: &[Entry], models: &[&str], zone: &TimeZone) -> Option<Self> {
        let times = || entries.iter().filter_map(|entry| entry.time);
        let (first, last) = (
            zone.to_datetime(times().min()?),
            zone.to_datetime(times().max()?),
        );
        let starts = |step: Step| {
            let (first, last) = match step {
                Step::Hour => (first.start_of_day(), last.end_of_day()),
                _ => (first, last),
            };
            let backwards = step.start(last).series(-step.length());
            Vec::from_iter(
                backwards
                    .take_while(|at| *at >= step.start(first))
                    .take(SLOTS + 1),
            )
        };
        let finer = [
            Step::Hour,
            Step::Period(Grouping::Day),
            Step::Period(Grouping::Week),
        ];
        let step = finer.into_iter().find(|step| starts(*step).len() <= SLOTS);
        let step = step.unwrap_or(Step::Period(Grouping::Month));

        let blank = |start| (start, vec![Usd::ZERO; models.len() + 1]);
        let mut slots: Vec<_> = starts(step)
            .into_iter()
            .take(SLOTS)
            .rev()
            .map(blank)
            .collect();
        let mut left_out = Usd::ZERO;
        for entry in entries {
            let time = entry.time.map(|time| zone.to_datetime(time));
            let series = models.iter().position(|model| **model == *entry.model);
            match slots
                .partition_point(|(start, _)| Some(*start) <= time)
                .checked_sub(1)
            {
                Some(slot) => slots[slot].1[series.unwrap_or(models.len())] += entry.figures.cost,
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

impl Step {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Period(period) => period.name(),
        }
    }

    fn start(self, time: DateTime) -> DateTime {
        match self {
            Self::Hour => time.date().at(time.hour(), 0, 0, 0),
            Self::Period(period) => period.start(time.date()).into(),
        }
    }

    fn length(self) -> Span {
        match self {
            Self::Hour => 1.hour(),
            Self::Period(Grouping::Week) => 1.week(),
            Self::Period(Grouping::Month) => 1.month(),
            Self::Period(_) => 1.day(),
        }
    }
}
