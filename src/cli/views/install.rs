//! What `install` says when it is done.
