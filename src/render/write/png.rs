//! The PNG writer. Horizontal strips are rasterised and compressed in parallel, so the whole
//! uncompressed image is never in memory.

use std::ops::Range;

use itertools::Itertools;
use zlib_rs::adler32::adler32_combine;
use zlib_rs::crc32::crc32;

use super::encoding::compress_zlib;
use super::png_strips::{FilterStrategy, StripEncoder, filter_row};
use super::raster::{StripRasteriser, compute_item_bounds};
use crate::render::scene::{IndexedImage, Scene, SceneItem, TRANSPARENT_INDEX};
use crate::util::cancellation::check_cancelled;
use crate::util::parallel;
use crate::util::text::sanitize_line;

/// Fixed, so that the bytes do not depend on the number of threads.
const ROWS_PER_STRIP: usize = 120;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];

#[derive(Clone, Copy)]
enum PngColorType {
    Rgb = 2,
    Indexed = 3,
    Rgba = 6,
}

pub fn write_png(scene: &Scene) -> Vec<u8> {
    let width = usize::from(scene.width);
    let height = usize::from(scene.height);
    let item_bounds = compute_item_bounds(scene);
    let strip_count = height.div_ceil(ROWS_PER_STRIP);
    // Strips are assigned round-robin to balance the load. Each worker reuses its buffers.
    let worker_count = parallel::thread_count().min(strip_count);
    let strips_by_worker = parallel::map(0..worker_count, |worker| {
        let mut rasteriser = StripRasteriser::new(scene, &item_bounds, ROWS_PER_STRIP as u16);
        let mut encoder = StripEncoder::new(width, scene.is_transparent);
        let strips = (worker..strip_count).step_by(worker_count).map(|index| {
            check_cancelled();
            let rows = index * ROWS_PER_STRIP..height.min((index + 1) * ROWS_PER_STRIP);
            let strategy = choose_filter_strategy(scene, &rows);
            encoder.encode_strip(rasteriser.render_strip(rows), strategy, index + 1 == strip_count)
        });
        strips.collect_vec()
    });

    let mut stream = ZLIB_HEADER.to_vec();
    let mut checksum = 1;
    for index in 0..strip_count {
        let strip = &strips_by_worker[index % worker_count][index / worker_count];
        stream.extend(&strip.bytes);
        checksum = adler32_combine(checksum, strip.checksum, strip.uncompressed_length);
    }
    stream.extend(checksum.to_be_bytes());

    let color_type = if scene.is_transparent { PngColorType::Rgba } else { PngColorType::Rgb };
    let mut file = PngChunkWriter::new(width, height, color_type);
    if let Some(size) = scene.print_size {
        let pixels_per_metre =
            ((width as f64 / size.width * 72.0 / 0.0254).round() as u32).to_be_bytes();
        file.write_chunk(b"pHYs", &[&pixels_per_metre, &pixels_per_metre, &[1]]);
    }
    for (keyword, text) in [("Title", &scene.title), ("Description", &scene.alt_text)] {
        if !text.is_empty() {
            // The zeros are the keyword's terminator, the compression flag and method, and the
            // terminators of an empty language tag and an empty translated keyword.
            file.write_chunk(
                b"iTXt",
                &[keyword.as_bytes(), &[0; 5], sanitize_line(text).as_bytes()],
            );
        }
    }
    file.finish(&stream)
}

/// Chooses the strategy that suits the images that intersect the pixel `rows`.
fn choose_filter_strategy(scene: &Scene, rows: &Range<usize>) -> FilterStrategy {
    let strategies = scene.canvas.items.iter().filter_map(|item| {
        let SceneItem::Image(image) = item else { return None };
        let area = scene.canvas.to_pixel_rect(image.area);
        let intersects_rows = area.y0 < rows.end as f64 && area.y1 > rows.start as f64;
        let has_tall_cells = area.height() > 3.0 * image.row_count() as f64;
        (intersects_rows && image.column_count > 1).then_some(if has_tall_cells {
            FilterStrategy::RepeatedRows
        } else {
            FilterStrategy::Gradient
        })
    });
    strategies.max().unwrap_or(FilterStrategy::FlatColor)
}

/// Encodes `image` as a palette PNG with one pixel per cell.
pub fn encode_indexed_png(image: &IndexedImage) -> Vec<u8> {
    let mut file =
        PngChunkWriter::new(image.column_count, image.row_count(), PngColorType::Indexed);
    let mut colors: Vec<u8> = image.colors.iter().flat_map(|color| color.0).collect();
    let has_transparency = image.has_transparent_cells();
    if has_transparency {
        colors.resize(3 * 256, 0);
    }
    file.write_chunk(b"PLTE", &[&colors]);
    if has_transparency {
        let alphas: Vec<u8> =
            (0..=255).map(|cell| if cell == TRANSPARENT_INDEX { 0 } else { 255 }).collect();
        file.write_chunk(b"tRNS", &[&alphas]);
    }
    let has_repeated_rows = image.cells.chunks(image.column_count).take(3).all_equal();
    let mut filtered = Vec::with_capacity(image.cells.len() + image.row_count());
    let mut previous_row = None;
    for row in image.cells.chunks(image.column_count) {
        filter_row(row, previous_row, &mut filtered);
        previous_row = has_repeated_rows.then_some(row);
    }
    file.finish(&compress_zlib(&filtered))
}

/// The bytes of a PNG file, to which chunks are appended.
struct PngChunkWriter(Vec<u8>);

impl PngChunkWriter {
    fn new(width: usize, height: usize, color_type: PngColorType) -> Self {
        let mut file = Self(b"\x89PNG\r\n\x1a\n".to_vec());
        let [width, height] = [width, height].map(|length| (length as u32).to_be_bytes());
        file.write_chunk(b"IHDR", &[&width, &height, &[8, color_type as u8, 0, 0, 0]]);
        file
    }

    fn write_chunk(&mut self, chunk_type: &[u8; 4], parts: &[&[u8]]) {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        self.0.extend((length as u32).to_be_bytes());
        let start = self.0.len();
        self.0.extend(chunk_type);
        parts.iter().for_each(|part| self.0.extend(*part));
        self.0.extend(crc32(0, &self.0[start..]).to_be_bytes());
    }

    fn finish(mut self, stream: &[u8]) -> Vec<u8> {
        self.write_chunk(b"IDAT", &[stream]);
        self.write_chunk(b"IEND", &[]);
        self.0
    }
}
