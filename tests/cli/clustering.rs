//! Intervals on panels and on autocorrelated rows, and rankings of models that abstain.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{RunOutput, TestDir, assert_close, assert_contains_all};

const PANEL: &str = include_str!("../fixtures/cases/panel_by_series.csv");
const ABSTAIN: &str = include_str!("../fixtures/cases/abstain.csv");

fn get_margin(output: &Value) -> f64 {
    let [low, high] = ["low", "high"].map(|key| output["differences"][0][key].as_f64().unwrap());
    (high - low) / 2.0
}

/// Returns the data rows of `csv` in a pseudorandom order, after its header.
fn shuffle_rows(csv: &str) -> String {
    let (header, rows) = csv.split_once('\n').unwrap();
    let rows = rows.lines().zip(0u32..).sorted_by_key(|(_, row)| row.wrapping_mul(0x9e37_79b9));
    format!("{header}\n{}\n", rows.map(|(line, _)| line).join("\n"))
}

/// Returns the fields at `columns` of each data row of `csv`, after `prefix`.
fn select_fields(csv: &str, prefix: &str, columns: &[usize]) -> String {
    let select = |line: &str| {
        let fields = line.split(',').collect_vec();
        format!("{prefix}{}\n", columns.iter().map(|column| fields[*column]).join(","))
    };
    csv.lines().skip(1).map(select).collect()
}

#[test]
fn interval_by_series_is_a_t_test_on_the_series_means() {
    let output = TestDir::with_file("f.csv", PANEL).run_json("score f.csv -m mae --time-col ''");
    assert_eq!(output["clustered_by"], json!(["unique_id"]));
    // SciPy's sem(means) * t.isf(0.025, 49).
    assert_close(&json!(get_margin(&output)), 0.7247457, 1e-6);
}

#[test]
fn panel_interval_is_independent_of_row_order_and_file_layout() {
    let shuffled = shuffle_rows(PANEL);
    let long_rows = [("a,", PANEL, 3), ("b,", &shuffled, 4)]
        .map(|(model, csv, column)| select_fields(csv, model, &[0, 1, 2, column]));
    let build_file = |header: &str, csv: &str, columns: &[usize]| {
        format!("{header}\n{}", select_fields(csv, "", columns))
    };
    let directory = TestDir::with_file("sorted.csv", PANEL)
        .add_file("shuffled.csv", &shuffled)
        .add_file("long.csv", format!("model,unique_id,ds,y,pred\n{}", long_rows.concat()))
        .add_file("a.csv", build_file("unique_id,ds,y,pred", PANEL, &[0, 1, 2, 3]))
        .add_file("b.csv", build_file("unique_id,ds,y,pred", &shuffled, &[0, 1, 2, 4]))
        .add_file("truth.csv", build_file("unique_id,ds,y", &shuffled, &[0, 1, 2]));
    let expected = get_margin(&directory.run_json("score sorted.csv -m mae"));
    for args in [
        "score shuffled.csv",
        "score shuffled.csv --by ds",
        "rank shuffled.csv",
        "score long.csv",
        "rank long.csv",
        "score a.csv b.csv",
        "rank b.csv a.csv",
        "score a.csv b.csv --truth truth.csv --id-col unique_id,ds",
    ] {
        let output = directory.run_json(&format!("{args} -m mae"));
        assert_eq!(output["clustered_by"], json!(["unique_id", "ds"]), "{args}");
        assert_eq!(output["differences"][0]["standing"], "level", "{args}");
        assert_close(&json!(get_margin(&output)), expected, 1e-9);
    }
    let [sorted, shuffled] = ["sorted", "shuffled"]
        .map(|name| directory.run_json(&format!("rank {name}.csv -m mae --by ds")));
    let [sorted, shuffled] = [sorted, shuffled].map(|output| get_margin(&output["groups"][3]));
    assert_close(&json!(sorted), shuffled, 1e-9);
    let text = directory.run_ok("score sorted.csv -m mae").stdout;
    assert_contains_all(&text, &["Intervals are clustered by `unique_id` and `ds`."]);
}

#[test]
fn series_and_time_are_found_only_by_clear_names() {
    for (names, flags, expected) in [
        ("Store,Date", "", json!(["Store", "Date"])),
        ("item_id,week", "", json!(["item_id", "week"])),
        ("series_id,x", "", json!(["series_id"])),
        ("x,timestamp", "", json!(["timestamp"])),
        ("store,x", "", json!([])),
        ("x,month", "", json!([])),
        ("x,z", "--series-col x --time-col z", json!(["x", "z"])),
        ("x,day", "--series-col x", json!(["x", "day"])),
        ("unique_id,ds", "--series-col '' --time-col ''", json!([])),
    ] {
        let directory = TestDir::with_file("f.csv", PANEL.replacen("unique_id,ds", names, 1));
        let output = directory.run_json(&format!("score f.csv -m mae {flags}"));
        assert_eq!(output["clustered_by"], expected, "{names}");
    }
    let directory = TestDir::with_file("f.csv", PANEL.replacen("unique_id", "x", 1));
    assert_contains_all(&directory.run_ok("score f.csv -m mae").stdout, &["--series-col"]);
    directory.assert_fails("score f.csv --time-col when", 2, &["--time-col", "when"]);
}

#[test]
fn one_series_is_ordered_by_time() {
    let values = include_str!("../fixtures/cases/overlapping_horizon.csv").lines().skip(1);
    let values = values.take(336).collect_vec();
    let build_csv = |name: &str, format_time: &dyn Fn(usize) -> String| {
        let rows = values.iter().zip(0..).map(|(row, time)| format!("{},{row}", format_time(time)));
        format!("{name},actual,pred_one,pred_two\n{}\n", rows.format("\n"))
    };
    let score = |csv: String| TestDir::with_file("f.csv", csv).run_json("score f.csv -m mae");
    let expected = get_margin(&score(build_csv("note", &|_| "x".to_owned())));
    let months =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "July", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let formats: [&dyn Fn(usize) -> String; 10] = [
        &|time| (time as f64 / 2.0 - 20.0).to_string(),
        &|time| format!("d_{time}"),
        &|time| format!("2024-{:02}-{:02}", time / 28 + 1, time % 28 + 1),
        &|time| format!("{}/{}/2024", time / 28 + 1, time % 28 + 1),
        &|time| format!("{}.{}.2024", time % 28 + 1, time / 28 + 1),
        &|time| format!("{} {} 2024", time % 28 + 1, months[time / 28]),
        &|time| format!("{} {}", months[time % 12], 1990 + time / 12),
        &|time| format!("Q{} {}", time % 4 + 1, 1900 + time / 4),
        &|time| format!("2024-01-{:02}T{:02}:00:00Z", time / 24 + 1, time % 24),
        &|time| {
            let (hour, half) = ((time + 11) % 12 + 1, ["AM", "PM"][time / 12 % 2]);
            format!("1/{}/2024 {hour}:00 {half}", time / 24 + 1)
        },
    ];
    for format_time in formats {
        let output = score(shuffle_rows(&build_csv("date", format_time)));
        assert_eq!(output["clustered_by"], json!(["date"]));
        assert!((get_margin(&output) / expected - 1.0).abs() < 1e-9, "{}", format_time(0));
    }
}

#[test]
fn merged_clusters_are_independent_of_row_order_and_thread_count() {
    // There are more series and times than clusters, and more rows than one parallel task takes.
    let errors = (0..70_000).map(|row| (row % 5000, row / 7, f64::from(row % 5000).powi(2).sin()));
    let rows =
        errors.map(|(series, time, error)| format!("{series},{time},0,{:.3},2", 2.0 + error));
    let csv = format!("unique_id,ds,y,pred_a,pred_b\n{}\n", rows.format("\n"));
    let directory = TestDir::with_file("f.csv", &csv).add_file("shuffled.csv", shuffle_rows(&csv));
    let expected = directory.run_json("score f.csv -m mae");
    let single_threaded = RunOutput::capture(
        directory.build_command("score f.csv -m mae --json").env("RAYON_NUM_THREADS", "1"),
    );
    assert_eq!(serde_json::from_str::<Value>(&single_threaded.stdout).unwrap(), expected);
    let shuffled = directory.run_json("rank shuffled.csv -m mae");
    assert_close(&json!(get_margin(&shuffled)), get_margin(&expected), 1e-9);
    // The sine of a uniform angle has a variance of 1/2, and there are 5,000 series.
    let ratio = get_margin(&expected) / (1.96 * (0.5f64 / 5000.0).sqrt());
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

#[test]
fn too_few_independent_batches_give_no_verdict() {
    let rows = (0..256).map(|row| format!("0,1,{},{}\n", 1.0 + f64::from(row) / 50.0, 3 + row % 2));
    let csv = format!("actual,pred_a,pred_drift,pred_c\n{}", rows.format(""));
    let directory = TestDir::with_file("f.csv", csv);
    assert_eq!(directory.run_json("score f.csv -m mae")["differences"][0]["model"], "pred_c");
    for command in ["score", "rank"] {
        assert_contains_all(
            &directory.run_ok(&format!("{command} f.csv -m mae")).stdout,
            &["pred_c is clearly behind", "no interval for pred_drift under mae", "too few indep"],
        );
    }
}

#[test]
fn abstaining_model_is_named_and_none_is_best() {
    let build_file = |header: &str, columns: &[usize]| {
        format!("{header}\n{}", select_fields(ABSTAIN, "", columns))
    };
    let abstainer = build_file("id,actual,pred", &[0, 1, 2]);
    let predicted_rows = abstainer.lines().filter(|line| !line.ends_with(',')).join("\n");
    let directory = TestDir::with_file("f.csv", ABSTAIN)
        .add_file("pred_abstain.csv", &abstainer)
        .add_file("pred_abstain.txt", predicted_rows)
        .add_file("b.csv", build_file("id,actual,pred", &[0, 1, 3]))
        .add_file("truth.csv", build_file("id,actual", &[0, 1]));
    let expected = ["117 of the 400 rows", "`pred_abstain` (117 rows)"];
    for files in ["f.csv", "pred_abstain.csv b.csv", "pred_abstain.txt b.csv --truth truth.csv"] {
        let output = directory.run_json(&format!("score {files} -m mae"));
        assert_eq!([&output["best"]["mae"], &output["differences"]], [&json!([]); 2], "{files}");
        assert_contains_all(&output["notes"].to_string(), &expected);
        directory.assert_fails(&format!("rank {files} -m mae"), 1, &expected);
    }
}

#[test]
fn only_abstentions_on_over_five_percent_of_the_rows_prevent_a_ranking() {
    for (incomplete_row, count, expected) in [
        ("1,,3\n", 5, json!(["pred_a"])),
        ("1,,3\n", 6, json!([])),
        ("1,,\n", 50, json!(["pred_a"])),
        (",,3\n", 50, json!(["pred_a"])),
    ] {
        let rows = incomplete_row.repeat(count) + &"1,2,3\n".repeat(100 - count);
        let directory = TestDir::with_file("f.csv", format!("actual,pred_a,pred_b\n1,2,3\n{rows}"));
        assert_eq!(directory.run_json("score f.csv -m mae")["best"]["mae"], expected);
    }
}
