//! The instructions that hold in a chat until they are withdrawn.

use serde::{Deserialize, Serialize};

/// The way of working that the plan calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    SaveRequests,
    SaveTokens,
    /// The plan is unknown, so only what holds for both.
    SaveEither,
    OrgPays,
    UserPays,
}

/// The instructions in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    pub stance: Option<Stance>,
    pub followup: bool,
    pub footer: bool,
}
