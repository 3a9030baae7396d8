//! Scoring arbitrary bytes as CSV must not panic, whether grouped, self-joined or ungrouped.
#![no_main]

use errsurf::Input;
use errsurf::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = Input::in_memory("f.csv", bytes);
    let base = ScoreRequest::default().data(input.clone());
    for request in [base.clone().by("#1"), base.clone().truth(input), base] {
        if let Ok(scores) = request.scores(&["mae", "medae", "r2"]) {
            std::hint::black_box((scores.to_string(), scores.json()));
        }
    }
});
