//! Escaping and compression that the writers share.

use crate::util::text::sanitize_line;

/// Sanitizes `text` and escapes it for an XML or HTML element or double-quoted attribute.
pub fn escape_xml(text: &str) -> String {
    let text = sanitize_line(text);
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn compress_zlib(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = vec![0; zlib_rs::compress_bound(bytes.len())];
    let length =
        zlib_rs::compress_slice(&mut compressed, bytes, zlib_rs::DeflateConfig::new(4)).0.len();
    compressed.truncate(length);
    compressed
}
