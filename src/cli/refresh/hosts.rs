//! Which hosts are in use on this machine.
