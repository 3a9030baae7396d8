"""Callables as metrics. Expected values come from closed forms, NumPy and scikit-learn."""

import functools
import io
import os
import pickle
import signal
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import errsurf
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import metrics as sklearn_metrics

RNG = np.random.default_rng(1)
ACTUAL = RNG.poisson(4, 3000).astype(float)
MODELS = {
    "far": ACTUAL + RNG.gamma(2, 1.5, len(ACTUAL)),
    "near": ACTUAL + RNG.gamma(2, 0.5, len(ACTUAL)),
}
PREDICTED = MODELS["near"]
WEIGHTS = RNG.uniform(0.5, 2, len(ACTUAL))
FORMULA = "damped = abs(a - p) / (a + 2)"


def damped(a, p):
    return np.abs(a - p) / (a + 2)


def cost(a, p, under, *, band=1, label="cost", is_verbose=False):
    return under * np.maximum(a - p - band, 0) + np.maximum(p - a - band, 0)


def mase(y_true, y_pred):
    """Depends on the order of the rows."""
    return np.abs(y_true - y_pred).mean() / np.abs(np.diff(y_true)).mean()


def mean_miss(y_true, y_pred):
    return np.abs(y_true - y_pred).mean()


@pytest.mark.parametrize("kind", ["contour", "heatmap", "surface", "slice", "curves"])
def test_function_draws_the_pixels_of_its_formula(kind):
    def render(metric):
        figure = getattr(errsurf, kind)(metric, subtitle="The same", range=(0, 15))
        return np.asarray(Image.open(io.BytesIO(figure.to_bytes())))

    assert np.array_equal(render(damped), render(FORMULA))


def test_contour_calls_a_function_on_few_large_blocks():
    block_lengths = []
    figure = errsurf.contour(lambda a, p: block_lengths.append(len(a)) or damped(a, p))
    assert len(block_lengths) < 250 and max(block_lengths) > 10_000
    assert "converge at (−2, −2)" in figure.alt


def test_per_row_function_has_the_scores_and_intervals_of_its_formula():
    scores = errsurf.score(ACTUAL, MODELS, damped, weights=WEIGHTS)
    expected = np.average(damped(ACTUAL, PREDICTED), weights=WEIGHTS)
    assert scores["near"]["damped"] == pytest.approx(expected, rel=1e-12)
    assert scores.differences == errsurf.score(ACTUAL, MODELS, FORMULA, weights=WEIGHTS).differences
    assert np.array_equal(errsurf.losses(ACTUAL, PREDICTED, damped), damped(ACTUAL, PREDICTED))
    assert errsurf.diagnose(ACTUAL, PREDICTED, damped).worst[0].share > 0
    assert errsurf.explain(damped, actual=2, predicted=1).equal[0].over == pytest.approx(3)


def test_other_parameters_are_variables():
    actual, predicted = [10, 10], [4, 13]
    assert errsurf.score(actual, predicted, cost, set={"under": 2}) == {"cost": 6}
    assert errsurf.score(actual, predicted, cost, set={"under": 2, "band": [0, 3]}) == {
        "cost (band=0)": 7.5,
        "cost (band=3)": 3,
    }
    losses = errsurf.losses(actual, predicted, cost, set="under=2", column={"band": [5, 0]})
    assert losses.tolist() == [2, 3]
    with pytest.raises(ValueError, match="`under` in `cost` has no value"):
        errsurf.contour(cost)
    with pytest.raises(ValueError, match="no metric reads the variable `label`"):
        errsurf.contour(cost, set={"under": 2, "label": 1})


def test_parameters_named_as_axes_are_matched_by_name():
    def f1(recall, precision, beta=2):
        return (1 + beta**2) * precision * recall / (beta**2 * precision + recall)

    table = errsurf.grid(f1, x_axis="precision=0.5:1:0.5", y_axis={"recall": (0.5, 1, 0.5)})
    assert table["f1"] == pytest.approx([0.5, 5 / 9, 5 / 6, 1])


class Shortfall:
    def __call__(self, actual, predicted):
        return actual - predicted


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (np.subtract, "subtract"),
        (np.vectorize(lambda x, y: x - y), "<lambda>"),
        (lambda *columns: columns[0] - columns[1], "<lambda>"),
        (lambda y_pred, y_true: y_true - y_pred, "<lambda>"),
        (lambda *, y_pred, y_true: list(y_true - y_pred), "<lambda>"),
        (functools.partial(cost, under=1, band=0), "cost"),
        (Shortfall(), "Shortfall"),
    ],
)
def test_callable_kinds(function, name):
    assert errsurf.score([5, 9], [4, 6], function) == {name: 2}


def test_callables_with_one_name_are_distinguished():
    pinball = sklearn_metrics.mean_pinball_loss
    partials = [functools.partial(pinball, alpha=alpha) for alpha in (0.25, 0.75)]
    assert errsurf.score([4], [0], [*partials, lambda a, p: a, lambda a, p: 2 * a]) == {
        "mean_pinball_loss (alpha=0.25)": 1,
        "mean_pinball_loss (alpha=0.75)": 3,
        "<lambda>": 4,
        "<lambda> 2": 8,
    }
    assert errsurf.score([4], [0], {"first": damped, "second": "a"}) == {
        "first": 4 / 6,
        "second": 4,
    }


@pytest.mark.parametrize(
    "function",
    [
        sklearn_metrics.root_mean_squared_error,
        sklearn_metrics.median_absolute_error,
        sklearn_metrics.mean_poisson_deviance,
    ],
)
def test_score_function_is_scored_on_all_rows_and_each_group(function):
    is_odd = np.arange(len(ACTUAL)) % 2
    scores = errsurf.score(ACTUAL, MODELS, function, weights=WEIGHTS, by=is_odd)
    name = function.__name__
    assert scores["near"][name] == function(ACTUAL, PREDICTED, sample_weight=WEIGHTS)
    group = scores.groups[1].models[1]
    assert group.scores[name] == function(
        ACTUAL[1::2], PREDICTED[1::2], sample_weight=WEIGHTS[1::2]
    )
    assert group.shares[name] is None
    assert "has no per-row losses" in str(scores)
    assert errsurf.rank(ACTUAL, MODELS, function).json["best"] == {name: ["near"]}


def test_score_function_receives_rows_in_file_order():
    actual = RNG.normal(size=150_000).cumsum()
    pd.DataFrame({"actual": actual, "pred": actual + 1, "fold": np.arange(150_000) % 3}).to_csv(
        "walk.csv", index=False
    )
    assert errsurf.score("walk.csv", metrics=mase, by="fold")["mase"] == pytest.approx(
        mase(actual, actual + 1)
    )


def test_losses_that_depend_on_other_rows_are_scored_on_all_rows():
    def scaled(a, p):
        return np.abs(a - p) / a.max()

    expected = scaled(ACTUAL, PREDICTED).mean()
    assert errsurf.score(ACTUAL, PREDICTED, scaled)["scaled"] == pytest.approx(expected, rel=1e-12)


def test_r2_score_has_no_best_model_until_maximized():
    r2_score = sklearn_metrics.r2_score
    with pytest.warns(UserWarning, match="no model is named best"):
        assert errsurf.score(ACTUAL, MODELS, r2_score).differences == []
    with pytest.raises(ValueError, match="maximize"):
        errsurf.diagnose(ACTUAL, PREDICTED, r2_score)
    for maximize in (True, r2_score, [r2_score], "r2_score"):
        scores = errsurf.score(ACTUAL, MODELS, ["mae", r2_score], maximize=maximize)
        assert scores.json["best"] == {"mae": ["near"], "r2_score": ["near"]}


def test_score_function_is_drawn_from_one_row_per_cell():
    row_counts = []

    def counted(a, p):
        row_counts.append(len(a))
        return mean_miss(a, p)

    figure = errsurf.contour(counted, range=(0, 15), mark=(2.05, 7.13))
    assert 76**2 <= row_counts.count(1) < 76**2 + 50
    assert figure.panels[0]["levels"] == errsurf.contour("mae", range=(0, 15)).panels[0]["levels"]
    assert "5.08" in figure.alt and "Lines of equal error" not in figure.alt


@pytest.mark.parametrize("function", [mean_miss, sklearn_metrics.mean_absolute_error])
def test_score_function_is_diagnosed_without_shares(function):
    diagnosis = errsurf.diagnose(ACTUAL, PREDICTED, function)
    assert diagnosis.score == function(ACTUAL, PREDICTED)
    assert diagnosis.best_constant.value == np.median(ACTUAL)
    assert diagnosis.worst == [] and all(item.share is None for item in diagnosis.bins)


def test_rewards_finds_the_median():
    assert errsurf.rewards(mean_miss, values=[1, 1, 2, 9, 9]).best[0].forecast == 2
    for function in (lambda a, p: np.abs(a - p), sklearn_metrics.mean_absolute_error):
        best = errsurf.rewards(function, dist="lognormal:1,0.5").best[0]
        assert best.forecast == pytest.approx(np.e, rel=1e-4)


@pytest.mark.parametrize(
    ("call", "message_pattern"),
    [
        (lambda: errsurf.score([1], [2], mean_miss, weights=[3]), "no `sample_weight`"),
        (lambda: errsurf.rewards(mean_miss), "probabilities of a distribution"),
        (lambda: errsurf.losses([1], [2], mean_miss), "no per-row loss"),
        (lambda: errsurf.contour(lambda x: x), r"got `<lambda>\(x\)`"),
        (lambda: errsurf.contour(lambda a, p: None), "return a number .* got None"),
        (lambda: errsurf.score([1, 2, 3], [1, 2, 3], lambda a, p: a[1:]), "each of 3 rows, got 2"),
        (lambda: errsurf.contour(damped, maximize=cost), "metrics in use, got `cost`"),
        (lambda: errsurf.contour("mae", maximize=True), "built-in metric `mae`"),
    ],
)
def test_invalid_function_raises_value_error(call, message_pattern):
    with pytest.raises(ValueError, match=message_pattern):
        call()


@pytest.mark.parametrize("reduce", [np.abs, np.mean])
@pytest.mark.parametrize(
    "call",
    [
        errsurf.contour,
        errsurf.grid,
        lambda metric: errsurf.score(np.arange(200_000), np.arange(200_000), metric),
    ],
)
def test_exception_keeps_its_type_and_traceback(call, reduce, capfd):
    def reject_large_values(a, p):
        if a.max() > 9:
            raise KeyError("too large")
        return reduce(a - p)

    with pytest.raises(KeyError, match="too large") as caught:
        call(reject_large_values)
    assert traceback.extract_tb(caught.tb)[-1].name == "reject_large_values"
    assert capfd.readouterr().err == ""
    assert errsurf.score([2], [4], damped) == {"damped": 0.5}


def test_interrupt_stops_a_blocked_function():
    def block_on_large_values(a, p):
        if a.max() > 9:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(3600)
        return a - p

    with pytest.raises(KeyboardInterrupt):
        errsurf.contour(block_on_large_values)


def test_function_runs_on_its_callers_thread_and_may_call_errsurf():
    def draw(_):
        thread_ids = set()

        def nested(a, p):
            thread_ids.add(threading.get_ident())
            return errsurf.losses(a, p, damped)

        return errsurf.grid(nested, range=(0, 2, 2))["nested"], thread_ids, threading.get_ident()

    with ThreadPoolExecutor(4) as executor:
        for values, thread_ids, caller_id in executor.map(draw, range(8)):
            assert values.tolist() == [0, 0.5, 1, 0] and thread_ids == {caller_id}


def test_figure_of_a_lambda_can_be_pickled():
    figure = errsurf.contour(lambda a, p: np.abs(a - p))
    assert pickle.loads(pickle.dumps(figure)).to_bytes("html") == figure.to_bytes("html")
