//! Bisection of the point at which a predicate changes from false to true.

/// An interval with a predicate false at one end and true at the other. Either may be the lower.
#[derive(Clone, Copy, Debug)]
pub struct BisectionBracket<T> {
    pub false_end: T,
    pub true_end: T,
}

impl<T> BisectionBracket<T> {
    /// Replaces the end at which the predicate has the same value as it has at `middle`.
    pub fn replace_endpoint(&mut self, middle: T, is_true: bool) {
        if is_true {
            self.true_end = middle;
        } else {
            self.false_end = middle;
        }
    }
}

impl BisectionBracket<f64> {
    /// Bisects until the two ends are adjacent floating-point numbers.
    pub fn bisect(mut self, predicate: impl Fn(f64) -> bool) -> Self {
        loop {
            let middle = self.false_end.midpoint(self.true_end);
            if middle == self.false_end || middle == self.true_end || middle.is_nan() {
                return self;
            }
            self.replace_endpoint(middle, predicate(middle));
        }
    }
}
