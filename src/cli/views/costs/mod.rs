//! Reports of cost as tables, CSV and a page, `track`'s record, and the wording that they share
//! with the other screens.

pub mod amounts;
pub mod captions;
pub mod csv;
pub mod dates;
pub mod names;
pub mod page;
pub mod progress;
pub mod record;
pub mod report;
pub mod words;
