//! Drawing with an arbitrary `range` must succeed or return `Failure::Request`.
#![no_main]

use errsurf::{Failure, Figure, Kind};

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (selector, range) = (usize::from(input.0), input.1);
    let draw_figure = || -> Result<_, Failure> {
        let kind = [Kind::Heatmap, Kind::Contour, Kind::Surface, Kind::Slice][selector % 4];
        let figure = Figure::new(kind, [["mae", "mape", "rmsle", "linex"][selector / 4 % 4]]);
        let figure = figure.set("range", range)?.set("size", "200x150")?;
        figure.set("scale", ["linear", "log", "log1p"][selector / 16 % 3])?.draw()
    };
    assert!(matches!(draw_figure(), Ok(_) | Err(Failure::Request(_))));
});
