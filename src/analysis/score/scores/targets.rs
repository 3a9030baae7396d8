//! Construction of `Scores` that are the means of several targets' scores.

use itertools::{Itertools, izip};

use super::{ScoredModel, Scores};
use crate::analysis::score::average::compute_mean;
use crate::analysis::score::config::ScoringConfig;
use crate::analysis::score::groups::{Group, GroupBreakdown, GroupScores};

/// The name of the key column whose values are the targets' names.
const TARGET_KEY_COLUMN: &str = "target";

impl Scores {
    /// Each of `targets` was scored with `config.is_one_of_targets`, and has the models
    /// `model_names` in that order.
    pub(crate) fn from_targets(
        mut targets: Vec<Self>,
        model_names: &[String],
        config: &ScoringConfig,
    ) -> Self {
        targets.iter_mut().for_each(|target| target.rename_models(model_names));
        let mut scores = Self { group_accumulators: Vec::new(), ..targets[0].clone() };
        for (model_index, model) in scores.models.iter_mut().enumerate() {
            let parts = targets.iter().map(|target| &target.models[model_index]).collect_vec();
            average_model_results(model, &parts);
        }
        scores.datasets = targets.iter().flat_map(|target| target.datasets.clone()).collect();
        // Any other note is about the columns of another target.
        for dataset in &mut scores.datasets {
            dataset.metadata.notes.retain(|note| {
                targets.iter().all(|target| {
                    target.datasets.iter().any(|other| other.metadata.notes.contains(note))
                })
            });
        }
        if let Some(target) = targets.iter().find(|t| t.find_excessive_abstentions().is_some()) {
            scores.abstentions = target.abstentions.clone();
            scores.shared_row_count = target.shared_row_count;
        }
        scores.targets = targets;
        scores.groups = scores.take_target_groups(config);
        scores
    }

    fn rename_models(&mut self, names: &[String]) {
        self.datasets.iter_mut().for_each(|dataset| dataset.metadata.model_names.clear());
        for (model, name) in izip!(&mut self.models, names) {
            model.name.clone_from(name);
            self.datasets[model.dataset_index].metadata.model_names.push(name.clone());
        }
    }

    /// Returns a group for each target or, if the rows are grouped, for each group of each target.
    fn take_target_groups(&mut self, config: &ScoringConfig) -> GroupBreakdown {
        let best_model_indices = self.list_best_model_indices();
        let target_count = self.targets.len() as f64;
        let mut groups = Vec::new();
        for target in &mut self.targets {
            let target_groups =
                match target.take_group_breakdown(config, best_model_indices.clone()) {
                    Some(breakdown) => breakdown.groups,
                    None => vec![target.to_group(&best_model_indices)],
                };
            for mut group in target_groups {
                group.key.insert(0, target.target_name().to_owned());
                group.row_share /= target_count;
                group.models.iter_mut().for_each(|model| model.shares.fill(None));
                groups.push(group);
            }
        }
        let metadata = &self.datasets[0].metadata;
        GroupBreakdown {
            key_columns: [&[TARGET_KEY_COLUMN.to_owned()], &metadata.group_column_names[..]]
                .concat(),
            model_names: self.models().map(str::to_owned).collect(),
            metrics: self.metrics.clone(),
            is_weighted: metadata.weight_name.is_some(),
            groups,
        }
    }

    /// Returns all the rows as one group with an empty key.
    fn to_group(&self, best_model_indices: &[Option<usize>]) -> Group {
        let metric_count = self.metrics.len();
        let models = self.models.iter().map(|model| GroupScores {
            scores: model.results[..metric_count].iter().map(|result| result.value).collect(),
            bias: model.results[metric_count].value,
            shares: vec![None; metric_count],
        });
        let differences = best_model_indices.iter().enumerate().filter_map(|(index, best)| {
            Some(self.build_paired_comparison(index).compute_differences((*best)?))
        });
        Group {
            key: Vec::new(),
            rows: self.datasets.iter().map(|dataset| dataset.row_count).max().unwrap_or(0),
            row_share: 1.0,
            models: models.collect(),
            differences: differences.concat(),
        }
    }
}

/// Sets each score of `model` to the mean of those in `parts`, which has one for each target.
fn average_model_results(model: &mut ScoredModel, parts: &[&ScoredModel]) {
    model.scale_mismatch = parts.iter().find_map(|part| part.scale_mismatch);
    for (metric_index, result) in model.results.iter_mut().enumerate() {
        let results = parts.iter().map(|part| &part.results[metric_index]);
        let values: Option<Vec<_>> = results.clone().map(|result| result.value).collect();
        result.value = values.map(|values| compute_mean(&values)).filter(|mean| mean.is_finite());
        let undefined = results.map(|result| &result.undefined).max_by_key(|rows| rows.row_count);
        result.undefined = undefined.cloned().unwrap_or_default();
    }
}
