//! Short stand-ins for texts.

/// A short stand-in for a text that is safe in a file name. It tells texts apart; it hides no
/// secret.
pub fn fingerprint(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

/// Whether a text has the form that [`fingerprint`] gives.
pub fn is_fingerprint(text: &str) -> bool {
    let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    text.len() == 16 && text.bytes().all(is_digit)
}
