//! Filters and compresses a strip of pixel rows as one segment of a PNG's deflate stream.

use fearless_simd::{Level, dispatch};
use zlib_rs::adler32::adler32;
use zlib_rs::{Deflate, DeflateFlush};

const NO_FILTER: u8 = 0;
const UP_FILTER: u8 = 2;
/// The size of the compressor's input and output batches. It is small to avoid page faults.
const BUFFER_BYTES: usize = 32 << 10;

/// A strip's dominant content, which determines its row filter and compression level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FilterStrategy {
    /// Flat colours with antialiased edges, whose blends repeat exactly if they are not filtered.
    FlatColor,
    /// A colour for each pixel.
    Gradient,
    /// Cells several pixels high, which are mostly zeros as differences from the row above.
    RepeatedRows,
}

impl FilterStrategy {
    /// Level 5 halves the size of gradients. For other content it would save only 3 to 13%, and
    /// take 10% longer.
    fn compression_level(self) -> i32 {
        if self == Self::Gradient { 5 } else { 3 }
    }
}

/// Part of a deflate stream.
pub struct CompressedStrip {
    pub bytes: Vec<u8>,
    /// The Adler-32 checksum of the uncompressed bytes.
    pub checksum: u32,
    pub uncompressed_length: u64,
}

/// Reuses its compressor state between strips.
pub struct StripEncoder {
    width: usize,
    has_alpha: bool,
    deflate: Deflate,
}

impl StripEncoder {
    pub fn new(width: usize, has_alpha: bool) -> Self {
        Self {
            width,
            has_alpha,
            deflate: Deflate::new(FilterStrategy::FlatColor.compression_level(), false, 15),
        }
    }

    /// `pixels` are premultiplied RGBA.
    pub fn encode_strip(
        &mut self,
        pixels: &[u8],
        strategy: FilterStrategy,
        is_last: bool,
    ) -> CompressedStrip {
        self.deflate.reset();
        self.deflate
            .set_level(strategy.compression_level())
            .expect("the level is valid, and nothing is pending");
        let mut strip = CompressedStrip { bytes: Vec::new(), checksum: 1, uncompressed_length: 0 };
        let mut row = vec![0; self.width * if self.has_alpha { 4 } else { 3 }];
        let mut previous_row = row.clone();
        let mut filtered = Vec::new();
        for (index, pixels) in pixels.as_chunks().0.chunks(self.width).enumerate() {
            if self.has_alpha {
                copy_rgba_row(pixels, &mut row)
            } else {
                dispatch!(Level::new(), _simd => copy_rgb_row(pixels, &mut row))
            }
            filter_row(
                &row,
                (strategy == FilterStrategy::RepeatedRows && index > 0).then_some(&previous_row),
                &mut filtered,
            );
            std::mem::swap(&mut row, &mut previous_row);
            if filtered.len() >= BUFFER_BYTES {
                self.compress_rows(&filtered, DeflateFlush::NoFlush, &mut strip);
                filtered.clear();
            }
        }
        let flush = if is_last { DeflateFlush::Finish } else { DeflateFlush::SyncFlush };
        self.compress_rows(&filtered, flush, &mut strip);
        strip
    }

    fn compress_rows(
        &mut self,
        mut filtered: &[u8],
        flush: DeflateFlush,
        strip: &mut CompressedStrip,
    ) {
        strip.checksum = adler32(strip.checksum, filtered);
        strip.uncompressed_length += filtered.len() as u64;
        loop {
            let bytes_read = self.deflate.total_in();
            let bytes_written = strip.bytes.len();
            strip.bytes.resize(bytes_written + BUFFER_BYTES, 0);
            self.deflate
                .compress(filtered, &mut strip.bytes[bytes_written..], flush)
                .expect("the stream is open");
            strip.bytes.truncate(self.deflate.total_out() as usize);
            filtered = &filtered[(self.deflate.total_in() - bytes_read) as usize..];
            // `compress` leaves work pending only if it filled the output buffer.
            if strip.bytes.len() < bytes_written + BUFFER_BYTES {
                return;
            }
        }
    }
}

/// Appends `row` to `filtered`, with the Up filter if there is a `previous_row`, else unfiltered.
pub fn filter_row(row: &[u8], previous_row: Option<&[u8]>, filtered: &mut Vec<u8>) {
    filtered.push(if previous_row.is_some() { UP_FILTER } else { NO_FILTER });
    match previous_row {
        Some(previous_row) => filtered.extend(
            row.iter().zip(previous_row).map(|(byte, previous)| byte.wrapping_sub(*previous)),
        ),
        None => filtered.extend_from_slice(row),
    }
}

#[inline(always)]
fn copy_rgb_row(pixels: &[[u8; 4]], row: &mut [u8]) {
    for (output, [red, green, blue, _]) in row.as_chunks_mut().0.iter_mut().zip(pixels) {
        *output = [*red, *green, *blue];
    }
}

fn copy_rgba_row(pixels: &[[u8; 4]], row: &mut [u8]) {
    for (output, pixel) in row.as_chunks_mut().0.iter_mut().zip(pixels) {
        *output = unpremultiply_alpha(*pixel);
    }
}

fn unpremultiply_alpha(pixel @ [red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let unpremultiply = |channel: u8| {
        ((u32::from(channel) * 255 + u32::from(alpha) / 2) / u32::from(alpha)).min(255) as u8
    };
    if alpha == 0 || alpha == 255 {
        pixel
    } else {
        [unpremultiply(red), unpremultiply(green), unpremultiply(blue), alpha]
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::{BUFFER_BYTES, FilterStrategy, StripEncoder};

    #[test]
    fn strips_larger_than_the_buffer_decompress_completely() {
        for (width, strategy) in itertools::iproduct!(
            [1, 700, BUFFER_BYTES],
            [FilterStrategy::Gradient, FilterStrategy::RepeatedRows]
        ) {
            let random_bytes = (0..4 * 9 * width as u64)
                .map(|index| (index.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8);
            let pixels: Vec<_> = random_bytes.collect();
            let mut encoder = StripEncoder::new(width, false);
            let [first, last] =
                [false, true].map(|is_last| encoder.encode_strip(&pixels, strategy, is_last));
            let stream = [first.bytes, last.bytes].concat();
            let mut rows = Vec::new();
            flate2::read::DeflateDecoder::new(&stream[..]).read_to_end(&mut rows).unwrap();
            assert_eq!(rows.len(), 2 * 9 * (1 + 3 * width));
            assert_eq!(last.checksum, zlib_rs::adler32::adler32(1, &rows[rows.len() / 2..]));
            assert_eq!(rows[..4], [0, pixels[0], pixels[1], pixels[2]]);
        }
    }
}
