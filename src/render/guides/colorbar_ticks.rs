//! A colorbar's ticks, and the selection of those whose labels fit.

use itertools::Itertools;
use kurbo::Vec2;

use super::ticks::{AxisTick, has_label_spacing};
use crate::style::ColorScale;

/// A gradient with more ticks than this keeps every second one, as it has no band edges to label.
const MAX_GRADIENT_TICKS: usize = 8;

pub struct ColorbarTicks {
    ticks: Vec<AxisTick>,
    /// The index of the tick at zero, or else 0. Thinning the ticks always keeps this one.
    zero_index: usize,
}

impl ColorbarTicks {
    /// `labels` has one label for each tick of `scale`.
    pub fn new(scale: &ColorScale, mut labels: Vec<String>) -> Self {
        let find_zero_index =
            |ticks: &[(f64, f64)]| ticks.iter().position(|(value, _)| *value == 0.0).unwrap_or(0);
        let mut level_ticks = scale.levels.compute_colorbar_ticks();
        if !scale.is_banded && level_ticks.len() > MAX_GRADIENT_TICKS {
            let start = find_zero_index(&level_ticks) % 2;
            level_ticks = level_ticks.into_iter().skip(start).step_by(2).collect();
            let values = level_ticks.iter().map(|(value, _)| *value).collect_vec();
            labels = scale.format_level_labels(&values);
        }
        let ticks = std::iter::zip(&level_ticks, labels)
            .map(|(&(_, position), label)| AxisTick { position, label })
            .collect();
        Self { ticks, zero_index: find_zero_index(&level_ticks) }
    }

    pub fn as_slice(&self) -> &[AxisTick] {
        &self.ticks
    }

    /// Returns the label of the tick at `position`, if there is one.
    pub fn find_label(&self, position: f64) -> Option<&str> {
        let tick = self.ticks.iter().find(|tick| (tick.position - position).abs() < 1e-9)?;
        Some(&tick.label)
    }

    /// Returns the ticks to draw on a bar that spans `axis_vector` on the page.
    pub fn select_visible(&self, scale: &ColorScale, axis_vector: Vec2) -> Vec<AxisTick> {
        let mut ticks = self.remove_collisions(scale, axis_vector);
        shorten_labels(&mut ticks, scale);
        ticks
    }

    fn remove_collisions(&self, scale: &ColorScale, axis_vector: Vec2) -> Vec<AxisTick> {
        if scale.levels.is_linear
            && let [first, interior @ .., last] = &self.ticks[..]
            && !interior.is_empty()
            && has_label_spacing(interior.iter(), axis_vector)
        {
            // A limit that is not a round number may collide with the level next to it.
            let is_clear_of = |tick: &AxisTick, end: &AxisTick| {
                std::ptr::eq(tick, end) || has_label_spacing([tick, end].into_iter(), axis_vector)
            };
            let is_visible = |tick: &&AxisTick| {
                [0.0, 1.0].contains(&tick.position)
                    || (is_clear_of(tick, first) && is_clear_of(tick, last))
            };
            return self.ticks.iter().filter(is_visible).cloned().collect();
        }
        let thin_ticks =
            |stride: usize| self.ticks.iter().skip(self.zero_index % stride).step_by(stride);
        let count = self.ticks.len();
        let stride = (1..=count)
            .find(|stride| has_label_spacing(thin_ticks(*stride), axis_vector))
            .unwrap_or(count);
        thin_ticks(stride).cloned().collect()
    }
}

/// Formats the labels of `ticks` again, since a subset of the levels may need fewer decimals. The
/// existing labels are kept if any new one is longer, or if the surface is a step function.
fn shorten_labels(ticks: &mut [AxisTick], scale: &ColorScale) {
    let values = scale
        .levels
        .compute_colorbar_ticks()
        .into_iter()
        .filter(|(_, position)| ticks.iter().any(|tick| tick.position == *position))
        .map(|(value, _)| value)
        .collect_vec();
    let labels = scale.format_level_labels(&values);
    let is_no_longer = labels.len() == ticks.len()
        && labels.iter().zip(&*ticks).all(|(label, tick)| label.len() <= tick.label.len());
    if is_no_longer && scale.levels.step_values.is_empty() {
        for (tick, label) in ticks.iter_mut().zip(labels) {
            tick.label = label;
        }
    }
}
