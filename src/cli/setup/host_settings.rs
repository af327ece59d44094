//! Changing a host's own settings for `optimize apply`, and undoing that.
