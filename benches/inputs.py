"""Generates large inputs with realistic shapes in the working directory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

rng = np.random.default_rng(17)


def generate_actuals(row_count: int) -> NDArray[np.float64]:
    return rng.lognormal(3, 0.8, row_count).round(4)


def generate_predictions(actual: NDArray[np.float64]) -> NDArray[np.float64]:
    return (actual * rng.lognormal(0, 0.3, len(actual))).round(4)


def write_submissions(directory: str, row_count: int, model_count: int) -> None:
    """Writes a truth file, and for each model a file of predictions with shuffled ids."""
    Path(directory).mkdir()
    id_expression = pl.format("item_{}", pl.int_range(row_count) * 7919 % 1_000_000_007)
    ids = pl.select(id_expression).to_series()
    actual = generate_actuals(row_count)
    pl.DataFrame({"id": ids, "actual": actual}).write_csv(f"{directory}/truth.csv")
    for model in range(model_count):
        table = pl.DataFrame({"id": ids, "predicted": generate_predictions(actual)})
        table.sample(fraction=1, shuffle=True, seed=model).write_csv(f"{directory}/m{model}.csv")


def write_model_columns(path: str, row_count: int, model_count: int) -> None:
    actual = generate_actuals(row_count)
    columns = {f"pred_{model}": generate_predictions(actual) for model in range(model_count)}
    pl.DataFrame({"actual": actual, **columns}).write_csv(path)


def write_parquet_parts(directory: str, rows_per_part: int, part_count: int) -> None:
    Path(directory).mkdir()
    for part in range(part_count):
        actual = generate_actuals(rows_per_part)
        table = pl.DataFrame({"actual": actual, "predicted": generate_predictions(actual)})
        table.write_parquet(f"{directory}/part-{part}.parquet")


def write_grouped_rows(path: str, row_count: int, group_count: int) -> None:
    actual = generate_actuals(row_count)
    store = pl.Series(rng.integers(group_count, size=row_count)).cast(pl.String)
    weight = rng.uniform(0.5, 2, row_count).round(2)
    predicted = generate_predictions(actual)
    columns = {"store": "s" + store, "actual": actual, "predicted": predicted, "w": weight}
    table = pl.DataFrame(columns)
    (table.write_csv if path.endswith(".csv") else table.write_parquet)(path)


def write_panel(path: str, series_count: int, day_count: int) -> None:
    """Writes two models' predictions for each series on each day, sorted by day."""
    row = pl.int_range(series_count * day_count)
    actual = generate_actuals(series_count * day_count)
    table = pl.select(
        unique_id=pl.format("item_{}", row % series_count),
        ds=pl.date(2024, 1, 1) + pl.duration(days=row // series_count),
    ).with_columns(
        actual=actual, pred_0=generate_predictions(actual), pred_1=generate_predictions(actual)
    )
    (table.write_csv if path.endswith(".csv") else table.write_parquet)(path)


def write_forecasts(path: str, column_names: str, row_count: int = 10**7) -> None:
    """Writes the columns `column_names` of one model's forecasts for 100,000 series."""
    row = pl.int_range(row_count)
    actual = generate_actuals(row_count)
    predicted = pl.lit(generate_predictions(actual))
    columns = {
        "unique_id": pl.format("item_{}", row // (row_count // 10**5)),
        "ds": row % (row_count // 10**5),
        "actual": pl.lit(actual),
        "pred": predicted,
        "pred_std": (0.3 * predicted).round(4),
        **{f"pred_q{q}": (predicted * (0.6 + q / 125)).round(4) for q in (10, 50, 90)},
        **{name: pl.lit(actual) for name in "uv"},
        **{f"pred_{name}": predicted for name in "uv"},
    }
    pl.select(columns[name].alias(name) for name in column_names.split()).write_csv(path)


def write_ratings(path: str, row_count: int) -> None:
    actual = rng.integers(5, size=row_count)
    predicted = np.clip(actual + rng.integers(-1, 2, size=row_count), 0, 4)
    pl.DataFrame({"actual": actual, "pred": predicted}).write_csv(path)


def write_figure_file(directory: str, figure_count: int) -> None:
    """Writes a figure file of small figures, with a separate data file for each."""
    Path(directory).mkdir()
    entry = '[[figure]]\nkind="contour"\nsize=400\ndata="{0}.csv"\noutput="out/{0}.svg"\n'
    for index in range(figure_count):
        Path(f"{directory}/{index}.csv").write_text(f"actual,predicted\n1,2\n5,{index % 9}\n9,7\n")
    Path(f"{directory}/figures.toml").write_text("".join(map(entry.format, range(figure_count))))


INPUT_WRITERS: dict[str, Callable[[str], None]] = {
    "shuffled": partial(write_submissions, row_count=10**7, model_count=1),
    "twenty": partial(write_submissions, row_count=10**6, model_count=20),
    "wide.csv": partial(write_model_columns, row_count=1000, model_count=5000),
    "three.csv": partial(write_model_columns, row_count=10**7, model_count=3),
    "parts": partial(write_parquet_parts, rows_per_part=10**4, part_count=1000),
    "stores.csv": partial(write_grouped_rows, row_count=10**7, group_count=1000),
    "stores.parquet": partial(write_grouped_rows, row_count=10**7, group_count=1000),
    "panel.csv": partial(write_panel, series_count=10**5, day_count=100),
    "panel.parquet": partial(write_panel, series_count=10**5, day_count=100),
    "sigma.csv": partial(write_forecasts, column_names="actual pred pred_std"),
    "quantiles.csv": partial(write_forecasts, column_names="actual pred_q10 pred_q50 pred_q90"),
    "series.csv": partial(write_forecasts, column_names="unique_id ds actual pred"),
    "history.csv": partial(write_forecasts, column_names="unique_id ds actual", row_count=10**6),
    "targets.csv": partial(write_forecasts, column_names="u v pred_u pred_v"),
    "ratings.csv": partial(write_ratings, row_count=10**7),
    "100": partial(write_figure_file, figure_count=100),
    "3000": partial(write_figure_file, figure_count=3000),
}


def ensure_input(path: str) -> str:
    """Generates the input `path`, a key of INPUT_WRITERS, unless it exists. Returns `path`."""
    if not Path(path).exists():
        INPUT_WRITERS[path](path)
    return path
