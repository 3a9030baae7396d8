//! The options that control how a data file is read.

use super::column_binding::ColumnBinding;
use super::input::Input;
use super::parse::number::Decimal;
use super::parse::row_condition::RowCondition;
use super::parse::summary_rows::Totals;
use crate::message::OptionRef;
use crate::option::options;

// The options that select columns, for error messages.
pub const ACTUAL_COL: OptionRef = OptionRef::new("actual_col");
pub const PREDICTED_COL: OptionRef = OptionRef::new("predicted_col");
pub const WEIGHT_COL: OptionRef = OptionRef::new("weight_col");
pub const ID_COL: OptionRef = OptionRef::new("id_col");
pub const MODEL_COL: OptionRef = OptionRef::new("model_col");
pub const SERIES_COL: OptionRef = OptionRef::new("series_col");
pub const TIME_COL: OptionRef = OptionRef::new("time_col");
pub const COLUMN: OptionRef = OptionRef::new("column");
pub const WHERE: OptionRef = OptionRef::new("where");
pub const GROUP_BY: OptionRef = OptionRef::new("by");
pub const AVERAGE_BY: OptionRef = OptionRef::new("average_by");

options! {
    /// How to read a data file.
    ///
    /// A column is selected by its name, or by its position as in `"#3"`. The strings that
    /// `predicted_col`, `id_col` and `model_col` take may name several columns, as in
    /// `"store,date"`. An empty `model_col` pools the rows of all models.
    pub struct DataOptions under "Data file" {
        /// The column of actual values
        actual_col: Option<String> = "found by its name"
            [with_usage("For score and rank, a comma list averages several targets")],
        /// A column of predictions
        predicted_col: Vec<String>
            [with_usage("Repeat it, or give a comma list, for several models")],
        /// A column of row weights
        weight_col: Option<String>,
        /// Take the actual values from this file, joined by id
        truth: Option<Input>,
        /// The column that identifies a row
        id_col: Option<String> [with_usage("or a comma list of them")],
        /// The column that names each row's model
        model_col: Option<String> = "found by its name"
            [with_usage("or a comma list. '' pools the rows")],
        /// The column that names each row's series, such as a store or a product
        series_col: Option<String> = "found by its name" [with_usage("or a comma list")],
        /// The column of each row's time
        time_col: Option<String> = "found by its name",
        /// Read a metric's variable from a column
        column: Vec<ColumnBinding> = "the column that has the variable's name"
            [with_usage("such as band=tolerance")],
        /// Read only the rows that meet a condition
        r#where: Vec<RowCondition>
            [with_usage("such as split=test. Also != < <= > >=. Repeat it to require several")],
        /// A code for a missing value. An empty one declares that codes such as -999 are real
        na: Vec<String> [with_placeholder("TEXT").with_usage("Repeat it for several")],
        /// Score or skip all rows with a label such as Total or Average
        totals: Option<Totals> = "skip those whose numbers add up",
        /// The encoding of a text file, such as windows-1252 or shift_jis
        encoding: Option<String> = "utf-8" [with_placeholder("LABEL")],
        /// The sheet of an xlsx file, by name or number
        sheet: Option<String>,
        /// The decimal mark, for a file whose numbers do not settle it
        decimal: Option<Decimal>,
    }
    pub trait DataBuilder;
}
