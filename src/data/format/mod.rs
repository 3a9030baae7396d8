//! A reader for each file format. `table` detects the format, and gives them one interface.

#[cfg_attr(not(any(feature = "parquet", feature = "python")), allow(dead_code))]
pub mod column_batch;
#[cfg_attr(not(any(feature = "parquet", feature = "python")), allow(dead_code))]
pub mod column_values;
pub mod csv;
#[cfg_attr(not(feature = "python"), allow(dead_code))]
pub mod dataframe;
mod dataframe_reader;
#[cfg_attr(not(feature = "parquet"), allow(dead_code))]
pub mod dictionary_cells;
#[cfg(feature = "parquet")]
pub mod parquet;
pub mod signature;
pub mod table;
#[cfg(feature = "xlsx")]
pub mod xlsx;
