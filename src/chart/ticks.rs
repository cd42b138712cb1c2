//! Round values along an axis, in the column's own terms.

use jiff::civil::Date;

use crate::model::time::{self, TimeZone};
use crate::model::{DAY, DisplayValue, HOUR, MINUTE, SECOND, Type, Value, cast, decimal};

const CLOCK_STEPS: [i64; 16] = [
    1,
    1_000,
    100_000,
    SECOND,
    5 * SECOND,
    15 * SECOND,
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    DAY,
    2 * DAY,
    7 * DAY,
    14 * DAY,
];

const MONTH_STEPS: [i64; 12] = [1, 2, 3, 6, 12, 24, 60, 120, 300, 1_200, 6_000, 24_000];
pub type Tick = (Value<'static>, DisplayValue);

/// At most about `count` ticks, from `low` to `high`.
pub fn round_values(low: &Value, high: &Value, ty: Type, count: usize, zone: &TimeZone) -> Vec<Tick> {
    let ticks = match ty {
        _ if ty.is_time() => times(low, high, ty, count as i64, zone),
        _ if ty.is_float() => floats(low, high, ty, count as f64),
        _ => exact(low, high, ty, count as i128),
    };
    let ends = || [low, high].map(|end| (end.clone().into_owned(), DisplayValue::of(end, ty, zone))).into();
    ticks.filter(|ticks| ticks.len() >= 2).unwrap_or_else(ends)
}

fn multiples(step: i128, low: i128, high: i128) -> impl Iterator<Item = i128> {
    (-(-low).div_euclid(step)..=high.div_euclid(step)).map(move |times| times * step)
}

/// The least of 1, 2, 5, 10, 20… that is above `least`.
fn round_step(least: i128) -> Option<i128> {
    (0..38).filter_map(decimal::power_of_ten).flat_map(|power| [power, 2 * power, 5 * power]).find(|step| *step > least)
}

fn exact(low: &Value, high: &Value, ty: Type, count: i128) -> Option<Vec<Tick>> {
    let (low, high, scale) = (low.as_number()?, high.as_number()?, ty.scale()?);
    let step = round_step(high.checked_sub(low)? / count)?;
    let spare_zeros = (step.ilog10() as i32).min(scale);
    let label = |number: i128| {
        DisplayValue::Number(decimal::format(number / 10_i128.pow(spare_zeros as u32), scale - spare_zeros))
    };
    Some(multiples(step, low, high).map(|number| (Value::Number(number), label(number))).collect())
}

/// Works in whole multiples of a power of ten, so that labels have no binary noise.
fn floats(low: &Value, high: &Value, ty: Type, count: f64) -> Option<Vec<Tick>> {
    let (low, high) = (low.as_float()?, high.as_float()?);
    let exponent =
        Some((high / count - low / count).log10().floor() - 1.0).filter(|exponent| exponent.abs() < 300.0)?;
    let unit = 10_f64.powf(exponent);
    let (low, high) = ((low / unit).ceil() as i128, (high / unit).floor() as i128);
    let values = multiples(round_step(high.checked_sub(low)? / count as i128)?, low, high);
    let tick = |number| {
        cast::from_text(&format!("{number}e{exponent}"), ty, &TimeZone::UTC)
            .map(|value| (value.clone(), DisplayValue::of(&value, ty, &TimeZone::UTC)))
    };
    values.map(tick).collect()
}

fn times(low: &Value, high: &Value, ty: Type, count: i64, zone: &TimeZone) -> Option<Vec<Tick>> {
    let (low, high) = (cast::to_local(low, ty, zone)?, cast::to_local(high, ty, zone)?);
    let least = (high.checked_sub(low)? / count).max(if ty == Type::Date { DAY - 1 } else { 0 });
    if let Some(step) = CLOCK_STEPS.into_iter().find(|step| *step > least) {
        let tick = |local: i128| {
            let local = local as i64;
            Some((
                cast::from_local(local, ty, zone)?,
                DisplayValue::day(local.div_euclid(DAY), (step < DAY).then(|| time::format_clock(local)))?,
            ))
        };
        return multiples(step.into(), low.into(), high.into()).map(tick).collect();
    }
    let step = MONTH_STEPS.into_iter().find(|months| months * 31 * DAY > least)?;
    let month_of = |local: i64| {
        time::date(local.div_euclid(DAY)).map(|date| i128::from(date.year()) * 12 + i128::from(date.month()) - 1)
    };
    let tick = |months: i128| {
        let (year, month) = (months.div_euclid(12) as i16, months.rem_euclid(12) as i8 + 1);
        let value = cast::from_local(time::days(Date::new(year, month, 1).ok()?) * DAY, ty, zone)?;
        Some((
            value,
            if step < 12 { DisplayValue::Month { year, month } } else { DisplayValue::Text(year.to_string()) },
        ))
    };
    multiples(step.into(), month_of(low - 1)? + 1, month_of(high)?).map(tick).collect()
}
