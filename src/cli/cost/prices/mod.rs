//! List prices: the built-in ones, with the user's laid over them.

mod file;
mod model_id;
mod rates;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cursor_usage::sys::environment::Environment;
use cursor_usage::sys::paths::OwnFile;
use cursor_usage::sys::{files, jsonc};
use cursor_usage::units::money::Usd;
use cursor_usage::units::tokens::Tokens;

pub use self::model_id::Family;
use self::model_id::{ClaudeId, listed_name, without_route};
use self::rates::ListedRates;
pub use self::rates::Rates;
use super::{CostSplit, Pricing};

const BUILT_IN: &str = include_str!("../../../../data/prices.json");

/// What the user's file says.
type OwnPrices = serde_json::Map<String, serde_json::Value>;

#[derive(Default)]
pub struct Prices {
    /// The date of the built-in prices.
    as_of: String,
    own: OwnPrices,
    /// Where the user's own prices are, or would go.
    pub file: PathBuf,
    /// Dollars for each search.
    web_search: f64,
    /// Factors for where a model runs.
    us_inference: f64,
    bedrock_regional: f64,
    bedrock_government: f64,
    /// By id, in lower case.
    models: BTreeMap<String, Model>,
}

#[derive(Clone, Default)]
struct Model {
    rates: ListedRates,
    /// From the lowest threshold to the highest.
    long_context: Vec<LongContext>,
    /// The factor in fast mode.
    fast: Option<f64>,
    bedrock_regional: Option<f64>,
}

/// Rates for the whole of a request whose context is above so many tokens.
#[derive(Clone, Copy)]
struct LongContext {
    above: u64,
    rates: ListedRates,
}

/// One request to a model, or the sum of several that pay the same rates.
#[derive(Clone, Copy, Default)]
pub struct Billable {
    pub tokens: Tokens,
    pub searches: u64,
    /// The context of one of the requests, which decides whether long-context rates apply.
    pub context: u64,
    pub fast: bool,
    pub us_only: bool,
}

/// What a [`Billable`] costs.
pub struct Charge {
    pub split: CostSplit,
    pub pricing: Pricing,
    /// `None` if the model has no price.
    pub rates: Option<Rates>,
}

/// The prices for one model id. Finding them takes a while, so keep this for its next call.
#[derive(Clone, Copy)]
pub struct Tariff<'a> {
    prices: &'a Prices,
    model: Option<&'a Model>,
    pricing: Pricing,
    /// The factor for the region that the id names.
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
        Self::with_own(file)
    }

    /// The prices that the hook's figures are made with, and the mistake in the user's file, if any.
    ///
    /// A typo must not turn a budget off, so a file with a mistake counts as it last was.
    pub fn load_or_last_good(env: &Environment) -> Result<(Self, Option<anyhow::Error>)> {
        let copy = env.file(OwnFile::LastGoodPrices);
        let prices = match Self::load(env) {
            Ok(prices) => prices,
            Err(mistake) => return Ok((Self::with_own(copy)?, Some(mistake))),
        };
        if files::read_json::<OwnPrices>(&copy).unwrap_or_default() != prices.own {
            files::write_json(&copy, &prices.own)?;
        }
        Ok((prices, None))
    }

    fn with_own(file: PathBuf) -> Result<Self> {
        let own = jsonc::read_object(&file)?;
        let mut prices = Self::built_in()?;
        prices.apply(&own, &file)?;
        prices.own = own;
        prices.file = file;
        Ok(prices)
    }

    pub fn built_in() -> Result<Self> {
        let list: serde_json::Map<_, _> = serde_json::from_str(BUILT_IN)?;
        let mut prices = Self {
            as_of: list["asOf"].as_str().unwrap_or_default().into(),
            ..Self::default()
        };
        prices.apply(&list, Path::new("the built-in prices"))?;
        Ok(prices)
    }

    /// What every figure is, in a sentence.
    pub fn basis(&self) -> String {
        let date = &self.as_of;
        if self.own.is_empty() {
            format!("Estimates at list prices of {date}, not a bill.")
        } else {
            format!("Estimates at list prices of {date} and your own prices, not a bill.")
        }
    }

    /// A model's rates for a call with so much context, at normal speed.
    pub fn rates(&self, model: &str, context: u64) -> Option<Rates> {
        let call = Billable {
            context,
            ..Billable::default()
        };
        self.tariff(model).charge(&call).rates
    }

    /// The newest model of the family that is one step cheaper than this model's.
    pub fn next_cheaper(&self, model: &str) -> Option<&str> {
        self.newest(Family::of(model)?.next_cheaper()?)
    }

    pub fn tariff(&self, id: &str) -> Tariff<'_> {
        let id = id.to_lowercase();
        let mut tariff = Tariff {
            prices: self,
            model: self.models.get(&id),
            pricing: Pricing::Known,
            region: None,
        };
        // A price for the id in full already takes in its region.
        if tariff.model.is_some() {
            return tariff;
        }
        tariff.model = self.listed(&id);
        if tariff.model.is_none() {
            let newest = Family::of(&id).and_then(|family| self.newest(family));
            tariff.model = newest.and_then(|newest| self.models.get(newest));
            tariff.pricing = Pricing::Estimated;
        }
        tariff.region = tariff.model.and_then(|model| self.region(&id, model));
        tariff
    }

    /// The model that an id in lower case means, by the closest spelling that has a price.
    fn listed(&self, id: &str) -> Option<&Model> {
        let spellings = [id, without_route(id), &listed_name(id)];
        spellings.iter().find_map(|name| self.models.get(*name))
    }

    fn newest(&self, family: Family) -> Option<&str> {
        let members = self.models.keys().filter_map(|id| {
            let claude = ClaudeId::parse(id)?;
            let is_plain = claude.variant.is_empty() && listed_name(id) == *id;
            (claude.family == family && is_plain).then_some((claude.version, id.as_str()))
        });
        members.max().map(|(_, id)| id)
    }

    /// The factor for a Claude model in the Bedrock region that its id starts with.
    fn region(&self, id: &str, model: &Model) -> Option<f64> {
        Family::of(id)?;
        let (prefix, _) = without_route(id).split_once('.')?;
        match prefix {
            "us" | "eu" | "apac" | "jp" | "au" => {
                Some(model.bedrock_regional.unwrap_or(self.bedrock_regional))
            }
            "us-gov" => Some(self.bedrock_government),
            _ => None,
        }
    }
}

impl Tariff<'_> {
    /// The sizes of context above which the rates change.
    pub fn thresholds(&self) -> impl Iterator<Item = u64> {
        let tiers = self.model.iter().flat_map(|model| &model.long_context);
        tiers.map(|long| long.above)
    }

    pub fn charge(&self, used: &Billable) -> Charge {
        let Some(model) = self.model else {
            return Charge {
                split: CostSplit::default(),
                pricing: Pricing::Unknown,
                rates: None,
            };
        };
        let mut tiers = model.long_context.iter();
        let long = tiers.rfind(|long| used.context > long.above);
        let listed = long.map_or(&model.rates, |long| &long.rates);
        let speed = model.fast.filter(|_| used.fast).unwrap_or(1.0);
        let rates = listed.times(speed * self.region_factor(used));
        let split = CostSplit {
            web_search: Usd::from_dollars(used.searches as f64 * self.prices.web_search),
            ..rates.cost(&used.tokens)
        };
        let pricing = if listed.covers(&used.tokens) {
            self.pricing
        } else {
            Pricing::Unknown
        };
        Charge {
            split,
            pricing,
            rates: Some(rates),
        }
    }

    /// A call pays one regional factor at most, the larger.
    fn region_factor(&self, used: &Billable) -> f64 {
        match (self.region, used.us_only) {
            (Some(region), true) => region.max(self.prices.us_inference),
            (Some(region), false) => region,
            (None, true) => self.prices.us_inference,
            (None, false) => 1.0,
        }
    }
}
