//! The price file's format, which takes in cost-track's. A key that is given replaces only itself.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cursor_usage::sys::jsonc::{member, same_name};
use serde_json::{Map, Value};

use super::{ListedRates, LongContext, Model, Prices};

type Object = Map<String, Value>;

const TOP_KEYS: [&str; 5] = [
    "models",
    "web_search",
    "us_inference",
    "bedrock_regional",
    "bedrock_government",
];
const MODEL_KEYS: [&str; 5] = ["id", "fast", "bedrock_regional", "long_context", "unit"];
const RATE_KEYS: [&str; 5] = [
    "input",
    "output",
    "cache_write_5m",
    "cache_write_1h",
    "cache_read",
];
/// Remarks, and keys that only cost-track uses.
const IGNORED: [&str; 10] = [
    "asOf", "source", "note", "comment", "$schema", "provider", "match", "re", "approx", "tiers",
];

impl Prices {
    pub(super) fn apply(&mut self, file: &Object, path: &Path) -> Result<()> {
        self.apply_members(file)
            .with_context(|| format!("could not use {}", path.display()))
    }

    fn apply_members(&mut self, file: &Object) -> Result<()> {
        refuse_other_keys(file, &TOP_KEYS)?;
        let number_or = |name, old| anyhow::Ok(number(file, name)?.unwrap_or(old));
        self.web_search = number_or("web_search", self.web_search)?;
        self.us_inference = number_or("us_inference", self.us_inference)?;
        self.bedrock_regional = number_or("bedrock_regional", self.bedrock_regional)?;
        self.bedrock_government = number_or("bedrock_government", self.bedrock_government)?;
        match member(file, "models").unwrap_or(&Value::Null) {
            Value::Null => Ok(()),
            Value::Object(models) => models
                .iter()
                .try_for_each(|(id, entry)| self.apply_model(id, entry)),
            Value::Array(models) => models.iter().zip(1..).try_for_each(|(entry, place)| {
                let id = entry
                    .as_object()
                    .and_then(|entry| member(entry, "id")?.as_str());
                self.apply_model(
                    id.with_context(|| format!("model {place} has no \"id\"; add one"))?,
                    entry,
                )
            }),
            _ => bail!("\"models\" must be a list, [...]"),
        }
    }

    fn apply_model(&mut self, id: &str, entry: &Value) -> Result<()> {
        let id = id.trim().to_lowercase();
        let entry = entry
            .as_object()
            .with_context(|| format!("{id} must be an object, {{...}}"))?;
        // cost-track's file also prices other vendors' models in credits.
        let unit = member(entry, "unit")
            .and_then(Value::as_str)
            .unwrap_or("usd");
        if unit.trim().eq_ignore_ascii_case("credits") {
            return Ok(());
        }
        ensure!(
            unit.trim().eq_ignore_ascii_case("usd"),
            "{id} is in \"{unit}\"; give it in \"usd\""
        );
        let known = self.listed(&id).cloned().unwrap_or_default();
        let model = overlay(known, entry).with_context(|| id.clone())?;
        self.models.insert(id, model);
        Ok(())
    }
}

/// A model's prices, with those that the entry gives in place of the old.
fn overlay(old: Model, entry: &Object) -> Result<Model> {
    refuse_other_keys(entry, &[RATE_KEYS, MODEL_KEYS].concat())?;
    let mut long_context = match member(entry, "long_context") {
        None | Some(Value::Null) => old.long_context,
        Some(Value::Bool(false)) => Vec::new(),
        Some(Value::Array(tiers)) => {
            let tiers = tiers.iter().map(|tier| overlay_long_context(None, tier));
            tiers.collect::<Result<_>>()?
        }
        Some(tier) => vec![overlay_long_context(old.long_context.first(), tier)?],
    };
    long_context.sort_by_key(|long| long.above);
    Ok(Model {
        rates: overlay_rates(old.rates, entry)?,
        long_context,
        fast: number(entry, "fast")?.or(old.fast),
        bedrock_regional: number(entry, "bedrock_regional")?.or(old.bedrock_regional),
    })
}

fn overlay_long_context(old: Option<&LongContext>, entry: &Value) -> Result<LongContext> {
    let entry = entry
        .as_object()
        .context("\"long_context\" must be an object, {...}, a list of them, or false")?;
    refuse_other_keys(entry, &[&["above"], &RATE_KEYS[..]].concat())?;
    let above = number(entry, "above")?
        .map(|tokens| tokens as u64)
        .or(old.map(|old| old.above))
        .filter(|&tokens| tokens > 0)
        .context("\"long_context\" needs \"above\", a number of tokens")?;
    let old_rates = old.map(|old| old.rates).unwrap_or_default();
    let rates = overlay_rates(old_rates, entry)?;
    Ok(LongContext { above, rates })
}

fn overlay_rates(old: ListedRates, entry: &Object) -> Result<ListedRates> {
    let rates = ListedRates {
        input: number(entry, "input")?.or(old.input),
        output: number(entry, "output")?.or(old.output),
        cache_write_5m: number(entry, "cache_write_5m")?.or(old.cache_write_5m),
        cache_write_1h: number(entry, "cache_write_1h")?.or(old.cache_write_1h),
        cache_read: number(entry, "cache_read")?.or(old.cache_read),
    };
    ensure!(
        rates.input.is_some() && rates.output.is_some(),
        "give \"input\" and \"output\", in dollars per million tokens"
    );
    Ok(rates)
}

/// A price or a factor, which may be written as text, such as `"$2.50"`.
fn number(object: &Object, name: &str) -> Result<Option<f64>> {
    let Some(value) = member(object, name).filter(|value| !value.is_null()) else {
        return Ok(None);
    };
    let quoted = || value.as_str()?.trim().trim_start_matches('$').parse().ok();
    let number = value
        .as_f64()
        .or_else(quoted)
        .filter(|number| (0.0..1e9).contains(number));
    number
        .map(Some)
        .with_context(|| format!("\"{name}\" is {value}; write a number such as 2.5"))
}

/// Fails on a key that is not known. A mistyped one would leave the old price in force, unnoticed.
fn refuse_other_keys(object: &Object, known: &[&str]) -> Result<()> {
    let names = || known.iter().chain(&IGNORED);
    for key in object.keys() {
        // Nearly all keys are spelled exactly, which is much quicker to see.
        let is_known = names().any(|name| name == key) || names().any(|name| same_name(name, key));
        ensure!(
            is_known,
            "unknown key \"{key}\"; the keys here are {}",
            known.join(", ")
        );
    }
    Ok(())
}
