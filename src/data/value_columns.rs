//! The numeric columns of a dataset, by role.

use std::convert::Infallible;
use std::ops::Range;

use crate::error::VariableName;

/// The column of a variable other than the actual value and the prediction.
#[derive(Clone, Debug)]
pub struct VariableColumn<T> {
    pub name: VariableName,
    /// The indices of the models that it applies to.
    pub models: Range<usize>,
    pub values: T,
}

impl<T> VariableColumn<T> {
    pub fn with_values<U>(&self, values: U) -> VariableColumn<U> {
        VariableColumn { name: self.name.clone(), models: self.models.clone(), values }
    }

    pub fn map_values<U>(self, convert: impl FnOnce(T) -> U) -> VariableColumn<U> {
        VariableColumn { name: self.name, models: self.models, values: convert(self.values) }
    }
}

/// One `T` for each numeric column: its index in a table, or its values.
#[derive(Clone, Debug, Default)]
pub struct ValueColumns<T> {
    /// `None` in a file of predictions that has yet to be joined to its truth file.
    pub actual: Option<T>,
    /// One for each model.
    pub predicted: Vec<T>,
    pub weights: Option<T>,
    pub variables: Vec<VariableColumn<T>>,
}

impl<T> ValueColumns<T> {
    /// Iterates over the columns in the order of the fields, as all the methods do.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let variables = self.variables.iter().map(|column| &column.values);
        self.actual.iter().chain(&self.predicted).chain(&self.weights).chain(variables)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let variables = self.variables.iter_mut().map(|column| &mut column.values);
        self.actual.iter_mut().chain(&mut self.predicted).chain(&mut self.weights).chain(variables)
    }

    pub fn into_columns(self) -> impl Iterator<Item = T> {
        let variables = self.variables.into_iter().map(|column| column.values);
        self.actual.into_iter().chain(self.predicted).chain(self.weights).chain(variables)
    }

    /// Appends the models of another dataset with the same rows: its `predicted` columns, and
    /// their `variables`.
    pub fn append_models(&mut self, predicted: Vec<T>, variables: Vec<VariableColumn<T>>) {
        let offset = self.predicted.len();
        self.predicted.extend(predicted);
        self.variables.extend(variables.into_iter().map(|column| VariableColumn {
            models: column.models.start + offset..column.models.end + offset,
            ..column
        }));
    }

    pub fn column_count(&self) -> usize {
        self.iter().count()
    }

    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> ValueColumns<U> {
        let Ok(columns) = self.try_map(|column| Ok::<_, Infallible>(convert(column)));
        columns
    }

    pub fn try_map<U, E>(
        &self,
        mut convert: impl FnMut(&T) -> Result<U, E>,
    ) -> Result<ValueColumns<U>, E> {
        Ok(ValueColumns {
            actual: self.actual.as_ref().map(&mut convert).transpose()?,
            predicted: self.predicted.iter().map(&mut convert).collect::<Result<_, E>>()?,
            weights: self.weights.as_ref().map(&mut convert).transpose()?,
            variables: (self.variables.iter())
                .map(|column| Ok(column.with_values(convert(&column.values)?)))
                .collect::<Result<_, E>>()?,
        })
    }
}
