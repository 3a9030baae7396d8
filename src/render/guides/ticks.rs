//! Tick selection: round values on an axis whose labels do not collide.

use itertools::Itertools;
use kurbo::Vec2;

use crate::grid::{Scale, ScaledAxis};
use crate::numeric::decimal::{
    TickStep, find_shortest_decimal_between, floor_log10, generate_log_ticks,
    round_to_significant_digits,
};
use crate::render::text::TextStyle;
use crate::style::NumberFormat;

/// The minimum horizontal gap between adjacent tick labels.
const MIN_LABEL_GAP: f64 = 9.0;
/// Minor ticks are omitted if a decade is shorter than this.
const MIN_DECADE_LENGTH: f64 = 50.0;
/// A sample with at most this many significant digits is labelled exactly.
const MAX_EXACT_SAMPLE_DIGITS: usize = 8;

#[derive(Clone, Debug)]
pub struct AxisTick {
    /// From 0 to 1 along the axis.
    pub position: f64,
    pub label: String,
}

/// A possible set of ticks.
struct TickCandidate {
    values: Vec<f64>,
    /// Higher for steps that are harder to read, and 0 for the simplest.
    penalty: f64,
}

impl TickCandidate {
    /// Adds to `penalty` terms for the tick count's distance from `target_count`, and for how much
    /// of `axis` the ticks leave uncovered.
    fn compute_cost(&self, axis: &ScaledAxis, target_count: f64) -> f64 {
        let first = axis.normalize(self.values[0]);
        let last = axis.normalize(self.values[self.values.len() - 1]);
        let labelled_end_count = f64::from(u8::from(first < 0.02) + u8::from(last > 0.98));
        let count_cost = (self.values.len() as f64 / target_count).ln().abs();
        let coverage_cost = (0.7 - (last - first)).max(0.0);
        self.penalty + count_cost - 0.35 * labelled_end_count + coverage_cost
    }
}

/// Returns the lowest-cost ticks whose labels do not collide, or else a single tick. On a coarse
/// axis they are its samples, or as many of them as fit.
///
/// `axis_vector` runs from the axis's start to its end on the page. If `prefers_integers` and the
/// axis spans at least 3, all ticks are integers.
pub fn compute_ticks(
    axis: &ScaledAxis,
    number_format: NumberFormat,
    axis_vector: Vec2,
    prefers_integers: bool,
) -> Vec<AxisTick> {
    let label_ticks = |values: &[f64]| label_ticks(axis, number_format, values);
    if let Some(samples) = axis.list_coarse_samples()
        && let Some(ticks) = generate_sample_subsets(&samples)
            .map(|values| label_ticks(&values))
            .find(|ticks| has_label_spacing(ticks.iter(), axis_vector))
    {
        return ticks;
    }
    let mut candidates = generate_linear_candidates(axis);
    if axis.scale != Scale::Linear && axis.hi > 0.0 {
        candidates.extend(generate_log_candidates(axis));
    }
    if prefers_integers && axis.hi - axis.lo >= 3.0 {
        candidates.retain(|candidate| candidate.values.iter().all(|value| value.fract() == 0.0));
    }
    let target_count = (axis_vector.hypot() / 80.0 + 1.0).clamp(4.0, 6.0);
    candidates
        .iter()
        .filter(|candidate| candidate.values.len() > 1)
        .map(|candidate| (candidate.compute_cost(axis, target_count), candidate))
        .sorted_by(|(a, _), (b, _)| a.total_cmp(b))
        .map(|(_, candidate)| label_ticks(&candidate.values))
        .find(|ticks| has_label_spacing(ticks.iter(), axis_vector))
        .unwrap_or_else(|| label_ticks(&[find_shortest_decimal_between(axis.lo, axis.hi)]))
}

fn label_ticks(axis: &ScaledAxis, number_format: NumberFormat, values: &[f64]) -> Vec<AxisTick> {
    std::iter::zip(values, number_format.format_aligned_labels(values))
        .map(|(value, label)| AxisTick { position: axis.normalize(*value).clamp(0.0, 1.0), label })
        .collect()
}

/// Yields all `samples`, then every second one and so on, always with any zero among them.
///
/// A sample such as 3.333… is rounded, by less than a hundredth of the gap to its neighbours.
fn generate_sample_subsets(samples: &[f64]) -> impl Iterator<Item = Vec<f64>> {
    let round_sample = |(index, &sample): (usize, &f64)| {
        let neighbor = samples[if index == 0 { 1 } else { index - 1 }];
        let tolerance = (sample - neighbor).abs() / 100.0;
        let exact = round_to_significant_digits(sample, MAX_EXACT_SAMPLE_DIGITS);
        if (exact - sample).abs() <= 1e-9 * tolerance {
            return exact;
        }
        let mut roundings = (3..17).map(|digits| round_to_significant_digits(sample, digits));
        roundings.find(|rounded| (rounded - sample).abs() <= tolerance).unwrap_or(sample)
    };
    let values = samples.iter().enumerate().map(round_sample).collect_vec();
    let zero_index = values.iter().position(|value| *value == 0.0).unwrap_or(0);
    (1..values.len()).map(move |stride| {
        values.iter().copied().skip(zero_index % stride).step_by(stride).collect()
    })
}

/// Returns evenly spaced ticks for each step of 1, 2, 2.5 or 5 times a power of ten.
fn generate_linear_candidates(axis: &ScaledAxis) -> Vec<TickCandidate> {
    let span = axis.hi - axis.lo;
    let scale_penalty = if axis.scale == Scale::Linear { 0.0 } else { 1.5 };
    TickStep::generate_candidates(span, &[1.0, 2.0, 2.5, 5.0])
        .take_while(|step| step.size() * 16.0 > span)
        .enumerate()
        .map(|(index, step)| {
            let step_penalty = match (index % 4, step.size()) {
                // A step of exactly 2.5 would add a decimal place to every integer label.
                (1, 2.5) => 1.2,
                (1, _) => 0.5,
                _ => 0.0,
            };
            TickCandidate {
                values: step.generate_ticks_within(axis.lo, axis.hi),
                penalty: step_penalty + scale_penalty,
            }
        })
        .collect()
}

/// Returns ticks at every nth power of ten, then the 1-2-5 and 1-3 series. Each includes zero if
/// `axis` does.
fn generate_log_candidates(axis: &ScaledAxis) -> impl Iterator<Item = TickCandidate> {
    let min_tick = if axis.scale == Scale::Log { axis.lo } else { axis.lo.max(1.0) };
    let build_candidate = |mantissas: &[f64], decade_stride, penalty| {
        let ticks = generate_log_ticks(min_tick, axis.hi.max(min_tick), mantissas, decade_stride);
        let values = std::iter::once(0.0)
            .chain(ticks.into_iter().filter(|tick| *tick >= min_tick))
            .filter(|value| axis.contains(*value))
            .collect();
        TickCandidate { values, penalty }
    };
    let powers_of_ten =
        [1, 2, 3, 5, 10, 20, 50, 100].map(|stride| build_candidate(&[1.0], stride, 0.0));
    let series = [build_candidate(&[1.0, 2.0, 5.0], 1, 0.7), build_candidate(&[1.0, 3.0], 1, 0.9)];
    powers_of_ten.into_iter().chain(series)
}

/// Returns true if adjacent labels are `MIN_LABEL_GAP` apart horizontally, or a line vertically.
pub fn has_label_spacing<'a>(ticks: impl Iterator<Item = &'a AxisTick>, axis_vector: Vec2) -> bool {
    let measure_width = |tick: &AxisTick| TextStyle::NOTE.measure_width(&tick.label);
    ticks.tuple_windows().all(|(tick, next)| {
        let offset = axis_vector * (next.position - tick.position);
        offset.y.abs() >= TextStyle::NOTE.line_height()
            || offset.x.abs() >= (measure_width(tick) + measure_width(next)) / 2.0 + MIN_LABEL_GAP
    })
}

/// Returns the positions of 1 to 9 times each power of ten, which mark an axis as logarithmic.
/// `length` is the axis's length on the page.
pub fn compute_minor_ticks(axis: &ScaledAxis, length: f64) -> Vec<f64> {
    if axis.scale != Scale::Log
        || length / f64::from(floor_log10(axis.hi) - floor_log10(axis.lo)) < MIN_DECADE_LENGTH
    {
        return Vec::new();
    }
    generate_log_ticks(axis.lo, axis.hi, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0], 1)
        .into_iter()
        .filter(|value| axis.contains(*value))
        .map(|value| axis.normalize(value))
        .collect()
}
