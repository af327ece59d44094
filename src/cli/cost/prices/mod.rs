//! List prices: the built-in ones, with the user's laid over them.

mod file;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::jsonc;
use cursor_usage::units::money::Usd;

use super::CostSplit;
use cursor_usage::sys::paths::OwnFile;

const BUILT_IN: &str = include_str!("../../../../data/prices.json");

#[derive(Default)]
pub struct Prices {
    /// The date of the built-in prices.
    as_of: String,
    customised: bool,
    /// Where the user's own prices are, or would go.
    pub file: PathBuf,
    web_search: f64,
    us_inference: f64,
    bedrock_regional: f64,
    bedrock_government: f64,
    models: BTreeMap<String, Model>,
}

#[derive(Clone, Default)]
struct Model {
    rates: Rates,
    /// Rates for the whole of a call whose prompt is above this many tokens.
    long_context: Option<(i64, Rates)>,
    fast: Option<f64>,
    bedrock_regional: Option<f64>,
}

/// Dollars per million tokens, in the order of [`Billable::tokens`].
type Rates = [Option<f64>; 5];

/// Requests to one model that all pay the same rates.
pub struct Billable {
    /// Input, output, 5-minute cache writes, 1-hour cache writes and cache reads.
    pub tokens: [i64; 5],
    pub searches: i64,
    /// The highest of [`Prices::thresholds`] that their prompts are above, or 0.
    pub above: i64,
    pub fast: bool,
    pub us_only: bool,
}

/// One model's prices, by the route that its id shows.
pub struct Tariff<'a> {
    prices: &'a Prices,
    model: &'a Model,
    region: Option<f64>,
}

impl Prices {
    pub fn load(env: &Environment) -> Result<Self> {
        let chosen = env.path_variable("COST_PRICES");
        if let Some(path) = &chosen {
            ensure!(
                path.exists(),
                "could not find {}; correct or unset COST_PRICES",
                path.display()
            );
        }
        let file = chosen.unwrap_or_else(|| env.file(OwnFile::Prices));
        let built_in: serde_json::Map<_, _> = serde_json::from_str(BUILT_IN)?;
        let as_of = built_in["asOf"].as_str().unwrap_or_default().into();
        let mut prices = Self {
            as_of,
            file: file.clone(),
            ..Self::default()
        };
        prices.apply(&built_in, Path::new("the built-in prices"))?;
        let own = jsonc::read_object(&file)?;
        prices.apply(&own, &file)?;
        Ok(Self {
            customised: !own.is_empty(),
            ..prices
        })
    }

    /// What every figure is, in a sentence.
    pub fn basis(&self) -> String {
        let own = if self.customised {
            " and your own prices"
        } else {
            ""
        };
        format!(
            "Estimates at list prices of {}{own}, not a bill.",
            self.as_of
        )
    }

    /// Prompt sizes at which some model's rates change.
    pub fn thresholds(&self) -> impl Iterator<Item = i64> {
        self.models
            .values()
            .filter_map(|model| Some(model.long_context?.0))
    }

    /// `None` for an unknown model: a similar id says nothing about its price.
    pub fn tariff(&self, id: &str) -> Option<Tariff<'_>> {
        let id = id.to_lowercase();
        if let Some(model) = self.models.get(&id) {
            return Some(Tariff {
                prices: self,
                model,
                region: None,
            });
        }
        let model = self.models.get(plain_id(&id))?;
        let region = match id.rsplit('/').next()?.split_once('.') {
            Some(("us" | "eu" | "apac" | "jp" | "au", _)) => {
                Some(model.bedrock_regional.unwrap_or(self.bedrock_regional))
            }
            Some(("us-gov", _)) => Some(self.bedrock_government),
            _ => None,
        };
        Some(Tariff {
            prices: self,
            model,
            region,
        })
    }
}

impl Tariff<'_> {
    /// The cost, and whether every kind of token that was used has a rate.
    pub fn cost(&self, used: &Billable) -> (CostSplit, bool) {
        let long = self
            .model
            .long_context
            .filter(|(threshold, _)| used.above >= *threshold);
        let rates = long.map_or(self.model.rates, |(_, rates)| rates);
        let fast = self.model.fast.filter(|_| used.fast);
        let us_only = used.us_only.then_some(self.prices.us_inference);
        let region = self.region.into_iter().chain(us_only).reduce(f64::max);
        let factor = fast.unwrap_or(1.0) * region.unwrap_or(1.0) / 1e6;
        let [input, output, write_5m, write_1h, cache_read] = std::array::from_fn(|kind| {
            Usd::from_dollars(used.tokens[kind] as f64 * rates[kind].unwrap_or(0.0) * factor)
        });
        let web_search = Usd::from_dollars(used.searches as f64 * self.prices.web_search);
        let complete = used
            .tokens
            .iter()
            .zip(rates)
            .all(|(&count, rate)| count == 0 || rate.is_some());
        (
            CostSplit {
                input,
                output,
                cache_write: write_5m + write_1h,
                cache_read,
                web_search,
            },
            complete,
        )
    }
}

/// A model's id without what a cloud, a context size or a snapshot date adds to it.
fn plain_id(id: &str) -> &str {
    fn without_date(id: &str, mark: char) -> &str {
        let is_date = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
        id.rsplit_once(mark)
            .filter(|(_, end)| is_date(end))
            .map_or(id, |(start, _)| start)
    }
    let id = &id[id.find("claude-").unwrap_or(0)..];
    let id = without_date(id.trim_end_matches("[1m]"), '@');
    without_date(id.trim_end_matches("-v1:0").trim_end_matches("-v1"), '-')
}
