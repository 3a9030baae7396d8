//! Compares two figure files, tolerating only floating-point differences between machines.
//!
//! Maths libraries differ in the last bit of a result, which can change how a coordinate rounds.
//! So a coordinate may differ by one rounding step. Text, colours and all else must be identical.

use std::io::Read;

use itertools::Itertools;
use memchr::memmem;
use serde_json::Value;

use crate::raster::RasterImage;

/// A pixel counts as changed if a channel differs by more than this.
const CHANNEL_TOLERANCE: u8 = 24;
const MAX_CHANGED_PIXELS_PER_MILLION: usize = 50;
/// No pixel may differ by more than this. A subpixel shift of an edge changes only antialiasing,
/// whereas a different glyph turns some pixel from the background colour to the text colour.
const MAX_CHANNEL_DIFFERENCE: u8 = 64;

/// Compares two PNG, PDF, SVG or HTML files. An error describes their first difference.
pub fn compare_figures(expected: &[u8], actual: &[u8]) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    if expected.starts_with(b"\x89PNG") {
        return compare_images(&RasterImage::decode(expected), &RasterImage::decode(actual));
    }
    let tokenize = if expected.starts_with(b"%PDF") { tokenize_pdf } else { tokenize_markup };
    let [expected, actual] = [expected, actual].map(|file| tokenize(file).0);
    match expected.iter().zip(&actual).find(|(expected, actual)| !expected.matches(actual)) {
        Some((expected, actual)) => Err(format!("expected {expected:.200}, got {actual:.200}")),
        None if expected.len() == actual.len() => Ok(()),
        None => Err(format!("expected {} tokens, got {}", expected.len(), actual.len())),
    }
}

pub fn compare_images(expected: &RasterImage, actual: &RasterImage) -> Result<(), String> {
    let [expected_metadata, actual_metadata] =
        [expected, actual].map(|image| (image.width, image.height, &image.text_chunks));
    if expected_metadata != actual_metadata {
        return Err(format!("expected {expected_metadata:?}, got {actual_metadata:?}"));
    }
    let differences = compute_pixel_differences(expected, actual);
    let changed = differences.filter(|difference| *difference > CHANNEL_TOLERANCE).collect_vec();
    let max_difference = changed.iter().copied().max().unwrap_or(0);
    if max_difference > MAX_CHANNEL_DIFFERENCE
        || changed.len() * 1_000_000 > actual.pixels.len() * MAX_CHANGED_PIXELS_PER_MILLION
    {
        return Err(format!("{} pixels differ, by up to {max_difference}", changed.len()));
    }
    Ok(())
}

/// Returns `expected`, `actual` and a mask of the changed pixels side by side, or `None` if their
/// sizes differ.
pub fn build_diff_image(expected: &RasterImage, actual: &RasterImage) -> Option<RasterImage> {
    let (width, height) = (actual.width, actual.height);
    if (expected.width, expected.height) != (width, height) {
        return None;
    }
    let mask = compute_pixel_differences(expected, actual)
        .map(|difference| if difference > CHANNEL_TOLERANCE { [255, 0, 0, 255] } else { [255; 4] })
        .collect_vec();
    let rows = (0..height).flat_map(|y| {
        [&expected.pixels, &actual.pixels, &mask].map(|pixels| &pixels[y * width..][..width])
    });
    let pixels = rows.flatten().copied().collect();
    Some(RasterImage { width: 3 * width, height, pixels, text_chunks: Vec::new() })
}

/// Yields the largest channel difference of each pixel.
fn compute_pixel_differences(a: &RasterImage, b: &RasterImage) -> impl Iterator<Item = u8> {
    let pairs = a.pixels.iter().zip(&b.pixels);
    pairs.map(|(a, b)| a.iter().zip(b).fold(0, |max, (a, b)| a.abs_diff(*b).max(max)))
}

enum Token {
    Exact(String),
    Coordinate { value: f64, tolerance: f64 },
}

impl Token {
    fn matches(&self, actual: &Self) -> bool {
        match (self, actual) {
            (Self::Exact(expected), Self::Exact(actual)) => expected == actual,
            (Self::Coordinate { value, tolerance }, Self::Coordinate { value: actual, .. }) => {
                // The factor allows for the binary representation of decimal fractions.
                (value - actual).abs() <= 1.001 * tolerance
            }
            _ => false,
        }
    }
}

impl std::fmt::Display for Token {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exact(text) => formatter.pad(&format!("{text:?}")),
            Self::Coordinate { value, .. } => formatter.pad(&value.to_string()),
        }
    }
}

#[derive(Default)]
struct TokenList(Vec<Token>);

impl TokenList {
    fn push_exact(&mut self, text: &str) {
        self.0.push(Token::Exact(text.to_owned()));
    }

    /// Splits `text` into numbers and the commands between them. The numbers take their
    /// `tolerances` in order, and the last tolerance repeats.
    fn push_coordinates(&mut self, text: &str, tolerances: &[f64]) {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.' || c == '-';
        let text = text.replace('-', " -").chars().collect_vec();
        let mut tolerances = tolerances.iter().chain(tolerances.last().into_iter().cycle());
        for chunk in text.chunk_by(|a, b| is_numeric(*a) == is_numeric(*b)) {
            let chunk = String::from_iter(chunk);
            match chunk.parse() {
                Ok(value) if chunk.starts_with(is_numeric) => {
                    self.0
                        .push(Token::Coordinate { value, tolerance: *tolerances.next().unwrap() });
                }
                _ if chunk.trim().is_empty() => {}
                _ => self.push_exact(chunk.trim()),
            }
        }
    }

    /// Adds an XML tag, given without its angle brackets.
    fn push_tag(&mut self, tag: &str) {
        let mut name = "";
        for (index, part) in tag.split('"').enumerate() {
            if index % 2 == 0 {
                name = part.rsplit(' ').next().unwrap();
                self.push_exact(part);
                continue;
            }
            match name {
                "x=" | "y=" if tag.starts_with("image ") => self.push_coordinates(part, &[0.1]),
                "d=" | "x=" | "y=" => self.push_coordinates(part, &[1.0]),
                "transform=" if part.starts_with("translate(") => {
                    self.push_coordinates(part, &[1.0])
                }
                "transform=" if part.starts_with("matrix(") => {
                    self.push_coordinates(part, &[1e-4, 1e-4, 1e-4, 1e-4, 1.0]);
                }
                _ => self.push_exact(part),
            }
        }
    }

    /// Adds a page's tooltip data, in which displayed values are strings and positions are floats.
    fn push_json(&mut self, json: &Value) {
        match json {
            Value::Array(items) => {
                self.push_exact(&format!("array of {}", items.len()));
                items.iter().for_each(|item| self.push_json(item));
            }
            Value::Object(entries) => {
                self.push_exact(&entries.keys().join(","));
                entries.values().for_each(|value| self.push_json(value));
            }
            Value::Number(number) if number.is_f64() => {
                self.0.push(Token::Coordinate { value: number.as_f64().unwrap(), tolerance: 1e-4 });
            }
            Value::String(text) => text.split(' ').for_each(|word| self.push_exact(word)),
            _ => self.push_exact(&json.to_string()),
        }
    }

    /// Adds a PDF content stream, which has one operator on each line.
    fn push_pdf_operators(&mut self, content: &str) {
        for line in content.lines() {
            match line.rsplit(' ').next().unwrap() {
                "m" | "l" | "c" => self.push_coordinates(line, &[0.01]),
                "cm" | "Tm" => self.push_coordinates(line, &[1e-6, 1e-6, 1e-6, 1e-6, 0.01]),
                _ => self.push_exact(line),
            }
        }
    }
}

/// Tokenizes SVG or HTML. Each SVG's id prefix is a hash of its content, so it becomes an index.
fn tokenize_markup(file: &[u8]) -> TokenList {
    let original = std::str::from_utf8(file).unwrap();
    let id_prefixes = original.split("aria-labelledby=\"").skip(1).map(|rest| &rest[..8]);
    let text = id_prefixes.enumerate().fold(original.to_owned(), |text, (index, prefix)| {
        text.replace(prefix, &format!("svg{index}-"))
    });
    let mut tokens = TokenList::default();
    for element in text.split('<') {
        let (tag, content) = element.split_once('>').unwrap_or(("", element));
        tokens.push_tag(tag);
        match serde_json::from_str(content) {
            Ok(json) if tag == "script type=\"application/json\"" => tokens.push_json(&json),
            _ => content.split(' ').for_each(|word| tokens.push_exact(word)),
        }
    }
    tokens
}

/// Tokenizes a PDF's objects and decompressed streams. Stream lengths and the offsets in the
/// cross-reference table depend on the compressed sizes, so they are omitted.
fn tokenize_pdf(file: &[u8]) -> TokenList {
    let mut tokens = TokenList::default();
    let mut rest = &file[..memmem::rfind(file, b"\nxref\n").unwrap()];
    loop {
        let stream_start = memmem::find(rest, b"\nstream\n");
        let objects = String::from_utf8_lossy(&rest[..stream_start.unwrap_or(rest.len())]);
        let lines = objects.lines().filter(|line| !line.trim_start().starts_with("/Length "));
        lines.for_each(|line| tokens.push_exact(line));
        let Some(stream_start) = stream_start else { return tokens };
        rest = &rest[stream_start + "\nstream\n".len()..];
        let (mut decoder, mut stream) = (flate2::bufread::ZlibDecoder::new(rest), Vec::new());
        decoder.read_to_end(&mut stream).unwrap();
        rest = decoder.into_inner();
        match std::str::from_utf8(&stream) {
            Ok(content) => tokens.push_pdf_operators(content),
            Err(_) => tokens.push_exact(&stream.escape_ascii().to_string()),
        }
    }
}
