//! The transformation from values to positions on an axis.

use crate::option::choice;

choice! {
    /// How values are spread along an axis.
    #[derive(Default)]
    pub enum Scale as "SCALE" {
        /// Evenly.
        #[default]
        Linear = "linear",
        /// By ratio.
        Log = "log",
        /// By the ratio of 1 + value, which gives zero a place.
        Log1p = "log1p",
    }
}

impl Scale {
    pub(crate) fn transform(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.log10(),
            Self::Log1p => value.ln_1p(),
        }
    }

    pub(crate) fn inverse_transform(self, scaled: f64) -> f64 {
        match self {
            Self::Linear => scaled,
            Self::Log => 10f64.powf(scaled),
            Self::Log1p => scaled.exp_m1(),
        }
    }

    /// The scale's domain is the values above this.
    pub(crate) fn exclusive_lower_bound(self) -> f64 {
        match self {
            Self::Linear => f64::NEG_INFINITY,
            Self::Log => 0.0,
            Self::Log1p => -1.0,
        }
    }
}
