"""`tables.py polars|duckdb FILE` prints four scores. `tables.py grid FILE` writes a grid as CSV."""

import sys


def score_with_polars(path: str) -> tuple[float, ...]:
    import polars as pl

    a, p = pl.col("actual"), pl.col("predicted")
    rows = pl.scan_parquet(path) if path.endswith(".parquet") else pl.scan_csv(path)
    scores = rows.select(
        mae=(a - p).abs().mean(),
        rmse=((a - p) ** 2).mean().sqrt(),
        rmsle=((p.log1p() - a.log1p()) ** 2).mean().sqrt(),
        mape=((a - p) / a).abs().mean(),
    )
    return scores.collect(engine="streaming").row(0)


def score_with_duckdb(path: str) -> tuple[float, ...]:
    import duckdb

    query = """
        select avg(abs(a - p)), sqrt(avg((a - p) * (a - p))),
               sqrt(avg(pow(ln(1 + p) - ln(1 + a), 2))), avg(abs((a - p) / a))
        from (select actual as a, predicted as p from query_table(?))
    """
    return duckdb.execute(query, [path]).fetchall()[0]


def write_grid_with_polars(path: str) -> tuple[float, ...]:
    import polars as pl

    values = pl.int_range(1000) * (15 / 999)
    rows = pl.select(predicted=values).lazy().join(pl.select(actual=values).lazy(), how="cross")
    error = (pl.col("predicted").log1p() - pl.col("actual").log1p()).abs()
    rows.select("actual", "predicted", rmsle=error).sink_csv(path)
    return ()


if __name__ == "__main__":
    tasks = {
        "polars": score_with_polars,
        "duckdb": score_with_duckdb,
        "grid": write_grid_with_polars,
    }
    print(*tasks[sys.argv[1]](sys.argv[2]))
