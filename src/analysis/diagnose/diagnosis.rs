//! `Diagnosis`: where one model's loss comes from.

use std::sync::Arc;

use itertools::{Itertools, izip};

use super::calibration::{Calibration, compute_calibration};
use super::constant_scores::ConstantScorer;
use super::context::DiagnosisContext;
use super::correction::{Correction, cross_fit_corrections, select_correction};
use super::coverage::{Coverage, compute_coverage};
use super::extent::Extent;
use super::findings::{Finding, is_miscalibrated};
use super::group_tests::find_group_findings;
use super::loss_bins::{Bin, By, compute_loss_bins};
use super::outliers::{count_dominant_rows, count_required_losses};
use super::row_statistics::{RowLoss, evaluate_row_errors, find_worst_rows};
use crate::analysis::chunks::split_into_blocks;
use crate::analysis::compare::clustering::{ClusteredBy, RowClustering};
use crate::analysis::forecast::best_constant::Constant;
use crate::analysis::inspect::metric_binding::bind_divisors;
use crate::analysis::score::config::ScoringConfig;
use crate::analysis::score::groups::{Group, GroupBreakdown};
use crate::analysis::score::loss_attribution::NoShares;
use crate::analysis::score::scores::Scores;
use crate::data::{DatasetMetadata, Predictions};
use crate::error::{Best, Direction, LossSign, Metric, ToMetrics, resolve_single_metric};
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;
use crate::util::parallel;
use crate::util::text::join_with_and;

const MAX_WORST_ROWS: usize = 8;
/// A negative loss within this fraction of the largest loss is attributed to rounding error.
const RELATIVE_TOLERANCE: f64 = 1e-12;

/// Where one model's loss comes from. It displays as the command's summary.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The metric.
    #[serde(skip)]
    pub metric: Metric,
    /// The model's name.
    pub model: String,
    /// The number of rows that were scored.
    pub rows: u64,
    /// The number of rows that were skipped.
    pub skipped: u64,
    /// The number of rows that were skipped because their loss is not finite.
    #[serde(skip)]
    pub undefined: u64,
    /// The model's score.
    pub score: f64,
    /// The patterns that are unlikely to be due to sampling error.
    pub findings: Vec<Finding>,
    pub(crate) clustered_by: ClusteredBy,
    /// Whether it is known which scores are better. If not, nothing is tested or corrected.
    #[serde(skip)]
    pub(crate) has_direction: bool,
    /// The best simple correction. `None` if there are too few rows to hold some out.
    pub corrected: Option<Correction>,
    /// Each simple correction whose score is defined.
    pub corrections: Vec<Correction>,
    /// The prediction that the metric would have preferred in each range of predictions.
    pub calibration: Vec<Calibration>,
    /// The coverage of each central interval, narrowest first. Empty for a point forecast.
    pub coverage: Vec<Coverage>,
    /// Whether the metric reads no point forecast, so that there is none to correct or replace.
    #[serde(skip)]
    pub(crate) scores_spread_only: bool,
    pub(crate) groups: GroupBreakdown,
    /// The constant prediction with the best score, if there is one.
    pub best_constant: Option<Constant>,
    /// The values that `bins` are ranges of.
    pub by: By,
    /// The loss in each range.
    pub bins: Vec<Bin>,
    /// The rows with the largest losses, worst first.
    pub worst: Vec<WorstRow>,
    /// Why the loss cannot be attributed to rows, if it cannot.
    pub no_shares_because: Option<NoShares>,
    #[serde(skip)]
    pub(crate) constant_scorer: Arc<ConstantScorer>,
    #[serde(skip)]
    pub(crate) metadata: DatasetMetadata,
}

/// A row with one of the largest losses.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct WorstRow {
    /// Its id, or else its position in the data.
    pub id: String,
    /// Its fraction of the total loss. `None` if the loss cannot be attributed to rows.
    pub share: Option<f64>,
    /// Its line in a text file, or else its row's number.
    pub line: u64,
    /// Its actual value.
    pub actual: f64,
    /// Its prediction.
    pub predicted: f64,
    /// Its error on the metric's surface.
    pub error: f64,
    #[serde(skip)]
    pub(crate) row_loss: RowLoss,
}

/// Diagnoses the one model in `rows`.
///
/// If its score is undefined, the inner result holds the scores, from which `report` describes why.
pub fn diagnose_model(
    rows: &Predictions,
    metric: impl ToMetrics,
    by: By,
) -> Result<Result<Diagnosis, Box<Scores>>> {
    if let models @ [first_model, _, ..] = rows.models() {
        bail_usage!(
            "diagnose looks at one model, and the data has {names}. Choose one, as in {example}.",
            names = join_with_and(models.iter().map(|model| format!("`{model}`"))),
            example = OptionRef::with_value("predicted_col", first_model)
        );
    }
    let metric = bind_divisors(resolve_single_metric(metric)?, rows.actual(), rows.weights());
    metric.validate_has_surface()?;
    metric.validate_scorable()?;
    let config = ScoringConfig::new(vec![metric], false);
    let scores = Scores::from_rows(rows, &config)?;
    let (metric, result) = (&scores.metrics[0], &scores.models[0].results[0]);
    if metric.is_score_function() && result.value.is_some() && result.scores_below_perfect {
        bail_usage!(
            "expected a function whose lowest score is best, but a miss can score below a perfect \
             prediction under `{key}`. If higher is better, give {maximize}.",
            key = metric.key().to_owned(),
            maximize = OptionRef::with_value("maximize", metric.family_key())
        );
    }
    Ok(Diagnosis::from_scores(&scores, rows, by).ok_or_else(|| Box::new(scores)))
}

impl Diagnosis {
    /// `scores` has one model and one metric. Returns `None` if the score is undefined.
    fn from_scores(scores: &Scores, all_columns: &Predictions, by: By) -> Option<Self> {
        let metric = &scores.metrics[0];
        let score = scores.models[0].results[0].value?;
        let rows = &*all_columns.restrict_to_metric(metric);
        let context = &DiagnosisContext::new(metric, rows);
        let scores_spread_only = metric.scores_spread_only();
        let has_direction = metric.properties().direction != Direction::Conflicting
            && !scores.models[0].results[0].scores_below_perfect;
        let groups =
            if has_direction && !has_target(metric) { &scores.groups.groups[..] } else { &[] };
        let fit_constant = || {
            let scorer = ConstantScorer::new(metric, rows);
            let constant = (!scores_spread_only).then(|| scorer.find_best_constant(metric, rows));
            (constant.flatten(), scorer)
        };
        let attribute_losses = || {
            parallel::join(
                || LossBreakdown::compute(context, by),
                || find_group_findings(context, groups, score),
            )
        };
        let recalibrate = || {
            if !has_direction || scores_spread_only {
                return Default::default();
            }
            parallel::join(
                || compute_calibration(context),
                || cross_fit_corrections(context, score),
            )
        };
        let ((best_constant, constant_scorer), (attribution, (calibration, corrections))) =
            parallel::join(fit_constant, || parallel::join(attribute_losses, recalibrate));
        let (breakdown, group_findings) = attribution;
        let corrected = select_correction(metric, &corrections);

        let mut findings = Vec::from_iter(breakdown.outlier_finding);
        if is_miscalibrated(metric, &context.sample, &calibration, corrected) {
            findings.push(Finding::Miscalibrated);
        }
        let coverage = compute_coverage(context, all_columns);
        let levels = coverage.iter().filter(|interval| interval.off).map(|interval| interval.level);
        let levels = levels.collect_vec();
        findings.extend((!levels.is_empty()).then_some(Finding::Coverage { levels }));
        findings.extend(group_findings);
        Some(Self {
            findings,
            has_direction,
            corrected,
            corrections,
            calibration,
            coverage,
            scores_spread_only,
            groups: scores.groups.clone(),
            metric: metric.clone(),
            model: rows.models()[0].clone(),
            rows: rows.len() as u64,
            skipped: rows.skipped(),
            undefined: 0,
            score,
            best_constant,
            by,
            bins: breakdown.bins,
            worst: breakdown.worst_rows,
            no_shares_because: breakdown.no_shares_because,
            constant_scorer: Arc::new(constant_scorer),
            clustered_by: RowClustering::from_subset(rows, &context.sample.row_indices)
                .clustered_by(),
            metadata: rows.metadata.clone(),
        })
    }

    /// Each group's score, in the order of their keys. There are none unless the rows were grouped.
    pub fn groups(&self) -> &[Group] {
        &self.groups.groups
    }

    /// Whether the model scores better than the best constant. `None` if no constant is best.
    pub fn beats_best_constant(&self) -> Option<bool> {
        let best = self.metric.best();
        Some(best.cost(self.score) < best.cost(self.best_constant?.score))
    }
}

/// The attribution of the first model's loss to bins and to single rows.
struct LossBreakdown {
    bins: Vec<Bin>,
    worst_rows: Vec<WorstRow>,
    no_shares_because: Option<NoShares>,
    outlier_finding: Option<Finding>,
}

impl LossBreakdown {
    fn compute(context: &DiagnosisContext, by: By) -> Self {
        let DiagnosisContext { metric, rows, .. } = *context;
        let mut bins = compute_loss_bins(metric, rows, by);
        let total_loss: f64 = bins.iter().map(|bin| bin.total_loss).sum();
        let no_shares_because =
            NoShares::detect(metric, total_loss, || has_negative_loss(metric, rows));
        let to_fraction = |loss: f64| no_shares_because.is_none().then(|| loss / total_loss);
        for bin in &mut bins {
            bin.share = to_fraction(bin.total_loss);
        }

        let row_count = bins.iter().map(|bin| bin.rows as usize).sum();
        let outcome_count = context
            .rare_outcomes
            .map_or(row_count, |outcomes| (outcomes.row_fraction * row_count as f64) as usize);
        let row_losses = if has_target(metric) {
            Vec::new()
        } else {
            find_worst_rows(metric, rows, 0..1, count_required_losses(outcome_count))
        };
        let loss_fractions =
            row_losses.iter().filter_map(|row| to_fraction(row.loss)).collect_vec();
        let row_indices = row_losses.iter().map(|row| row.row_index).collect_vec();
        let outlier_finding =
            count_dominant_rows(&loss_fractions, outcome_count).map(|count| Finding::Outliers {
                ids: rows.format_row_labels(&row_indices[..count], usize::MAX),
                share: loss_fractions[..count].iter().sum(),
            });

        let row_indices = &row_indices[..row_indices.len().min(MAX_WORST_ROWS)];
        let ids = rows.format_row_labels(row_indices, usize::MAX);
        let errors = evaluate_row_errors(metric, rows, 0, row_indices);
        let worst_rows = izip!(row_losses, ids, errors).map(|(row_loss, id, error)| WorstRow {
            id,
            share: to_fraction(row_loss.loss),
            line: rows.line_number(row_loss.row_index),
            actual: rows.actual[row_loss.row_index],
            predicted: rows.predicted[0][row_loss.row_index],
            error,
            row_loss,
        });
        Self { bins, worst_rows: worst_rows.collect(), no_shares_because, outlier_finding }
    }
}

/// Whether the best score is a level that the rows reach together, so that no row is worse.
fn has_target(metric: &Metric) -> bool {
    matches!(metric.best(), Best::Nearest(_))
}

/// Whether a metric of unknown sign has a loss that is negative by more than rounding error.
fn has_negative_loss(metric: &Metric, rows: &Predictions) -> bool {
    if metric.properties().sign != LossSign::Unknown {
        return false;
    }
    let mut losses_by_model = [Vec::new()];
    let mut extent = Extent { min: 0.0, max: 0.0 };
    for block in split_into_blocks(0..rows.len()) {
        rows.compute_losses(metric, block, &mut losses_by_model);
        extent = losses_by_model[0].iter().copied().fold(extent, Extent::expand_to);
    }
    -extent.min > extent.max * RELATIVE_TOLERANCE
}
