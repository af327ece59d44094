//! How figures print in a template.

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, Value};

use crate::units::money::Usd;
use crate::units::text::{Figure, abbreviated};

const METER_CELLS: usize = 5;

pub fn add_to(engine: &mut Environment) {
    engine.set_formatter(|out, _, value| Ok(out.write_str(&show(value))?));
    engine.add_filter("usd", |figure| if_known(figure, usd));
    engine.add_filter("pct", |figure| if_known(figure, pct));
    engine.add_filter("meter", |figure| if_known(figure, meter));
    engine.add_filter("tokens", |figure| if_known(figure, tokens));
}

fn show(value: &Value) -> String {
    match value.kind() {
        ValueKind::None => "unknown".into(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Number if !value.is_integer() => match f64::try_from(value.clone()) {
            Ok(number) => Figure(number).to_string(),
            Err(_) => value.to_string(),
        },
        _ => value.to_string(),
    }
}

/// Formats a figure. An unknown one stays unknown, and does not become zero.
fn if_known(figure: Value, format: fn(f64) -> String) -> Result<Value, Error> {
    if figure.is_none() {
        return Ok(figure);
    }
    Ok(format(f64::try_from(figure)?).into())
}

fn usd(dollars: f64) -> String {
    Usd::from_dollars(dollars).to_string()
}

fn pct(percent: f64) -> String {
    format!("{}%", short_percent(percent))
}

fn tokens(count: f64) -> String {
    abbreviated(count as u64)
}

/// A small bar, which is full only at the limit.
fn meter(percent: f64) -> String {
    let most = if percent < 100.0 {
        METER_CELLS - 1
    } else {
        METER_CELLS
    };
    let nearest = (percent / 100.0 * METER_CELLS as f64).round() as usize;
    let filled = nearest.min(most);
    "▰".repeat(filled) + &"▱".repeat(METER_CELLS - filled)
}

/// Whole, except that a small percent keeps the decimal that sets it apart from zero.
pub fn short_percent(pct: f64) -> Figure {
    Figure::percent(pct, if pct < 10.0 { 1 } else { 0 })
}
