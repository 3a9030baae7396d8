//! Deterministic subsampling.

/// Returns `min(count, max_sample_size)` ascending indices below `count`, one from each of that
/// many equal strata. The offset within a stratum follows the golden-ratio sequence, so that a
/// periodic pattern, such as a weekly one, is not always sampled at the same phase.
pub fn stratified_sample_indices(
    count: usize,
    max_sample_size: usize,
) -> impl Iterator<Item = usize> + Clone {
    const INVERSE_GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    let sample_size = count.min(max_sample_size);
    let compute_start =
        move |stratum: usize| (stratum as u64 * count as u64 / sample_size as u64) as usize;
    (0..sample_size).map(move |stratum| {
        let start = compute_start(stratum);
        let length = compute_start(stratum + 1) - start;
        start + ((stratum as f64 * INVERSE_GOLDEN_RATIO).fract() * length as f64) as usize
    })
}
