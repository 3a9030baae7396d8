//! Each file variant scores like a clean CSV, or fails with an error that names the cause.

use itertools::Itertools;

use crate::harness::{
    HOUSES_CSV, RunOutput, TestDir, assert_close, assert_contains_all, compress_gzip,
};

/// Asserts that `args` gives the scores of `HOUSES_CSV`, with `skipped` rows skipped.
#[track_caller]
fn assert_house_scores(directory: &TestDir, args: &str, skipped: u64) {
    let output = directory.run_json(&format!("score {args} -m mae,bias"));
    let scores = &output["models"][0]["scores"];
    let actual = (scores["mae"].as_f64(), output["rows"].as_u64(), output["skipped"].as_u64());
    assert_eq!(actual, (Some(1e4), Some(3), Some(skipped)), "{args}: {output}");
    assert_close(&scores["bias"], 1e4 / 3.0, 1e-12);
}

#[track_caller]
fn assert_parses_as_houses(contents: impl AsRef<[u8]>, skipped: u64) {
    println!("{}", contents.as_ref().escape_ascii());
    assert_house_scores(&TestDir::with_file("rows.csv", contents), "rows.csv", skipped);
}

fn get_house_rows() -> &'static str {
    HOUSES_CSV.split_once('\n').unwrap().1
}

#[test]
fn delimiters_line_endings_and_encodings_are_detected() {
    for (delimiter, line_ending) in
        itertools::iproduct!([",", ";", "\t", "|", ", "], ["\n", "\r\n", "\r"])
    {
        assert_parses_as_houses(HOUSES_CSV.replace(',', delimiter).replace('\n', line_ending), 0);
    }
    assert_parses_as_houses(HOUSES_CSV.trim_end(), 0);
    assert_parses_as_houses(format!("sep=;\n{}", HOUSES_CSV.replace(',', ";")), 0);
    let with_bom = format!("\u{feff}{HOUSES_CSV}");
    assert_parses_as_houses(&with_bom, 0);
    assert_parses_as_houses(with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect_vec(), 0);
    assert_parses_as_houses(with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect_vec(), 0);
    assert_parses_as_houses(
        b"caf\xe9,actual,pred\n\xff,200000,210000\nb,150000,140000\n\xe9,300000,310000\n",
        0,
    );
}

#[test]
fn locale_and_currency_number_formats_are_parsed() {
    for contents in [
        "actual,pred\n2e+05,2.1E5\n\"150000\",\"140000.0\"\n+300000, 310000 \n",
        "actual,pred\n\"$200,000\",\"$210,000.00\"\n\"150,000\",£140000\n300000 USD,310000\n",
        "actual,pred\n\"200,000\",\"210,000\"\n\"150,000\",\"140,000\"\n\"300,000\",\"310,000\"\n",
        "actual;pred\n200.000;210.000\n150.000;140.000\n300.000 €;310.000,00 €\n",
        "actual;pred\n200 000,0;210\u{a0}000\n150'000;140\u{202f}000\n3,0e5;310000\n",
        "actual\tpred\n(210,000.00)\t-200000\n−140000\t150000-\n-$310,000\t-300000\n",
    ] {
        assert_parses_as_houses(contents, 0);
    }
}

#[test]
fn titles_comments_units_and_blank_rows_are_ignored() {
    let rows = get_house_rows();
    assert_parses_as_houses(format!("Validation, March 2024\n\n# seed=1\n{HOUSES_CSV}"), 0);
    assert_parses_as_houses(format!("Actual and predicted prices,\n,\n{HOUSES_CSV}"), 0);
    assert_parses_as_houses(format!("actual,predicted\nUSD,USD\n{rows}"), 0);
    assert_parses_as_houses(format!("# actual,predicted\n{rows}"), 0);
    assert_parses_as_houses(HOUSES_CSV.replace('\n', "\n\n,\n"), 0);
}

#[test]
fn r_row_names_are_accepted_with_or_without_a_header_cell() {
    let rows = get_house_rows()
        .lines()
        .zip(["7", "3", "12"])
        .map(|(row, name)| format!("\"{name}\",{row}\n"));
    let rows: String = rows.collect();
    assert_parses_as_houses(format!("\"\",\"actual\",\"predicted\"\n{rows}"), 0);
    assert_parses_as_houses(format!("\"actual\",\"predicted\"\n{rows}"), 0);
    assert_parses_as_houses(format!("\"actual\",\"predicted\"\n{rows}").replace(',', " "), 0);
}

#[test]
fn totals_and_missing_values_are_skipped_and_counted() {
    let named = HOUSES_CSV.lines().map(|row| format!("name,{row}\n")).join("");
    assert_parses_as_houses(format!("{named}Total,650000,660000\n\n"), 1);
    assert_parses_as_houses(format!("{HOUSES_CSV}5,\nNA,5\n5,NaN\n#N/A,5\n5\n"), 5);
}

#[test]
fn gzip_stdin_parquet_and_xlsx_are_read() {
    assert_parses_as_houses(compress_gzip(HOUSES_CSV.as_bytes()), 0);
    let piped = RunOutput::capture(
        TestDir::new()
            .build_command("score - -m mae")
            .write_stdin(compress_gzip(HOUSES_CSV.as_bytes())),
    );
    assert_contains_all(&piped.stdout, &["10,000", "3 rows"]);

    let directory = TestDir::new().copy_from_project("tests/fixtures/tables", ".");
    for codec in ["snappy", "zstd", "gzip", "lz4", "brotli"] {
        assert_house_scores(&directory, &format!("{codec}.parquet"), 0);
    }
    assert_house_scores(&directory, "types-and-a-null.parquet", 1);
    assert_house_scores(&directory, "total-among-numbers.parquet", 1);
    assert_house_scores(&directory, "parts", 0);
    assert_house_scores(&directory, "report.xlsx", 1);
    assert_house_scores(&directory, "two-sheets.xlsx --sheet houses", 0);
    let small = directory.run_json("score two-sheets.xlsx --sheet 1");
    assert_close(&small["models"][0]["scores"]["mae"], 0.002, 1e-9);
    directory.assert_fails("score two-sheets.xlsx", 2, &["`Small`, `Houses`", "--sheet"]);
}

#[test]
fn truncated_file_is_an_error() {
    let directory = TestDir::new()
        .copy_from_project("tests/fixtures/tables", ".")
        .add_file("f.gz", compress_gzip(HOUSES_CSV.as_bytes()));
    for name in ["f.gz", "snappy.parquet", "report.xlsx"] {
        let contents = directory.read(name);
        for length in [contents.len() / 2, contents.len() - 5] {
            TestDir::with_file(name, &contents[..length]).assert_fails(
                &format!("score {name}"),
                1,
                &[name],
            );
        }
    }
}

#[test]
fn columns_are_detected_by_conventional_names() {
    let actual = [
        "actual",
        "act",
        "Y",
        "y_true",
        "y_test",
        "val_y",
        "Observed",
        "targets",
        "Actual Price",
        "ACTUALS",
    ];
    let predicted = [
        "pred",
        "Predictions",
        ".pred",
        "yhat",
        "y_hat",
        "y_pred",
        "val_predictions",
        "fitted",
        "Forecast (USD)",
        "pred_xgb",
    ];
    for (actual, predicted) in actual.into_iter().zip_eq(predicted) {
        let swapped = get_house_rows().lines().map(|row| row.rsplit(',').join(",")).join("\n");
        assert_parses_as_houses(format!("{predicted},{actual}\n{swapped}"), 0);
    }
    assert_parses_as_houses(
        format!(
            "yhat_lower,y,yhat\n{}",
            get_house_rows().lines().map(|row| format!("1,{row}\n")).join("")
        ),
        0,
    );
}

#[test]
fn ambiguous_columns_are_rejected_and_flags_suggested_only_with_evidence() {
    let rows = get_house_rows()
        .lines()
        .enumerate()
        .map(|(index, row)| format!("{index},{row}\n"))
        .join("");
    let directory = TestDir::with_file("rows.csv", format!("Unnamed: 0,sale price,model\n{rows}"));
    let run = directory.run("score rows.csv");
    run.assert_error(2, &["`sale price`, `model`", "--actual-col NAME --predicted-col NAME"]);
    assert_house_scores(&directory, "rows.csv --actual-col 'sale price' --predicted-col model", 0);
    let rows = (1..=9).map(|row| format!("{},{},{}\n", row % 3, row * row, row * row + 2)).join("");
    let correlated = TestDir::with_file("d.csv", format!("rooms,rent,pred\n{rows}"));
    correlated.assert_fails("score d.csv", 2, &["--actual-col rent --predicted-col pred"]);
    directory.assert_fails(
        "score rows.csv --actual-col model --predicted-col sale_price",
        2,
        &["`sale price`"],
    );
    TestDir::with_file("rows.csv", get_house_rows()).assert_fails(
        "score rows.csv",
        2,
        &["`#1`, `#2`", "--actual-col"],
    );
}

#[test]
fn decimal_separator_is_inferred_from_any_cell_or_required() {
    let score_max_error = |contents: &str, flags: &str| {
        let output =
            TestDir::with_file("f", contents).run_json(&format!("score f -m max-error {flags}"));
        output["models"][0]["scores"]["max-error"].as_f64().unwrap()
    };
    assert_eq!(score_max_error("actual,pred\n1.250,0\n", ""), 1.25);
    assert_eq!(score_max_error("actual;pred\n1.250;0\n", "--decimal comma"), 1250.0);
    let ambiguous_prefix = format!("actual;pred\n1.250;0\n{}", "1;1\n".repeat(200_000));
    assert_eq!(score_max_error(&format!("{ambiguous_prefix}0,5;1\n"), ""), 1250.0);
    assert_eq!(score_max_error(&format!("{ambiguous_prefix}0.5;1\n"), ""), 1.25);
    for contents in [ambiguous_prefix.clone(), format!("{ambiguous_prefix}0,5;0.5\n")] {
        TestDir::with_file("f", contents).assert_fails("score f", 1, &["--decimal"]);
    }
}

#[test]
fn malformed_input_error_names_the_line() {
    for (contents, substrings) in [
        (format!("{HOUSES_CSV}5,five\n"), &["line 5", "`predicted`", "`five`"][..]),
        (format!("{HOUSES_CSV}5,Inf\n"), &["line 5", "`Inf`"]),
        (format!("{HOUSES_CSV}5,\"6\n7,8\n"), &["line 5", "quote"]),
        (format!("{HOUSES_CSV}5,6,7\n"), &["line 5", "more fields"]),
        ("id,actual,pred\n\"a,1,2\nb,3,4\n\"c\",5,6\n".to_owned(), &["line 2", "quote"]),
        ("actual,predicted\n".to_owned(), &["no rows"]),
        ("actual,pred\n1,\n".to_owned(), &["no row is complete", "`actual` or `pred`"]),
        (String::new(), &["empty"]),
    ] {
        TestDir::with_file("rows.csv", contents).assert_fails("score rows.csv", 1, substrings);
    }
    TestDir::new().assert_fails("score absent.csv", 1, &["absent.csv"]);
}

#[test]
fn quoted_line_breaks_parse_at_any_thread_count() {
    let rows = (0..100_000).map(|row| format!("\"a \"\"note\"\"\n9,9,{row}\",{row},{}\n", row + 2));
    let contents = format!("note,actual,pred\n{}", rows.collect::<String>());
    let directory =
        TestDir::with_file("good.csv", &contents).add_file("bad.csv", format!("{contents}x,y,z\n"));
    for thread_count in ["1", "2", "8"] {
        let run = |args| {
            RunOutput::capture(directory.build_command(args).env("RAYON_NUM_THREADS", thread_count))
        };
        let stdout = run("score good.csv -m max-error --json").stdout;
        let output: serde_json::Value = serde_json::from_str(&stdout).unwrap();
        assert_eq!(output["rows"], 100_000);
        assert_eq!(output["models"][0]["scores"]["max-error"], 2.0);
        run("score bad.csv").assert_error(1, &["line 200002"]);
    }
}
