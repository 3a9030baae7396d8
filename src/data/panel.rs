//! The names of the columns that hold each row's series and time.

/// Each list has the parts of one key, and is empty if the rows have no such key.
#[derive(Clone, Debug, Default)]
pub struct PanelColumnNames {
    pub series: Vec<String>,
    pub time: Vec<String>,
}
