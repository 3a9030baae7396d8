//! Contour panels side by side, or each metric's lines through one point.

mod contour_panels;
mod equivalence;
mod isolines;
mod options;

pub use options::Compare;

use super::common::surface_inputs::{find_options_inapplicable_to_axes, validate_overlay_axes};
use super::plot::{InapplicableOption, Plot};
use crate::data::Predictions;
use crate::failure::{Result, bail_usage};
use crate::message::{Message, OptionRef, message};
use crate::option::OptionGroup;
use crate::output::PlotOutput;

/// Returns the rest of a sentence on an option that applies only to contour panels.
fn describe_through_conflict() -> Message {
    message!(
        "does not apply with {through}, which draws only the lines through one miss. \
         Leave one out.",
        through = OptionRef::new("through")
    )
}

impl Plot for Compare {
    fn validate_axes(&self) -> Result<()> {
        validate_overlay_axes(self)
    }

    fn find_inapplicable_options(&self) -> Vec<InapplicableOption> {
        if self.through.is_none() {
            return find_options_inapplicable_to_axes(self);
        }
        let mut panel_options =
            Self { style: self.style, shared_scale: self.shared_scale, ..Self::default() };
        panel_options.map.optimum = self.map.optimum;
        let groups: [&dyn OptionGroup; _] =
            [&panel_options, &self.color, &self.overlay, &self.reading];
        groups
            .into_iter()
            .flat_map(OptionGroup::explicit_options)
            .map(|option| InapplicableOption { option, reason: describe_through_conflict() })
            .collect()
    }

    fn build(&self, rows: Option<&Predictions>) -> Result<PlotOutput> {
        match (self.through, rows) {
            (Some(_), Some(_)) => bail_usage!(
                "{data} {reason}",
                data = OptionRef::new("data"),
                reason = describe_through_conflict()
            ),
            (Some(point), None) => isolines::build_isolines(self, point),
            (None, _) => contour_panels::build_contour_panels(self, rows),
        }
    }
}
