//! Reading the values of options.

use crate::frame::TargetFps;
use crate::level::Budget;
use glam::{DVec3, UVec2};
use std::ops::RangeInclusive;

pub(super) fn point(text: &str) -> Result<DVec3, &'static str> {
    let number = |word: &str| word.trim().parse().ok().filter(|&value: &f64| (value as f32).is_finite());
    let numbers = text.split(',').map(number).collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
    numbers.map(DVec3::from_array).ok_or("expected three numbers, as in 0,1.5,-2")
}

pub(super) fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |word: &str| word.trim().parse().ok().filter(|side| (1..=32768).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or("expected a width and a height from 1 to 32768, as in 1280x720")
}

pub(super) fn length(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|length| (1e-15..=1e15).contains(length)).ok_or("expected a length from 1e-15 to 1e15")
}

/// One `KEY=N`.
pub(super) fn budget(text: &str) -> Result<Budget, &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=N,…, as in triangles=60000,lights=8")?;
    let amount = value.trim().parse().ok().filter(|amount: &f64| (0.0..=1e15).contains(amount));
    let count = amount.filter(|amount| amount.fract() == 0.0).map(|amount| Some(amount as usize));
    let (count, none) = (count.ok_or("expected a whole number that is not negative"), Budget::default());
    Ok(match key.trim() {
        "triangles" => Budget { triangles: count?, ..none },
        "parts" => Budget { parts: count?, ..none },
        "lights" => Budget { lights: count?, ..none },
        "texture-mb" | "texture_mb" => {
            Budget { texture_mb: Some(amount.ok_or("expected a number that is not negative")?), ..none }
        }
        _ => return Err("the keys are triangles, parts, lights and texture-mb"),
    })
}

pub(super) fn target_fps(text: &str) -> Result<TargetFps, String> {
    match text {
        "off" => Ok(TargetFps::Off),
        rate => within(0.01..=1e6)(rate).map(TargetFps::Rate).map_err(|expected| format!("{expected}, or off")),
    }
}

pub(super) fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse().ok().filter(|value| range.contains(value)).ok_or(format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        ))
    }
}
