//! Where the sign-in and the settings come from.
