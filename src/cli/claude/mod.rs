//! Reading from Claude Code.

pub mod transcripts;
