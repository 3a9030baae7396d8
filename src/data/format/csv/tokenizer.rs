//! Splits delimited text into records and fields.
//!
//! Parallel parsing needs to find record boundaries without reading every field, and an unclosed
//! quote must be an error. The csv crate offers neither, so it is used only to test this module.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr3, memrchr_iter, memrchr2};

use super::simd::compute_special_byte_mask;

/// The error for a quoted field that has no valid closing quote.
#[derive(Debug)]
pub struct UnclosedQuote;

pub struct LastRecord {
    /// The offset at which the record starts.
    pub start: usize,
    /// Whether the text ends inside a quoted field.
    pub has_open_quote: bool,
}

pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Counts the line ends in `text`: LF, CRLF or CR.
pub fn count_lines(text: &[u8]) -> u64 {
    let lone_carriage_returns =
        memchr_iter(b'\r', text).filter(|index| text.get(index + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_carriage_returns.count()) as u64
}

/// Returns the index of the quote that closes the one at `opening`, skipping doubled quotes.
fn find_closing_quote(text: &[u8], opening: usize) -> Option<usize> {
    let mut offset = opening + 1;
    loop {
        let quote = offset + memchr(b'"', &text[offset..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        offset = quote + 2;
    }
}

/// Finds the last record in `text`, which must start at a record boundary.
pub fn find_last_record(text: &[u8], delimiter: u8) -> LastRecord {
    // An undoubled quote that cannot open a field leaves no quote open, so the scan can start after
    // one. The last 1/64 of `text` is excluded, so that a line end is likely to follow.
    let cannot_open_field = |quote: &usize| match text[..quote + 2] {
        [.., previous_byte, _, next_byte] => {
            next_byte != b'"' && ![b'"', b' ', b'\n', b'\r', delimiter].contains(&previous_byte)
        }
        _ => false,
    };
    let searched_text = &text[..text.len() - text.len().div_ceil(64)];
    let partial_scan = memrchr_iter(b'"', searched_text)
        .find(cannot_open_field)
        .map(|quote| find_last_record_from(text, quote + 1, delimiter));
    partial_scan
        .filter(|record| record.start > 0)
        .unwrap_or_else(|| find_last_record_from(text, 0, delimiter))
}

/// Scans forward from `offset`, which must be outside quotes.
fn find_last_record_from(text: &[u8], mut offset: usize, delimiter: u8) -> LastRecord {
    let mut start = 0;
    loop {
        let quote = memchr(b'"', &text[offset..]).map(|index| offset + index);
        if let Some(index) = memrchr2(b'\n', b'\r', &text[offset..quote.unwrap_or(text.len())]) {
            start = offset + index + 1;
        }
        let Some(quote) = quote else { return LastRecord { start, has_open_quote: false } };
        // A quote in the middle of a field, as in `5" pipe`, is a literal character.
        let previous_byte = text[..quote].iter().rfind(|byte| **byte != b' ' || delimiter == b' ');
        offset = 1 + match previous_byte {
            Some(&byte) if byte != delimiter && !is_line_end(byte) => quote,
            _ => match find_closing_quote(text, quote) {
                Some(closing) => closing,
                None => return LastRecord { start, has_open_quote: true },
            },
        };
    }
}

#[derive(Clone)]
pub struct CsvCursor<'a> {
    text: &'a [u8],
    pub offset: usize,
    pub line: u64,
    delimiter: u8,
    /// The offset of the 64-byte block that `block_mask` describes.
    block_start: usize,
    /// The result of [`compute_special_byte_mask`] for that block.
    block_mask: u64,
}

impl<'a> CsvCursor<'a> {
    pub fn new(text: &'a [u8], delimiter: u8, line: u64) -> Self {
        Self {
            text,
            offset: 0,
            line,
            delimiter,
            block_start: 0,
            block_mask: compute_special_byte_mask(text, delimiter),
        }
    }

    #[inline]
    pub fn remaining_bytes(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    /// Returns the index of the first delimiter, quote or line end at or after `offset`, or else
    /// the length of the text.
    #[inline(always)]
    fn find_next_special_byte(&mut self, mut offset: usize) -> usize {
        loop {
            let offset_in_block = offset.wrapping_sub(self.block_start);
            if offset_in_block < 64 {
                match self.block_mask >> offset_in_block {
                    0 => offset = self.block_start + 64,
                    remaining_mask => return offset + remaining_mask.trailing_zeros() as usize,
                }
            }
            self.block_start = offset;
            self.block_mask = compute_special_byte_mask(&self.text[offset..], self.delimiter);
        }
    }

    /// The fast path, for a field that contains no delimiter, quote or line end. Returns the text
    /// from the start of the field's contents to the end of the chunk, and the length of those
    /// contents. For any other field, returns `None` and does not advance.
    #[inline(always)]
    pub fn read_simple_field(&mut self) -> Option<(&'a [u8], usize)> {
        let mut start = self.offset;
        let mut end = self.find_next_special_byte(start);
        let mut field_end = end;
        if self.text.get(end) == Some(&b'"') {
            start = end + 1;
            end = self.find_next_special_byte(start);
            field_end = end + 1;
            let ends_field = |next: &u8| *next == self.delimiter || is_line_end(*next);
            if start != self.offset + 1
                || self.text.get(end) != Some(&b'"')
                || !self.text.get(field_end).is_none_or(ends_field)
            {
                return None;
            }
        }
        self.offset = field_end;
        Some((&self.text[start..], end - start))
    }

    /// Reads and unescapes any field, up to the next delimiter or line end outside quotes.
    pub fn read_field(&mut self) -> Result<Cow<'a, [u8]>, UnclosedQuote> {
        let rest = self.remaining_bytes();
        let indent =
            rest.iter().take_while(|byte| **byte == b' ' && self.delimiter != b' ').count();
        if rest.get(indent) != Some(&b'"') {
            return Ok(self.read_unquoted().into());
        }
        let closing = find_closing_quote(rest, indent).ok_or(UnclosedQuote)?;
        let contents = &rest[indent + 1..closing];
        self.offset += closing + 1;
        let trailing_text = self.read_unquoted().trim_ascii_end();
        if memchr2(b'\n', b'\r', contents).is_some() {
            // Text after the closing quote implies a stray opening quote, which has consumed rows
            // up to the opening quote of a later field.
            if !trailing_text.is_empty() {
                return Err(UnclosedQuote);
            }
            self.line += count_lines(contents);
        }
        if trailing_text.is_empty() && !contents.contains(&b'"') {
            return Ok(contents.into());
        }
        // Of each doubled quote, this keeps the first and drops the second.
        let segments = contents.split_inclusive(|byte| *byte == b'"').step_by(2);
        Ok(segments.flatten().chain(trailing_text).copied().collect())
    }

    fn read_unquoted(&mut self) -> &'a [u8] {
        let rest = self.remaining_bytes();
        let length = memchr3(self.delimiter, b'\n', b'\r', rest).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Consumes the delimiter or line end after a field. Returns true if the record has more
    /// fields.
    #[inline]
    pub fn consume_terminator(&mut self) -> bool {
        self.offset += match self.remaining_bytes() {
            [first, ..] if *first == self.delimiter => {
                self.offset += 1;
                return true;
            }
            [b'\r', b'\n', ..] => 2,
            [_, ..] => 1,
            [] => 0,
        };
        self.line += 1;
        false
    }

    pub fn read_record(&mut self) -> Result<Vec<Cow<'a, [u8]>>, UnclosedQuote> {
        let mut fields = vec![self.read_field()?];
        while self.consume_terminator() {
            fields.push(self.read_field()?);
        }
        Ok(fields)
    }
}
