//! Days and periods as people name them.
