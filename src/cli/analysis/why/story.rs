//! How one chat went: its turns, its compactions, and the pauses that lost its cache.

use std::cmp::Reverse;

use cursor_usage::hosts::Host;
use cursor_usage::units::money::Usd;
use jiff::Timestamp;
use serde::Serialize;

use super::causes::{has_lost_the_cache, rewrite_cost};
use super::context_of;
use crate::analysis::optimize::Spent;
use crate::analysis::optimize::chains::Step;
use crate::cost::Call;

#[derive(Default, Serialize)]
pub struct Story {
    /// The most expensive first.
    pub turns: Vec<Turn>,
    /// In order of time.
    pub compactions: Vec<Compaction>,
    /// The most expensive first.
    pub pauses: Vec<Pause>,
    /// One for each call, in order, for the chart.
    #[serde(skip)]
    pub points: Vec<Point>,
}

/// One prompt and all the work on it, that of subagents included.
#[derive(Serialize)]
pub struct Turn {
    /// Its place in the chat, from 1.
    pub number: usize,
    pub started: Option<Timestamp>,
    #[serde(flatten)]
    pub spent: Spent,
    pub largest_context_tokens: Option<u64>,
    pub model: String,
}

#[derive(Serialize)]
pub struct Compaction {
    pub time: Option<Timestamp>,
    pub from_tokens: u64,
    pub to_tokens: u64,
}

#[derive(Serialize)]
pub struct Pause {
    /// When the chat went on.
    pub time: Option<Timestamp>,
    pub seconds: i64,
    pub rewritten_tokens: u64,
    /// Above what reading them would have cost. `None` for a model without a price.
    pub cost_usd: Option<Usd>,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub time: Option<Timestamp>,
    pub cost: Usd,
    /// The chat's own, also while a subagent works. It is 0 where it is not known.
    pub context: u64,
    pub follows_compaction: bool,
    pub follows_pause: bool,
}

impl Story {
    /// The calls are those of one chat, in order.
    pub(super) fn of(source: Host, calls: &[&Call]) -> Self {
        let mut story = Self::default();
        let mut previous = None;
        let mut context = 0;
        for &call in calls {
            context = context_of(source, call).unwrap_or(context);
            let mut point = Point {
                time: call.time,
                cost: call.cost,
                context,
                follows_compaction: false,
                follows_pause: false,
            };
            let mut starts_turn = story.turns.is_empty();
            if call.is_main_step()
                && let Some(previous) = previous.replace(call)
            {
                let step = Step { previous, call };
                match source {
                    Host::Claude => {
                        starts_turn = is_new_turn(step);
                        story.note(step, &mut point);
                    }
                    Host::Cursor => starts_turn = true,
                }
            }
            story.add_to_turn(source, call, starts_turn);
            story.points.push(point);
        }
        story.turns.sort_by_key(|turn| Reverse(turn.spent.size()));
        let cost = |pause: &Pause| pause.cost_usd.unwrap_or_default();
        story.pauses.sort_by_key(|pause| Reverse(cost(pause)));
        story
    }

    /// Records a compaction or a lost cache, if this step follows one.
    fn note(&mut self, step: Step, point: &mut Point) {
        if step.follows_compaction() {
            point.follows_compaction = true;
            self.compactions.push(Compaction {
                time: step.call.time,
                from_tokens: step.previous.tokens.context(),
                to_tokens: step.call.tokens.context(),
            });
        } else if step.outlasts_the_cache() && has_lost_the_cache(step) {
            point.follows_pause = true;
            self.pauses.push(Pause {
                time: step.call.time,
                seconds: step.pause().unwrap_or_default() as i64,
                rewritten_tokens: step.rewritten(),
                cost_usd: step.call.rates.map(|_| rewrite_cost(step)),
            });
        }
    }

    fn add_to_turn(&mut self, source: Host, call: &Call, starts_turn: bool) {
        if starts_turn {
            self.turns.push(Turn {
                number: self.turns.len() + 1,
                started: call.turn.or(call.time),
                spent: Spent::default(),
                largest_context_tokens: None,
                model: call.model.to_string(),
            });
        }
        let Some(turn) = self.turns.last_mut() else {
            return;
        };
        turn.spent.add(call);
        if let Some(context) = context_of(source, call) {
            let largest = turn.largest_context_tokens.get_or_insert_default();
            *largest = context.max(*largest);
        }
    }
}

/// Where a transcript shows no prompts, a pause is the best sign of one.
fn is_new_turn(step: Step) -> bool {
    match step.call.turn {
        Some(prompt) => step.previous.turn != Some(prompt),
        None => step.follows_a_pause(),
    }
}
