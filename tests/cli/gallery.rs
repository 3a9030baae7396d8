//! Compares a freshly built gallery with the one in output/.

use std::io::Write;
use std::path::Path;

use itertools::Itertools;

use crate::figure_diff::{build_diff_image, compare_figures, compare_images};
use crate::harness::{TestDir, list_files_recursively, resolve_project_path};
use crate::raster::RasterImage;

const DIFF_DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");

fn read_gallery_file(name: &str) -> Vec<u8> {
    std::fs::read(resolve_project_path("output").join(name)).unwrap()
}

#[test]
fn gallery_matches_a_fresh_build() {
    let directory = TestDir::new().copy_from_project("assets", "assets");
    directory.run_ok("build assets/gallery.toml --markdown docs/gallery.md");
    directory.run_ok("build assets/mape.toml");
    directory.run_ok("build assets/competition.toml");
    let page = std::fs::read_to_string(resolve_project_path("docs/gallery.md")).unwrap();
    assert_eq!(directory.read_text("docs/gallery.md"), page);
    let names = list_files_recursively(&directory.path("output"));
    assert_eq!(names, list_files_recursively(&resolve_project_path("output")));

    let differences = names.iter().filter_map(|name| {
        let (expected, actual) =
            (read_gallery_file(name), directory.read(&format!("output/{name}")));
        let difference = compare_figures(&expected, &actual).err()?;
        if name.ends_with(".png")
            && let Some(image) =
                build_diff_image(&RasterImage::decode(&expected), &RasterImage::decode(&actual))
        {
            std::fs::write(Path::new(DIFF_DIRECTORY).join(name), image.encode()).unwrap();
        }
        Some(format!("{name}: {difference}"))
    });
    let report = differences.collect_vec().join("\n");
    assert!(report.is_empty(), "{report}\nDiff images are in {DIFF_DIRECTORY}");
}

#[test]
fn changed_color_is_detected_in_vector_formats() {
    let directory = TestDir::new();
    for extension in ["svg", "pdf", "html"] {
        let [original, repeated, recolored] = ["#08306b", "#08306b", "#6b3008"].map(|color| {
            directory.run_ok(&format!("contour --palette '#ffffff,{color}' -o f.{extension}"));
            directory.read(&format!("f.{extension}"))
        });
        assert_eq!(compare_figures(&original, &repeated), Ok(()), "{extension}");
        assert!(compare_figures(&original, &recolored).is_err(), "{extension}");
    }
}

#[test]
fn one_changed_digit_is_detected_in_every_format() {
    const FILES: [&str; 4] = ["f.png", "f.svg", "f.pdf", "f.html"];
    let directory = TestDir::new();
    let render = |caption: &str, alt: &str| {
        let outputs = FILES.join(" -o ");
        directory.run_ok(&format!("slice mae --caption {caption} --alt {alt} -o {outputs}"));
        FILES.map(|name| directory.read(name))
    };
    let original = render("11.3", "11.3");
    for (caption, alt) in [("11.2", "11.3"), ("10.3", "11.3"), ("11.8", "11.3"), ("11.3", "11.2")] {
        for (name, expected, actual) in itertools::izip!(FILES, &original, render(caption, alt)) {
            assert!(compare_figures(expected, &actual).is_err(), "{name}: {caption}, {alt}");
        }
    }
}

#[test]
fn every_pair_of_digits_is_distinguished_in_small_png_text() {
    let directory = TestDir::new();
    let images = (0..10).map(|digit| {
        let flags = "--size 800 --font-scale 0.7 --alt Fixed -o f.png";
        directory.run_ok(&format!("slice mae --caption 1.{digit} {flags}"));
        (digit, RasterImage::decode(&directory.read("f.png")))
    });
    for [(a, a_image), (b, b_image)] in images.collect_vec().iter().array_combinations() {
        assert!(compare_images(a_image, b_image).is_err(), "{a} and {b}");
    }
}

#[test]
fn markup_tolerates_one_rounding_step_only_in_coordinates() {
    let markup = r##"<svg aria-labelledby="e0123456t"><desc id="e0123456t">11.3</desc>
        <path d="m199 0 50-7z" fill="#440154"/><g transform="matrix(0.9 0 0 0.9 984 682)"/>
        <text x="70">12.5</text></svg>
        <script type="application/json">{"positions":[0.0133],"values":"0.1823 1.03"}</script>"##;
    for (from, to, is_tolerated) in [
        ("e0123456", "efedcba9", true),
        ("m199 0", "m200-1", true),
        ("0.9 984", "0.8999 985", true),
        ("x=\"70", "x=\"69", true),
        ("0.0133", "0.0134", true),
        ("11.3", "10.2", false),
        ("11.3", "11.2", false),
        ("12.5", "12.6", false),
        ("0.1823", "0.1824", false),
        ("#440154", "#440155", false),
        ("m199", "m197", false),
        ("50-7", "50 7", false),
        ("0.9 984", "0.8 984", false),
        ("0.0133", "0.0143", false),
    ] {
        let result = compare_figures(markup.as_bytes(), markup.replace(from, to).as_bytes());
        assert_eq!(result.is_ok(), is_tolerated, "{from} to {to}: {result:?}");
    }
}

#[test]
fn pdf_tolerates_one_rounding_step_only_in_coordinates() {
    let source =
        "/MediaBox [0 0 504 453.6]|619.99 101.5 m\n0.3294 0.3608 0.4 rg\n[(\\000\\034)] TJ";
    let build_pdf = |source: &str| {
        let (objects, content) = source.split_once('|').unwrap();
        let header = format!("%PDF\n{objects}\nstream\n").into_bytes();
        let mut encoder = flate2::write::ZlibEncoder::new(header, flate2::Compression::fast());
        encoder.write_all(content.as_bytes()).unwrap();
        [encoder.finish().unwrap(), b"\nendstream\nxref\n".to_vec()].concat()
    };
    for (from, to, is_tolerated) in [
        ("619.99", "620", true),
        ("101.5", "101.6", false),
        ("0.3294", "0.3295", false),
        ("034", "035", false),
        ("453.6", "453.7", false),
    ] {
        let result = compare_figures(&build_pdf(source), &build_pdf(&source.replace(from, to)));
        assert_eq!(result.is_ok(), is_tolerated, "{from} to {to}: {result:?}");
    }
}

#[test]
fn png_tolerates_only_antialiasing_differences() {
    let build_image = |changed_count: usize, difference: u8| {
        let mut pixels = vec![[0, 0, 0, 255]; 100_000];
        pixels[..changed_count].fill([0, difference, 0, 255]);
        RasterImage { width: 1000, height: 100, pixels, text_chunks: Vec::new() }
    };
    for (changed_count, difference, is_tolerated) in
        [(1000, 24, true), (5, 64, true), (6, 25, false), (1, 65, false)]
    {
        let result = compare_images(&build_image(0, 0), &build_image(changed_count, difference));
        assert_eq!(result.is_ok(), is_tolerated, "{changed_count} pixels by {difference}");
    }
}
