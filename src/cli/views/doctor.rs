//! The checks that `doctor` made.
