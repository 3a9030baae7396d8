//! Which column holds the actual values, which are models, and which rows are the same cases.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::ambiguous_input::{copy_case_fixtures, get_model_scores, run_score, score_csv};
use crate::harness::{TestDir, assert_contains_all};

fn get_model_names(output: &Value) -> Vec<&str> {
    get_model_scores(output).into_iter().map(|(name, _)| name).collect()
}

/// Returns a table with 12 rows, whose numbers are all near 100 times the row's number.
fn build_table(header: &str) -> String {
    let format_row = |row: usize| {
        let format_cell = |(column, name): (usize, &str)| match name {
            "unique_id" => "a".to_owned(),
            "horizon" => (row % 3).to_string(),
            "ds" => format!("2030-01-{row:02}"),
            _ => (100 * row + column).to_string(),
        };
        header.split(',').enumerate().map(format_cell).join(",")
    };
    format!("{header}\n{}\n", (1..=12).map(format_row).join("\n"))
}

/// Returns the lines of flags that the error for `contents` suggests.
fn get_suggestions(contents: &str) -> Vec<String> {
    let run = TestDir::with_file("d.csv", contents).run("score d.csv -m mae");
    run.assert_error(2, &["not clear"]);
    run.stderr.lines().filter_map(|line| line.strip_prefix("    ")).map(str::to_owned).collect()
}

#[test]
fn prediction_belongs_to_the_column_that_it_is_named_for() {
    for (header, flags, expected) in [
        ("SalePrice,other,saleprice_pred", "", &[("saleprice_pred", 2.0)][..]),
        (
            "sales,pred_sales_xgb,lgb_sales_pred",
            "",
            &[("pred_sales_xgb", 1.0), ("lgb_sales_pred", 2.0)],
        ),
        (
            "u,v,pred_u_xgb,xgb_v_pred,pred_mean",
            "--actual-col v",
            &[("xgb_v_pred", 2.0), ("pred_mean", 3.0)],
        ),
        ("u,v,u_pred,v_pred", "--predicted-col u_pred", &[("u_pred", 2.0)]),
        ("x,y,y_pred,x_pred", "--actual-col x", &[("x_pred", 3.0)]),
        ("x,y,zinc,y_pred", "--actual-col zinc", &[("y_pred", 1.0)]),
        ("sales,net_sales,sales_pred,net_sales_pred", "--actual-col sales", &[("sales_pred", 2.0)]),
        ("t_max,t_min,t_max_pred,t_min_pred", "--actual-col t_max", &[("t_max_pred", 2.0)]),
        (
            "obs_rain_mm,obs_snow_mm,fcst_snow,fcst_rain",
            "--actual-col obs_rain_mm",
            &[("fcst_rain", 3.0)],
        ),
        ("0,1,target,pred_0,pred_1", "", &[("pred_0", 1.0), ("pred_1", 2.0)]),
    ] {
        assert_eq!(get_model_scores(&score_csv(&build_table(header), flags)), expected, "{header}");
    }
    let with_feature = "day,actual,forecast_day_ahead\n1,500,501\n2,600,603\n";
    assert_eq!(get_model_scores(&score_csv(with_feature, "")), [("forecast_day_ahead", 2.0)]);
    let output = run_score(&copy_case_fixtures(), "two_targets.csv --actual-col power");
    assert_contains_all(&output["notes"].to_string(), &["another column", "`pred_speed`"]);
}

#[test]
fn error_offers_each_target_with_its_own_predictions() {
    assert_eq!(
        get_suggestions(&build_table("u,v,v_pred,u_pred")),
        ["--actual-col u --predicted-col u_pred", "--actual-col v --predicted-col v_pred"]
    );
    copy_case_fixtures().assert_fails(
        "rewards mae --data spatial_y.csv --json",
        2,
        &["--actual-col zinc"],
    );
}

#[test]
fn text_or_period_is_never_the_actual_column() {
    TestDir::with_file("d.csv", "target,sales,forecast\ndiesel,1,2\n").assert_fails(
        "score d.csv",
        2,
        &["Expected numbers in `target`, got text."],
    );
    assert_eq!(
        get_suggestions("target_year,sales,forecast\n2031,1,2\n"),
        ["--actual-col NAME --predicted-col forecast"]
    );
}

#[test]
fn joined_prediction_belongs_to_its_column_of_the_truth() {
    let directory = TestDir::with_file("t.csv", "id,speed,power\n1,10,12\n2,20,17\n")
        .add_file("both.csv", "id,pred_speed,pred_power\n2,17,19\n1,12,14\n")
        .add_file("speed.csv", "id,pred_speed\n2,17\n1,12\n")
        .add_file("models.csv", "id,lgb,xgb\n2,17,19\n1,12,14\n");
    let score = |args: &str| run_score(&directory, &format!("{args} --truth t.csv"));
    assert_eq!(get_model_scores(&score("both.csv --actual-col power")), [("both", 2.0)]);
    assert_eq!(get_model_scores(&score("speed.csv")), [("speed", 2.5)]);
    for (args, substring) in [
        ("both.csv", "`speed` or `power`"),
        ("speed.csv --actual-col power", "predictions of `power`"),
        ("models.csv", "--predicted-col lgb --predicted-col xgb"),
    ] {
        directory.assert_fails(&format!("score {args} --truth t.csv"), 2, &[substring]);
    }
}

#[test]
fn error_offers_poor_models_but_not_features() {
    let format_row = |row: usize| {
        let actual = 100 * row;
        format!(
            "{row},{actual},650,{},{},{},{},5\n",
            actual + 1,
            actual - 9,
            row % 2,
            9000 + actual
        )
    };
    let header = "number,y,baseline,lgbm_lag7,lgbm_lower,promo,area,error";
    assert_eq!(
        get_suggestions(&format!("{header}\n{}", (1..=12).map(format_row).join(""))),
        ["--actual-col y --predicted-col baseline --predicted-col lgbm_lag7"]
    );
}

#[test]
fn any_nixtla_alias_is_a_model() {
    for (columns, expected) in [
        (
            "LGBM,LGBM-tuned,lgb_log_target,ridge_0.1",
            &["LGBM", "LGBM-tuned", "lgb_log_target", "ridge_0.1"][..],
        ),
        ("Naive,my_forecast,my_forecast-median", &["Naive", "my_forecast"]),
        ("GMM-median,GMM-mu-1,GMM-std-1,GMM-lo-99.5,TFT,TFT_ql0.9", &["GMM-median", "TFT"]),
        ("horizon,ETS,ETS_error,ETS/BottomUp", &["ETS", "ETS/BottomUp"]),
        ("yhat,yhat_lower,yhat_upper", &["yhat"]),
    ] {
        let output = score_csv(&build_table(&format!("unique_id,ds,y,{columns}")), "");
        assert_eq!(get_model_names(&output), expected);
        assert!(!output["notes"].to_string().contains("may be models"), "{columns}");
    }
}

#[test]
fn row_is_skipped_only_if_it_has_no_model_and_no_prediction() {
    let output = score_csv("model,y,pred\n,1,\na,1,2\n,1,5\nNA,1,NA\n", "");
    assert_eq!(get_model_scores(&output), [("(no model)", 4.0), ("a", 1.0)]);
    assert_eq!(output["skipped"], 2);
}

#[test]
fn model_name_has_only_the_columns_that_it_needs() {
    let directory = copy_case_fixtures();
    let score = |flags: &str| run_score(&directory, &format!("two_model_columns.csv {flags}"));
    assert_eq!(get_model_scores(&score("")), [("ets", 1.0), ("mean", 5.0)]);
    assert_eq!(get_model_scores(&score("--predicted-col mean")), [("mean", 5.0)]);
    let grid = "model,config,y,pred\nrf,a,1,2\nrf,b,1,3\nknn,a,1,4\n";
    assert_eq!(get_model_names(&score_csv(grid, "")), ["rf, a", "rf, b", "knn, a"]);
    assert_eq!(get_model_scores(&score_csv(grid, "--predicted-col 'rf, b'")), [("rf, b", 2.0)]);
}

#[test]
fn one_quantile_level_is_scored_and_several_are_never_pooled() {
    let medians = format!("model,quantile,y,pred\n{}", "a,0.5,1,2\nb,0.5,1,4\n".repeat(40_000));
    assert_eq!(get_model_scores(&score_csv(&medians, "")), [("a", 1.0), ("b", 3.0)]);
    let directory = TestDir::with_file("d.csv", medians + "c,0.9,1,2\n");
    directory.assert_fails("score d.csv", 2, &["--model-col 'model,quantile'"]);
}

#[test]
fn actual_values_that_differ_by_round_off_are_the_same_cases() {
    let directory = copy_case_fixtures();
    let table = directory.run_ok("score roundoff_a.csv roundoff_b.csv -m mae").stdout;
    assert_contains_all(&table, &["roundoff_b is clearly behind roundoff_a"]);
    for (first, second, is_same) in [
        (["0", "2.5"], ["2.2e-16", "2.4999999999999996"], true),
        (["16777217", "3"], ["16777217.000000004", "3"], true),
        (["32.44", "1.1"], ["32.439998626708984", "1.100000023841858"], true),
        (["32.44", "1.1"], ["32.4401", "1.1"], false),
        (["1e-12", "2e-12"], ["1e-12", "3e-12"], false),
    ] {
        let format_rows = |[a, b]: [&str; 2]| format!("y,pred\n{a},1\n{b},2\n");
        let directory =
            TestDir::with_file("a.csv", format_rows(first)).add_file("b.csv", format_rows(second));
        let has_best = run_score(&directory, "a.csv b.csv")["best"]["mae"] != json!([]);
        let is_paired = !directory.run("rank a.csv b.csv -m mae").stderr.contains("same rows");
        assert_eq!([has_best, is_paired], [is_same; 2], "{second:?}");
    }
}

#[test]
fn no_break_space_in_a_label_is_a_space() {
    let output = run_score(&copy_case_fixtures(), "nbsp_group.csv --by store");
    assert_eq!(output["groups"].as_array().unwrap().len(), 1);
    let models = "model,net\u{a0}sales,pred\nmy net,1,2\nmy\u{202f}net\u{a0},1,4\nb,1,1\n";
    assert_eq!(
        get_model_scores(&score_csv(models, "--actual-col 'net sales'")),
        [("my net", 2.0), ("b", 0.0)]
    );
}
