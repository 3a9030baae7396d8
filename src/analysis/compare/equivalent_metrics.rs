//! Detection of metrics that have the same surface.

use itertools::Itertools;

use crate::error::Metric;
use crate::grid::{Grid2d, SampleLattice};

/// The points at which surfaces are compared.
const LATTICE: SampleLattice = SampleLattice { column_count: 23, row_count: 19, cell_offset: 0.37 };
const RELATIVE_TOLERANCE: f64 = 1e-9;

/// Returns each group of two or more metrics whose surfaces are equal at sample points that cover
/// `grid`. Groups and their members are in the order of `metrics`.
pub fn group_equivalent_metrics<'a>(metrics: &'a [Metric], grid: &Grid2d) -> Vec<Vec<&'a Metric>> {
    let surfaces = metrics.iter().map(|metric| grid.sample_field(metric, LATTICE)).collect_vec();
    let find_first_equivalent = |&index: &usize| {
        (0..index).find(|earlier| are_close(&surfaces[index], &surfaces[*earlier])).unwrap_or(index)
    };
    (0..metrics.len())
        .into_group_map_by(find_first_equivalent)
        .into_values()
        .filter(|indices| indices.len() > 1)
        .sorted_unstable_by_key(|indices| indices[0])
        .map(|indices| indices.into_iter().map(|index| &metrics[index]).collect())
        .collect()
}

/// Whether each pair of values is within `RELATIVE_TOLERANCE`, or both are NaN.
fn are_close(left: &[f64], right: &[f64]) -> bool {
    left.iter().zip(right).all(|(a, b)| {
        a == b || (a - b).abs() <= RELATIVE_TOLERANCE * a.abs() || (a.is_nan() && b.is_nan())
    })
}
