//! The panel of the rows: over the metric's surface, or alone if the metric reads other columns.

use crate::analysis::{Diagnosis, RowLoss};
use crate::contour::SurfaceStats;
use crate::options::{Part, Style};
use crate::plots::common::surface_context::SurfacePlotContext;
use crate::render::layout::{PanelHeading, PanelSpec};
use crate::render::panels::scatter::ScatterPanel;
use crate::render::panels::surface2d::{ColorbarPlacement, Surface2dPanel, SurfaceMark};
use crate::report::alt_text;
use crate::report::diagnosis::get_row_value_noun;
use crate::util::text::join_with_and;

const WORST_ROWS_NOTE: &str = "The worst rows are named.";

fn list_labelled_rows(context: &SurfacePlotContext, diagnosis: &Diagnosis) -> Vec<RowLoss> {
    let is_visible = context.text_options.is_visible(Part::Marks);
    diagnosis.worst.iter().filter(|_| is_visible).map(|row| row.row_loss).collect()
}

pub fn build_surface_panel(
    context: &SurfacePlotContext,
    stats: &SurfaceStats,
    diagnosis: &Diagnosis,
) -> PanelSpec {
    let metric = &context.metrics[0];
    let text = context.text_options;
    let scale = context.build_color_scale(metric, stats);
    let is_continuous = scale.levels.step_values.is_empty();
    // Labelled contour lines make the colorbar redundant.
    let has_labels = context.surface_mark != SurfaceMark::Contours(Style::Bands)
        && is_continuous
        && text.is_visible(Part::Labels)
        && !scale.has_residual_sign;
    let colorbar = if !has_labels || stats.has_undefined {
        ColorbarPlacement::Bottom(context.build_colorbar(&scale, stats, ""))
    } else {
        ColorbarPlacement::Hidden
    };
    let noun = get_row_value_noun(metric);
    let labelled_rows = list_labelled_rows(context, diagnosis);
    let lines_sentence = is_continuous.then(|| format!("Lines join equal {noun}s."));
    let mut sentences = Vec::from_iter(
        alt_text::describe_degenerate_surface(metric, stats, &scale).or(lines_sentence),
    );
    sentences.extend((!labelled_rows.is_empty()).then(|| WORST_ROWS_NOTE.to_owned()));
    sentences.extend(alt_text::describe_divisors([metric]));
    let heading =
        PanelHeading::new(format!("The rows on the {noun} surface")).with_note(sentences.join(" "));
    PanelSpec::new(context.build_panel(metric, scale, colorbar, None, &labelled_rows))
        .with_heading(heading)
}

/// Builds the panel for a metric that has no single surface over actual values and predictions.
pub fn build_scatter_panel(context: &SurfacePlotContext, diagnosis: &Diagnosis) -> PanelSpec {
    let metric = &context.metrics[0];
    let labelled_rows = list_labelled_rows(context, diagnosis);
    let scale = context.build_color_scale(metric, &context.compute_surface_stats(metric));
    let Surface2dPanel { axes, diagonal, scatter, .. } =
        context.build_panel(metric, scale, ColorbarPlacement::Hidden, None, &labelled_rows);
    let scatter = scatter.expect("a diagnosis has rows");

    let variables = if diagnosis.scores_spread_only {
        "spread".to_owned()
    } else {
        join_with_and(metric.list_column_variables().iter().map(ToString::to_string))
    };
    let mut sentences = vec![format!("No surface is drawn, as each row has its own {variables}.")];
    sentences.extend((!labelled_rows.is_empty()).then(|| WORST_ROWS_NOTE.to_owned()));
    PanelSpec::new(ScatterPanel { axes, diagonal, scatter })
        .with_heading(PanelHeading::new("The rows").with_note(sentences.join(" ")))
}
