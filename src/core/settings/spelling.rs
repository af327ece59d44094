//! Noticing a misspelt name. Unknown names are allowed, so a typo would otherwise be silent.

use serde_json::{Map, Value};

use crate::sys::jsonc;

/// The member that is nearly called `name`, in an object that has none called exactly that.
pub fn misspelt<'a>(object: &'a Map<String, Value>, name: &str) -> Option<&'a str> {
    if jsonc::member(object, name).is_some() {
        return None;
    }
    let mut keys = object.keys().map(String::as_str);
    keys.find(|key| is_nearly(key, name))
}

/// Whether two words differ in one place only, and by two letters at most.
fn is_nearly(one: &str, other: &str) -> bool {
    let mut one = one.as_bytes();
    let mut other = other.as_bytes();
    while let ([a, one_rest @ ..], [b, other_rest @ ..]) = (one, other)
        && a.eq_ignore_ascii_case(b)
    {
        one = one_rest;
        other = other_rest;
    }
    while let ([one_rest @ .., a], [other_rest @ .., b]) = (one, other)
        && a.eq_ignore_ascii_case(b)
    {
        one = one_rest;
        other = other_rest;
    }
    one.len() <= 2 && other.len() <= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_of_the_finger_is_near_and_another_word_is_not() {
        for typo in ["enforec", "Enforced", "enfore", "inforce", "enfforce"] {
            assert!(is_nearly(typo, "enforce"), "{typo}");
        }
        for word in ["source", "note", "", "enforcement"] {
            assert!(!is_nearly(word, "enforce"), "{word}");
        }
    }
}
