//! Output files are replaced atomically, and unrelated files are never overwritten.

use crate::harness::{HOUSES_CSV, TestDir, assert_contains_all};

#[test]
fn write_failure_preserves_all_existing_files() {
    // `ulimit -f` fails a write as a full disk does. Only the PNG exceeds the limit.
    let directory = TestDir::with_file("f.svg", "old").add_file("f.png", "old");
    let run =
        directory.run_shell("trap '' XFSZ; ulimit -f 150; exec errsurf contour -o f.svg -o f.png");
    run.assert_error(1, &["cannot write f.png"]);
    assert_eq!([directory.read_text("f.svg"), directory.read_text("f.png")], ["old", "old"]);
    assert_eq!(directory.list_files(), ["f.png", "f.svg"]);
}

#[test]
fn termination_during_a_write_preserves_the_existing_file() {
    // Exceeding the limit raises SIGXFSZ, which terminates the process during its write.
    let directory = TestDir::with_file("f.csv", "old");
    let run =
        directory.run_shell("ulimit -c 0; ulimit -f 150; exec errsurf grid --points 500 -o f.csv");
    assert_eq!((run.exit_code, directory.read_text("f.csv").as_str()), (None, "old"));
}

#[test]
fn read_only_directory_or_file_is_not_modified() {
    let directory = TestDir::with_file("kept/f.png", "old").add_file("f.png", "old");
    directory.run_shell("chmod 555 kept; chmod 444 f.png");
    // Root bypasses file permissions, so it drops CAP_DAC_OVERRIDE.
    let wrapper = "$([ $(id -u) != 0 ] || echo setpriv --bounding-set -dac_override)";
    for file in ["kept/f.png", "f.png"] {
        directory
            .run_shell(&format!("exec {wrapper} errsurf contour -o {file}"))
            .assert_error(1, &[file]);
        assert_eq!(directory.read_text(file), "old");
    }
    directory.run_shell("chmod 755 kept");
}

#[test]
fn input_file_is_never_overwritten() {
    let directory = TestDir::with_file("rows.svg", HOUSES_CSV);
    directory.run_shell("ln -s rows.svg link.svg");
    for output in ["rows.svg", "link.svg", "new/../rows.svg"] {
        directory.assert_fails(
            &format!("contour --data rows.svg -o {output}"),
            2,
            &["never overwritten"],
        );
    }
    assert_eq!(directory.read_text("rows.svg"), HOUSES_CSV);
}

#[test]
fn output_creates_directories_and_follows_symlinks_and_devices() {
    let directory = TestDir::with_file("real.svg", "old");
    let run = directory.run_shell(
        "ln -s real.svg link.svg; errsurf contour -o link.svg -o new/deep/f.svg
         errsurf contour -o /dev/stdout --format svg",
    );
    assert!(directory.path("link.svg").is_symlink());
    assert_contains_all(&run.stdout, &["</svg>"]);
    assert_eq!(
        [directory.read_text("real.svg"), directory.read_text("new/deep/f.svg")],
        [&*run.stdout; 2]
    );
}

#[test]
fn broken_pipe_exits_successfully_and_silently() {
    let run = TestDir::new().run_shell("(errsurf grid --points 1000; echo $? >&2) | head -n 1");
    assert_eq!((&*run.stdout, &*run.stderr), ("actual,predicted,rmsle\n", "0\n"));
}

#[test]
fn file_of_another_format_is_never_overwritten() {
    let figure = "[[figure]]\nkind = 'contour'\nformat = 'svg'\noutput = '../Makefile'\n";
    let directory = TestDir::with_file("post/f.toml", figure)
        .add_file("Makefile", "all:\n")
        .copy_from_project("tests/fixtures/tables/parts", "parts");
    directory.run_shell("ln -s parts/part-0.parquet link.png");
    let original = directory.read("parts/part-0.parquet");
    for args in [
        "build post/f.toml",
        "build post/f.toml --out-dir new --markdown Makefile",
        "contour --data parts -o link.png",
        "grid -o Makefile",
    ] {
        directory.assert_fails(args, 2, &["never overwritten"]);
    }
    assert_eq!(
        (directory.read_text("Makefile"), directory.read("link.png")),
        ("all:\n".to_owned(), original)
    );
}

#[test]
fn empty_or_same_format_file_is_overwritten_regardless_of_name() {
    for format in ["png", "svg", "pdf", "html"] {
        let directory = TestDir::with_file("figure", "");
        let [first, second] = ["mae", "mse"].map(|metric| {
            directory.run_ok(&format!("contour {metric} --size 300 --format {format} -o figure"));
            directory.read("figure")
        });
        assert!(!first.is_empty() && first != second);
        let other_format = if format == "png" { "svg" } else { "png" };
        directory.assert_fails(
            &format!("contour --format {other_format} -o figure"),
            2,
            &["never overwritten"],
        );
    }
}

#[test]
fn sigint_leaves_no_temporary_files() {
    use std::os::unix::process::ExitStatusExt;

    let directory = TestDir::new();
    let mut child = std::process::Command::new(crate::harness::BINARY_PATH)
        .args("grid mae mse mape rmsle --points 5000 -o g.csv".split(' '))
        .current_dir(directory.path(""))
        .spawn()
        .unwrap();
    while directory.list_files().is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    directory.run_shell(&format!("kill -INT {}", child.id()));
    assert_eq!((child.wait().unwrap().signal(), directory.list_files()), (Some(2), Vec::new()));
}
