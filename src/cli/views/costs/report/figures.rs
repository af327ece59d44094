//! The columns of a report that hold numbers. Only those that the history can fill are shown.

use cursor_usage::units::text::{Figure, abbreviated, grouped};

use crate::cost::{Figures, Summary};
use crate::views::costs::amounts::{self, Cost};
use crate::views::table::Column;

const NONE: &str = "-";

#[derive(Clone, Copy)]
enum Kind {
    Calls,
    Input,
    Output,
    CacheWrite,
    CacheRead,
    CacheHit,
    AllTokens,
    Requests,
    Cost,
    OnDemand,
}

pub struct FigureColumns(Vec<Kind>);

impl FigureColumns {
    pub fn new(total: &Summary) -> Self {
        let figures = &total.figures;
        let mut kinds = vec![Kind::Calls];
        // An old export gives only each call's total, and the four counts would leave that out.
        if figures.unsplit_tokens > 0 {
            kinds.push(Kind::AllTokens);
        } else {
            kinds.extend([Kind::Input, Kind::Output]);
            kinds.extend([Kind::CacheWrite, Kind::CacheRead, Kind::CacheHit]);
            if Cost::of(total).is_unknown() {
                kinds.push(Kind::AllTokens);
            }
        }
        if figures.requests.is_some() {
            kinds.push(Kind::Requests);
        }
        kinds.push(Kind::Cost);
        if amounts::on_demand(figures, Cost::of(total)).is_some() {
            kinds.push(Kind::OnDemand);
        }
        Self(kinds)
    }

    pub fn columns(&self) -> Vec<Column> {
        let column = |kind: &Kind| match kind {
            Kind::Calls => Column::right("Calls").optional(2),
            Kind::Input => Column::right("Input").optional(1),
            Kind::Output => Column::right("Output").optional(5),
            Kind::CacheWrite => Column::right("Cache wr").optional(3),
            Kind::CacheRead => Column::right("Cache rd").optional(4),
            Kind::CacheHit => Column::right("Hit").optional(6),
            Kind::AllTokens => Column::right("Tokens").optional(10),
            Kind::Requests => Column::right("Requests"),
            Kind::Cost => Column::right("Cost"),
            Kind::OnDemand => Column::right("On-demand").optional(11),
        };
        self.0.iter().map(column).collect()
    }

    pub fn cells(&self, figures: &Figures, cost: Cost) -> Vec<String> {
        let tokens = &figures.tokens;
        let cell = |kind: &Kind| match kind {
            Kind::Calls => grouped(figures.calls),
            Kind::Input => abbreviated(tokens.input),
            Kind::Output => abbreviated(tokens.output),
            Kind::CacheWrite => abbreviated(tokens.cache_write),
            Kind::CacheRead => abbreviated(tokens.cache_read),
            Kind::CacheHit => match tokens.cache_hit() {
                Some(pct) => format!("{}%", Figure::percent(pct.0, 0)),
                None => NONE.into(),
            },
            Kind::AllTokens => abbreviated(figures.total_tokens()),
            Kind::Requests => amounts::requests(figures).unwrap_or(NONE.into()),
            Kind::Cost => cost.text(),
            Kind::OnDemand => amounts::on_demand(figures, cost).unwrap_or(NONE.into()),
        };
        self.0.iter().map(cell).collect()
    }
}
