//! Scoring arbitrary Parquet or xlsx bytes must not panic. Seed the corpus with valid files.
#![no_main]

use errsurf::prelude::*;

libfuzzer_sys::fuzz_target!(
    // errsurf catches panics in its format readers. Replace libFuzzer's aborting panic hook, so that
    // only an uncaught panic is reported.
    init: std::panic::set_hook(Box::new(|_| {})),
    |bytes: &[u8]| {
        let path = std::env::temp_dir().join(format!("errsurf-fuzz-{}", std::process::id()));
        std::fs::write(&path, bytes).expect("the temporary directory should be writable");
        let scores = ScoreRequest::default().data(path).by("#1").scores(&["mae"]);
        std::hint::black_box(scores.map(|scores| scores.to_string()).is_ok());
    }
);
