//! The real Claude Code, against a model on loopback.
