//! US dollars as whole nano-dollars, so that sums are exact and independent of order.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::text::{Figure, grouped};

const NANOS_PER_CENT: i64 = 10_000_000;

/// In JSON this is a number of dollars; on a screen, `$1,234.50`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Usd(i64);

impl Usd {
    pub const ZERO: Self = Self(0);

    pub const fn from_nanos(nanos: i64) -> Self {
        Self(nanos)
    }

    pub fn from_dollars(dollars: f64) -> Self {
        Self((dollars * 1e9).round() as i64)
    }

    pub fn from_cents(cents: f64) -> Self {
        Self((cents * 1e7).round() as i64)
    }

    pub const fn nanos(self) -> i64 {
        self.0
    }

    pub fn dollars(self) -> f64 {
        self.0 as f64 / 1e9
    }

    pub fn rounded_to_cents(self) -> Self {
        let half_a_cent = self.0.signum() * NANOS_PER_CENT / 2;
        let cents = self.0.saturating_add(half_a_cent) / NANOS_PER_CENT;
        Self(cents * NANOS_PER_CENT)
    }

    /// This amount as a percent of `whole`, or 0 when the whole is nothing.
    pub fn percent_of(self, whole: Self) -> f64 {
        if whole.0 == 0 {
            0.0
        } else {
            100.0 * self.0 as f64 / whole.0 as f64
        }
    }
}

impl Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Usd {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Usd {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Usd {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cents = self.rounded_to_cents().0 / NANOS_PER_CENT;
        let sign = if cents < 0 { "-" } else { "" };
        let cents = cents.unsigned_abs();
        f.pad(&format!(
            "{sign}${}.{:02}",
            grouped(cents / 100),
            cents % 100
        ))
    }
}

impl Serialize for Usd {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Figure(self.dollars()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Usd {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        f64::deserialize(deserializer).map(Self::from_dollars)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_rounded_and_grouped() {
        let shown =
            [0.0, 0.004, 0.005, 12.4, 27360.0, -1.5].map(|d| Usd::from_dollars(d).to_string());
        assert_eq!(
            shown,
            ["$0.00", "$0.00", "$0.01", "$12.40", "$27,360.00", "-$1.50"]
        );
    }
}
