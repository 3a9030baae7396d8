//! Edge cases of scores and their descriptions, checked against closed forms.

use serde_json::json;

use crate::harness::{TestDir, assert_close, assert_contains_all, assert_null_at};

#[test]
fn wape_loss_depends_on_the_residual_and_the_mean_actual() {
    let directory = TestDir::with_file("f.csv", "actual,pred\n2,1\n98,98\n");
    let args = "explain wape --actual 2 --predicted 1 --at 100";
    assert_eq!(directory.run_json(args)["equal"][1]["under"], 99.0);
    assert_contains_all(&directory.run_ok(args).stdout, &["mean |actual|, taken here as 2."]);

    let grid = directory.run_ok("grid wape --actual 2:6:4 --predicted 1:2:1");
    assert_eq!(grid.stdout, "actual,predicted,wape\n2,1,0.25\n6,1,1.25\n2,2,0\n6,2,1\n");
    assert_contains_all(&grid.stderr, &["taken here as 4."]);

    let without_data = directory.run_json("contour wape -o f.svg");
    assert_eq!(without_data["panels"][0]["lines"]["shape"], "parallel");
    assert_contains_all(&directory.read_text("f.svg"), &["mean|a| = 7.5"]);
    assert_close(
        &directory.run_json("diagnose f.csv -m wape")["worst"][0]["error"],
        1.0 / 50.0,
        1e-15,
    );
    assert_contains_all(
        &directory.run_json("heatmap wape --data f.csv --mark 2,1")["alt"].to_string(),
        &["costs 2%"],
    );
}

#[test]
fn best_constant_avoids_poles_and_finds_narrow_steps() {
    let directory = TestDir::with_file("three.csv", "actual,pred\n1,2\n100,90\n101.9,110\n")
        .copy_from_project("assets/ames.csv", "ames.csv");
    let find_best_constant = |args: &str| {
        directory.run_json(&format!("diagnose {args} -o f.svg"))["best_constant"].clone()
    };
    let ames = find_best_constant("ames.csv -m 'abs(a-p)/p' --predicted-col pred_forest");
    assert_close(&ames["value"], 183_000.0, 0.005);
    assert_close(&ames["score"], 0.327, 0.002);
    assert_close(&find_best_constant("three.csv -m 'abs(a-p)>1'")["score"], 1.0 / 3.0, 1e-15);
    // Σa²/p + 3p has its minimum at the root mean square of the actual values.
    let root_mean_square = ((1.0 + 1e4 + 101.9f64.powi(2)) / 3.0).sqrt();
    assert_close(&find_best_constant("three.csv -m '(a-p)^2/p'")["value"], root_mean_square, 1e-7);
    let unbounded = directory.run_json("diagnose three.csv -m 'abs(a-p)/(p-50)' -o f.svg");
    assert_null_at(&unbounded, "/best_constant");
}

#[test]
fn explain_reports_only_valid_rewards_and_equal_error_predictions() {
    let run_explain = |formula: &str| {
        TestDir::new().run_json(&format!("explain '{formula}' --actual 10 --predicted 8"))
    };
    assert_contains_all(&run_explain("abs(a-p)/p")["rewards"].to_string(), &["a high forecast"]);
    assert_eq!(run_explain("7*pmax(a-p,0)+pmax(p-a,0)")["rewards"], "the 0.875 quantile");
    assert_eq!(run_explain("a!=p")["rewards"], "the most likely value");
    assert_null_at(&run_explain("3"), "/rewards");
    assert_eq!(run_explain("abs(a-p)>1")["equal"][0]["over"], 12.0);
    assert_contains_all(
        &TestDir::new().run_ok("explain smape --actual 0 --predicted 3").stdout,
        &["predicting −3 costs"],
    );
}

#[test]
fn composite_formula_is_computed_from_component_scores() {
    let directory = TestDir::with_file("f.csv", "actual,predicted\n10,12\n10,8\n20,21\n20,19\n");
    for (formula, expected) in [
        ("mae + abs(bias)", 1.5),
        ("rmse - mae", 2.5f64.sqrt() - 1.5),
        ("1 - r2", 0.1),
        ("100*mean(abs(a-p)/a)", 12.5),
        ("mae + abs(p-a)", 3.0),
    ] {
        assert_close(
            &directory.run_json(&format!("score f.csv -m '{formula}'"))["models"][0]["scores"]
                [formula],
            expected,
            1e-14,
        );
    }
    let diagnosis = directory.run_json("diagnose f.csv -m 'mae + abs(bias)' -o f.svg");
    assert_eq!([&diagnosis["score"], &diagnosis["best_constant"]["value"]], [1.5, 15.0]);
    assert_null_at(&diagnosis, "/bins/0/share");
}

#[test]
fn formula_that_scores_below_a_perfect_prediction_has_no_best_model() {
    let directory =
        TestDir::with_file("f.csv", "actual,pred_a,pred_b\n10,11,5\n20,22,10\n40,44,20\n");
    for formula in ["(p-a)/a", "p/a"] {
        let output = directory.run_json(&format!("score f.csv -m '{formula}'"));
        assert_eq!(output["best"][formula], json!([]), "{formula}");
        assert_contains_all(&output["notes"].to_string(), &["below a perfect prediction"]);
    }
    for formula in ["abs(a-p)/p", "p - a*log(p)", "abs(bias)"] {
        assert_eq!(
            directory.run_json(&format!("score f.csv -m '{formula}'"))["best"][formula],
            json!(["pred_a"])
        );
    }
}

#[test]
fn skip_undefined_never_ranks_the_model_with_undefined_rows_best() {
    let directory = TestDir::with_file("a.csv", "actual,pred\n1,2\n10,30\n")
        .add_file("b.csv", "actual,pred\n1,2.5\n10,-3\n")
        .add_file("zero.csv", "actual,pred_a,pred_b\n0,1,1\n4,5,6\n")
        .add_file("unpaired.csv", "actual,pred\n0,1\n5,5\n");
    let output = directory.run_json("score a.csv b.csv -m rmsle --skip-undefined");
    assert_close(&output["models"][0]["scores"]["rmsle"], 1.5f64.ln(), 1e-14);
    assert_eq!(output["best"]["rmsle"], json!([]));
    assert_contains_all(
        &output["notes"].to_string(),
        &["leaving out 1 row", "`b` made 1 row undefined"],
    );

    let find_best_models = |files: &str| {
        directory.run_json(&format!("score {files} -m mape --skip-undefined"))["best"]["mape"]
            .clone()
    };
    assert_eq!(
        [find_best_models("zero.csv"), find_best_models("a.csv unpaired.csv")],
        [json!(["pred_a"]), json!([])]
    );
    directory
        .run("score zero.csv -m mape")
        .assert_error(1, &["wape is defined on these rows, or --skip"]);
    directory.run("score unpaired.csv -m log-rmse").assert_error(1, &["rmsle is defined"]);
    directory.run("score b.csv -m log-rmse").assert_error(1, &["rmse is defined"]);
}

#[test]
fn figure_reports_skipped_row_counts() {
    let directory = TestDir::with_file("f.csv", "actual,pred\n0,1\n0,2\n4,5\n6,5\nNA,1\n");
    for args in
        ["contour mape --data f.csv", "diagnose f.csv -m mape", "compare mae mape --data f.csv"]
    {
        let output =
            directory.run_json(&format!("{args} --skip-undefined --subtitle Mine -o f.svg"));
        assert_contains_all(
            &output["alt"].to_string(),
            &["1 row skipped", "2 rows where MAPE is undefined"],
        );
        assert_contains_all(&directory.read_text("f.svg"), &["aria-label=\"Not shown: 1 row"]);
    }
}

#[test]
fn diagnose_defaults_to_rmse() {
    let directory = TestDir::with_file("f.csv", "actual,pred\n-5,-2\n3,7\n")
        .add_file("positive.csv", "actual,pred\n5,2\n3,7\n");
    for file_name in ["f.csv", "positive.csv"] {
        let run = directory.run_ok(&format!("diagnose {file_name}"));
        assert_contains_all(&run.stdout, &["rmse 3.536"]);
        assert_contains_all(&run.stderr, &["Wrote rmse-diagnose.png"]);
    }
    directory.assert_fails("diagnose f.csv -m rmsle", 1, &["undefined"]);
}

#[test]
fn max_error_worst_row_ignores_weight_magnitude() {
    let rows =
        format!("id,actual,pred,w\nbig,0,100,0.001\nout,0,900,0\n{}", "r,5,6,1\n".repeat(10));
    let output =
        TestDir::with_file("f.csv", rows).run_json("diagnose f.csv -m max-error --weight-col w");
    assert_eq!((&output["score"], &output["worst"][0]["id"]), (&json!(100.0), &json!("big")));
}

#[test]
fn control_and_bidi_characters_are_never_written_unescaped() {
    let name = "x\u{1b}[31m\u{9b}\u{202e}\u{7f}y";
    let is_sanitized = |text: &str| !text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{7f}']);
    let escaped = "x\\u001b[31m\\u009b\\u202e\\u007fy";
    let figure =
        format!("[[figure]]\nkind='contour'\ntitle=\"{escaped}\"\noutput=\"{escaped}.svg\"");
    let directory =
        TestDir::with_file("f.csv", format!("id,actual,pred_{name}\n{name},1,9\nb,2,2\n"))
            .add_file("f.toml", figure);
    for (args, exit_code) in [
        ("score f.csv", 0),
        ("diagnose f.csv", 0),
        ("build f.toml --markdown f.md", 0),
        (&format!("score '{name}'"), 1),
        (&format!("'{name}'"), 2),
    ] {
        for flag in ["", "--json"] {
            let run = directory.run(&format!("{args} {flag}"));
            assert_eq!(run.exit_code, Some(exit_code), "{run:?}");
            assert!(is_sanitized(&run.stdout) && is_sanitized(&run.stderr), "{run:?}");
        }
    }
    assert_eq!(directory.run_json("score f.csv")["models"][0]["name"], format!("pred_{name}"));
    let markdown = directory.read_text("f.md");
    assert!(is_sanitized(&markdown));
    #[cfg(unix)]
    {
        let rerun_directory = TestDir::new();
        rerun_directory
            .run_shell(markdown.lines().find(|line| line.starts_with("errsurf ")).unwrap());
        assert_eq!(
            rerun_directory.read(&format!("{name}.svg")),
            directory.read(&format!("{name}.svg"))
        );
    }
}
