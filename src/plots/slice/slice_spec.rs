//! The values of the x variable to slice at, and everything else that the panels of a figure share.

use itertools::Itertools;

use super::options::Slice;
use crate::contour::sampled_curve::{MIN_JUMP_FRACTION, SampledCurve};
use crate::error::{ACTUAL, Domain, Metric};
use crate::failure::{Result, bail_usage};
use crate::grid::{Grid2d, Scale, ScaledAxis};
use crate::message::OptionRef;
use crate::numeric::decimal::{find_shortest_decimal_between, snap_rounding_error};
use crate::options::Part;
use crate::render::guides::legend::{Legend, LegendSwatch};
use crate::render::layout::choose_column_count;
use crate::render::scene::StrokeStyle;
use crate::report::axis_labels::{AxisLabel, AxisLabels};

const MAX_SLICES: usize = 12;
/// With more curves than this in a row of panels, a legend replaces the labels.
const MAX_LABELS_PER_ROW: usize = 9;
const SAMPLE_COUNT: usize = 1201;
/// The intervals of the x axis, as fractions, in which the default slices are chosen.
const DEFAULT_SLICE_INTERVALS: [(f64, f64); 3] = [(0.05, 0.12), (0.28, 0.42), (0.62, 0.9)];

/// Two predictions at equal distances below and above an actual value.
#[derive(Clone, Copy)]
pub struct SymmetricPredictions {
    pub actual: f64,
    pub below: f64,
    pub above: f64,
}

impl SymmetricPredictions {
    /// Takes the actual value nearest the centre of `axis`, and a round distance that fits on it.
    fn choose(held_values: &[f64], axis: &ScaledAxis) -> Option<Self> {
        let center_distance = |value: f64| (axis.normalize(value) - 0.45).abs();
        let actual = *held_values
            .iter()
            .min_by(|a, b| center_distance(**a).total_cmp(&center_distance(**b)))?;
        let mut max_distance = (actual - axis.lo).min(axis.hi - actual);
        if axis.scale != Scale::Linear {
            max_distance = max_distance.min(actual - axis.scale.exclusive_lower_bound());
        }
        let distance = (center_distance(actual) < 0.45 && max_distance > 0.0)
            .then(|| find_shortest_decimal_between(0.55 * max_distance, 0.82 * max_distance))?;
        let magnitude = actual.abs() + distance;
        Some(Self {
            actual,
            below: snap_rounding_error(actual - distance, magnitude),
            above: snap_rounding_error(actual + distance, magnitude),
        })
    }

    /// Returns the errors of `below` and `above`.
    pub fn compute_errors(self, metric: &Metric) -> [f64; 2] {
        [self.below, self.above].map(|predicted| metric.at(self.actual, predicted))
    }
}

pub struct SliceSpec {
    pub grid: Grid2d,
    /// The values of the x variable, sorted and distinct.
    pub held_values: Vec<f64>,
    pub symmetric_predictions: Option<SymmetricPredictions>,
    pub column_count: usize,
    pub labels: AxisLabels,
}

impl SliceSpec {
    /// `metrics` are not yet functions of the axes, which `labels` name.
    pub fn new(plot: &Slice, metrics: &[Metric], grid: Grid2d, labels: AxisLabels) -> Result<Self> {
        let holds_actual = labels.0[0].variable == ACTUAL;
        let mut held_values = if !plot.at.is_empty() {
            plot.at.clone()
        } else if holds_actual
            && metrics.iter().any(|metric| metric.properties().has_probability_domain)
        {
            vec![0.0, 1.0]
        } else if holds_actual
            && metrics.iter().any(|metric| metric.domain() == Some(Domain::Signs))
        {
            vec![-1.0, 1.0]
        } else {
            DEFAULT_SLICE_INTERVALS
                .map(|(start, end)| grid.x.find_shortest_decimal_between(start, end))
                .to_vec()
        };
        held_values.extend(plot.mark.iter().map(|mark| mark.actual));
        held_values.sort_unstable_by(f64::total_cmp);
        held_values.dedup();
        let slice_count = held_values.len();
        if slice_count > MAX_SLICES {
            bail_usage!(
                "{at}: {slice_count} slices are past the limit of {MAX_SLICES}, \
                 and could not be told apart. Give fewer.",
                at = OptionRef::new("at")
            );
        }
        let has_default_marks =
            labels.is_default() && plot.mark.is_empty() && plot.text.is_visible(Part::Marks);
        let symmetric_predictions = if has_default_marks {
            SymmetricPredictions::choose(&held_values, &grid.y)
        } else {
            None
        };
        Ok(Self {
            grid,
            held_values,
            symmetric_predictions,
            column_count: choose_column_count(metrics.len()),
            labels,
        })
    }

    /// The variable that each curve holds constant.
    pub fn held_label(&self) -> &AxisLabel {
        &self.labels.0[0]
    }

    /// The variable on a chart's horizontal axis.
    pub fn swept_label(&self) -> &AxisLabel {
        &self.labels.0[1]
    }

    fn format_assignment(&self, name: &str, value: f64) -> String {
        format!("{name} = {}", self.held_label().number_format.format_exact(value))
    }

    pub fn sample_curves(&self, metric: &Metric) -> Vec<SampledCurve> {
        let axis = self.grid.y;
        let uniform_samples = axis.generate_limited_samples(SAMPLE_COUNT, SAMPLE_COUNT);
        let curves = self.held_values.iter().map(|&x| {
            let breakpoints = metric.properties().list_candidate_breakpoints(x).into_iter();
            let breakpoints = breakpoints.filter(|y| axis.contains(*y));
            let samples = uniform_samples.iter().copied().chain(breakpoints);
            let compute_error = |y| metric.at(x, y);
            SampledCurve::from_function(&compute_error, samples, MIN_JUMP_FRACTION)
        });
        curves.collect()
    }

    pub fn describe_symmetric_predictions(&self) -> Option<String> {
        let SymmetricPredictions { actual, below, .. } = self.symmetric_predictions?;
        let [actual, distance] = [actual, snap_rounding_error(actual - below, actual)]
            .map(|value| self.held_label().number_format.format_exact(value));
        Some(format!(
            "The labelled predictions are {distance} below and above an actual value of {actual}."
        ))
    }

    fn needs_legend(&self) -> bool {
        self.held_values.len() * self.column_count > MAX_LABELS_PER_ROW
    }

    pub fn format_curve_label(&self, index: usize) -> String {
        if self.needs_legend() {
            return String::new();
        }
        let AxisLabel { variable, noun, .. } = self.held_label();
        let is_abbreviated =
            self.column_count > 1 && variable.is_predefined() && noun == variable.long_name();
        self.format_assignment(
            if is_abbreviated { variable.as_str() } else { noun },
            self.held_values[index],
        )
    }

    pub fn build_legend(&self) -> Legend {
        if !self.needs_legend() {
            return Legend::default();
        }
        let entries = self.held_values.iter().enumerate().map(|(index, value)| {
            let swatch = LegendSwatch::Line(StrokeStyle::for_series(index));
            (swatch, self.format_assignment(&self.held_label().noun, *value))
        });
        Legend(entries.collect_vec())
    }
}
