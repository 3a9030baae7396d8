//! Parsing and evaluating an arbitrary formula must not panic.
#![no_main]

libfuzzer_sys::fuzz_target!(|formula: &str| {
    if let Ok(metric) = formula.parse::<errsurf::Metric>() {
        std::hint::black_box([metric.at(2.0, 1.0), metric.at(0.0, -1.0)]);
    }
});
