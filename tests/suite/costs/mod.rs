//! Tracking and reports.
