//! Prints the median in-process time of each library call, for the `formats` and `browser` tables
//! of suite.py. Each line is a label, a tab and the milliseconds.

use std::time::Instant;

use errsurf::{Figure, Format, Kind, Predictions, Result};

const ROUND_COUNT: usize = 11;

fn run_benchmark(label: &str, task: impl Fn() -> Result<()>) -> Result<()> {
    let measure_once = || {
        let start = Instant::now();
        task().map(|()| start.elapsed())
    };
    let mut times = (0..ROUND_COUNT).map(|_| measure_once()).collect::<Result<Vec<_>>>()?;
    times.sort();
    println!("{label}\t{:.1}", times[times.len() / 2].as_secs_f64() * 1e3);
    Ok(())
}

fn main() -> Result<()> {
    let path_arg = std::env::args().nth(1).filter(|arg| !arg.starts_with('-'));
    let data_path = path_arg.as_deref().unwrap_or("assets/hospital_days.csv");
    let (one_metric, three_metrics) = (["rmsle"], ["mae", "mape", "rmsle"]);
    for (name, figure) in [
        ("heatmap", Figure::new(Kind::Heatmap, one_metric)),
        ("contour", Figure::new(Kind::Contour, one_metric)),
        ("surface", Figure::new(Kind::Surface, one_metric)),
        ("compare", Figure::new(Kind::Compare, three_metrics)),
        ("slice", Figure::new(Kind::Slice, three_metrics)),
        ("curves", Figure::new(Kind::Curves, three_metrics)),
        ("rewards", Figure::new(Kind::Rewards, three_metrics)),
        ("contour --data", Figure::new(Kind::Contour, one_metric).set("data", data_path)?),
        ("diagnose", Figure::new(Kind::Diagnose, one_metric).set("data", data_path)?),
        (
            "rank",
            Figure::new(Kind::Rank, ["rmse"])
                .set("data", "assets/store_sales.csv")?
                .set("by", "store")?,
        ),
    ] {
        for format in [Format::Png, Format::Svg, Format::Pdf, Format::Html] {
            let label = format!("{name} {format:?}").to_lowercase();
            run_benchmark(&label, || figure.draw().map(|drawing| drop(drawing.bytes(format))))?;
        }
    }
    run_benchmark("grid", || {
        Figure::new(Kind::Grid, three_metrics).table().map(|table| drop(table.columns()))
    })?;
    run_benchmark("explain", || errsurf::explain("rmsle", 2.0, 1.0, &[15.0]).map(drop))?;
    run_benchmark("score", || Predictions::read(data_path)?.score(&three_metrics, false).map(drop))
}
