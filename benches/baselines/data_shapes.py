"""`data_shapes.py TASK FILE...` prints the four scores of the first model or group."""

import sys
from collections.abc import Callable
from typing import Any


def build_score_expressions(predicted: Any) -> list[Any]:
    import polars as pl

    a, p = pl.col("actual"), predicted
    return [
        (p - a).abs().mean().name.suffix(" mae"),
        ((p - a) ** 2).mean().sqrt().name.suffix(" rmse"),
        ((p.log1p() - a.log1p()) ** 2).mean().sqrt().name.suffix(" rmsle"),
        ((p - a) / a).abs().mean().name.suffix(" mape"),
    ]


def score_joined_files(truth_path: str, *paths: str) -> Any:
    import polars as pl

    actual = pl.read_csv(truth_path).lazy() if len(paths) > 1 else pl.scan_csv(truth_path)
    joined_tables = (pl.scan_csv(path).join(actual, on="id") for path in paths)
    results = [
        rows.select(build_score_expressions(pl.col("predicted"))).collect()
        for rows in joined_tables
    ]
    return results[0].row(0)


def score_wide_file(path: str) -> Any:
    import polars as pl

    row = pl.read_csv(path).select(build_score_expressions(pl.exclude("actual"))).row(0)
    return row[:: len(row) // 4]


def score_with_intervals(path: str) -> Any:
    """Also computes each paired difference's standard deviation, but only for MAE and RMSE."""
    import polars as pl

    residuals = [pl.col(f"pred_{model}") - pl.col("actual") for model in range(3)]
    losses = [[residual.abs() for residual in residuals], [residual**2 for residual in residuals]]
    deviations = [(other - first).std() for first, *others in losses for other in others]
    deviations = [deviation.alias(str(index)) for index, deviation in enumerate(deviations)]
    table = pl.scan_csv(path).select(*build_score_expressions(pl.exclude("actual")), *deviations)
    return table.collect(engine="streaming").row(0)[:12:3]


def score_with_clustered_intervals(path: str) -> Any:
    """Also computes the variance of each metric's paired difference by series, day and row."""
    import polars as pl

    def build_losses(p: Any) -> list[Any]:
        a = pl.col("actual")
        return [(p - a).abs(), (p - a) ** 2, (p.log1p() - a.log1p()) ** 2, ((p - a) / a).abs()]

    rows = (pl.scan_csv if path.endswith(".csv") else pl.scan_parquet)(path)
    loss_pairs = zip(build_losses(pl.col("pred_0")), build_losses(pl.col("pred_1")))
    rows = rows.with_columns(**{f"d{index}": b - a for index, (a, b) in enumerate(loss_pairs)})
    differences = pl.col("^d[0-9]$")
    queries = [rows.select(*build_score_expressions(pl.col("^pred_.$")), differences.var())]
    for key in ("unique_id", "ds"):
        queries.append(rows.group_by(key).agg(differences.sum()).select(differences.var()))
    return pl.collect_all(queries, engine="streaming")[0].row(0)[:8:2]


def score_parquet_parts(directory: str) -> Any:
    import polars as pl

    table = pl.scan_parquet(directory).select(build_score_expressions(pl.col("predicted")))
    return table.collect(engine="streaming").row(0)


def score_groups(path: str) -> Any:
    import polars as pl

    scan = pl.scan_csv if path.endswith(".csv") else pl.scan_parquet
    table = (
        scan(path).group_by("store").agg(build_score_expressions(pl.col("predicted"))).sort("store")
    )
    return table.collect(engine="streaming").row(0)[1:]


def score_groups_with_duckdb(path: str) -> Any:
    import duckdb

    query = """
        select avg(abs(a - p)), sqrt(avg((a - p) * (a - p))),
               sqrt(avg(pow(ln(1 + p) - ln(1 + a), 2))), avg(abs((a - p) / a))
        from (select store, actual as a, predicted as p from query_table(?))
        group by store order by store
    """
    return duckdb.execute(query, [path]).fetchall()[0]


if __name__ == "__main__":
    tasks: dict[str, Callable[..., Any]] = {
        "joined": score_joined_files,
        "wide": score_wide_file,
        "with_intervals": score_with_intervals,
        "clustered": score_with_clustered_intervals,
        "parts": score_parquet_parts,
        "groups": score_groups,
        "duckdb_groups": score_groups_with_duckdb,
    }
    print(*tasks[sys.argv[1]](*sys.argv[2:]))
