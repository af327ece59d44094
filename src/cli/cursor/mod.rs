//! Reading from Cursor: who is signed in, and what its dashboard says.

pub mod credentials;
pub mod dashboard;
