import errsurf
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

# The naive MAE of `a` is 2, and that of `b` is 10.
HISTORY = {"unique_id": list("aaabb"), "ds": [1, 3, 2, 1, 2], "y": [1, 5, 3, 10, 20]}
# The MAE of `a` is 3, and that of `b` is 5.
FORECASTS = {"unique_id": list("aab"), "ds": [4, 5, 3], "y": [7, 9, 30], "pred": [9, 5, 25]}


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame, dict])
def test_history_may_be_a_dataframe(make_frame):
    scores = errsurf.score(make_frame(FORECASTS), metrics="mase", history=make_frame(HISTORY))
    assert scores == {"mase": 1.0}


def test_history_applies_to_arrays():
    assert errsurf.score([7, 9], [9, 5], "mase", history=[1, 3, 5], season=2) == {"mase": 0.75}
    actual, predicted, series = (FORECASTS[name] for name in ["y", "pred", "unique_id"])
    scores = errsurf.score(actual, predicted, "mase", history=HISTORY, series_col=series)
    assert scores == {"mase": 1.0}


def test_average_by_takes_a_name_or_labels():
    frame = pd.DataFrame(FORECASTS)
    assert errsurf.score(frame, metrics="mae", average_by="unique_id") == {"mae": 4.0}
    assert errsurf.score(frame, metrics="mae", average_by=frame.unique_id) == {"mae": 4.0}
    assert errsurf.score(frame.y, frame.pred, "mae", average_by=frame.unique_id) == {"mae": 4.0}
    models = {"first": frame.pred, "second": frame.y}
    ranking = errsurf.rank(frame.y, models, "mae", average_by=frame.unique_id)
    assert ranking.models[0].scores["mae"] == 4.0


def test_several_targets_match_scikit_learn():
    frame = pd.DataFrame({"u": [1, 2], "v": [10, 30], "pred_u": [2, 4], "pred_v": [13, 26]})
    expected = metrics.root_mean_squared_error(frame[["u", "v"]], frame[["pred_u", "pred_v"]])
    scores = errsurf.score(frame, metrics="rmse", actual_col=["u", "v"])
    assert scores["rmse"] == pytest.approx(expected)
    assert [group.key["target"] for group in scores.groups] == ["u", "v"]
