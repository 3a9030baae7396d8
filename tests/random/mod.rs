//! Seeded random numbers for simulations.

/// A seeded pseudorandom number generator.
pub struct SplitMix64(pub u64);

impl SplitMix64 {
    pub fn sample_uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (((mixed ^ (mixed >> 31)) >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    }

    pub fn sample_normal(&mut self) -> f64 {
        (-2.0 * self.sample_uniform().ln()).sqrt()
            * (std::f64::consts::TAU * self.sample_uniform()).cos()
    }

    pub fn sample_poisson(&mut self, mean: f64) -> f64 {
        let (mut count, mut arrival_time) = (0.0, -self.sample_uniform().ln());
        while arrival_time < mean {
            (count, arrival_time) = (count + 1.0, arrival_time - self.sample_uniform().ln());
        }
        count
    }

    /// Samples an AR(1) series with unit variance and lag-1 autocorrelation `correlation`.
    pub fn sample_ar1_series(&mut self, count: usize, correlation: f64) -> Vec<f64> {
        let mut previous = self.sample_normal();
        let next = |_| {
            previous = correlation * previous
                + (1.0 - correlation * correlation).sqrt() * self.sample_normal();
            previous
        };
        (0..count).map(next).collect()
    }
}
