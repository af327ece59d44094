//! The percents read so far in this period, for drawing how it went.

use anyhow::Result;
use cursor_usage::state::cache::Cache;
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::files::CacheFile;
use cursor_usage::sys::paths::OwnFile;
use cursor_usage::units::period::Period;
use serde::{Deserialize, Serialize};

/// One reading is kept for each of this many slices of the period.
const SLICES: f64 = 120.0;

#[derive(Default, Serialize, Deserialize)]
pub struct UsageHistory {
    account: Option<String>,
    period: Option<Period>,
    /// The share of the period elapsed, and the percent used by then.
    pub points: Vec<(f64, f64)>,
}

impl CacheFile for UsageHistory {
    const FILE: OwnFile = OwnFile::UsageHistory;
}

impl UsageHistory {
    /// The trail that ends at the cache's reading.
    pub fn to(env: &Environment, cache: &Cache) -> Option<Self> {
        let reading = cache.reading.as_ref()?;
        let (period, pct) = (reading.period?, reading.used_pct()?);
        let same = |old: &Self| {
            old.account == cache.account
                && old.period.is_some_and(|p| p.contains(reading.fetched_at))
        };
        let mut points = Self::load(env).filter(same).unwrap_or_default().points;
        let share = period.share_elapsed(reading.fetched_at);
        points.retain(|(earlier, _)| (earlier * SLICES).floor() < (share * SLICES).floor());
        points.push((share, pct));
        Some(Self {
            account: cache.account.clone(),
            period: Some(period),
            points,
        })
    }

    pub fn extend(env: &Environment, cache: &Cache) -> Result<()> {
        Self::to(env, cache).map_or(Ok(()), |trail| trail.save(env))
    }

    /// The percent used at a share of the period, along straight lines between the readings.
    pub fn pct_at(&self, share: f64) -> Option<f64> {
        let next = self.points.iter().position(|(at, _)| share <= *at)?;
        let ((x0, y0), (x1, y1)) = (
            next.checked_sub(1).map_or((0.0, 0.0), |i| self.points[i]),
            self.points[next],
        );
        Some(if x1 > x0 {
            y0 + (y1 - y0) * (share - x0) / (x1 - x0)
        } else {
            y1
        })
    }
}
