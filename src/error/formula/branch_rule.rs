//! Where a piecewise operation, such as `abs`, `pmax` or `floor`, changes branch.

/// The values of an operation's first operand, `x`, at which it has a kink or a jump. `y` is its
/// second operand.
#[derive(Clone, Copy, Debug)]
pub enum BranchRule {
    Zero,
    /// `x` equals `y`.
    Equality,
    Integers,
    HalfIntegers,
    /// Multiples of `y`.
    Multiples,
}

impl BranchRule {
    /// Returns the branch point that is nearest to `x`.
    pub fn find_nearest_branch_point(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Zero => 0.0,
            Self::Equality => y,
            Self::Integers => x.round(),
            Self::HalfIntegers => x.floor() + 0.5,
            Self::Multiples => (x / y).round() * y,
        }
    }

    /// Returns a value that changes sign at the branch point. Of periodic branch points, it changes
    /// sign only at the first on each side of zero.
    pub fn compute_switching_value(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Zero => x,
            Self::Equality => x - y,
            Self::Integers => x.abs() - 1.0,
            Self::HalfIntegers => x.abs() - 0.5,
            Self::Multiples => x.abs() - y.abs(),
        }
    }
}
