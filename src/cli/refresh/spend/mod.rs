//! The spend that budgets are checked against.
