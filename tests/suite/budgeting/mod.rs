//! budgeting
