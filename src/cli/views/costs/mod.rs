//! Reports of cost: as tables, CSV and a page, and `track`'s record.

pub mod amounts;
pub mod captions;
pub mod csv;
pub mod names;
pub mod page;
pub mod progress;
pub mod record;
pub mod report;

use self::captions::notes;
