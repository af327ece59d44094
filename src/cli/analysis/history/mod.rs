//! The calls that a question is about.
