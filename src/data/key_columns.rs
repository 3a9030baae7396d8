//! The key columns of a dataset, by role.

use std::convert::Infallible;

/// One `T` for each role of a key: the indices of its parts in a table, or each row's key. A role
/// that is not used has an empty `T`.
#[derive(Clone, Debug, Default)]
pub struct KeyColumns<T> {
    pub id: T,
    /// Each row's model, in a table in long format.
    pub model: T,
    pub group: T,
    pub series: T,
    pub time: T,
    /// The groups whose scores are averaged.
    pub average: T,
    /// The last time of the history from which each row was forecast.
    pub cutoff: T,
}

impl KeyColumns<Vec<usize>> {
    /// Whether rows are summed by a key, each of whose values has a fixed cost in each batch.
    pub fn has_aggregation_key(&self) -> bool {
        [&self.group, &self.series, &self.time, &self.average].iter().any(|parts| !parts.is_empty())
    }
}

impl<T> KeyColumns<T> {
    /// Iterates over the roles in the order of the fields, as all the methods do.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.id, &self.model, &self.group, &self.series, &self.time, &self.average, &self.cutoff]
            .into_iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        [
            &mut self.id,
            &mut self.model,
            &mut self.group,
            &mut self.series,
            &mut self.time,
            &mut self.average,
            &mut self.cutoff,
        ]
        .into_iter()
    }

    pub fn into_columns(self) -> impl Iterator<Item = T> {
        [self.id, self.model, self.group, self.series, self.time, self.average, self.cutoff]
            .into_iter()
    }

    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> KeyColumns<U> {
        let Ok(columns) = self.try_map(|column| Ok::<_, Infallible>(convert(column)));
        columns
    }

    pub fn try_map<U, E>(
        &self,
        mut convert: impl FnMut(&T) -> Result<U, E>,
    ) -> Result<KeyColumns<U>, E> {
        Ok(KeyColumns {
            id: convert(&self.id)?,
            model: convert(&self.model)?,
            group: convert(&self.group)?,
            series: convert(&self.series)?,
            time: convert(&self.time)?,
            average: convert(&self.average)?,
            cutoff: convert(&self.cutoff)?,
        })
    }
}
