//! The built-in texts stay within their limits in every combination of states.

use cursor_usage::advice::reminder::{Form, Modes, Reminder};
use cursor_usage::advice::usage::Usage;
use cursor_usage::advice::{Advice, Stance};
use cursor_usage::hosts::{Event, Host};
use cursor_usage::settings::Settings;
use cursor_usage::settings::budget::{Budget, Span};
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::state::chat::Chat;
use cursor_usage::state::reading::{Allowance, OnDemand, Payer, Pools, Reading};
use cursor_usage::state::situation::Situation;
use cursor_usage::sys::clock::{DAY, after};
use cursor_usage::templates::{Context, Lookup, Renderer};
use cursor_usage::units::money::Usd;
use cursor_usage::units::period::Period;
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::select;

use crate::hook::ready;
use crate::support::*;

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

prop_compose! {
    fn reading()(
        kind in 0..3, pct in select(vec![0.0, 45.0, 85.0, 100.0]), named in select(vec![10.0, 100.0]),
        payer in select(vec![Payer::User, Payer::Organisation]), enabled in any::<Option<bool>>(),
        spent in select(vec![0.0, 550.0, 800.0, 950.0, 1000.0]), day in 0..30i64,
    ) -> Reading {
        let dollars = Usd::from_dollars;
        let allowance = match kind {
            0 => Allowance::Requests { used: pct as u64 * 5, limit: 500 },
            1 => Allowance::Dollars { used: dollars(pct), limit: Some(dollars(100.0)), shared: false },
            _ => Allowance::Pools(Pools { total_pct: pct, auto_pct: None, named_pct: Some(named), used: None, limit: None, bonus: None }),
        };
        let on_demand = OnDemand { enabled, used: Some(dollars(spent)), limit: Some(dollars(1000.0)), ..OnDemand::default() };
        let period = Period::new(after(NOW, -day * DAY), after(NOW, (30 - day) * DAY));
        Reading { fetched_at: NOW, membership: None, payer, allowance, on_demand, period }
    }
}

prop_compose! {
    fn situation()(reading in prop::option::weighted(0.9, reading()), [verbose, followup, budget, update] in any::<[bool; 4]>()) -> Situation {
        let budgets = budget.then_some(Budget { source: Host::Cursor, period: Span::Cycle, usd: Usd::from_dollars(1000.0), enforce: false });
        let settings = Settings { verbose, followup, budgets: Vec::from_iter(budgets), ..Settings::default() };
        let failure = reading.is_none().then(|| Failure::new(Cause::EncryptedToken, ""));
        let cache = Cache { reading, failure, ..Cache::default() };
        let mut situation = Situation::new(NOW, settings, cache.into());
        situation.update = update.then(|| "10.20.30".into());
        situation
    }
}

fn words(situation: &Situation, reminder: &Reminder) -> String {
    let usage = Usage::new(situation, &Advice::new(situation));
    Renderer::new(Lookup::default()).reminder(reminder, &Context::new(situation, &usage, ""))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn reminders_are_short_and_true_to_the_plan(
        situation in situation(), [followup, footer] in any::<[bool; 2]>(),
        stance in prop::option::of(select(vec![Stance::SaveRequests, Stance::SaveTokens, Stance::UserPays])),
    ) {
        let mut chat = Chat { told: Modes { stance, followup, footer }, ..Chat::default() };
        let full = Reminder::due(&situation, Event::Prompt, &mut chat, &|_| true).unwrap();
        let text = words(&situation, &Reminder { with_footer: false, modes: Modes { footer: false, ..full.modes }, ..full });
        prop_assert!(text.chars().count() <= 420, "{text}");
        prop_assert!(text.is_empty() || text.starts_with("[cursor-usage] "));
        prop_assert!(!text.contains("unknown"), "{text}");
        let per_request = situation.reading().is_some_and(|reading| reading.per_request() && !reading.exhausted());
        prop_assert_eq!(text.contains("AskQuestion"), per_request);

        let repeat = words(&situation, &Reminder { form: Form::Short, with_footer: false, ..Reminder::full(chat.told) });
        prop_assert!(repeat.chars().count() <= 140 && !repeat.contains('\n'), "{repeat}");
    }

    #[test]
    fn a_plan_runs_out_only_within_its_period(reading in reading()) {
        let (pace, period) = (cursor_usage::advice::usage::Pace::of(&reading, NOW).unwrap(), reading.period.unwrap());
        prop_assert!(pace.allowance_per_day.0 >= 0.0);
        let has_run_out = reading.exhausted() || reading.named_pct() == Some(100.0);
        prop_assert!(has_run_out || pace.runs_out_at.is_some() == (pace.projected_to_exceed == Some(true)));
        prop_assert!(pace.runs_out_at.is_none_or(|at| (NOW..=period.end).contains(&at)));
    }
}

#[test]
fn a_default_chat_costs_at_most_1300_characters() {
    for scenario in [
        "legacy-requests",
        "teams-api-pool-empty",
        "ultra-exhausted",
        "session-expired",
    ] {
        let cursor = ready(scenario);
        let chat = [
            include_str!("../../rules/cursor-usage.mdc"),
            &cursor.told(START, "a"),
            &cursor.told(PROMPT, "a"),
        ]
        .concat();
        assert!(chat.chars().count() <= 1300, "{chat}");
    }
}
