//! Checks on a workbook's zip archive, which run before its XML is parsed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use memchr::memmem;

use crate::data::limits::MAX_LINE_BYTES;

/// The limit on the total size of the parts that are loaded whole. Only worksheets are streamed.
const MAX_BUFFERED_PART_BYTES: usize = 256 << 20;

/// Whether the workbook declares that the stored values of its formulas are out of date.
pub fn needs_recalculation(path: &Path) -> io::Result<bool> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
    let mut workbook_xml = Vec::new();
    if let Ok(mut part) = archive.by_name("xl/workbook.xml") {
        part.read_to_end(&mut workbook_xml)?;
    }
    Ok(memmem::find(&workbook_xml, b"fullCalcOnLoad=\"1\"").is_some())
}

pub enum ArchiveScan {
    /// Describes the first size limit that the workbook exceeds.
    ExceedsLimit(&'static str),
    WithinLimits {
        has_merged_cells: bool,
    },
}

/// Inflates and discards each part, since a zip file can understate its sizes.
pub fn scan_archive(path: &Path) -> io::Result<ArchiveScan> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
    let mut buffered_bytes = 0;
    let mut has_merged_cells = false;
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        if !name.ends_with(".xml") && !name.ends_with(".rels") {
            continue;
        }
        let is_worksheet = name.contains("worksheets/");
        let has_cells = is_worksheet || name.contains("sharedstrings");
        // The end of `</c>` or of `</si>`.
        let closing_tag = if is_worksheet { b"c>" } else { b"i>" };
        let mut part = BufReader::with_capacity(1 << 16, part);
        let mut cell_bytes = 0;
        while let block @ [_, ..] = part.fill_buf()? {
            let length = block.len();
            let is_inside_cell = has_cells
                && memmem::find(block, closing_tag).is_none()
                && memmem::find(block, b"/>").is_none();
            cell_bytes = if is_inside_cell { cell_bytes + length } else { 0 };
            // The name is in at least three tags, so the end of a block cannot split them all.
            has_merged_cells |= is_worksheet && memmem::find(block, b"mergeCell").is_some();
            if !is_worksheet {
                buffered_bytes += length;
            }
            if cell_bytes > MAX_LINE_BYTES {
                return Ok(ArchiveScan::ExceedsLimit("16 MB in one cell"));
            }
            if buffered_bytes > MAX_BUFFERED_PART_BYTES {
                return Ok(ArchiveScan::ExceedsLimit("256 MB of text and styles"));
            }
            part.consume(length);
        }
    }
    Ok(ArchiveScan::WithinLimits { has_merged_cells })
}
