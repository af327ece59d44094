//! How a meter of the Cursor plan has filled during this cycle.
//!
//! Cursor gives a percent only for the moment at which it is asked. So the ledger's calls give the
//! curve its shape, as far as they were fetched, and the readings give it its height and the rest.

use cursor_usage::advice::pace::{Forecast, Meter};
use cursor_usage::state::cache::Cache;
use cursor_usage::state::reading::{Allowance, Reading, is_auto_pool};
use cursor_usage::sys::environment::Environment;

use crate::cost::Entry;
use crate::ledger::Scope;
use crate::refresh::cursor_history;
pub use crate::refresh::plan::Point;
use crate::refresh::plan::UsageHistory;

/// Calls are summed into this many slices of the cycle.
const SLICES: usize = 120;

pub struct Curve {
    /// For the meter that runs out first, which is the one that is drawn.
    pub forecast: Forecast,
    /// In order of time, from nothing used to the reading.
    pub points: Vec<Point>,
}

/// What the calls of each slice of the cycle took from a meter, in any unit.
struct Weights {
    slices: Vec<f64>,
    /// How much of the cycle had passed when the calls were fetched.
    known_until: f64,
}

impl Curve {
    /// `None` without a whole reading, or where nothing caps use. Cursor is not asked.
    pub fn of(env: &Environment, cache: &Cache) -> Option<Self> {
        let reading = cache.reading_at(env.now).filter(|_| !cache.partial)?;
        let forecast = Forecast::of_plan(reading)?;
        let history = UsageHistory::to(env, cache)?;
        let mut points = vec![Point::default()];
        points.extend(match forecast.meter {
            Meter::Named => history.named,
            _ => history.total,
        });
        let mut curve = Self { forecast, points };
        if let Some(weights) = Weights::from_ledger(env, reading, &forecast) {
            curve.follow(&weights);
        }
        Some(curve)
    }

    /// The last point, which is the reading.
    pub fn end(&self) -> Point {
        self.points.last().copied().unwrap_or_default()
    }

    /// The percent used when so much of the cycle had passed, along straight lines between points.
    pub fn pct_at(&self, elapsed: f64) -> f64 {
        for pair in self.points.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            if from.elapsed < elapsed && elapsed <= to.elapsed {
                let way = (elapsed - from.elapsed) / (to.elapsed - from.elapsed);
                return from.pct + way * (to.pct - from.pct);
            }
        }
        if elapsed > 0.0 { self.end().pct } else { 0.0 }
    }

    /// Redraws the part that the calls cover, so that it ends at the height that it had there.
    fn follow(&mut self, weights: &Weights) {
        let whole: f64 = weights.slices.iter().sum();
        if whole <= 0.0 {
            return;
        }
        let until = weights.known_until.min(self.end().elapsed);
        let height = self.pct_at(until);
        let mut points = vec![Point::default()];
        let mut so_far = 0.0;
        for (index, weight) in weights.slices.iter().enumerate() {
            let elapsed = (index + 1) as f64 / SLICES as f64;
            if elapsed >= until {
                break;
            }
            so_far += weight;
            let pct = height * so_far / whole;
            points.push(Point { elapsed, pct });
        }
        points.push(Point {
            elapsed: until,
            pct: height,
        });
        points.extend(self.points.iter().filter(|point| point.elapsed > until));
        self.points = points;
    }
}

impl Weights {
    /// `None` where the ledger lacks this cycle's calls, or the meter counts other people's too.
    fn from_ledger(env: &Environment, reading: &Reading, forecast: &Forecast) -> Option<Self> {
        if matches!(reading.allowance, Allowance::Dollars { shared: true, .. }) {
            return None;
        }
        let mut stored = cursor_history::stored(env).ok()??;
        let period = forecast.period;
        let known_until = period.share_elapsed(stored.fetched_at?);
        let cycle = Scope::Between(period.start..period.end);
        let mut slices = vec![0.0; SLICES];
        for entry in stored.ledger.cursor_entries(stored.account, cycle).ok()? {
            let slice = period.share_elapsed(entry.time?) * SLICES as f64;
            slices[(slice as usize).min(SLICES - 1)] += weight(&entry, reading, forecast.meter);
        }
        Some(Self {
            slices,
            known_until,
        })
    }
}

fn weight(entry: &Entry, reading: &Reading, meter: Meter) -> f64 {
    let figures = &entry.figures;
    if meter == Meter::Named && is_auto_pool(&entry.model) {
        0.0
    } else if reading.per_request() {
        figures.calls as f64
    } else {
        // What is billed on demand takes nothing from the plan.
        (figures.cost - figures.on_demand.unwrap_or_default()).dollars()
    }
}
