//! Splits a request for several targets into a request for each, with its own predictions.

use std::io::Read;

use itertools::{Itertools, izip};

use super::format::table::SourceTable;
use super::input::Input;
use super::options::{ACTUAL_COL, DataOptions, PREDICTED_COL};
use super::schema::column_names::{extract_subject_tokens, tokenize_header};
use super::schema::model_candidates::find_named_models;
use super::schema::named_targets::NamedTargets;
use super::schema::table_schema::TableSchema;
use crate::failure::{Failure, Result, bail_usage};
use crate::util::text::{format_count, join_truncated};

const MAX_TARGETS: usize = 1000;
const MAX_LISTED_NAMES: usize = 4;

/// For each target, the columns of its predictions, with the models in the same order.
type PredictionsByTarget = Vec<Vec<usize>>;

/// The inputs of a request, which can be read once for each of its targets.
pub struct Targets {
    pub files: Vec<Input>,
    pub history: Option<Input>,
    /// There is at least one.
    pub options_by_target: Vec<DataOptions>,
    is_predicted_explicit: bool,
}

impl Targets {
    pub fn resolve(
        files: &[Input],
        history: Option<&Input>,
        options: &DataOptions,
    ) -> Result<Self> {
        let mut targets = Self {
            files: files.to_vec(),
            history: history.cloned(),
            options_by_target: vec![options.clone()],
            is_predicted_explicit: !options.predicted_col.is_empty(),
        };
        if !files.is_empty() && options.actual_col.as_ref().is_some_and(|list| list.contains(',')) {
            let mut options = options.clone();
            let inputs = targets.files.iter_mut().chain(&mut targets.history);
            inputs.chain(&mut options.truth).try_for_each(buffer_if_pipe)?;
            targets.options_by_target = split_options(&targets.files, &options)?;
        }
        Ok(targets)
    }

    /// Returns one name for each model, given each target's name and its models' names. Fails if
    /// the targets have different models.
    pub fn merge_model_names(&self, targets: &[(&str, Vec<&str>)]) -> Result<Vec<String>> {
        let (first_target, first_names) = &targets[0];
        for (target, names) in targets {
            let is_same_model = |(first, name): (&&str, &&str)| {
                first == name || identify_model(first, first_target) == identify_model(name, target)
            };
            let is_paired = names.len() == 1
                || self.is_predicted_explicit
                || izip!(first_names, names).all(is_same_model);
            if names.len() != first_names.len() || !is_paired {
                bail_usage!(
                    "expected the same models for each target, got {first_models} for \
                     `{first_target}` and {models} for `{target}`. Name their columns with {option}.",
                    first_models = join_truncated(first_names, MAX_LISTED_NAMES),
                    models = join_truncated(names, MAX_LISTED_NAMES),
                    option = PREDICTED_COL
                );
            }
        }
        let list_names = |index: usize| targets.iter().map(move |(_, names)| names[index]);
        let full_names = (0..first_names.len())
            .map(|index| join_truncated(list_names(index).unique(), MAX_LISTED_NAMES))
            .collect_vec();
        let short_names = full_names.iter().enumerate().map(|(index, full_name)| {
            let stems = targets.iter().map(|(target, names)| remove_target(names[index], target));
            match stems.dedup().exactly_one() {
                Ok(stem) if !stem.is_empty() && !list_names(index).all_equal() => stem,
                _ => full_name.clone(),
            }
        });
        let short_names = short_names.collect_vec();
        Ok(if short_names.iter().all_unique() { short_names } else { full_names })
    }
}

/// Replaces standard input or a pipe, which can be read only once, by its contents.
fn buffer_if_pipe(input: &mut Input) -> Result<()> {
    let is_pipe = input.contents.is_none()
        && input.path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
    let mut bytes = Vec::new();
    let (name, result) = if input.is_stdin() {
        ("standard input".to_owned(), std::io::stdin().read_to_end(&mut bytes))
    } else if is_pipe {
        let file = std::fs::File::open(&input.path);
        (input.path.display().to_string(), file.and_then(|mut file| file.read_to_end(&mut bytes)))
    } else {
        return Ok(());
    };
    result.map_err(|cause| Failure::from_read_error(&name, cause))?;
    *input = Input::in_memory(name, bytes);
    Ok(())
}

/// Returns `options` for each of the columns in `options.actual_col`.
fn split_options(files: &[Input], options: &DataOptions) -> Result<Vec<DataOptions>> {
    let read_schema = |input: &Input| SourceTable::open(input, options).map(|table| table.schema);
    let schemas: Vec<_> = files.iter().map(read_schema).try_collect()?;
    let truth = options.truth.as_ref().map(read_schema).transpose()?;
    let first_truth = truth.as_ref().unwrap_or(&schemas[0]);
    let targets = first_truth.resolve_column_lists(&ACTUAL_COL, &options.actual_col)?;
    if targets.len() > MAX_TARGETS {
        bail_usage!(
            "{option}: expected at most 1,000 targets, got {count}.",
            option = ACTUAL_COL,
            count = format_count(targets.len() as u64)
        );
    }
    let mut options_by_target = (targets.iter())
        .map(|target| DataOptions {
            actual_col: Some(first_truth.format_column_selector(*target)),
            ..options.clone()
        })
        .collect_vec();
    if targets.len() == 1 {
        return Ok(options_by_target);
    }
    let selectors_by_file: Vec<_> = (schemas.iter())
        .map(|schema| list_prediction_selectors(schema, truth.as_ref(), options))
        .try_collect()?;
    // If the files differ, the reader finds the columns of each.
    if let Ok(Some(selectors)) = selectors_by_file.into_iter().dedup().exactly_one() {
        for (options, selectors) in izip!(&mut options_by_target, selectors) {
            options.predicted_col = selectors;
        }
    }
    Ok(options_by_target)
}

/// Returns the selectors of each target's predictions in `schema`, or `None` if only the reader can
/// find them.
fn list_prediction_selectors(
    schema: &TableSchema,
    truth: Option<&TableSchema>,
    options: &DataOptions,
) -> Result<Option<Vec<Vec<String>>>> {
    let actual_schema = truth.unwrap_or(schema);
    let targets = actual_schema.resolve_column_lists(&ACTUAL_COL, &options.actual_col)?;
    let names = actual_schema.column_names(&targets);
    // In long format, the option may name models instead.
    let explicit_columns =
        schema.resolve_column_lists(&PREDICTED_COL, &options.predicted_col).unwrap_or_default();
    let named_models = find_named_models(schema, if truth.is_some() { &[] } else { &targets[..] });
    let predictions = if !explicit_columns.is_empty() {
        pair_explicit_columns(schema, &explicit_columns, &names)
    } else if !named_models.is_empty() {
        let find_own = |target: &usize| {
            NamedTargets::new((schema, &named_models), actual_schema, Some(*target), &[])
                .partition_predictions(*target)
                .0
        };
        align_models(schema, targets.iter().map(find_own).collect(), &names)
    } else if truth.is_some() && !names.iter().all(|name| schema.has_column(name)) {
        None
    } else {
        return Ok(None);
    };
    let Some(predictions) = predictions else {
        let question = format!(
            "which prediction belongs to each of {}. Each model needs one for each target, in the \
             targets' order",
            actual_schema.format_column_selectors(&targets)
        );
        return Err(schema.build_ambiguity_error(&question, &PREDICTED_COL));
    };
    if explicit_columns.is_empty() && !options.predicted_col.is_empty() {
        return Ok(None);
    }
    let format_selectors = |columns: Vec<usize>| {
        columns.into_iter().map(|column| schema.format_column_selector(column)).collect()
    };
    Ok(Some(predictions.into_iter().map(format_selectors).collect()))
}

/// Pairs `columns` with the `targets` by name if each is named for one, and otherwise by position.
fn pair_explicit_columns(
    schema: &TableSchema,
    columns: &[usize],
    targets: &[String],
) -> Option<PredictionsByTarget> {
    let subjects = targets.iter().map(|name| extract_subject_tokens(name)).collect_vec();
    let find_target = |column: &usize| {
        let tokens = tokenize_header(schema.column_name(*column));
        let matches = subjects.iter().positions(|subject| {
            !subject.is_empty() && subject.iter().all(|token| tokens.contains(token))
        });
        matches.max_set_by_key(|index| subjects[*index].len()).into_iter().exactly_one().ok()
    };
    let named_targets: Option<Vec<_>> = columns.iter().map(find_target).collect();
    let mut predictions = vec![Vec::new(); targets.len()];
    for (index, column) in columns.iter().enumerate() {
        let target_index = named_targets.as_ref().map_or(index % targets.len(), |all| all[index]);
        predictions[target_index].push(*column);
    }
    if named_targets.is_some() {
        align_models(schema, predictions, targets)
    } else {
        columns.len().is_multiple_of(targets.len()).then_some(predictions)
    }
}

/// Puts each target's `predictions` in the order of the first target's. Returns `None` unless each
/// model has one column of its own for each of `targets`.
fn align_models(
    schema: &TableSchema,
    mut predictions: PredictionsByTarget,
    targets: &[String],
) -> Option<PredictionsByTarget> {
    let model_count = predictions.iter().map(Vec::len).dedup().exactly_one().ok()?;
    if model_count == 0 || !predictions.iter().flatten().all_unique() {
        return None;
    }
    if model_count > 1 {
        let identify =
            |column: &usize, target: &str| identify_model(schema.column_name(*column), target);
        let models =
            predictions[0].iter().map(|column| identify(column, &targets[0])).collect_vec();
        for (columns, target) in izip!(&mut predictions, targets) {
            let find_column = |model: &Vec<String>| {
                columns.iter().copied().filter(|c| identify(c, target) == *model).exactly_one().ok()
            };
            *columns = models.iter().map(find_column).collect::<Option<_>>()?;
        }
    }
    Some(predictions)
}

/// Returns the sorted tokens of `model_name` that do not come from the name of its `target`.
fn identify_model(model_name: &str, target: &str) -> Vec<String> {
    let mut tokens = tokenize_header(model_name);
    for target_token in extract_subject_tokens(target) {
        if let Some(index) = tokens.iter().position(|token| *token == target_token) {
            tokens.remove(index);
        }
    }
    tokens.sort();
    tokens
}

/// Returns `lgb_pred` for the `model_name` `lgb_pred_speed` and the `target` `speed`.
fn remove_target(model_name: &str, target: &str) -> String {
    let subject = extract_subject_tokens(target);
    let is_separator = |character: char| !character.is_alphanumeric();
    let words = model_name.split_inclusive(is_separator);
    let stem: String = words
        .filter(|word| tokenize_header(word).iter().any(|token| !subject.contains(token)))
        .collect();
    stem.trim_end_matches(is_separator).to_owned()
}
