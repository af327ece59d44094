//! What the hook can answer. Each host encodes this in its own shape.
//!
//! No reply can start a turn, because a turn costs money.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    /// Text for the agent, for the user, or for both. An empty text is not sent.
    Say {
        to_agent: String,
        to_user: String,
    },
    /// The prompt is not sent, and the user sees this message.
    RefusePrompt(String),
    /// The running turn ends and keeps its results, and the user sees this message.
    EndTurn(String),
}
