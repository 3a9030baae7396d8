//! Splits a stream of text into chunks, at record boundaries.

use std::io::Read;

use super::tokenizer::{LastRecord, count_lines, find_last_record, is_line_end};
use crate::data::batch::ColumnSelection;
use crate::data::keys::groups::GROUPED_BATCH_ROWS;
use crate::data::limits::MAX_LINE_BYTES;
use crate::data::schema::sampled_record::SourcePosition;
use crate::failure::{Failure, Result};

/// Small enough that a chunk and its numbers fit in one core's cache.
const DEFAULT_CHUNK_BYTES: usize = 256 << 10;
/// The assumed length of a row, for converting a row count to a chunk size.
const SHORT_ROW_BYTES: usize = 16;
/// About 100 rows of one numeric column.
const CHUNK_BYTES_PER_COLUMN: usize = 800;
/// The minimum number of lines to buffer for header detection.
const MIN_BUFFERED_LINES: u64 = 10;

pub struct CsvChunk {
    pub text: Vec<u8>,
    pub first_line: u64,
}

pub struct CsvChunkReader {
    file_name: String,
    delimiter: u8,
    /// The number of the line at the start of `buffer`.
    next_line: u64,
    buffer: Vec<u8>,
    chunk_size: usize,
    reader: Box<dyn Read + Send>,
    is_eof: bool,
}

impl CsvChunkReader {
    /// Buffers enough of `reader` for header detection.
    pub fn new(file_name: &str, reader: Box<dyn Read + Send>) -> Result<Self> {
        let mut chunks = Self {
            file_name: file_name.to_owned(),
            delimiter: b',',
            next_line: 1,
            buffer: Vec::new(),
            chunk_size: DEFAULT_CHUNK_BYTES,
            reader,
            is_eof: false,
        };
        while !chunks.is_eof
            && count_lines(&chunks.buffer) < MIN_BUFFERED_LINES
            && chunks.buffer.len() <= MAX_LINE_BYTES
        {
            chunks.fill_buffer()?;
        }
        if chunks.buffered_lines().is_empty() && chunks.buffer.len() > MAX_LINE_BYTES {
            return Err(chunks.line_too_long_error(false));
        }
        Ok(chunks)
    }

    /// Discards the text before `data_start`, and sets the `delimiter` that was detected.
    pub fn skip_header(&mut self, data_start: SourcePosition, delimiter: u8) {
        self.buffer.drain(..data_start.offset);
        self.next_line = data_start.line;
        self.delimiter = delimiter;
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// Enlarges chunks if `selection` has groups or many models, since each group and each model
    /// has a fixed cost per chunk.
    pub fn adjust_chunk_size(&mut self, selection: &ColumnSelection) {
        let min_size = if selection.key_columns.has_aggregation_key() {
            GROUPED_BATCH_ROWS * SHORT_ROW_BYTES
        } else {
            DEFAULT_CHUNK_BYTES
        };
        let preferred_size = selection.value_columns.column_count() * CHUNK_BYTES_PER_COLUMN;
        self.chunk_size = preferred_size.clamp(min_size, MAX_LINE_BYTES / 4);
    }

    /// The complete lines in the buffer.
    pub fn buffered_lines(&self) -> &[u8] {
        let last_line_end = self.buffer.iter().rposition(|byte| is_line_end(*byte));
        let end = last_line_end.map_or(0, |index| index + 1);
        if self.is_eof { &self.buffer } else { &self.buffer[..end] }
    }

    fn fill_buffer(&mut self) -> Result<()> {
        // Doubling the buffer, up to the line limit, bounds how often a long line is rescanned.
        let bytes_until_limit = (MAX_LINE_BYTES + 1).saturating_sub(self.buffer.len());
        let requested_bytes = self.chunk_size.max(self.buffer.len().min(bytes_until_limit));
        self.buffer.reserve(requested_bytes);
        let bytes_read = (self.reader.by_ref().take(requested_bytes as u64))
            .read_to_end(&mut self.buffer)
            .map_err(|cause| Failure::from_read_error(&self.file_name, cause))?;
        self.is_eof = bytes_read < requested_bytes;
        Ok(())
    }

    fn line_too_long_error(&self, has_open_quote: bool) -> Failure {
        let Self { file_name, next_line, .. } = self;
        let hint = if has_open_quote {
            "A quote there is never closed."
        } else {
            "Check that the file is CSV or TSV."
        };
        Failure::usage(format!("{file_name}: line {next_line} exceeds the limit of 16 MB. {hint}"))
    }

    /// Returns the buffered records but the last, which may be incomplete. At the
    /// end of the file, returns all of them.
    fn read_chunk(&mut self) -> Result<CsvChunk> {
        while !self.is_eof {
            self.fill_buffer()?;
            let exceeds_limit = self.buffer.len() > MAX_LINE_BYTES;
            // A CRLF must not be split.
            let text = self.buffer.trim_suffix(b"\r");
            let LastRecord { start, has_open_quote } = find_last_record(text, self.delimiter);
            if start == 0 && exceeds_limit {
                return Err(self.line_too_long_error(has_open_quote));
            }
            if start > 0 && !self.is_eof {
                return Ok(self.split_chunk(start));
            }
        }
        let text = std::mem::take(&mut self.buffer);
        Ok(CsvChunk { text, first_line: self.next_line })
    }

    /// Removes the first `length` bytes from the buffer, and returns them without copying.
    fn split_chunk(&mut self, length: usize) -> CsvChunk {
        let mut remainder = Vec::with_capacity(self.buffer.len() - length + self.chunk_size);
        remainder.extend_from_slice(&self.buffer[length..]);
        self.buffer.truncate(length);
        let text = std::mem::replace(&mut self.buffer, remainder);
        let first_line = self.next_line;
        self.next_line += count_lines(&text);
        CsvChunk { text, first_line }
    }
}

impl Iterator for CsvChunkReader {
    type Item = Result<CsvChunk>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_eof && self.buffer.is_empty() {
            return None;
        }
        let chunk = self.read_chunk();
        if chunk.is_err() {
            self.is_eof = true;
            self.buffer = Vec::new();
        }
        Some(chunk)
    }
}
