//! Claude Code's transcripts.
