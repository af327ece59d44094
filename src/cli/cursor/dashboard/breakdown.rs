//! This cycle's use by model, for the signed-in person alone.

use anyhow::{Result, ensure};
use cursor_usage::state::cache::{Cache, Cause, Failure};
use cursor_usage::state::reading::{Payer, Reading};
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Answer, Dashboard, unknown_shape};
use crate::sys::fields::{cap, cents, count, id, list, name, number};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Breakdown {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    team_id: Option<String>,
    /// Dearest first.
    pub models: Vec<ModelUse>,
    pub total_cost_dollars: Usd,
    pub total_input_tokens: u64,
    pub total_output_tokens: u64,
    pub total_cache_read_tokens: u64,
    pub total_cache_write_tokens: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelUse {
    pub model: String,
    pub cost_dollars: Usd,
    /// Only request plans count them.
    pub requests: Option<Figure>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

/// Whose usage to ask for.
#[derive(Clone, Copy)]
pub enum Scope {
    Person,
    /// Without the user's id, an admin could be given the whole team's usage.
    Member {
        team_id: u64,
        user_id: u64,
    },
}

impl Scope {
    pub fn of(dashboard: &Dashboard, cache: &Cache) -> Answer<Self> {
        if cache
            .reading
            .as_ref()
            .is_none_or(|reading| reading.payer == Payer::User)
        {
            return Ok(Self::Person);
        }
        let team_id = cache
            .team
            .as_ref()
            .and_then(|team| team.id)
            .or(dashboard.credential.team_id);
        let message = "you are in several teams and it is not known which one counts; choose it in the Cursor editor";
        let team_id = team_id.ok_or_else(|| Failure::new(Cause::UnknownShape, message))?;
        let user_id = id(&dashboard.get("/api/auth/me", &[])?["id"]);
        Ok(Self::Member {
            team_id,
            user_id: user_id.ok_or_else(|| unknown_shape("no user id"))?,
        })
    }
}

pub fn fetch(dashboard: &Dashboard, scope: Scope, cache: &Cache) -> Result<Breakdown> {
    let mut query = match scope {
        Scope::Person => json!({}),
        Scope::Member { team_id, user_id } => json!({"teamId": team_id, "userId": user_id}),
    };
    if let Some(period) = cache.reading.as_ref().and_then(|reading| reading.period) {
        query["startDate"] = period.start.as_millisecond().to_string().into();
        query["endDate"] = period.end.as_millisecond().to_string().into();
    }
    let reply = dashboard.post("/api/dashboard/get-aggregated-usage-events", &query)?;
    // An unused cycle is `{}`, or totals alone.
    let mut keys = reply.as_object().into_iter().flat_map(|reply| reply.keys());
    if !reply["aggregations"].is_array() && keys.any(|key| !key.starts_with("total")) {
        return Err(unknown_shape("no list of models").into());
    }
    let (rows, used) = (
        list(&reply["aggregations"]),
        cache.reading.as_ref().and_then(Reading::used_pct),
    );
    ensure!(
        !rows.is_empty() || (used <= Some(0.0) && cap(&reply["totalCostCents"]).is_none()),
        "Cursor lists no models for this cycle, though there is usage; try `cursor-usage report --source cursor --by model`"
    );
    Ok(summed(rows, scope))
}

fn summed(rows: &[Value], scope: Scope) -> Breakdown {
    let mut models: Vec<_> = (rows.iter())
        .map(|row| ModelUse {
            model: name(&row["modelIntent"]).unwrap_or_else(|| "unknown".into()),
            cost_dollars: cents(&row["totalCents"]).unwrap_or_default(),
            requests: number(&row["requestCost"]).map(|requests| Figure::rounded(requests, 2)),
            input_tokens: count(&row["inputTokens"]),
            output_tokens: count(&row["outputTokens"]),
            cache_read_tokens: count(&row["cacheReadTokens"]),
            cache_write_tokens: count(&row["cacheWriteTokens"]),
        })
        .collect();
    models.sort_by_key(|model| std::cmp::Reverse(model.cost_dollars));
    let total = models.iter().map(|model| model.cost_dollars).sum::<Usd>();
    models
        .iter_mut()
        .for_each(|model| model.cost_dollars = model.cost_dollars.rounded_to_cents());
    let tokens = |of: fn(&ModelUse) -> u64| models.iter().map(of).fold(0, u64::saturating_add);
    Breakdown {
        ok: true,
        team_id: match scope {
            Scope::Person => None,
            Scope::Member { team_id, .. } => Some(team_id.to_string()),
        },
        total_cost_dollars: total.rounded_to_cents(),
        total_input_tokens: tokens(|model| model.input_tokens),
        total_output_tokens: tokens(|model| model.output_tokens),
        total_cache_read_tokens: tokens(|model| model.cache_read_tokens),
        total_cache_write_tokens: tokens(|model| model.cache_write_tokens),
        models,
    }
}
