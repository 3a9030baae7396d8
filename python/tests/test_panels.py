"""Clustered intervals from DataFrames and arrays."""

from pathlib import Path
from typing import Any

import errsurf
import pandas as pd
import polars as pl
import pytest

PANEL_CSV = Path(__file__).parents[2] / "tests/fixtures/cases/panel_by_series.csv"


def get_interval(result: Any) -> tuple[float, float]:
    return result.differences[0].low, result.differences[0].high


def test_shuffled_dataframes_and_arrays_have_the_interval_of_the_file() -> None:
    expected = pytest.approx(get_interval(errsurf.score(PANEL_CSV, metrics="mae")))
    frame = pd.read_csv(PANEL_CSV, parse_dates=["ds"]).sample(frac=1, random_state=0)
    polars_frame = pl.read_csv(PANEL_CSV, try_parse_dates=True).reverse()
    for table in (frame, polars_frame):
        scores = errsurf.score(table, metrics="mae")
        assert scores.json.clustered_by == ["unique_id", "ds"]
        assert get_interval(scores) == expected
    models = frame[["pred_a", "pred_b"]]
    for series, times in [(frame.unique_id, frame.ds), (list(frame.unique_id), frame.ds.values)]:
        ranking = errsurf.rank(frame.y, models, "mae", series_col=series, time_col=times)
        assert get_interval(ranking) == expected


def test_arrays_need_one_label_for_each_row() -> None:
    with pytest.raises(ValueError, match="expected each row's series, got the column name"):
        errsurf.score([1, 2], [1, 3], series_col="store")
    with pytest.raises(ValueError, match="`time` has 3 values"):
        errsurf.score([1, 2], [1, 3], time_col=[1, 2, 3])
