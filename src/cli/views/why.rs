//! The answer to `why`.
