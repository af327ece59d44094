//! What calls cost: prices, and figures in a shape that either host can fill.

mod figures;
mod id;
pub mod prices;
mod summary;

pub use self::figures::{CostSplit, Entry, Figures, Habits, UNATTRIBUTED, UNKNOWN};
pub use self::id::Id;
pub use self::summary::Summary;
