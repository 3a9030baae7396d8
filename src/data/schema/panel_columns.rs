//! The columns that hold each row's series and time.

use super::column_names::tokenize_header;
use super::table_schema::TableSchema;
use crate::data::options::{DataOptions, SERIES_COL, TIME_COL};
use crate::failure::Result;

// Each list is separated by spaces, and has names in lower case with no punctuation. Where one
// column is taken, an earlier name is preferred.
const SERIES_NAMES: &str = "uniqueid seriesid series seriesname timeseriesid timeseries tsid";
const TIME_NAMES: &str = "ds targetenddate targetdate targettime validtime datetime timestamp date \
    timeidx timeindex timestep time";
/// Names that are a series only beside a time. All such columns are parts of one key, and each may
/// end with one of [`ENTITY_SUFFIXES`].
const ENTITY_NAMES: &str = "store shop item sku product dept department family ticker symbol \
    asset station site location region country state county city zone building meter sensor \
    device customer patient subject entity";
const ENTITY_SUFFIXES: [&str; 6] = ["", "id", "nbr", "number", "code", "name"];
/// Names that are a time only beside a series. Without one, they are often calendar features.
const PERIOD_NAMES: &str = "period t dateid timeid day week month quarter year";

/// Each list has the parts of one key, and is empty if the table has no such key.
#[derive(Default)]
pub struct PanelColumns {
    pub series: Vec<usize>,
    pub time: Vec<usize>,
}

impl PanelColumns {
    /// Returns the columns that `options` names. An empty name selects none.
    pub fn resolve(schema: &TableSchema, options: &DataOptions) -> Result<Self> {
        let resolve = |option, names: &Option<String>| {
            schema.resolve_column_lists(option, names.iter().filter(|list| !list.is_empty()))
        };
        Ok(Self {
            series: resolve(&SERIES_COL, &options.series_col)?,
            time: resolve(&TIME_COL, &options.time_col)?,
        })
    }

    /// Finds by name each key that `options` does not set, among the columns not in `excluded`.
    pub fn infer_missing(
        mut self,
        schema: &TableSchema,
        options: &DataOptions,
        excluded: &[usize],
    ) -> Self {
        let candidates = Candidates::new(schema, &[excluded, &self.series, &self.time].concat());
        if options.series_col.is_none() {
            self.series.extend(candidates.find_all(SERIES_NAMES).next());
        }
        if options.time_col.is_none() {
            self.time.extend(candidates.find_all(TIME_NAMES).next());
        }
        let is_series_missing = options.series_col.is_none() && self.series.is_empty();
        let series = if is_series_missing { candidates.find_entities() } else { self.series };
        if options.time_col.is_none() && self.time.is_empty() && !series.is_empty() {
            // Several such columns are the fields of a date, and none is a time by itself.
            if let [period] = Vec::from_iter(candidates.find_all(PERIOD_NAMES))[..] {
                self.time.push(period);
            }
        }
        if is_series_missing && self.time.is_empty() {
            return Self::default();
        }
        Self { series, time: self.time }
    }

    /// Like [`Self::infer_missing`], for rows that are known to be time series. A column such as
    /// `store` is then a series even if no column is a time.
    pub fn infer_series(
        self,
        schema: &TableSchema,
        options: &DataOptions,
        excluded: &[usize],
    ) -> Self {
        let mut panel = self.infer_missing(schema, options, excluded);
        if options.series_col.is_none() && panel.series.is_empty() && panel.time.is_empty() {
            panel.series = Candidates::new(schema, excluded).find_entities();
        }
        panel
    }
}

/// The index and the normalized name of each column that may be a key.
struct Candidates(Vec<(usize, String)>);

impl Candidates {
    fn new(schema: &TableSchema, excluded: &[usize]) -> Self {
        let columns = (0..schema.columns.len()).filter(|column| !excluded.contains(column));
        let normalize_name = |column| tokenize_header(schema.column_name(column)).concat();
        Self(columns.map(|column| (column, normalize_name(column))).collect())
    }

    /// Returns the columns that have one of `names`, in the order of `names`.
    fn find_all(&self, names: &str) -> impl Iterator<Item = usize> {
        names.split(' ').filter_map(|expected| {
            self.0.iter().find(|(_, name)| name == expected).map(|(column, _)| *column)
        })
    }

    fn find_entities(&self) -> Vec<usize> {
        let is_entity = |name: &str| {
            let mut suffixes = ENTITY_NAMES.split(' ').filter_map(|stem| name.strip_prefix(stem));
            suffixes.any(|suffix| ENTITY_SUFFIXES.contains(&suffix))
        };
        self.0.iter().filter(|(_, name)| is_entity(name)).map(|(column, _)| *column).collect()
    }
}
