//! A request that exceeds a limit is rejected before it consumes the memory or CPU time.

use std::io::Write;

use itertools::Itertools;

use crate::harness::{TestDir, compress_gzip};

/// Memory and CPU limits far above what a rejection needs, and far below what the request needs.
const ULIMIT_SCRIPT: &str = "ulimit -d 200000; ulimit -t 20; export RAYON_NUM_THREADS=2";

#[track_caller]
fn assert_rejected(directory: &TestDir, args: &str, limit: &str) {
    let files_before = directory.list_files();
    directory.run_shell(&format!("{ULIMIT_SCRIPT}; exec errsurf {args}")).assert_error(2, &[limit]);
    assert_eq!(directory.list_files(), files_before);
}

#[test]
fn requests_above_a_limit_are_rejected() {
    for (args, limit) in [
        ("grid --points 5001".to_owned(), "25 million"),
        ("heatmap --range 0:1:1e-300".to_owned(), "25 million"),
        ("surface --actual 0:1e6:1 --predicted 0:1e6:1".to_owned(), "25 million"),
        ("contour --size 16001x100".to_owned(), "16,000"),
        ("contour --size 10001x10000".to_owned(), "100 million"),
        ("contour --levels 257".to_owned(), "256"),
        (format!("contour --breaks {}", (0..257).join(",")), "256"),
        (format!("compare {}", (1..=17).map(|delta| format!("huber:{delta}")).join(" ")), "16"),
        (format!("contour {}a", "a+".repeat(2048)), "4096"),
        (format!("contour '{}a{}'", "(".repeat(65), ")".repeat(65)), "64"),
        (format!("contour '{}a'", "2^".repeat(2000)), "64"),
        (format!("contour '{}a'", "!".repeat(4000)), "64"),
    ] {
        assert_rejected(&TestDir::new(), &args, limit);
    }
}

#[test]
fn requests_at_a_limit_succeed() {
    let directory = TestDir::new();
    directory.run_ok(&format!("grid '{}a{}'", "(".repeat(64), ")".repeat(64)));
    directory.run_ok(&format!("grid {}10", "a+".repeat(2047)));
    directory.run_ok("heatmap --points 5000");
    directory.run_ok("contour --levels 256 -o f.svg");
    directory.run_ok(&format!(
        "compare {} -o f.svg",
        (1..=16).map(|delta| format!("huber:{delta}")).join(" ")
    ));
}

#[test]
fn dense_contours_are_rejected_in_every_plot_kind() {
    for kind in ["contour", "surface", "compare mae"] {
        for flags in ["--range 0:1000", "--range 0:1e6", "--range 0:100 --levels 256"] {
            let args = format!("{kind} 'tanh(1e6*(a-round(a)))*p' {flags}");
            assert_rejected(&TestDir::new(), &args, "too dense");
        }
    }
}

#[test]
fn oversized_figure_file_is_rejected() {
    assert_rejected(
        &TestDir::with_file("big.toml", "#".repeat((1 << 20) + 1)),
        "build big.toml",
        "1 MB",
    );
    assert_rejected(&TestDir::new(), "build /dev/zero", "1 MB");
}

#[test]
fn gzip_expansion_is_bounded_by_the_line_length_limit() {
    let gigabyte = compress_gzip(&vec![b'1'; 1 << 22]).repeat(256);
    for prefix in ["", "actual,predicted\n", "actual,predicted\n1,\""] {
        let directory = TestDir::with_file(
            "bomb.gz",
            [compress_gzip(prefix.as_bytes()), gigabyte.clone()].concat(),
        );
        assert_rejected(&directory, "score bomb.gz", "16 MB");
    }
}

#[test]
fn gzip_expansion_is_bounded_by_the_id_length_limit() {
    let rows = compress_gzip(format!("{},1,2\n", "x".repeat(1 << 20)).as_bytes()).repeat(1000);
    let directory =
        TestDir::with_file("bomb.gz", [compress_gzip(b"id,actual,pred\n"), rows].concat());
    assert_rejected(&directory, "diagnose bomb.gz", "4,096");
}

#[test]
fn parquet_expansion_is_bounded() {
    let directory = TestDir::new().copy_from_project("tests/fixtures/tables", ".");
    assert_rejected(&directory, "score huge-value.parquet --actual-col actual", "16 MB");
    assert_rejected(&directory, "diagnose repeated-id.parquet", "4,096");
    assert_rejected(&directory, "diagnose too-many-rows.parquet", "100 million");
    assert_rejected(&directory, "score too-many-rows.parquet -m medae", "100 million");
}

#[test]
fn xlsx_expansion_is_bounded() {
    for (entry_name, fragment, limit) in [
        ("xl/worksheets/sheet1.xml", "1111", "16 MB"),
        ("xl/sharedStrings.xml", "<si><t>1</t></si>", "256 MB"),
    ] {
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        archive.start_file(entry_name, options).unwrap();
        let megabyte = fragment.repeat((1 << 20) / fragment.len());
        (0..300).for_each(|_| archive.write_all(megabyte.as_bytes()).unwrap());
        let directory = TestDir::with_file("bomb.xlsx", archive.finish().unwrap().into_inner());
        assert_rejected(&directory, "score bomb.xlsx", limit);
    }
}

#[test]
fn file_larger_than_the_memory_limit_is_scored() {
    let rows = compress_gzip("3,1\n".repeat(1 << 20).as_bytes()).repeat(20);
    let directory =
        TestDir::with_file("long.gz", [compress_gzip(b"actual,predicted\n"), rows].concat());
    let run =
        directory.run_shell(&format!("{ULIMIT_SCRIPT}; exec errsurf score long.gz -m mae --json"));
    assert_eq!(run.exit_code, Some(0), "{run:?}");
    let output: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(output["rows"], 20_971_520);
    assert_eq!(output["models"][0]["scores"]["mae"], 2.0);
}
