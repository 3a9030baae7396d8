//! Searches the pages of a text column, which is much faster than decoding its rows.

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;

use super::dictionary::is_dictionary_encoding;

/// Returns false only if no value in `pages`, which are those of `chunk`, satisfies `predicate`.
pub fn may_contain_text(
    chunk: &ColumnChunkMetaData,
    pages: impl PageReader,
    predicate: impl Fn(&[u8]) -> bool,
) -> Result<bool> {
    let is_all_in_dictionary = chunk.page_encoding_stats_mask().is_some_and(|mask| {
        mask.is_only(Encoding::RLE_DICTIONARY) || mask.is_only(Encoding::PLAIN_DICTIONARY)
    });
    let has_levels = chunk.column_descr().max_def_level() > 0;
    for page in pages.take(if is_all_in_dictionary { 1 } else { usize::MAX }) {
        let page = page?;
        if page.is_data_page() && is_dictionary_encoding(page.encoding()) {
            continue;
        }
        let Some(mut bytes) = find_plain_values(&page, has_levels) else { return Ok(true) };
        while let Some((value, rest)) = split_length_prefixed(bytes) {
            if predicate(value) {
                return Ok(true);
            }
            bytes = rest;
        }
    }
    Ok(false)
}

/// Returns the bytes of the values in `page`, or `None` unless they have the PLAIN encoding.
fn find_plain_values(page: &Page, has_levels: bool) -> Option<&[u8]> {
    match page {
        Page::DictionaryPage { buf, .. } => Some(buf),
        _ if page.encoding() != Encoding::PLAIN => None,
        Page::DataPage { buf, .. } if !has_levels => Some(buf),
        Page::DataPage { buf, def_level_encoding: Encoding::RLE, .. } => {
            split_length_prefixed(buf).map(|(_levels, values)| values)
        }
        Page::DataPage { .. } => None,
        Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
            buf.get(*def_levels_byte_len as usize + *rep_levels_byte_len as usize..)
        }
    }
}

fn split_length_prefixed(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}
