//! What would have saved most, by replaying the history.
