//! Finds the model in an id, however a cloud or a gateway spells it.

use strum::{EnumString, IntoStaticStr};

/// Words that gateways add to a Claude model's id, and that change nothing about its price.
const ENDINGS: [&str; 6] = ["latest", "beta", "think", "thinking", "1m", "200k"];

/// A family of Claude models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Family {
    Haiku,
    Sonnet,
    Opus,
    Fable,
    Mythos,
}

/// The id of a Claude model, taken apart.
pub struct ClaudeId {
    pub family: Family,
    /// `[4, 6]` for 4.6.
    pub version: Vec<u8>,
    /// Words that make it another model, such as `preview`.
    pub variant: Vec<String>,
}

impl Family {
    /// `None` for another vendor's model.
    pub fn of(model: &str) -> Option<Self> {
        Some(ClaudeId::parse(&model.to_lowercase())?.family)
    }

    pub fn next_cheaper(self) -> Option<Self> {
        match self {
            Self::Fable | Self::Mythos => Some(Self::Opus),
            Self::Opus => Some(Self::Sonnet),
            Self::Sonnet => Some(Self::Haiku),
            Self::Haiku => None,
        }
    }
}

impl ClaudeId {
    /// Takes an id in lower case, with its words and numbers in any order.
    pub fn parse(id: &str) -> Option<Self> {
        let name = bare_name(id);
        let mut words = name.split(['-', '.', '_', ' ']);
        let first = words.next()?;
        let mut family = first.parse().ok();
        if family.is_none() && first != "claude" {
            return None;
        }
        let mut version = Vec::new();
        let mut variant = Vec::new();
        for word in words {
            if let Ok(named) = word.parse() {
                family = Some(named);
            } else if let Ok(number) = word.parse() {
                version.push(number);
            } else if !ENDINGS.contains(&word) && !is_revision(word) && !is_date(word) {
                variant.push(word.to_owned());
            }
        }
        // Version 4.0 is version 4.
        version.pop_if(|number| *number == 0);
        Some(Self {
            family: family?,
            version,
            variant,
        })
    }

    /// Anthropic's own spelling, which put the version first until version 4.
    fn spelled(&self) -> String {
        let mut words: Vec<String> = self.version.iter().map(u8::to_string).collect();
        let is_old = self.version.first().is_some_and(|major| *major < 4);
        let place = if is_old { words.len() } else { 0 };
        words.insert(place, <&str>::from(self.family).to_owned());
        words.extend(self.variant.iter().cloned());
        format!("claude-{}", words.join("-"))
    }
}

/// The name that a price list has for the model with this id, which is in lower case.
pub fn listed_name(id: &str) -> String {
    match ClaudeId::parse(id) {
        Some(claude) => claude.spelled(),
        None => bare_name(id).to_owned(),
    }
}

/// What is left of an id without its route, such as `openrouter/z-ai/`.
pub fn without_route(id: &str) -> &str {
    id.rsplit_once('/').map_or(id, |(_, name)| name)
}

/// An id without its route, its cloud's prefixes, and endings such as `[1m]`, `@default` or a date.
fn bare_name(id: &str) -> &str {
    let mut name = match id.rfind("claude") {
        Some(start) => without_route(&id[start..]),
        None => without_route(id),
    };
    // Bedrock puts a region and a vendor in front, as in `us.zai.glm-5`.
    while let Some((prefix, rest)) = name.split_once('.')
        && prefix != "claude"
        && !prefix.contains(|letter: char| letter.is_ascii_digit())
    {
        name = rest;
    }
    if let Some((start, ending)) = name.split_once(':')
        // A free route is not charged the list price.
        && ending != "free"
    {
        name = start.strip_suffix("-v1").unwrap_or(start);
    }
    name = name.split(['[', '@']).next().unwrap_or(name);
    without_date(name.strip_suffix("-latest").unwrap_or(name))
}

fn without_date(name: &str) -> &str {
    for length in ["-20260205".len(), "-2026-02-05".len()] {
        if let Some((start, end)) = name.split_at_checked(name.len().saturating_sub(length))
            && end.starts_with("-20")
            && is_date(&end.replace('-', ""))
        {
            return start;
        }
    }
    name
}

fn is_date(word: &str) -> bool {
    word.len() == "20260205".len() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a word is a cloud's revision, such as `v2`.
fn is_revision(word: &str) -> bool {
    matches!(word.as_bytes(), [b'v', digit] if digit.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_model_has_one_listed_name() {
        for (id, name) in [
            ("anthropic/claude-4.6-opus-20260205", "claude-opus-4-6"),
            ("claude-opus-4.7", "claude-opus-4-7"),
            ("claude-opus-4-0", "claude-opus-4"),
            ("claude-sonnet-4-6@default", "claude-sonnet-4-6"),
            ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet"),
            (
                "anthropic.claude-3-5-sonnet-20241022-v2:0",
                "claude-3-5-sonnet",
            ),
            ("anthropic/claude-3.7-sonnet:thinking", "claude-3-7-sonnet"),
            ("claude-sonnet-3.7-latest", "claude-3-7-sonnet"),
            ("databricks-claude-haiku-4-5", "claude-haiku-4-5"),
            ("anthropic--claude-4.5-sonnet", "claude-sonnet-4-5"),
            ("claude-proxy/opus-4.6[1m]", "claude-opus-4-6"),
            ("claude-mythos-preview", "claude-mythos-preview"),
            ("claude-opus-5-mini", "claude-opus-5-mini"),
            ("openrouter/z-ai/glm-5", "glm-5"),
            ("us.zai.glm-4.7", "glm-4.7"),
            ("kimi-k2.5:cloud", "kimi-k2.5"),
            ("z-ai/glm-5:free", "glm-5:free"),
            ("openai/gpt-5.4-2026-03-05", "gpt-5.4"),
            ("deepseek-v4-pro[1m]", "deepseek-v4-pro"),
        ] {
            assert_eq!(listed_name(id), name, "{id}");
        }
    }
}
