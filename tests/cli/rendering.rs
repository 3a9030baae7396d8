//! Rendered figures, checked on their pixels and their output files.

use errsurf::Metric;
use itertools::{Itertools, iproduct};

use crate::harness::{RunOutput, TestDir, assert_close, assert_contains_all, to_numbers};
use crate::raster::{RasterImage, RenderedFigure};

const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

#[test]
fn no_default_band_covers_more_than_35_percent() {
    let cases = ["mape", "mse", "gamma", "poisson", "rmsle", "smape", "linex", "mae", "tweedie"];
    let ranges = ["bias --range -5:5", "mse --range 0:1e-7", "mape --range 1e6:1e12"];
    for args in cases.iter().chain(&ranges) {
        let rendered =
            RenderedFigure::render(&format!("contour {args} --style bands --size 600x500"));
        let counts = rendered.iter_panel_pixels().counts();
        let fraction =
            *counts.values().max().unwrap() as f64 / counts.values().sum::<usize>() as f64;
        assert!(fraction <= 0.35, "{args}: {fraction}");
        assert!((8..=14).contains(&to_numbers(&rendered.panel["levels"]).len()), "{args}");
    }
}

#[test]
fn band_positions_match_closed_forms() {
    type LossFunction = fn(f64, f64) -> f64;
    let cases: [(&str, LossFunction); 3] = [
        ("mae", |a, p| (a - p).abs()),
        ("mape", |a, p| (a - p).abs() / a),
        ("rmsle", |a, p| ((1.0 + p) / (1.0 + a)).ln().abs()),
    ];
    for (metric, loss) in cases {
        let args = format!("contour {metric} --actual 0:15 --predicted 2:9 --style bands");
        let rendered = RenderedFigure::render(&format!("{args} --no-diagonal"));
        let levels = to_numbers(&rendered.panel["levels"]);
        let get_band_index = |a, p| levels.partition_point(|level| *level <= loss(a, p));
        let points =
            iproduct!(1..100, 1..100).map(|(x, y)| (0.15 * x as f64, 2.0 + 0.07 * y as f64));
        // A point at least two pixels from a band boundary is unaffected by antialiasing.
        let is_interior = |&(a, p): &(f64, f64)| {
            iproduct!([-0.025, 0.025], [-0.015, 0.015])
                .all(|(x, y)| get_band_index(a + x, p + y) == get_band_index(a, p))
        };
        let band_colors = points
            .filter(is_interior)
            .map(|(a, p)| (get_band_index(a, p), rendered.get_color_at(a, p)));
        let band_colors = band_colors.unique().collect_vec();
        assert!(
            band_colors.len() > 6 && band_colors.iter().map(|(index, _)| index).all_unique(),
            "{metric}"
        );
        assert!(band_colors.iter().map(|(_, color)| color).all_unique(), "{metric}");
    }
}

#[test]
fn tiles_are_centred_on_their_values_and_have_sharp_edges() {
    let rendered =
        RenderedFigure::render("heatmap a --range 0:1:1 --palette '#000000,#ffffff' --no-diagonal");
    assert_eq!(to_numbers(&rendered.panel["actual"]), [-0.5, 1.5]);
    let mut row =
        (0..2000).map(|step| rendered.get_color_at(-0.4 + 0.0009 * f64::from(step), 0.0)).dedup();
    assert_eq!([row.next(), row.next(), row.next()], [Some(BLACK), Some(WHITE), None]);
    assert_eq!(
        [rendered.get_color_at(0.495, 0.0), rendered.get_color_at(0.505, 0.0)],
        [BLACK, WHITE]
    );
}

#[test]
fn custom_palette_is_interpolated_in_cielab() {
    let rendered =
        RenderedFigure::render("heatmap a --range 0:2:1 --limits 0:2 --palette '#000000,#ffffff'");
    // L* = 50 is 119 in sRGB. Interpolating in sRGB would give 128.
    assert!(
        rendered.get_color_at(1.0, 0.0)[0].abs_diff(119) <= 1,
        "{:?}",
        rendered.get_color_at(1.0, 0.0)
    );
}

#[test]
fn errors_outside_the_limits_are_clamped_or_grey() {
    let args = "heatmap mae --limits 0:5 --palette '#0000ff,#ff0000'";
    assert_eq!(RenderedFigure::render(args).get_color_at(14.0, 1.0), [255, 0, 0, 255]);
    let grey = RenderedFigure::render(&format!("{args} --outside grey")).get_color_at(14.0, 1.0);
    assert!(grey[..3].iter().all(|channel| channel.abs_diff(grey[0]) < 16), "{grey:?}");
}

#[test]
fn undefined_region_uses_no_palette_color() {
    for kind in ["contour", "heatmap"] {
        let rendered = RenderedFigure::render(&format!(
            "{kind} rmsle --range -3:3 --palette '#ff0000,#800000'"
        ));
        let is_red = |[red, green, ..]: [u8; 4]| red > green.saturating_add(60);
        let mut undefined = iproduct!(0..90, 0..90)
            .map(|(x, y)| (-2.9 + 0.02 * f64::from(x), -2.9 + 0.06 * f64::from(y)));
        assert!(
            undefined.all(|(a, p)| !is_red(rendered.get_color_at(a, p))
                && !is_red(rendered.get_color_at(p, a)))
        );
        assert!(is_red(rendered.get_color_at(2.9, 2.0)));
        assert_contains_all(rendered.json["alt"].as_str().unwrap(), &["undefined"]);
    }
}

#[test]
fn equal_ranges_give_a_square_panel_at_the_requested_size() {
    let RenderedFigure { image, panel, .. } = RenderedFigure::render("contour --size 400x300");
    assert_eq!((image.width, image.height), (400, 300));
    assert_eq!(panel["box"][2], panel["box"][3]);
}

#[test]
fn background_follows_theme_and_transparent_flag() {
    let get_corner_pixel = |flags| {
        RenderedFigure::render(&format!("contour --size 400x300 {flags}")).image.get_pixel(0.0, 0.0)
    };
    assert_eq!(get_corner_pixel(""), WHITE);
    assert!(get_corner_pixel("--theme dark")[..3].iter().all(|channel| *channel < 50));
    assert_eq!(get_corner_pixel("--transparent")[3], 0);
}

#[test]
fn output_is_independent_of_thread_count() {
    // Spans many parser chunks and several row chunks, whose floating-point sums depend on order.
    let rows = (1..200_000).map(f64::from).map(|row| format!("{},{}\n", row.sqrt(), row.ln()));
    let directory =
        TestDir::with_file("rows.csv", format!("actual,pred\n{}", rows.collect::<String>()));
    let capture_stdout = |args: &str, thread_count| {
        let run = RunOutput::capture(
            directory.build_command(args).env("RAYON_NUM_THREADS", thread_count),
        );
        assert_eq!(run.exit_code, Some(0), "{run:?}");
        run.stdout
    };
    for args in ["heatmap", "surface", "compare mae mape rmsle", "diagnose rows.csv"] {
        let results = ["1", "2", "7"].map(|thread_count| {
            let json =
                capture_stdout(&format!("{args} -o f.png -o f.pdf -o f.html --json"), thread_count);
            (json, ["f.png", "f.pdf", "f.html"].map(|name| directory.read(name)))
        });
        assert!(results.iter().all_equal(), "{args}");
    }
    assert!(
        ["1", "2", "7"]
            .iter()
            .map(|thread_count| capture_stdout("score rows.csv --json", thread_count))
            .all_equal()
    );
}

#[test]
fn vector_files_stay_within_size_budgets() {
    let directory = TestDir::new();
    for (args, file, max_kilobytes) in [
        ("heatmap --range 0:15:0.2", "f.svg", 40),
        ("contour --range 0:15:0.2", "f.svg", 40),
        ("surface --range 0:15:0.2", "f.svg", 350),
        ("heatmap poisson", "f.html", 600),
        ("heatmap --points 2000", "f.html", 600),
        ("compare mae mse mape smape rmsle poisson", "f.html", 600),
        ("surface smape", "f.html", 600),
    ] {
        directory.run_ok(&format!("{args} -o {file}"));
        let size = directory.read(file).len();
        assert!(size <= max_kilobytes * 1000, "{args}: {size} bytes of {file}");
    }
}

#[test]
fn svg_is_self_contained_and_escapes_text() {
    let directory = TestDir::new();
    directory.run_ok("contour --title '<script>&\u{7}\"' --alt '</desc>' -o first.svg");
    directory.run_ok("heatmap mae -o second.svg");
    let [first, second] = ["first.svg", "second.svg"].map(|prefix| directory.read_text(prefix));
    assert_contains_all(
        &first,
        &["viewBox=", "&lt;script&gt;&amp;&quot;</title>", "&lt;/desc&gt;</desc>"],
    );
    assert!(!first.contains("<script") && !first.contains('\u{7}'));
    let extract_attributes = |svg: &str, prefix: &str| {
        svg.split(prefix)
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().to_owned())
            .collect_vec()
    };
    let combined = [first, second].concat();
    assert!(
        extract_attributes(&combined, " id=\"").len() > 20
            && extract_attributes(&combined, " id=\"").iter().all_unique()
    );
    assert!(
        extract_attributes(&combined, "href=\"")
            .iter()
            .all(|target| target.starts_with('#') || target.starts_with("data:"))
    );
}

#[test]
fn svg_references_are_readable_as_svg_1_1() {
    let directory = TestDir::new();
    directory.run_ok("heatmap mae -o f.svg");
    let svg = directory.read_text("f.svg");
    assert_contains_all(
        &svg,
        &["xmlns:xlink=\"http://www.w3.org/1999/xlink\"", "<use ", "<image "],
    );
    let element_count = svg.matches("<use ").count() + svg.matches("<image ").count();
    assert_eq!(svg.matches(" xlink:href=").count(), element_count);
    assert!(!svg.contains(" href="));
}

#[test]
fn last_tick_label_ends_left_of_the_key() {
    let figure = RenderedFigure::render("contour mae --range 0:5000 --unit litres");
    let [x, y, width, height] = to_numbers(&figure.panel["box"])[..] else { panic!() };
    let is_painted = |x: f64, y: f64| figure.image.get_pixel(x, y) != WHITE;
    let key_left = (5..200)
        .map(|offset| x + width + f64::from(offset))
        .find(|x| is_painted(*x, y + height / 2.0))
        .unwrap();
    for (dx, dy) in iproduct!(0..25, 8..50) {
        assert!(!is_painted(key_left + f64::from(dx), y + height + f64::from(dy)), "{dx}, {dy}");
    }
}

#[test]
fn alt_text_describes_the_content_in_every_format() {
    let directory = TestDir::new();
    let output = directory.run_json("contour hhp -o f.png -o f.svg -o f.html");
    let alt = output["alt"].as_str().unwrap();
    assert_contains_all(
        alt,
        &["RMSLE", "0 to 15", "lowest (0) where predicted equals actual", "highest (2.77)"],
    );
    assert_contains_all(alt, &["converge at (−1, −1)"]);
    assert_contains_all(&directory.read_text("f.svg"), &[alt]);
    assert_contains_all(&directory.read_text("f.html"), &[alt]);
    assert_contains_all(
        &RasterImage::decode(&directory.read("f.png")).text_chunks.concat(),
        &[alt],
    );
    assert_eq!(directory.run_json("contour --alt Mine")["alt"], "Mine");
}

#[test]
fn default_file_name_combines_metric_and_command() {
    let directory = TestDir::new();
    for args in ["contour", "heatmap a-p", "slice 'cost = a-p'", "surface pinball:0.9"] {
        directory.run_ok(&format!("{args} --size 400x300"));
    }
    let expected = "cost-slice.png formula-heatmap.png pinball-0.9-surface.png rmsle-contour.png";
    assert_eq!(directory.list_files().join(" "), expected);
}

#[test]
fn formula_renders_like_the_equivalent_built_in_metric() {
    let formula = "sqrt((log(pred+1) - log(act+1))^2)";
    assert_close(&formula.parse::<Metric>().unwrap().at(2.0, 1.0).into(), 1.5f64.ln(), 1e-15);
    let [from_name, from_formula] = ["hhp", formula]
        .map(|metric| RenderedFigure::render(&format!("heatmap '{metric}' --subtitle x")));
    let pairs = from_name.iter_panel_pixels().zip_eq(from_formula.iter_panel_pixels());
    assert!(pairs.filter(|(from_name, from_formula)| from_name != from_formula).count() < 100);
}

#[test]
fn outlier_prediction_does_not_expand_the_axis_range() {
    let rows = (1..=200).map(|row| format!("{},{}\n", row % 50, row % 47)).join("");
    let directory = TestDir::with_file("outlier.csv", format!("actual,predicted\n{rows}20,1e9\n"));
    let output = directory.run_json("contour mae --data outlier.csv -o f.svg");
    assert!(to_numbers(&output["panels"][0]["predicted"])[1] < 70.0);
    assert_contains_all(&directory.read_text("f.svg"), &["off the scale", "line 202"]);
}

#[test]
fn single_row_is_visible_among_many() {
    let rows = (0..50_000).map(|row| format!("{},{}\n", row % 5, row % 4)).join("");
    let [without_row, with_row] = ["", "12,12.1\n"].map(|last_row| {
        let directory =
            TestDir::with_file("rows.csv", format!("actual,predicted\n{rows}{last_row}"));
        RenderedFigure::render_in(&directory, "contour mae --range 0:15 --data rows.csv")
            .get_color_at(12.0, 12.1)
    });
    assert!(without_row[0].abs_diff(with_row[0]) > 30, "{without_row:?}, {with_row:?}");
}

#[test]
fn missing_glyph_fails_in_a_title_and_falls_back_in_a_row_label() {
    // U+50000 is unassigned, so no font has a glyph for it.
    let directory =
        TestDir::with_file("ids.csv", "id,actual,predicted\nx\u{50000},1,9\nb,2,2\nc,3,4\n");
    directory.assert_fails("contour --title 'a\u{50000}'", 2, &["U+50000"]);
    directory.run_ok("contour mae --data ids.csv -o f.svg");
    assert_contains_all(&directory.read_text("f.svg"), &["line 2"]);
}

#[test]
fn custom_text_preserves_metric_parameters() {
    let directory = TestDir::new();
    let output = directory.run_json(
        "contour -m pinball:0.8 --title Mine --x-label Loaves --mark 9,4,short --size 700 -o f.svg",
    );
    assert_contains_all(output["alt"].as_str().unwrap(), &["“Loaves”", "4 for 9 (short) costs 4"]);
    assert_contains_all(&directory.read_text("f.svg"), &["Q = 0.8", "viewBox=\"0 0 700 "]);
    assert_eq!(directory.run_json("slice 'Cost (£) = a >= p'")["panels"][0]["metric"], "Cost (£)");
}

#[test]
fn percentage_limits_without_a_percent_sign_produce_a_note() {
    let capture_notes =
        |flags: &str| TestDir::new().run_ok(&format!("contour mape {flags} -o f.svg")).stderr;
    assert!(
        ["--limits 0:100", "--breaks 10,20,50"]
            .iter()
            .all(|flags| capture_notes(flags).contains("write 50%"))
    );
    assert_eq!(capture_notes("--limits 0:200% --breaks 0.1,1"), "Wrote f.svg\n");
}

#[test]
fn option_values_with_a_leading_hyphen_are_preserved() {
    let output = TestDir::new().run_json("contour -a --x-label '-log(p)' --alt -a -o f.svg");
    assert_eq!([&output["alt"], &output["panels"][0]["metric"]], ["-a", "-a"]);
    let alt = TestDir::new().run_json("contour --x-label '-log(p)' -o f.svg")["alt"].to_string();
    assert_contains_all(&alt, &["“-log(p)”"]);
}
