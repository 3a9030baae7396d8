//! Recognises unsupported formats by their magic bytes, so that an error message can name them.

const DECOMPRESS_HINT: &str = "Decompress it, or recompress it with gzip.";
const EXPORT_HINT: &str = "Save it as CSV or Parquet.";

/// The number of leading bytes that identify a format.
pub const SIGNATURE_LENGTH: u64 = 128;

/// If `signature` is the start of an unsupported format, returns a message that names the format
/// and says how to convert it.
pub fn describe_unsupported_format(signature: &[u8]) -> Option<String> {
    let contains = |needle: &[u8]| memchr::memmem::find(signature, needle).is_some();
    let (name, hint) = match signature {
        [b'P', b'K', 3, 4, ..] if contains(b"mimetype") => {
            ("an OpenDocument (.ods) file", "Save it as xlsx or CSV.")
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            ("an old .xls workbook, or one with a password", "Save it as plain xlsx or CSV.")
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("an xz archive", DECOMPRESS_HINT),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("a zstd archive", DECOMPRESS_HINT),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => ("a bzip2 archive", DECOMPRESS_HINT),
        [b'7', b'z', 0xbc, 0xaf, ..] => ("a 7z archive", DECOMPRESS_HINT),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [b'F', b'E', b'A', b'1', ..] => {
            ("a Feather (Arrow) file", EXPORT_HINT)
        }
        [b'O', b'R', b'C', 0..=0x1f, ..] => ("an ORC file", EXPORT_HINT),
        [0x93, b'N', b'U', b'M', ..] => ("a NumPy .npy file", EXPORT_HINT),
        [0x89, b'H', b'D', b'F', ..] => ("an HDF5 file", EXPORT_HINT),
        [0x80, 2..=5, ..] => ("a Python pickle", EXPORT_HINT),
        _ if signature.starts_with(b"SQLite format") => ("an SQLite database", EXPORT_HINT),
        _ if signature.starts_with(b"%PDF-") => ("a PDF", EXPORT_HINT),
        _ if is_json(signature) => return Some(describe_json()),
        _ => return None,
    };
    Some(describe_format(name, hint))
}

/// Whether `text` starts with a JSON object, or with an array of objects, arrays or numbers. A
/// column name in brackets, such as `[actual]`, is neither.
pub fn is_json(text: &[u8]) -> bool {
    let Some((first, rest)) = text.trim_ascii_start().split_first() else { return false };
    match (first, rest.trim_ascii_start()) {
        (b'{', [b'"' | b'}', ..]) | (b'[', [b'{' | b'[' | b']', ..]) => true,
        (b'[', [b'0'..=b'9' | b'-', ..]) => {
            let elements = rest.split(|byte| *byte == b']').next().unwrap_or_default();
            elements.contains(&b',') && text.trim_ascii_end().ends_with(b"]")
        }
        _ => false,
    }
}

pub fn describe_json() -> String {
    describe_format("JSON", EXPORT_HINT)
}

fn describe_format(name: &str, hint: &str) -> String {
    format!("this is {name}, which errsurf cannot read. {hint}")
}
