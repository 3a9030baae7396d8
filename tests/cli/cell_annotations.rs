//! Numbers in a heatmap's cells, named bands, and the contrast of the diagonal.

use itertools::{Itertools, iproduct};

use crate::harness::{TestDir, assert_contains_all};
use crate::raster::RenderedFigure;

/// Two rows in cell (1, 1), one in (2, 1), one nearest to (1, 2) and one outside a grid of 1:2:1.
/// Their absolute errors are 0, 0, 1, 0.75 and 8.25.
const ROWS_CSV: &str = "actual,predicted,w\n1,1,1\n1,1,2\n2,1,4\n1,1.75,0.5\n9.25,1,1\n";
const BAND_ARGS: &str = "--breaks 1,5 --band-label Good --band-label Fair --band-label Poor";

/// Returns each line of text in the figure's SVG, in drawing order.
pub fn render_texts(directory: &TestDir, args: &str) -> Vec<String> {
    directory.run_ok(&format!("{args} -o f.svg"));
    let svg = directory.read_text("f.svg");
    let labels = svg.split(" aria-label=\"").skip(1);
    labels.map(|label| label.split('"').next().unwrap().replace("&lt;", "<")).collect()
}

/// Asserts that the figure has the `expected` cells, which are listed from the bottom left.
#[track_caller]
fn assert_cells(directory: &TestDir, args: &str, expected: &str) {
    let texts = format!(" | {} | ", render_texts(directory, args).join(" | "));
    assert_contains_all(&texts, &[&format!(" | {} | ", expected.split(' ').join(" | "))]);
}

fn compute_luminance([red, green, blue, _]: [u8; 4]) -> f64 {
    let linearize = |channel: u8| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4);
    0.2126 * linearize(red) + 0.7152 * linearize(green) + 0.0722 * linearize(blue)
}

/// Returns the highest contrast ratio among the pixels at `points`.
fn measure_contrast(figure: &RenderedFigure, points: impl Iterator<Item = (f64, f64)>) -> f64 {
    let luminances = points.map(|(x, y)| compute_luminance(figure.get_color_at(x, y)) + 0.05);
    let (min, max) = luminances.minmax().into_option().unwrap();
    max / min
}

#[test]
fn errors_are_written_in_full_with_equal_decimals() {
    let directory = TestDir::new();
    for (args, expected) in [
        ("mse --range 0:40:40", "0 1,600 1,600 0"),
        ("mse --range 0:2000:2000", "0 4,000,000 4,000,000 0"),
        ("hhp --range 0:1:1", "0.000 0.693 0.693 0.000"),
        ("hhp --range 0:1:1 --digits 1", "0.0 0.7 0.7 0.0"),
        ("mae --range 0:2.5:2.5 --digits 0", "0 3 3 0"),
        ("bias --range 0:0.5:0.5 --unit '$'", "$0.00 −$0.50 $0.50 $0.00"),
        ("mae --range 0:3:3 --unit MW", "0\u{a0}MW 3\u{a0}MW 3\u{a0}MW 0\u{a0}MW"),
        ("mape --range 1:2:1", "0% 50% 100% 0%"),
        ("'p/a' --range 0:2:2", "0 ∞ 1"),
        ("mae --range 1:100 --scale log --points 2", "0 99 99 0"),
    ] {
        assert_cells(&directory, &format!("heatmap --annotate {args}"), expected);
    }
}

#[test]
fn annotate_takes_an_optional_value_in_every_syntax() {
    let figure_file = "[[figure]]\nkind = 'heatmap'\nmetric = 'mae'\nrange = '1:2:1'\n\
        annotate = true\noutput = 'a.svg'\n\
        [[figure]]\nkind = 'heatmap'\nmetric = 'mae'\nrange = '1:2:1'\n\
        annotate = 'count'\ndata = 'f.csv'\noutput = 'b.svg'\n";
    let directory = TestDir::with_file("f.csv", ROWS_CSV).add_file("f.toml", figure_file);
    directory.run_ok("build f.toml --markdown f.md");
    assert_contains_all(&directory.read_text("f.md"), &["--annotate -o", "--annotate=count"]);
    for (args, expected_file) in [
        ("--annotate mae", "a.svg"),
        ("mae --annotate=error", "a.svg"),
        ("--annotate=count mae --data f.csv", "b.svg"),
        ("mae --annotate count --data f.csv", "b.svg"),
    ] {
        directory.run_ok(&format!("heatmap {args} --range 1:2:1 -o c.svg"));
        assert!(directory.read("c.svg") == directory.read(expected_file), "{args}");
    }
    assert_cells(&directory, "heatmap --range 1:2:1 --annotate -a*p", "−1 −2 −2 −4");
}

#[test]
fn counts_and_shares_sum_the_rows_in_each_cell() {
    let directory = TestDir::with_file("f.csv", ROWS_CSV);
    let command = "heatmap mae --range 1:2:1 --data f.csv";
    for (args, expected) in [
        ("--annotate=count", "2 1 1 0"),
        ("--annotate=count --weight-col w", "3.0 4.0 0.5 0.0"),
        ("--annotate=share", "0.0% 10.0% 7.5%"),
        // 4 and 0.375, out of 12.625.
        ("--annotate=share --weight-col w", "0.0% 31.7% 3.0%"),
    ] {
        assert_cells(&directory, &format!("{command} {args}"), expected);
    }
    directory.run_ok(&format!("{command} --annotate=share -o f.svg"));
    let svg = directory.read_text("f.svg");
    assert_contains_all(
        &svg,
        &[
            "aria-label=\"1 row is between grid values",
            "outside the cells and left out, with 82% of the loss.\"",
            "The largest is 10.0%, at actual 2 and predicted 1.",
        ],
    );
    assert!(!svg.contains("off the scale"));
}

#[test]
fn each_model_has_its_own_counts() {
    let directory = TestDir::with_file("f.csv", "actual,pred_a,pred_b\n1,1,2\n1,1,2\n2,2,2\n");
    for expected in ["2 0 0 1", "0 0 2 1"] {
        assert_cells(
            &directory,
            "heatmap mae --range 1:2:1 --data f.csv --annotate=count",
            expected,
        );
    }
}

#[test]
fn numbers_contrast_with_their_cells_and_the_diagonal_avoids_them() {
    let args = "heatmap mae --range 1:3:1 --annotate";
    let [figure, without_diagonal] =
        ["", " --no-diagonal"].map(|flag| RenderedFigure::render(&format!("{args}{flag}")));
    let list_text_points = |x: f64, y: f64| {
        iproduct!(-20..=20, -20..=20)
            .map(move |(dx, dy)| (x + f64::from(dx) / 600.0, y + f64::from(dy) / 600.0))
    };
    for (x, y) in iproduct!([1.0, 2.0, 3.0], [1.0, 2.0, 3.0]) {
        assert!(measure_contrast(&figure, list_text_points(x, y)) >= 4.5, "({x}, {y})");
        for (x, y) in list_text_points(x, y) {
            assert_eq!(figure.get_color_at(x, y), without_diagonal.get_color_at(x, y));
        }
    }
}

#[test]
fn invalid_annotation_requests_say_what_is_expected() {
    let directory = TestDir::with_file("f.csv", ROWS_CSV);
    for (args, expected) in [
        ("mae --annotate", &["needs a step", "--range 0:16:2"][..]),
        ("mae --annotate --actual 0:4:1 --predicted 0:8", &["--predicted 0:8:1"]),
        ("hhp --range 0:15:0.2 --annotate", &["too small", "rows fit, got 76 and 76"]),
        ("mae --range 1:4000:1 --annotate", &["got 4,000 and 4,000"]),
        ("mae --range 1:2:1 --annotate=count", &["--data"]),
        ("mae --range 1:2:1 --annotate=cuont", &["error, count, share"]),
        ("mae --range 1:2:1 --digits 1", &["--digits", "--annotate"]),
        ("mae --range 1:2:1 --annotate --digits 13", &["0 to 12, got 13"]),
        ("bias --range 1:2:1 --annotate=share --data f.csv", &["opposite signs"]),
    ] {
        directory.assert_fails(&format!("heatmap {args}"), 2, expected);
    }
    let args = "heatmap 'p/(a-1)' --range 1:2:1 --annotate=share --data f.csv";
    directory.assert_fails(args, 1, &["line 2", "--skip-undefined"]);
}

#[test]
fn band_labels_are_in_each_region_and_in_the_key() {
    let directory = TestDir::new();
    for plot in ["contour mae", "contour mae --style lines", "heatmap mae"] {
        let texts = render_texts(&directory, &format!("{plot} {BAND_ARGS}"));
        let counts = texts.iter().map(String::as_str).counts();
        // One region contains the diagonal, and the other bands have one on each side of it.
        assert_eq!([counts["Good"], counts["Fair"], counts["Poor"]], [2, 3, 3], "{plot}");
        assert_contains_all(&texts.join("|"), &["Good|below 1|Fair|1 to 5|Poor|5 or more"]);
    }
}

#[test]
fn band_key_gives_the_fraction_of_rows() {
    let directory = TestDir::with_file("f.csv", ROWS_CSV);
    let steps = "'ifelse(a > 5, 7, p < a)' --range 0:3 --band-label Safe --band-label Low";
    for (args, expected) in [
        // The panel has no error of 5 or more, but one row does.
        (
            format!("mae --range 0:3 {BAND_ARGS}"),
            "60% of rows|Fair|1 to 5|20% of rows|Poor|5 or more|20% of",
        ),
        // 3.5 and 4, out of 8.5.
        (format!("mae {BAND_ARGS} --weight-col w"), "41% of weight|Fair|1 to 5|47% of weight"),
        (steps.to_owned(), "Safe (0)|60% of rows|Low (1)|20% of rows|In no band|20% of rows"),
    ] {
        let texts = render_texts(&directory, &format!("contour {args} --data f.csv"));
        assert_contains_all(&texts.join("|"), &[expected]);
    }
}

#[test]
fn band_labels_must_match_the_bands() {
    let directory = TestDir::new();
    let expected = ["got 1", "3 bands: below 1, 1 to 5 and 5 or more"];
    directory.assert_fails("contour mae --breaks 1,5 --band-label A", 2, &expected);
    directory.assert_fails("heatmap 'p > a' --band-label A", 2, &["2 bands: 0 and 1"]);
    let four_labels = format!("contour mae --range 0:3 {BAND_ARGS} --band-label Extra");
    directory.assert_fails(&four_labels, 2, &["got 4", "2 bands: below 1 and 1 to 5"]);
    directory.assert_fails("contour mae --band-label A", 2, &["--breaks"]);
}

#[test]
fn diagonal_contrasts_with_dark_and_light_bands() {
    for args in
        ["contour 'a > 7'", "heatmap 'a < 7' --range 0:15:1", "contour '(a > 7) + 0*sqrt(14 - a)'"]
    {
        let figure = RenderedFigure::render(&format!("{args} --hide labels"));
        for start in [2.0, 10.0] {
            let values = (0..200).map(|step| start + f64::from(step) / 200.0);
            let contrast = measure_contrast(&figure, values.map(|value| (value, value)));
            assert!(contrast >= 4.5, "{args} at {start}: {contrast}");
        }
    }
}

#[test]
fn key_is_titled_with_the_name_of_a_formula() {
    let directory = TestDir::new();
    for (args, expected) in [
        ("contour 'Waste = abs(a-p)'", "Waste"),
        ("compare 'Waste = abs(a-p)' 'Fine = 2*abs(a-p)' --shared-scale", "Waste and Fine"),
        ("heatmap 'abs(a-p)'", "Error"),
        ("heatmap mae", "Error"),
    ] {
        let texts = render_texts(&directory, &format!("{args} --title ''"));
        assert!(texts.contains(&expected.to_owned()), "{args}: {texts:?}");
    }
}
