//! The public methods that return text or JSON, or whose error needs a sentence of `report`.
//!
//! Their types belong to earlier layers, which cannot import `report`, so these `impl` blocks are
//! outside their types' modules. Each method only delegates.

use super::{findings, scores};
use crate::analysis::{self, By, Correction, Diagnosis, Explanation, Scores};
use crate::data::Predictions;
use crate::error::ToMetrics;
use crate::failure::{Failure, Result};
use crate::message::Message;

impl Predictions<'_> {
    /// Finds where a single model's loss comes from, without drawing a figure. `by` selects the
    /// values that the rows are binned by.
    ///
    /// ```
    /// let rows = errsurf::Predictions::new(&[1.0, 2.0, 6.0], [("flat", &[2.0; 3][..])])?;
    /// let diagnosis = rows.diagnose("mse", errsurf::By::Predicted)?;
    /// assert_eq!(diagnosis.best_constant.map(|best| best.value), Some(3.0));
    /// assert_eq!(diagnosis.worst[0].share, Some(16.0 / 17.0));
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Failure::Request`] if there are several models, or if `metric`
    ///   is not exactly one valid metric, has no surface or cannot be scored.
    /// - [`Failure::Data`] if the score is undefined, or for the same reasons
    ///   as [`score`](Self::score).
    pub fn diagnose(&self, metric: impl ToMetrics, by: By) -> Result<Diagnosis> {
        analysis::diagnose_model(self, metric, by)?.map_err(|undefined| {
            let causes = scores::describe_undefined_scores(&undefined);
            self.metadata.data_error(Message::join(causes, "\n"))
        })
    }
}

impl Scores {
    /// Returns the JSON document that the command prints for these scores.
    pub fn json(&self) -> serde_json::Value {
        serde_json::json!(self)
    }

    /// Returns warnings about the input, and a note if the metrics rank the models differently.
    ///
    /// [`check_defined`](Self::check_defined) reports undefined scores.
    pub fn notes(&self) -> Vec<String> {
        scores::collect_notes(self).iter().map(Message::to_command_text).collect()
    }

    /// Returns notes on the rows that each metric skipped, and on why a metric has no best model.
    pub fn caveats(&self) -> Vec<String> {
        scores::collect_caveats(self).iter().map(Message::to_command_text).collect()
    }

    /// Checks that every score is defined.
    ///
    /// # Errors
    ///
    /// [`Failure::Data`] if any score is undefined. The message gives the cause and the first rows.
    pub fn check_defined(&self) -> Result<()> {
        let causes = scores::describe_undefined_scores(self);
        if causes.is_empty() { Ok(()) } else { Err(Failure::data(Message::join(causes, "\n"))) }
    }
}

impl Diagnosis {
    /// Returns a sentence for each finding, or one that says that there is none.
    pub fn headline(&self) -> String {
        findings::format_headline(self)
    }
}

impl Correction {
    /// Returns the corrected prediction as a formula of the prediction `p`.
    pub fn formula(&self) -> String {
        findings::format_correction_formula(self)
    }
}

impl Explanation {
    /// Returns the JSON document that the command prints for this explanation.
    pub fn json(&self) -> serde_json::Value {
        serde_json::json!(self)
    }
}
