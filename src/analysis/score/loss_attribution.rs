//! Whether a total loss can be attributed to rows as fractions.

use crate::error::{Best, Metric, Reduction};

/// Why a row's or a group's fraction of the total loss is not meaningful.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoShares {
    /// The score is a median.
    Median,
    /// The score is a maximum, which comes from one row.
    Maximum,
    /// The score is a minimum, which comes from one row.
    Minimum,
    /// The score is a standard deviation, a correlation or the like.
    Moments,
    /// The score is best at a target, as coverage is, so the rows have no loss.
    Target,
    /// The score is a formula of several scores.
    Combined,
    /// The score is a function of all the rows.
    Function,
    /// Higher scores are better, so the rows have no loss.
    Maximized,
    /// Losses have both signs.
    Cancelling,
    /// Every loss is zero.
    NoLoss,
}

impl NoShares {
    /// Returns `None` if fractions of `total_loss`, the sum of the rows' losses, are meaningful.
    /// `has_negative_loss` may scan the rows, so it is called only if needed.
    pub(crate) fn detect(
        metric: &Metric,
        total_loss: f64,
        has_negative_loss: impl FnOnce() -> bool,
    ) -> Option<Self> {
        match metric.reduction() {
            Reduction::Median => Some(Self::Median),
            Reduction::Max => Some(Self::Maximum),
            Reduction::Min => Some(Self::Minimum),
            Reduction::Moments(_) => Some(Self::Moments),
            Reduction::Combined => Some(Self::Combined),
            Reduction::Function => Some(Self::Function),
            // R² is maximized too, but it is computed from squared errors.
            reduction
                if metric.best() == Best::Highest && reduction != Reduction::VarianceExplained =>
            {
                Some(Self::Maximized)
            }
            _ if matches!(metric.best(), Best::Nearest(_)) => Some(Self::Target),
            _ if metric.is_signed() || total_loss < 0.0 || has_negative_loss() => {
                Some(Self::Cancelling)
            }
            _ if total_loss == 0.0 => Some(Self::NoLoss),
            _ => None,
        }
    }
}
