//! What calls cost: prices, and calls and their sums in a shape that either host can fill.

mod call;
mod entry;
mod figures;
mod id;
mod origin;
pub mod prices;
mod project;
mod summary;

pub use self::call::Call;
pub use self::entry::{Entry, QUARTER_MS};
pub use self::figures::{CostSplit, Figures, Pricing};
pub use self::id::Id;
pub use self::origin::{Origin, UNATTRIBUTED, UNKNOWN};
pub use self::prices::{Family, Rates};
pub use self::project::{folder_name, folder_of, project_of};
pub use self::summary::{ModelShare, Summary};
