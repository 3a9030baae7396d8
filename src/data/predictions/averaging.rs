//! The methods that give the rows of `Predictions` the keys over which scores are averaged.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::Predictions;
use crate::data::history::scale::{History, NaiveScale, NoScaleReason};
use crate::data::keys::key_column::KeyColumn;
use crate::data::keys::normalize::format_key;
use crate::data::options::SERIES_COL;
use crate::data::value_columns::VariableColumn;
use crate::error::{NAIVE_MAE, NAIVE_RMSE, VariableName};
use crate::failure::{Result, bail_usage};
use crate::util::text::join_with_and;

/// A row's label at each level of a nested mean, from the outermost: its group, its series and its
/// cutoff. A level that is not in use has an empty label.
pub type AverageKey<'a> = [&'a [u8]; 3];

pub struct AverageKeys<'a> {
    pub distinct_keys: Vec<AverageKey<'a>>,
    /// Each row's index into `distinct_keys`.
    pub codes: Vec<u32>,
}

/// The series that have no scale, by name.
pub type UnscaledSeries = BTreeMap<String, NoScaleReason>;

impl<'a> AverageKeys<'a> {
    fn from_column(column: &'a KeyColumn, level: usize, row_count: usize) -> Self {
        let (labels, codes) = column.factorize_all(row_count);
        let to_key = |label| {
            let mut key = AverageKey::default();
            key[level] = label;
            key
        };
        Self { distinct_keys: labels.into_iter().map(to_key).collect(), codes }
    }

    /// Splits each key by the labels in `column`, which are those of `level`.
    fn subdivide(mut self, column: &'a KeyColumn, level: usize) -> Self {
        if column.len() == 0 {
            return self;
        }
        let (labels, label_codes) = column.factorize_all(self.codes.len());
        let mut distinct_keys = Vec::new();
        let mut codes_by_pair = HashMap::default();
        for (code, label_code) in self.codes.iter_mut().zip(label_codes) {
            let parent_code = *code;
            *code = *codes_by_pair.entry((parent_code, label_code)).or_insert_with(|| {
                let mut key = self.distinct_keys[parent_code as usize];
                key[level] = labels[label_code as usize];
                distinct_keys.push(key);
                distinct_keys.len() as u32 - 1
            });
        }
        Self { distinct_keys, codes: self.codes }
    }
}

impl Predictions<'_> {
    /// Makes each score the plain mean of the scores of the groups in `labels`, which has one item
    /// for each row. `name` is the name of that column. A second call subdivides the groups.
    ///
    /// ```
    /// let rows = errsurf::Predictions::new(&[1.0, 3.0, 6.0], [("flat", &[2.0; 3][..])])?;
    /// let rows = rows.averaged_by("store", ["north", "north", "south"])?;
    /// assert_eq!(rows.score(&["mae"], false)?.get("flat", "mae"), Some(2.5));
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) unless there is one label for each row.
    pub fn averaged_by(
        self,
        name: &str,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        self.with_average_keys(name, KeyColumn::from_labels(labels))
    }

    pub(crate) fn with_average_keys(mut self, name: &str, keys: KeyColumn) -> Result<Self> {
        self.check_column_length(name, keys.len())?;
        let earlier_keys = self.is_averaged().then(|| std::mem::take(&mut self.keys.average));
        self.keys.average =
            KeyColumn::from_key_parts(earlier_keys.into_iter().chain([keys]).collect());
        self.metadata.average_column_names.push(name.to_owned());
        Ok(self)
    }

    pub(crate) fn is_averaged(&self) -> bool {
        !self.metadata.average_column_names.is_empty()
    }

    /// Returns each row's group. If `is_by_series`, each is split by series and by cutoff.
    pub(crate) fn encode_average_keys(&self, is_by_series: bool) -> AverageKeys<'_> {
        if !is_by_series {
            return AverageKeys::from_column(&self.keys.average, 0, self.len());
        }
        AverageKeys::from_column(&self.keys.series, 1, self.len())
            .subdivide(&self.keys.cutoff, 2)
            .subdivide(&self.keys.average, 0)
    }

    /// Returns the numeric columns, with the scale of each row's series as variables. The scale of
    /// an unscaled series is NaN. `keys` are those of these rows, by series.
    pub(crate) fn attach_scales(
        &self,
        keys: &AverageKeys,
        history: &History,
    ) -> Result<(Predictions<'_>, UnscaledSeries)> {
        let is_matched_by_key = self.check_series_columns(keys, history)?;
        let mut unscaled_series = UnscaledSeries::new();
        let scales = keys.distinct_keys.iter().map(|&[_, series, cutoff]| {
            let scale = history.compute_scale(is_matched_by_key.then_some(series), cutoff);
            scale.unwrap_or_else(|reason| {
                let mut name = format_key(series);
                if !cutoff.is_empty() && reason != NoScaleReason::Absent {
                    name = format!("{name} up to {}", format_key(cutoff)).trim_start().to_owned();
                }
                unscaled_series.insert(name, reason);
                NaiveScale { mae: f64::NAN, rmse: f64::NAN }
            })
        });
        let scales = scales.collect_vec();
        let build_variable = |name: &str, select: fn(&NaiveScale) -> f64| VariableColumn {
            name: VariableName::new(name),
            models: 0..self.predicted.len(),
            values: keys.codes.iter().map(|code| select(&scales[*code as usize])).collect(),
        };
        let mut rows = self.borrow_numeric_columns();
        rows.variables.push(build_variable(NAIVE_MAE, |scale| scale.mae));
        rows.variables.push(build_variable(NAIVE_RMSE, |scale| scale.rmse));
        Ok((rows, unscaled_series))
    }

    /// Returns true if the rows and `history` both have series columns, and false if one of them
    /// has none and the other has a single series. Fails otherwise.
    fn check_series_columns(&self, keys: &AverageKeys, history: &History) -> Result<bool> {
        let names = &self.metadata.panel_column_names.series;
        let history_names = &history.metadata.column_names.series;
        if !names.is_empty() && names.len() == history_names.len() {
            return Ok(true);
        }
        let is_single_series = (names.is_empty() || history_names.is_empty())
            && history.series_count() == 1
            && keys.distinct_keys.iter().map(|[_, series, _]| series).all_equal();
        if !is_single_series {
            let format_names = |names: &[String]| match names {
                [] => "no column".to_owned(),
                _ => join_with_and(names.iter().map(|name| format!("`{name}`"))),
            };
            bail_usage!(
                "expected the same series columns in the history and the predictions, got \
                 {history_names} in {history_file} and {names} in the predictions. Name them with \
                 {series_col}.",
                history_names = format_names(history_names),
                history_file = &history.metadata.file_name,
                names = format_names(names),
                series_col = SERIES_COL
            );
        }
        Ok(false)
    }

    /// Returns the rows without their keys, and without copying their values.
    fn borrow_numeric_columns(&self) -> Predictions<'_> {
        Predictions {
            metadata: self.metadata.clone(),
            actual: Cow::from(&*self.actual),
            predicted: self.predicted.iter().map(|values| Cow::from(&**values)).collect(),
            weights: self.weights().map(Cow::from),
            variables: (self.variables.iter())
                .map(|column| column.with_values(Cow::from(&*column.values)))
                .collect(),
            line_offset: self.line_offset,
            line_numbers: self.line_numbers.clone(),
            ..Predictions::default()
        }
    }
}
