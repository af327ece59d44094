//! What a period or a chat cost, and why.
