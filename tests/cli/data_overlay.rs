//! Data rows overlaid on a surface with `--data`.

use itertools::Itertools;

use crate::cell_annotations::render_texts;
use crate::harness::{TestDir, assert_contains_all, to_numbers};
use crate::raster::RenderedFigure;

fn write_rows(rows: impl Iterator<Item = (f64, f64)>) -> TestDir {
    let rows = rows.map(|(actual, predicted)| format!("{actual},{predicted}\n")).join("");
    TestDir::with_file("f.csv", format!("actual,pred\n{rows}"))
}

/// Generates rows whose predictions are alternately 5% too high and 5% too low.
fn generate_accurate_rows() -> impl Iterator<Item = (f64, f64)> + Clone {
    (0..54)
        .map(|row| 100.0 * 1.05f64.powi(row))
        .zip([1.05, 0.95].into_iter().cycle())
        .map(|(actual, factor)| (actual, actual * factor))
}

#[test]
fn default_levels_separate_the_row_errors() {
    for metric in ["mae", "bias"] {
        let output = write_rows(generate_accurate_rows())
            .run_json(&format!("contour {metric} --data f.csv"));
        let levels = to_numbers(&output["panels"][0]["levels"]);
        let error = |(a, p): (f64, f64)| if metric == "mae" { (p - a).abs() } else { p - a };
        let bands = generate_accurate_rows()
            .counts_by(|row| levels.partition_point(|level| *level <= error(row)));
        assert!(bands.values().all(|count| *count <= 27), "{levels:?}");
    }
}

#[test]
fn more_than_two_models_get_one_panel_each() {
    let directory = TestDir::new().copy_from_project("assets/ames.csv", "f.csv");
    for (args, panel_count) in [
        ("contour mae", 3),
        ("heatmap mae", 3),
        ("compare mae mape", 6),
        ("contour mae --predicted-col pred_tree,pred_linear", 1),
    ] {
        assert_eq!(
            directory.run_json(&format!("{args} --data f.csv"))["panels"].as_array().unwrap().len(),
            panel_count
        );
    }
}

#[test]
fn coincident_points_are_labelled_with_their_count() {
    let directory = write_rows(
        generate_accurate_rows().chain((0..70).map(|row| (0.02, 0.02 + f64::from(row % 3) / 1e3))),
    );
    directory.run_ok("contour mae --data f.csv -o f.svg");
    assert_contains_all(
        &directory.read_text("f.svg"),
        &["aria-label=\"70 rows\"", "Rows in a pile"],
    );
}

#[test]
fn outlier_predictions_do_not_expand_the_actual_axis() {
    let rows = (0..200)
        .map(f64::from)
        .map(|row| (100.0 + row / 4.0, 125.0 * (8.0 * (row * 1.3).sin().powi(3)).exp()));
    let output = write_rows(rows).run_json("contour mae --data f.csv");
    let [min, max] = to_numbers(&output["panels"][0]["actual"])[..] else { panic!() };
    assert!(max - min < 170.0, "{min} to {max}");
}

#[test]
fn line_near_the_panel_edge_keeps_its_label() {
    let directory = write_rows(generate_accurate_rows());
    directory.run_ok("diagnose f.csv -m rmse -o f.svg");
    assert_contains_all(&directory.read_text("f.svg"), &["aria-label=\"model: "]);
}

const NUMBERED_HOUSES_CSV: &str = "House,actual,predicted\n1,200,230\n2,160,120\n3,300,300\n";

#[test]
fn few_rows_are_labelled_with_their_key_and_error() {
    let directory = TestDir::with_file("f.csv", NUMBERED_HOUSES_CSV)
        .add_file("text.csv", "Site,actual,predicted\nOslo,4,5\nLima,8,4\n")
        .add_file("unkeyed.csv", "actual,predicted\n1,2\n2,3\n3,6\n");
    for (args, expected) in [
        ("contour mape --data f.csv", &["House 1: 15%", "House 2: 25%", "House 3: 0%"][..]),
        ("compare mae mape --data f.csv", &["House 1: 30", "House 1: 15%"]),
        ("heatmap mape --data text.csv", &["Oslo: 25%", "Lima: 50%"]),
        ("contour mae --data unkeyed.csv", &["line 2: 1", "line 4: 3"]),
    ] {
        let texts = render_texts(&directory, args);
        assert!(expected.iter().all(|label| texts.contains(&(*label).to_owned())), "{texts:?}");
    }
}

#[test]
fn segments_join_at_most_ten_rows_to_the_diagonal() {
    for (row_count, expected) in [(10, true), (11, false)] {
        let rows = (1..row_count).map(|row| (f64::from(row) / 4.0, f64::from(row) / 4.0));
        let directory = write_rows(rows.chain([(12.0, 4.0)]));
        let figure = RenderedFigure::render_in(&directory, "contour mae --range 0:15 --data f.csv");
        let [red, _, blue, _] = figure.get_color_at(12.0, 8.5);
        assert_eq!(blue.abs_diff(red) > 100, expected, "{row_count} rows");
    }
}

#[test]
fn few_rows_thin_the_contour_labels() {
    let args = "contour mae --range 100:400 --breaks 25,75,125,175,225 --data f.csv --hide key";
    let directory = TestDir::with_file("f.csv", NUMBERED_HOUSES_CSV);
    let list_labelled_levels = |args: &str| {
        let texts = render_texts(&directory, args);
        let levels = ["25", "75", "125", "175", "225"].into_iter();
        levels.filter(|level| texts.iter().any(|text| text == level)).collect_vec()
    };
    assert_eq!(list_labelled_levels(args), ["75", "175"]);
    assert_eq!(list_labelled_levels(&format!("{args},marks")).len(), 5);
}
