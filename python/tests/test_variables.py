"""A metric's variables, bound through keyword arguments."""

import errsurf
import numpy as np
import pandas as pd
import pytest

HIT = "hit = abs(a - p) <= band"
FRAME = pd.DataFrame({"actual": [10, 10, 10, 10], "pred": [11, 12, 13, 14]})
BAND = np.array([0, 2, 3, 5])


def test_column_binds_a_name_or_an_array():
    frame = FRAME.assign(tolerance=BAND)
    frame.to_csv("rows.csv", index=False)
    for data, column in [
        ((frame,), {"band": "tolerance"}),
        (("rows.csv",), "band=tolerance"),
        ((FRAME,), {"band": BAND}),
        ((FRAME.actual, FRAME.pred), {"band": BAND}),
    ]:
        assert errsurf.score(*data, metrics=HIT, column=column) == {"hit": 0.75}
        assert errsurf.diagnose(*data, metric=HIT, column=column, maximize=True).score == 0.75


def test_array_replaces_a_built_in_default():
    losses = errsurf.losses([0, 0], [4, 4], "huber", column={"delta": [1, 10]})
    assert losses.tolist() == [3.5, 8]


def test_rank_uses_set_and_maximize():
    models = {"far": FRAME.pred + 2, "near": FRAME.pred}
    ranking = errsurf.rank(FRAME.actual, models, HIT, set={"band": 3}, maximize="hit")
    assert ranking.json["best"] == {"hit": ["near"]}


def test_grid_has_a_column_for_each_family():
    table = errsurf.grid("cost = k * abs(a - p)", range=(0, 1, 1), set={"k": [2, 3]})
    assert list(table) == ["actual", "predicted", "k", "cost"]
    assert table["cost"].tolist() == [0, 2, 2, 0, 0, 3, 3, 0]


def test_explain_returns_a_list_for_a_family():
    assert errsurf.explain("huber", actual=0, predicted=4, set={"delta": 2}).error == 6
    family = errsurf.explain("huber", actual=0, predicted=4, set={"delta": [1, 2]})
    assert [explanation.error for explanation in family] == [3.5, 6]


@pytest.mark.parametrize(
    ("call", "message_pattern"),
    [
        (lambda: errsurf.score([1], [2], HIT, column={"band": "width"}), "an array for each"),
        (lambda: errsurf.score([1], [2], HIT, column={"band": [1, 2]}), "band"),
        (lambda: errsurf.score([1], [2], "mae", column={"band": [1]}), "no metric reads"),
        (lambda: errsurf.score("rows.csv", metrics=HIT, column={"band": [1]}), "a column name"),
        (lambda: errsurf.losses([1], [2], HIT, set={"band": [1, 2]}), "one metric, got 2"),
        (lambda: errsurf.losses([1], [2], HIT, set="band=1", column={"band": [1]}), "bound twice"),
    ],
)
def test_invalid_binding_raises_value_error(call, message_pattern):
    with pytest.raises(ValueError, match=message_pattern):
        call()
