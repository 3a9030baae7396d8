import multiprocessing
from decimal import Decimal
from pathlib import Path

import errsurf
import numpy as np
import pandas as pd
import polars as pl
import pytest
from errsurf.__main__ import expand_glob
from sklearn import metrics

ACTUAL, PREDICTED = [20, 15, 30], [21, 14, 34]


@pytest.mark.parametrize(
    "make_column",
    [
        list,
        tuple,
        pl.Series,
        lambda values: [Decimal(value) for value in values],
        lambda values: np.array(values, np.uint8),
        lambda values: np.array(values, np.float16),
        lambda values: np.array(values, ">f8"),
        lambda values: np.repeat(np.array(values[::-1], float), 2)[::-2],
        lambda values: np.array(values).reshape(-1, 1),
        lambda values: pd.Series(values, index=[9, 1, 5], dtype="Int64"),
        lambda values: pd.DataFrame({"price": values}),
    ],
)
def test_numeric_column_types_pair_by_position(make_column):
    expected = {"mae": 2, "bias": 4 / 3}
    assert errsurf.score(make_column(ACTUAL), pd.Series(PREDICTED), ["mae", "bias"]) == expected
    assert errsurf.score(ACTUAL, make_column(PREDICTED), "mae,bias") == expected


def test_default_scores_match_scikit_learn():
    actual, predicted, weights = np.random.default_rng(1).lognormal(3, 1, (3, 200_000))
    functions = {
        "mae": metrics.mean_absolute_error,
        "rmse": metrics.root_mean_squared_error,
        "rmsle": metrics.root_mean_squared_log_error,
        "mape": metrics.mean_absolute_percentage_error,
        "r2": metrics.r2_score,
    }
    expected = {
        name: function(actual, predicted, sample_weight=weights)
        for name, function in functions.items()
    }
    assert errsurf.score(actual, predicted, weights=weights) == pytest.approx(expected, rel=1e-12)


def test_dict_of_predictions_is_scored_per_model():
    scores = errsurf.score(ACTUAL, {"tree": PREDICTED, "oracle": ACTUAL}, "mae")
    assert scores == {"tree": {"mae": 2}, "oracle": {"mae": 0}}


@pytest.mark.parametrize(
    ("actual", "message_pattern"),
    [
        ([1, 2], "3 values and `actual` has 2"),
        ([1, None, 3], "missing value in row 1"),
        (pl.Series([1, 2, None]), "missing value in row 2"),
        (pd.Series([1, pd.NA, 3], dtype="Int64"), "missing value in row 1"),
        (np.ma.array([1, 2, 3], mask=[0, 0, 1]), "missing value in row 2"),
        ([1, np.inf, 3], "infinite value in row 1"),
        (pd.Series([1, "two", 3]), "'two' in row 1"),
        (np.ones((3, 2)), "one column"),
        (np.ones(3, complex), "real numbers"),
        ([1, 0, 3], r"mape is undefined.*\(row 1\).*skip_undefined=True"),
    ],
)
def test_invalid_value_error_names_the_row(actual, message_pattern):
    with pytest.raises(ValueError, match=message_pattern):
        errsurf.score(actual, PREDICTED, "mape")


def test_error_message_keeps_a_file_name_that_looks_like_an_option():
    Path("run--data.csv").write_text("actual,predicted\n1,2\n3,oops\n")
    with pytest.raises(ValueError, match=r"^run--data\.csv: .*oops"):
        errsurf.score("run--data.csv")


def test_os_error_gives_its_cause_once():
    with pytest.raises(FileNotFoundError, match=r"^cannot read run--data\.csv: ") as error:
        errsurf.score("run--data.csv")
    assert str(error.value).count("os error") == 1


def test_skip_undefined_excludes_undefined_rows():
    with pytest.warns(UserWarning, match="leaving out 1 row"):
        assert errsurf.score([2, 0], [3, 1], "mape", skip_undefined=True) == {"mape": 0.5}


def test_diagnose_defaults_to_rmse():
    assert errsurf.diagnose([5, 3], [2, 7]).score == pytest.approx(12.5**0.5)


def test_log_scale_predictions_emit_a_warning():
    with pytest.warns(UserWarning, match="look like logs"):
        errsurf.score([200_000, 150_000], [12.2, 11.9])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_score_works_in_a_forked_process():
    arguments = (np.ones(300_000), np.zeros(300_000), "mae")
    assert errsurf.score(*arguments) == {"mae": 1}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(errsurf.score, arguments).get(120) == {"mae": 1}


def test_expand_glob_expands_only_data_file_patterns():
    for name in ("b.csv", "a.csv", "a[1].csv", "a1.csv", "ap"):
        Path(name).touch()
    assert expand_glob("?.csv") == ["a.csv", "b.csv"]
    for arg in ("a*p", "*", "a[1].csv", "*.tsv"):
        assert expand_glob(arg) == [arg]
