//! This cycle's use by model, for the signed-in person alone.

use std::cmp::Reverse;

use anyhow::{Result, ensure};
use cursor_usage::state::reading::Reading;
use cursor_usage::units::money::Usd;
use cursor_usage::units::text::Figure;
use cursor_usage::units::tokens::Tokens;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::calls::model_id;
use super::team::Whose;
use super::{Dashboard, unknown_shape};
use crate::sys::fields::{self, cap, cents, list, name, number};

pub struct Breakdown {
    team_id: Option<u64>,
    /// The most expensive first.
    pub models: Vec<ModelUse>,
}

pub struct ModelUse {
    pub model: String,
    pub tokens: Tokens,
    /// `None` where Cursor lists tokens but no cost.
    pub cost: Option<Usd>,
    /// Only request plans count them.
    pub requests: Option<f64>,
}

pub fn fetch(dashboard: &Dashboard, whose: Whose, reading: &Reading) -> Result<Breakdown> {
    let mut query = match whose {
        Whose::Person => json!({}),
        Whose::Member { team_id, member_id } => json!({"teamId": team_id, "userId": member_id}),
    };
    if let Some(period) = reading.period {
        query["startDate"] = period.start.as_millisecond().to_string().into();
        query["endDate"] = period.end.as_millisecond().to_string().into();
    }
    let reply = dashboard.post("/api/dashboard/get-aggregated-usage-events", &query)?;

    // An unused cycle is `{}`, or totals alone.
    let mut keys = reply.as_object().into_iter().flat_map(|reply| reply.keys());
    if !reply["aggregations"].is_array() && keys.any(|key| !key.starts_with("total")) {
        return Err(unknown_shape("no list of models").into());
    }
    let mut models = Vec::from_iter(list(&reply["aggregations"]).iter().map(ModelUse::read));
    let has_usage = reading.shows_usage() || cap(&reply["totalCostCents"]).is_some();
    ensure!(
        !(models.is_empty() && has_usage),
        "Cursor lists no models for this cycle, though there is usage; try `cursor-usage report \
         --source cursor --by model`"
    );
    models.sort_by_key(|model| Reverse(model.cost.unwrap_or_default()));
    Ok(Breakdown {
        team_id: whose.team_id(),
        models,
    })
}

impl ModelUse {
    fn read(row: &Value) -> Self {
        let tokens = fields::tokens(row);
        let cost = cents(&row["totalCents"]).unwrap_or_default();
        let cost_is_given = cost > Usd::ZERO || tokens == Tokens::default();
        Self {
            model: model_id(name(&row["modelIntent"])),
            tokens,
            cost: cost_is_given.then_some(cost),
            requests: number(&row["requestCost"]),
        }
    }

    fn to_json(&self) -> Value {
        json!({
            "model": self.model,
            "costDollars": self.cost.map(Usd::rounded_to_cents),
            "requests": self.requests.map(|requests| Figure::rounded(requests, 2)),
            "inputTokens": self.tokens.input,
            "outputTokens": self.tokens.output,
            "cacheReadTokens": self.tokens.cache_read,
            "cacheWriteTokens": self.tokens.cache_write,
        })
    }
}

impl Breakdown {
    /// The sum over all models. Its cost is that of the models that have one.
    pub fn total(&self) -> ModelUse {
        let models = || self.models.iter();
        let mut tokens = Tokens::default();
        for model in models() {
            tokens += model.tokens;
        }
        let has_cost = self.models.is_empty() || models().any(|model| model.cost.is_some());
        ModelUse {
            model: "Total".into(),
            tokens,
            cost: has_cost.then(|| models().filter_map(|model| model.cost).sum()),
            requests: models().filter_map(|m| m.requests).reduce(|a, b| a + b),
        }
    }
}

impl Serialize for Breakdown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let total = self.total();
        let mut json = json!({"ok": true});
        if let Some(team_id) = self.team_id {
            json["teamId"] = team_id.to_string().into();
        }
        json["models"] = self.models.iter().map(ModelUse::to_json).collect();
        json["totalCostDollars"] = json!(total.cost.map(Usd::rounded_to_cents));
        json["totalInputTokens"] = total.tokens.input.into();
        json["totalOutputTokens"] = total.tokens.output.into();
        json["totalCacheReadTokens"] = total.tokens.cache_read.into();
        json["totalCacheWriteTokens"] = total.tokens.cache_write.into();
        json.serialize(serializer)
    }
}
