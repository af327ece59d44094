//! cost-track's record of a session. Its readers ignore the keys after `capturedAt`.

use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::cost::Summary;
use crate::ledger::{Session, Skipped};

const TIERS: [&str; 5] = ["haiku", "sonnet", "opus", "fable", "unknown"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub session_id: Option<String>,
    pub cwd: Option<String>,
    pub started_at: Option<String>,
    pub ended_at: Option<String>,
    pub message_count: u64,
    /// The most expensive first.
    #[serde(serialize_with = "as_object")]
    pub by_model: Vec<(String, ModelRecord)>,
    #[serde(serialize_with = "as_object")]
    pub by_tier: [(&'static str, Usd); 5],
    #[serde(rename = "total_cost_usd")]
    pub total: Usd,
    pub captured_at: String,
    #[serde(
        rename = "claude_code_total_usd",
        skip_serializing_if = "Option::is_none"
    )]
    pub host_total: Option<Usd>,
    #[serde(rename = "unpriced_models")]
    pub unpriced_models: Vec<String>,
    #[serde(rename = "estimated_models", skip_serializing_if = "Vec::is_empty")]
    pub estimated_models: Vec<String>,
    pub basis: String,
    #[serde(flatten)]
    pub skipped: Skipped,
}

#[derive(Serialize)]
pub struct ModelRecord {
    pub tier: &'static str,
    #[serde(flatten)]
    pub tokens: Tokens,
    pub messages: u64,
    pub cost_usd: Usd,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unpriced: bool,
}

impl Record {
    pub fn new(
        session: Session,
        summary: Summary,
        skipped: Skipped,
        basis: String,
        now: Timestamp,
    ) -> Self {
        let models = summary.models.into_iter().map(|share| {
            let record = ModelRecord {
                tier: tier(&share.model),
                tokens: share.figures.tokens,
                messages: share.figures.calls,
                cost_usd: share.figures.cost,
                unpriced: share.unpriced,
            };
            (share.model, record)
        });
        let by_model: Vec<_> = models.collect();
        let by_tier = TIERS.map(|tier| {
            let models = by_model.iter().filter(|(_, model)| model.tier == tier);
            (tier, models.map(|(_, model)| model.cost_usd).sum())
        });
        let as_javascript = |time: Timestamp| format!("{time:.3}");
        Self {
            session_id: session.id,
            cwd: session.project,
            started_at: session.started.map(as_javascript),
            ended_at: session.ended.map(as_javascript),
            message_count: summary.figures.calls,
            by_model,
            by_tier,
            total: summary.figures.cost,
            captured_at: as_javascript(now),
            host_total: session.host_total,
            unpriced_models: summary.unpriced_models,
            estimated_models: summary.estimated_models,
            basis,
            skipped,
        }
    }

    pub fn key(&self) -> String {
        format!(
            "session-{}",
            self.session_id.as_deref().unwrap_or("unknown")
        )
    }
}

fn tier(model: &str) -> &'static str {
    let model = model.to_lowercase();
    TIERS
        .into_iter()
        .find(|tier| model.contains(tier))
        .unwrap_or("unknown")
}

fn as_object<S: Serializer>(
    members: &[(impl Serialize, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
}
