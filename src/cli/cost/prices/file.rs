//! The price file's format, which takes in cost-track's. A key that is given replaces only itself.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cursor_usage::sys::jsonc::{member, same_name};
use serde_json::{Map, Value};

use super::{Model, Prices, Rates, plain_id};

type Object = Map<String, Value>;

const RATES: [&str; 5] = [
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
        let general = [
            ("web_search", &mut self.web_search),
            ("us_inference", &mut self.us_inference),
            ("bedrock_regional", &mut self.bedrock_regional),
            ("bedrock_government", &mut self.bedrock_government),
        ];
        refuse_others(
            file,
            &[&["models"], &general.each_ref().map(|(name, _)| *name)],
        )?;
        for (name, value) in general {
            *value = number(file, name)?.unwrap_or(*value);
        }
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
        let known = self
            .models
            .get(&id)
            .or_else(|| self.models.get(plain_id(&id)));
        let model =
            overlay(known.cloned().unwrap_or_default(), entry).with_context(|| id.clone())?;
        self.models.insert(id, model);
        Ok(())
    }
}

fn overlay(model: Model, entry: &Object) -> Result<Model> {
    refuse_others(
        entry,
        &[
            &["id"],
            &RATES,
            &["fast", "bedrock_regional", "long_context", "unit"],
        ],
    )?;
    let long_context = match member(entry, "long_context") {
        None | Some(Value::Null) => model.long_context,
        Some(Value::Bool(false)) => None,
        Some(Value::Object(long)) => {
            refuse_others(long, &[&["above"], &RATES])?;
            let (above, old) = model.long_context.unzip();
            let above = number(long, "above")?.map(|tokens| tokens as i64).or(above);
            let above = above.filter(|&tokens| tokens > 0);
            let above = above.context("\"long_context\" needs \"above\", a number of tokens")?;
            Some((above, rates(old.unwrap_or_default(), long)?))
        }
        Some(_) => bail!("\"long_context\" must be an object, {{...}}, or false"),
    };
    Ok(Model {
        rates: rates(model.rates, entry)?,
        long_context,
        fast: number(entry, "fast")?.or(model.fast),
        bedrock_regional: number(entry, "bedrock_regional")?.or(model.bedrock_regional),
    })
}

fn rates(mut rates: Rates, entry: &Object) -> Result<Rates> {
    for (rate, name) in rates.iter_mut().zip(RATES) {
        *rate = number(entry, name)?.or(*rate);
    }
    ensure!(
        rates[..2].iter().all(Option::is_some),
        "give \"input\" and \"output\", in dollars per million tokens"
    );
    Ok(rates)
}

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

/// A mistyped key would otherwise leave the old price standing, unnoticed.
fn refuse_others(object: &Object, known: &[&[&str]]) -> Result<()> {
    let names = || known.iter().copied().flatten().chain(&IGNORED);
    let is_known =
        |key: &str| names().any(|name| *name == key) || names().any(|name| same_name(name, key));
    match object.keys().find(|key| !is_known(key)) {
        Some(key) => {
            bail!(
                "unknown key \"{key}\"; the keys here are {}",
                known.concat().join(", ")
            )
        }
        None => Ok(()),
    }
}
