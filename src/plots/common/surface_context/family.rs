//! The text of a figure of one family. A single metric is a family of one.

use itertools::Itertools;

use super::SurfacePlotContext;
use crate::error::{Metric, catalogue};
use crate::options::Part;
use crate::plots::common::labels::{
    format_curve_label, format_formula_with_constants, format_metric_names,
};
use crate::report::alt_text::get_shared_value_noun;
use crate::report::forecast::{describe_shared_family, describe_widths};

impl SurfacePlotContext<'_> {
    pub fn format_family_title(&self) -> String {
        let display = self.metrics[0].display();
        let noun = get_shared_value_noun(&self.metrics);
        if display.name.is_none() && noun != "error" {
            return if noun == "score" { "Score formula" } else { "Formula" }.to_owned();
        }
        // The title of a built-in member has its own parameter.
        let definition = display.catalogue_name.and_then(catalogue::find_definition);
        let definition = definition.filter(|_| self.metrics.len() > 1);
        definition.map_or(&*display.title, |definition| definition.title).to_owned()
    }

    pub fn format_family_subtitle(&self) -> String {
        let subtitle = format_formula_with_constants(&self.metrics, |_| true);
        self.text_options.keep_if_visible(Part::Formula, subtitle)
    }

    /// Returns sentences on the forecast that `sigma` or `width` stands for.
    pub fn describe_forecasts(&self) -> Vec<String> {
        let family = describe_shared_family(&self.metrics);
        let family = family.filter(|_| self.text_options.is_visible(Part::Formula));
        family.into_iter().chain(describe_widths(&self.metrics)).collect()
    }

    /// Returns the parameters that distinguish `metric`, unless it is the only member.
    pub fn format_member_name(&self, metric: &Metric) -> Option<String> {
        (self.metrics.len() > 1).then(|| format_curve_label(metric, &self.metrics))
    }

    /// Returns the first sentence of alt text, such as "Heatmap of MAE for …".
    pub fn introduce_family(&self, plot_name: &str) -> String {
        let (plural, names) = match &self.metrics[..] {
            [metric] => ("", metric.label().to_owned()),
            metrics => ("s", format_metric_names(metrics)),
        };
        let ranges = self.axis_labels.describe_ranges(&self.grid);
        let constants = self.metrics[0].display().constants.iter();
        let constants =
            constants.map(|constant| format!(", with {}", constant.format_assignment()));
        format!("{plot_name}{plural} of {names} for {ranges}{}.", constants.format(""))
    }

    /// Prefixes `sentences` on `metric` with its parameters, unless it is the only member.
    pub fn attribute_to_member(&self, metric: &Metric, sentences: String) -> String {
        match self.format_member_name(metric) {
            Some(name) => format!("{name}: {sentences}"),
            None => sentences,
        }
    }
}
