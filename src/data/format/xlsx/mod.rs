//! Opens an xlsx workbook, and chooses the worksheet to read.

mod archive;
mod merged_cells;
pub mod worksheet;

use std::fmt::Display;
use std::path::Path;

use calamine::{Reader, SheetType, SheetVisible};
use itertools::Itertools;

use crate::data::options::DataOptions;
use crate::data::schema::column_names::{is_expected_header, is_same_name};
use crate::data::schema::header::TableHeader;
use crate::failure::{Failure, Result, bail_usage};
use crate::message::OptionRef;
use archive::{ArchiveScan, needs_recalculation, scan_archive};
use worksheet::{WorkbookFeatures, WorksheetReader, XlsxWorkbook};

/// Opens the sheet that `options.sheet` names, or else the only visible sheet, or else the visible
/// sheet that has the most expected column names.
pub fn open_worksheet(
    path: &Path,
    options: &DataOptions,
) -> Result<(TableHeader, WorksheetReader)> {
    let file_name = path.display().to_string();
    let unreadable_error = |cause: &dyn Display| {
        Failure::data(format!(
            "{file_name}: this is not a readable xlsx workbook ({cause}). Unzip it, or save it \
             again."
        ))
    };
    let has_merged_cells = match scan_archive(path).map_err(|cause| unreadable_error(&cause))? {
        ArchiveScan::WithinLimits { has_merged_cells } => has_merged_cells,
        ArchiveScan::ExceedsLimit(limit) => bail_usage!(
            "{file_name}: the workbook expands past the limit of {limit}. Save the sheet as CSV."
        ),
    };
    let has_stale_formulas = needs_recalculation(path).map_err(|cause| unreadable_error(&cause))?;
    let features = WorkbookFeatures { has_stale_formulas, has_merged_cells };
    let open_workbook = || {
        calamine::open_workbook::<XlsxWorkbook, _>(path).map_err(|cause| unreadable_error(&cause))
    };
    let workbook = open_workbook()?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.cloned().collect_vec();
    let sheet_names = sheets.iter().map(|sheet| format!("`{}`", sheet.name)).join(", ");

    // A reader owns its workbook, so each sheet after the first reopens the file.
    let mut unused_workbook = Some(workbook);
    let mut open_sheet = |sheet_name: &str| {
        let workbook = unused_workbook.take().map_or_else(open_workbook, Ok)?;
        WorksheetReader::open(&file_name, workbook, sheet_name, features, options)
    };

    if let Some(requested) = &options.sheet {
        let by_name = sheets.iter().find(|sheet| is_same_name(&sheet.name, requested));
        let find_by_number = || sheets.get(requested.parse::<usize>().ok()?.checked_sub(1)?);
        let Some(sheet) = by_name.or_else(find_by_number) else {
            bail_usage!(
                "{option}: {file_name} has no sheet `{requested}`. Its sheets are {sheet_names}.",
                option = OptionRef::new("sheet")
            );
        };
        return open_sheet(&sheet.name);
    }
    let visible_sheets =
        sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible).collect_vec();
    if let [sheet] = visible_sheets[..] {
        return open_sheet(&sheet.name);
    }
    let best_sheets = visible_sheets
        .iter()
        .filter_map(|sheet| open_sheet(&sheet.name).ok())
        .max_set_by_key(|(header, _)| count_expected_columns(header, options));
    match best_sheets.into_iter().exactly_one() {
        Ok(sheet) => Ok(sheet),
        Err(_) => bail_usage!(
            "{file_name}: it is not clear which sheet to read. Choose one of {sheet_names} with \
             {option}.",
            option = OptionRef::new("sheet")
        ),
    }
}

/// Counts the numeric columns that have expected names, up to two: actual and predicted.
fn count_expected_columns(header: &TableHeader, options: &DataOptions) -> usize {
    let numeric_columns = header.columns.iter().filter(|column| column.is_numeric);
    numeric_columns.filter(|column| is_expected_header(&column.name, options)).take(2).count()
}
