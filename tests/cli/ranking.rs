//! Paired differences, in `score` and `rank`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{RunOutput, TestDir, assert_close, assert_contains_all, to_numbers};

fn copy_ames() -> TestDir {
    TestDir::new().copy_from_project("assets/ames.csv", "ames.csv")
}

/// Generates `row_count` rows of an id, an actual value and two predictions.
fn generate_rows(row_count: u32) -> impl DoubleEndedIterator<Item = [f64; 4]> + Clone {
    (0..row_count).map(f64::from).map(|row| {
        [row, 50.0 + row, 50.0 + row + (row * 0.7).sin(), 51.0 + row + (row / 40.0).cos()]
    })
}

fn build_wide_csv(row_count: u32) -> String {
    format!(
        "id,actual,pred_a,pred_b\n{}",
        generate_rows(row_count).map(|row| row.iter().join(",") + "\n").join("")
    )
}

fn get_interval(output: &Value) -> [f64; 2] {
    ["low", "high"].map(|bound| output["differences"][0][bound].as_f64().unwrap())
}

#[test]
fn ames_differences_match_a_paired_t_test() {
    // Each row is its own series, so the rows are independent.
    let differences = &copy_ames().run_json("score ames.csv -m mae --series-col id")["differences"];
    assert_eq!(
        [&differences[0]["model"], &differences[0]["against"]],
        ["pred_linear", "pred_forest"]
    );
    // R's t.test(abs(a - linear), abs(a - forest), paired = TRUE, conf.level = 0.975), for two
    // comparisons.
    assert_close(&differences[0]["difference"], 376.9625, 1e-6);
    assert_close(&differences[0]["low"], -937.4751, 1e-6);
    assert_close(&differences[0]["high"], 1691.4000, 1e-6);
    assert_eq!([&differences[0]["standing"], &differences[1]["standing"]], ["level", "behind"]);
    let sentence = "pred_linear is within noise of pred_forest, and pred_tree is clearly behind";
    assert_contains_all(
        &copy_ames().run_ok("score ames.csv -m mae").stdout,
        &["18,138 ~", "17,761 *", "22,734\n", sentence],
    );
    let ranked = copy_ames().run_json("rank ames.csv -m mae --series-col id -o r.svg");
    assert_eq!(&ranked["differences"], differences);
    assert_contains_all(ranked["alt"].as_str().unwrap(), &[sentence, "+377 ± 1,310"]);
}

#[test]
fn interval_is_independent_of_file_layout_and_thread_count() {
    const ROW_COUNT: u32 = 30_000;
    let format_rows = |column: usize| {
        generate_rows(ROW_COUNT).map(move |row| format!("{},{},{}\n", row[0], row[1], row[column]))
    };
    let long_format = format_rows(2)
        .map(|row| format!("a,{row}"))
        .interleave(format_rows(3).map(|row| format!("b,{row}")))
        .join("");
    let directory = TestDir::with_file("wide.csv", build_wide_csv(ROW_COUNT))
        .add_file(
            "titled.csv",
            format!("A title\r\n\r\n{}", build_wide_csv(ROW_COUNT).replace('\n', "\r\n")),
        )
        .add_file("a.csv", format!("id,actual,pred\n{}", format_rows(2).join("")))
        .add_file("b.csv", format!("id,actual,pred\n{}", format_rows(3).rev().join("")))
        .add_file("long.csv", format!("model,id,actual,pred\n{long_format}"));
    let expected = directory.run_json("score wide.csv -m rmse");
    let single_threaded = RunOutput::capture(
        directory.build_command("score wide.csv -m rmse --json").env("RAYON_NUM_THREADS", "1"),
    );
    assert_eq!(serde_json::from_str::<Value>(&single_threaded.stdout).unwrap(), expected);
    for args in [
        "score titled.csv",
        "score a.csv b.csv",
        "score long.csv",
        "rank a.csv b.csv",
        "rank long.csv",
        "score a.csv b.csv --truth wide.csv",
    ] {
        let interval = get_interval(&directory.run_json(&format!("{args} -m rmse")));
        interval
            .into_iter()
            .zip(get_interval(&expected))
            .for_each(|(bound, expected)| assert_close(&json!(bound), expected, 1e-9));
    }
}

#[test]
fn blank_lines_do_not_change_an_interval() {
    let with_blank_lines = build_wide_csv(600).replacen('\n', "\n\n,,,\n", 7);
    let [clean, with_blank_lines] = [build_wide_csv(600), with_blank_lines]
        .map(|rows| TestDir::with_file("f.csv", rows).run_json("score f.csv -m mae"));
    assert_eq!(get_interval(&clean), get_interval(&with_blank_lines));
}

#[test]
fn missing_interval_is_reported_with_a_reason() {
    let many_models = format!(
        "actual,{}\n{}",
        (0..51).map(|index| format!("pred_{index}")).join(","),
        (0..40).map(|row| (row..row + 52).join(",") + "\n").join("")
    );
    for (rows, metric, reason) in [
        (build_wide_csv(99), "medae", "median"),
        (build_wide_csv(99), "max-error", "maximum"),
        (build_wide_csv(29), "mae", "30 rows"),
        (many_models, "mae", "over 50 models"),
    ] {
        let directory = TestDir::with_file("f.csv", rows);
        assert_eq!(
            directory.run_json(&format!("score f.csv -m {metric}"))["differences"],
            json!([])
        );
        for command in ["score", "rank"] {
            assert_contains_all(
                &directory.run_ok(&format!("{command} f.csv -m {metric}")).stdout,
                &["no interval", reason],
            );
        }
    }
}

#[test]
fn zero_weight_and_skipped_rows_add_no_sampling_error() {
    let weighted = build_wide_csv(64)
        .lines()
        .enumerate()
        .map(|(row, line)| format!("{line},{}\n", if row == 0 { "w" } else { "3" }))
        .join("");
    let directory = TestDir::with_file("plain.csv", build_wide_csv(64))
        .add_file("w.csv", weighted + "64,0,9,1,0\n")
        .add_file("skip.csv", build_wide_csv(64) + "64,0,9,1\n");
    let [low, high] =
        get_interval(&directory.run_json("score w.csv -m mape --series-col id --weight-col w"));
    let skipped = directory.run_json("score skip.csv -m mape --series-col id --skip-undefined");
    assert_close(&skipped["differences"][0]["low"], low, 1e-12);
    assert_close(
        &directory.run_json("score plain.csv -m mape --series-col id")["differences"][0]["difference"],
        low.midpoint(high),
        1e-12,
    );
}

#[test]
fn rank_rejects_unrankable_input() {
    copy_ames().assert_fails("rank ames.csv --predicted-col pred_tree", 2, &["two or more models"]);
    copy_ames().assert_fails("rank ames.csv -m a-p", 1, &["below a perfect prediction"]);
    copy_ames().assert_fails("rank", 2, &["needs a file"]);
    let disjoint_rows =
        TestDir::with_file("a.csv", "actual,pred\n1,2\n").add_file("b.csv", "actual,pred\n3,2\n");
    disjoint_rows.assert_fails("rank a.csv b.csv", 2, &["same rows", "--truth"]);
}

#[test]
fn shortened_names_keep_the_words_that_differ() {
    let model = "pred_lightgbm_tuned_with_optuna_depth8_seed";
    let site = "Regional distribution centre for the north: unit";
    let rows = generate_rows(90)
        .map(|[row, values @ ..]| format!("{site} {},{}\n", row % 3.0, values.iter().join(",")));
    let csv = format!("site,actual,{model}0,{model}1\n{}", rows.format(""));
    let directory = TestDir::with_file("f.csv", csv);
    directory.run_ok("rank f.csv -m mae --by site -o rank.svg");
    directory.run_ok(&format!("diagnose f.csv --predicted-col {model}0 --by site -o diagnose.svg"));
    for file_name in ["rank.svg", "diagnose.svg"] {
        let expected = ["…unit 0\"", "…unit 1\"", "…unit 2\""];
        assert_contains_all(&directory.read_text(file_name), &expected);
    }
    assert_contains_all(&directory.read_text("rank.svg"), &["…seed0", "…seed1\""]);
}

#[test]
fn outlier_model_runs_off_the_scale() {
    // Each model's MAE is its offset, so the differences are 1, 2 and `offset` − 1.
    let render = |offset: u32| {
        let rows =
            (0..40).map(|row| [0, 1, 2, 3, offset].map(|offset| row + offset).iter().join(","));
        let csv = format!("actual,pred_a,pred_b,pred_c,pred_d\n{}", rows.format("\n"));
        let directory = TestDir::with_file("f.csv", csv);
        let figure = directory.run_json("rank f.csv -m mae --subtitle '' -o f.svg");
        let is_disclosed = directory.read_text("f.svg").contains("off the scale");
        (to_numbers(&figure["panels"][0]["limits"])[1], is_disclosed)
    };
    let (axis_max, is_disclosed) = render(1001);
    assert!((2.0..4.0).contains(&axis_max) && is_disclosed, "{axis_max}");
    let (axis_max, is_disclosed) = render(11);
    assert!(axis_max >= 10.0 && !is_disclosed, "{axis_max}");
}
