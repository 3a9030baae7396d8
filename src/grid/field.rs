//! The `ScalarField` trait: what contours, heatmaps and 3D surfaces draw.

/// A real function of two variables, `x` and `y`. It is infinite at a pole and NaN where undefined.
pub trait ScalarField: Send + Sync {
    /// Writes the value at each point `(x[i], y[i])`. The three slices have equal lengths.
    fn evaluate(&self, x: &[f64], y: &[f64], values: &mut [f64]);

    /// Values of either variable at which the field may have a pole, a kink or the boundary of its
    /// domain. A mesh is refined around them.
    fn singular_values(&self) -> &[f64];

    /// Whether the field may be constant over a region, and so needs levels between its steps.
    fn may_have_plateaus(&self) -> bool;

    /// Whether a call of [`Self::evaluate`] costs as much as thousands of points do, as a call into
    /// Python does. Callers then batch points beyond the size that suits the CPU cache.
    fn has_call_overhead(&self) -> bool {
        false
    }

    /// Whether [`Self::evaluate`] interpolates between samples, and so hides the field's geometry.
    fn is_interpolated(&self) -> bool {
        false
    }

    fn evaluate_at(&self, x: f64, y: f64) -> f64 {
        let mut value = [0.0];
        self.evaluate(&[x], &[y], &mut value);
        value[0]
    }

    /// Like [`Self::evaluate_at`], but never interpolated. Use it for a value that is printed.
    fn evaluate_exact(&self, x: f64, y: f64) -> f64 {
        self.evaluate_at(x, y)
    }
}

impl dyn ScalarField + '_ {
    /// Returns the value at each `(x, y)` of `points`, from at most one call of `evaluate`.
    pub fn evaluate_points(&self, points: impl IntoIterator<Item = (f64, f64)>) -> Vec<f64> {
        let (x, y): (Vec<_>, Vec<_>) = points.into_iter().unzip();
        let mut values = vec![0.0; x.len()];
        if !values.is_empty() {
            self.evaluate(&x, &y, &mut values);
        }
        values
    }
}
