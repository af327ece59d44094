//! The options that choose which calls a command looks at.
