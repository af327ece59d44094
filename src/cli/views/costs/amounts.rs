//! Costs as text. A cost never passes for more exact, or for nearer nothing, than it is.

use cursor_usage::units::money::Usd;
use cursor_usage::units::text::{Figure, abbreviated};

use crate::cost::{Figures, ModelShare, Summary};

/// A cost, with what is not certain about it.
#[derive(Clone, Copy)]
pub struct Cost {
    pub usd: Usd,
    /// Some calls or tokens have no price, and are left out.
    pub is_partial: bool,
    /// Some are counted at the price of a similar model.
    pub is_estimated: bool,
}

impl Cost {
    pub fn of(summary: &Summary) -> Self {
        Self {
            usd: summary.figures.cost,
            is_partial: !summary.unpriced_models.is_empty(),
            is_estimated: !summary.estimated_models.is_empty(),
        }
    }

    pub fn of_model(share: &ModelShare) -> Self {
        Self {
            usd: share.figures.cost,
            is_partial: share.unpriced,
            is_estimated: share.estimated,
        }
    }

    pub fn is_unknown(self) -> bool {
        self.is_partial && self.usd == Usd::ZERO
    }

    /// `$1.23`, `~$1.23` for an estimate, `≥$1.23` for a part, or `unpriced`.
    pub fn text(self) -> String {
        if self.is_unknown() {
            return "unpriced".into();
        }
        let estimated = if self.is_estimated { "~" } else { "" };
        if self.is_partial {
            format!("≥{estimated}{}", self.usd)
        } else {
            format!("{estimated}{}", amount(self.usd))
        }
    }
}

pub fn amount(usd: Usd) -> String {
    if usd > Usd::ZERO && usd.rounded_to_cents() == Usd::ZERO {
        "<$0.01".into()
    } else {
        usd.to_string()
    }
}

/// Dollars, without the cents if there are none.
pub fn brief(usd: Usd) -> String {
    usd.to_string().trim_end_matches(".00").into()
}

/// The part of a cost that Cursor bills on top of the plan. A call with no price may belong to it.
pub fn on_demand(figures: &Figures, whole: Cost) -> Option<String> {
    let part = Cost {
        usd: figures.on_demand?,
        is_estimated: false,
        ..whole
    };
    (!part.is_unknown()).then(|| part.text())
}

/// The requests that Cursor counted against a plan. They can be fractional.
pub fn requests(figures: &Figures) -> Option<String> {
    Some(Figure::rounded(figures.requests?.0, 2).to_string())
}

/// What bars are drawn by: the cost, or whatever else is known where no cost is.
#[derive(Clone, Copy)]
pub enum Measure {
    Cost,
    Requests,
    Tokens,
}

impl Measure {
    pub fn of(total: &Summary) -> Self {
        if !Cost::of(total).is_unknown() {
            Self::Cost
        } else if total.figures.requests.is_some() {
            Self::Requests
        } else {
            Self::Tokens
        }
    }

    pub fn value(self, figures: &Figures) -> f64 {
        match self {
            Self::Cost => figures.cost.dollars(),
            Self::Requests => figures.requests.unwrap_or_default().0,
            Self::Tokens => figures.total_tokens() as f64,
        }
    }

    /// The value with its unit.
    pub fn text(self, figures: &Figures, cost: Cost) -> String {
        match self {
            Self::Cost => cost.text(),
            Self::Requests => match requests(figures).as_deref() {
                Some("1") => "1 request".into(),
                Some(count) => format!("{count} requests"),
                None => cost.text(),
            },
            Self::Tokens => format!("{} tokens", abbreviated(self.value(figures) as u64)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_shows_what_is_not_certain() {
        let text = |dollars, is_partial, is_estimated| {
            let usd = Usd::from_dollars(dollars);
            let cost = Cost {
                usd,
                is_partial,
                is_estimated,
            };
            cost.text()
        };
        assert_eq!(text(0.0, false, false), "$0.00");
        assert_eq!(text(0.001, false, false), "<$0.01");
        assert_eq!(text(0.0, true, false), "unpriced");
        assert_eq!(text(1.5, true, false), "≥$1.50");
        assert_eq!(text(1.5, false, true), "~$1.50");
    }
}
