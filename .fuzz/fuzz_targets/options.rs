//! Parsing arbitrary text must not panic, for each option that has a custom value syntax.
#![no_main]

use errsurf::{Figure, Kind};

const OPTIONS: [(Kind, &str); 14] = [
    (Kind::Rewards, "dist"),
    (Kind::Rewards, "values"),
    (Kind::Curves, "miss"),
    (Kind::Curves, "metric"),
    (Kind::Contour, "size"),
    (Kind::Contour, "font-size"),
    (Kind::Contour, "note"),
    (Kind::Contour, "rule"),
    (Kind::Contour, "unit"),
    (Kind::Contour, "hide"),
    (Kind::Contour, "palette"),
    (Kind::Contour, "background"),
    (Kind::Contour, "mark"),
    (Kind::Contour, "breaks"),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (kind, name) in OPTIONS {
        std::hint::black_box(Figure::new(kind, ["mae"]).set(name, text).is_ok());
    }
});
