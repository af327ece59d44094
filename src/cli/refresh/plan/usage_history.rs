//! The percents read so far in this cycle, for drawing how it went.

use anyhow::Result;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::paths::OwnFile;
use cursor_usage::units::period::Period;
use serde::{Deserialize, Serialize};

/// One reading is kept for each of this many slices of the cycle.
const SLICES: f64 = 120.0;

#[derive(Default, Serialize, Deserialize)]
pub struct UsageHistory {
    account: Option<String>,
    period: Option<Period>,
    #[serde(rename = "points")]
    pub total: Vec<Point>,
    #[serde(default)]
    pub named: Vec<Point>,
}

/// How much of a meter was used when so much of the cycle had passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// From 0 to 1.
    pub elapsed: f64,
    pub pct: f64,
}

impl CacheFile for UsageHistory {
    const FILE: OwnFile = OwnFile::UsageHistory;
}

impl UsageHistory {
    /// The history that ends at the cache's reading.
    pub fn to(env: &Environment, cache: &Cache) -> Option<Self> {
        let reading = cache.reading.as_ref()?;
        let period = reading.period?;
        let is_this_cycle = |old: &Self| {
            let has_the_reading = |period: Period| period.contains(reading.fetched_at);
            old.account == cache.account && old.period.is_some_and(has_the_reading)
        };
        let mut history = Self::load(env).filter(is_this_cycle).unwrap_or_default();
        history.account.clone_from(&cache.account);
        history.period = Some(period);

        let elapsed = period.share_elapsed(reading.fetched_at);
        add(&mut history.total, elapsed, reading.used_pct()?);
        if let Some(pct) = reading.named_pct() {
            add(&mut history.named, elapsed, pct);
        }
        Some(history)
    }

    /// Adds the cache's reading, unless it may be of the wrong kind of plan.
    pub fn extend(env: &Environment, cache: &Cache) -> Result<()> {
        match Self::to(env, cache) {
            Some(history) if !cache.partial => history.save(env),
            _ => Ok(()),
        }
    }
}

fn add(points: &mut Vec<Point>, elapsed: f64, pct: f64) {
    let slice = |elapsed: f64| (elapsed * SLICES).floor();
    points.retain(|earlier| slice(earlier.elapsed) < slice(elapsed));
    points.push(Point { elapsed, pct });
}
