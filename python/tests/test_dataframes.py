"""DataFrame and Series inputs, and notebook use: display, pickling and interrupts."""

import math
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import errsurf
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics


@pytest.fixture
def ames(project_root):
    return pd.read_csv(project_root / "assets/ames.csv")


@pytest.fixture
def sales(project_root):
    return pd.read_csv(project_root / "assets/store_sales.csv", parse_dates=["date"])


def test_dataframe_path_and_columns_give_equal_results(ames, project_root):
    path = project_root / "assets/ames.csv"
    expected = errsurf.score(path, metrics="mae")
    assert expected["pred_tree"]["mae"] == metrics.mean_absolute_error(ames.actual, ames.pred_tree)
    for data in [(ames,), (pl.read_csv(path),), (ames.actual, ames.filter(like="pred"))]:
        scores = errsurf.score(*data, metrics="mae")
        assert (scores, scores.rows, scores.differences) == (expected, 586, expected.differences)
        assert (
            errsurf.rank(*data, metric="mae").to_bytes()
            == errsurf.rank(path, metric="mae").to_bytes()
        )
    assert "18,138 ~" in repr(expected) and "<td" in expected._repr_html_()


def to_polars(frame):
    # pl.from_pandas needs pyarrow, which errsurf must work without.
    return pl.DataFrame(frame.to_dict("list"))


@pytest.mark.parametrize("convert", [pd.DataFrame, to_polars])
@pytest.mark.parametrize("by", [["store"], ["weekday", "store"]])
def test_group_scores_match_pandas_groupby(sales, convert, by):
    sales = sales.assign(weekday=sales.date.dt.day_of_week, w=1 + sales.index % 3)
    scores = errsurf.score(convert(sales), metrics="rmse", by=by, weight_col="w")
    for group, (key, rows) in zip(scores.groups, sales.groupby(by), strict=True):
        assert (list(group.key.values()), group.rows) == ([str(label) for label in key], len(rows))
        rmse = metrics.root_mean_squared_error(rows.actual, rows.pred_local, sample_weight=rows.w)
        bias = np.average(rows.pred_local - rows.actual, weights=rows.w)
        assert (group.models[0].scores.rmse, group.models[0].bias) == pytest.approx((rmse, bias))


def test_by_accepts_a_series_or_an_index_name(sales):
    expected = errsurf.score(sales, metrics="mae", by="store", predicted_col="pred_local").groups
    assert errsurf.score(sales.actual, sales.pred_local, "mae", by=sales.store).groups == expected
    for frame, by in [(sales.set_index("store"), "store"), (sales, sales.store)]:
        assert (
            errsurf.diagnose(frame, metric="mae", by=by, predicted_col="pred_local").groups
            == expected
        )
    assert errsurf.score(sales, by="date").groups[0].key == {"date": "2024-01-01"}


def test_series_name_and_index_label_the_model_and_rows(ames):
    houses = ames.set_index("id")
    for data, options in [
        ((houses.actual, houses.pred_forest), {}),
        ((houses,), {"predicted_col": "pred_forest"}),
    ]:
        diagnosis = errsurf.diagnose(*data, metric="log-rmse", **options)
        assert (diagnosis.model, diagnosis.worst[0].id, diagnosis.findings[0].kind) == (
            "pred_forest",
            "182",
            "outliers",
        )
    with pytest.raises(ValueError, match="missing value in row 182"):
        errsurf.score(houses.actual.where(houses.index != 182), houses.pred_tree)


def test_reordered_index_is_rejected(ames):
    with pytest.raises(ValueError, match=r"reindex\(actual.index\).*to_numpy"):
        errsurf.score(ames.actual, ames.pred_tree.sort_values())


def test_undefined_default_metric_is_nan():
    with pytest.warns(UserWarning, match="mape is undefined"):
        scores = errsurf.score([0, 2], [1, 2])
    assert math.isnan(scores["mape"]) and scores["mae"] == 0.5


def test_dataframe_missing_values_are_skipped_with_a_warning():
    with pytest.warns(UserWarning, match="1 row skipped"):
        assert errsurf.score(pd.DataFrame({"y": [1, None], "pred": [3, 4]}), metrics="mae") == {
            "mae": 2
        }


def test_losses_and_metrics_return_expected_values():
    assert errsurf.losses([1, 5], [3, 2], "rmse").tolist() == [4, 9]
    assert {metric.name: metric.reduction for metric in errsurf.metrics()}["rmse"] == "root of mean"


LONG_SERIES = pd.Series(np.arange(1.0, 5000))
UNRECOGNISED_FRAME = pd.DataFrame({"price": [1, 2], "guess": [2, 2]})


@pytest.mark.parametrize(
    ("call", "message_pattern"),
    [
        (lambda: errsurf.score([1], [2], weight_col="w"), "weight_col applies to"),
        (lambda: errsurf.diagnose([1], [2], weight_col="w"), "weight_col applies to"),
        (lambda: errsurf.contour(data=([1], [2]), id_col="w"), "id_col applies to"),
        (
            lambda: errsurf.rank([1], {"a": [2], "b": [3]}, by="store"),
            "got the column name 'store'",
        ),
        (lambda: errsurf.score(UNRECOGNISED_FRAME, weights=[1, 2]), "use weight_col"),
        (lambda: errsurf.score(UNRECOGNISED_FRAME, sheet=1), "sheet applies to a file"),
        (lambda: errsurf.score(UNRECOGNISED_FRAME), 'actual_col="NAME", predicted_col="NAME"'),
        (lambda: errsurf.diagnose([1], {"a": [2], "b": [3]}), 'as in predicted_col="a"'),
        (lambda: errsurf.contour(x_label=[[["deep"]]]), "x_label takes"),
        (lambda: errsurf.contour(range=(5, 1)), "^range: "),
        (lambda: errsurf.compare("mae"), r'errsurf.compare\("mae", "mape", "rmsle"\)'),
        (lambda: errsurf.score(UNRECOGNISED_FRAME, weight_col=LONG_SERIES), "no column"),
        (lambda: errsurf.contour(LONG_SERIES), "metric: expected a function, or a name"),
    ],
)
def test_error_messages_are_short_and_use_python_keywords(call, message_pattern):
    with pytest.raises(ValueError, match=message_pattern) as error:
        call()
    assert "--" not in str(error.value) and len(str(error.value)) < 400


def test_results_round_trip_through_pickle(ames, monkeypatch):
    scores, figure = errsurf.score(ames), errsurf.rank(ames)
    restored_scores, restored_figure = pickle.loads(pickle.dumps((scores, figure)))
    assert (restored_scores, repr(restored_scores)) == (scores, repr(scores))
    assert (restored_figure.differences, repr(restored_figure)) == (
        figure.differences,
        repr(figure),
    )
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    figure.save("~/original.pdf")
    restored_figure.save("~/restored.pdf")
    assert Path("home/original.pdf").read_bytes() == Path("home/restored.pdf").read_bytes()


def test_results_render_in_marimo(ames):
    import marimo

    assert '<img src="data:image/png' in marimo.as_html(errsurf.contour()).text
    assert "<table>" in marimo.as_html(errsurf.score(ames)).text


def test_sigint_cancels_reading_an_infinite_stream():
    os.mkfifo("infinite.csv")

    def write_rows():
        with pytest.raises(BrokenPipeError), open("infinite.csv", "wb", buffering=0) as pipe:
            pipe.write(b"actual,pred\n" + b"1,2\n" * 500_000)
            os.kill(os.getpid(), signal.SIGINT)
            deadline = time.monotonic() + 120
            while time.monotonic() < deadline:
                pipe.write(b"1,2\n" * 100_000)

    writer = threading.Thread(target=write_rows)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        errsurf.score("infinite.csv")
    writer.join()
    assert errsurf.score([1], [3], "mae") == {"mae": 2}
