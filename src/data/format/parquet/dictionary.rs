//! Reads a dictionary-encoded Parquet column as its codes and its dictionary.
//!
//! The parquet crate's reader copies a value for each row. Given the dictionary 0, 1, 2, … instead
//! of the real one, it yields the codes, so each value needs converting only once.

use std::sync::Arc;

use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::Int32Type;
use parquet::errors::Result;
use parquet::schema::types::{self, ColumnDescPtr, ColumnDescriptor, TypePtr};

pub struct DictionaryReader {
    pub value_count: usize,
    /// Yields the `value_count` entries of the dictionary.
    pub value_reader: ColumnReader,
    /// Yields each row's code. It ends early if the file's writer fell back to another encoding.
    pub code_reader: ColumnReaderImpl<Int32Type>,
}

impl DictionaryReader {
    /// Returns `None` unless the column has a dictionary of at most `max_value_count` values.
    pub fn open(
        column: &ColumnDescPtr,
        mut pages: impl PageReader + 'static,
        max_value_count: usize,
    ) -> Result<Option<Self>> {
        if !pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
            return Ok(None);
        }
        let Some(Page::DictionaryPage { buf, num_values, encoding, is_sorted }) =
            pages.get_next_page()?.filter(|page| page.num_values() as usize <= max_value_count)
        else {
            return Ok(None);
        };
        let values_page = Page::DataPage {
            buf,
            num_values,
            encoding: Encoding::PLAIN,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let identity_bytes: Vec<u8> = (0..num_values).flat_map(u32::to_le_bytes).collect();
        let identity_page =
            Page::DictionaryPage { buf: identity_bytes.into(), num_values, encoding, is_sorted };
        let code_pages = pages.take_while(|page| {
            page.as_ref().map_or(true, |page| is_dictionary_encoding(page.encoding()))
        });
        let build_descriptor = |column_type: TypePtr, max_definition_level: i16| {
            Arc::new(ColumnDescriptor::new(
                column_type,
                max_definition_level,
                0,
                column.path().clone(),
            ))
        };
        let code_type = types::Type::primitive_type_builder("code", Type::INT32).build()?;
        Ok(Some(Self {
            value_count: num_values as usize,
            value_reader: get_column_reader(
                build_descriptor(column.self_type_ptr(), 0),
                Box::new(SequentialPageReader(std::iter::once(Ok(values_page)))),
            ),
            code_reader: ColumnReaderImpl::new(
                build_descriptor(code_type.into(), column.max_def_level()),
                Box::new(SequentialPageReader(
                    std::iter::once(Ok(identity_page)).chain(code_pages),
                )),
            ),
        }))
    }
}

pub fn is_dictionary_encoding(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
}

/// Adapts an iterator of pages to a `PageReader`, for a consumer that never peeks.
struct SequentialPageReader<I>(I);

impl<I: Iterator<Item = Result<Page>>> Iterator for SequentialPageReader<I> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.0.next()
    }
}

impl<I: Iterator<Item = Result<Page>> + Send> PageReader for SequentialPageReader<I> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        Ok(None)
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}
