//! Reports of cost.
