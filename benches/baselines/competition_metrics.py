"""`competition_metrics.py METRIC FILE [HISTORY]` prints one score, computed with polars."""

import math
import sys

import polars as pl

a, p, sigma = pl.col("actual"), pl.col("pred"), pl.col("pred_std")
lower, upper = pl.col("pred_q10"), pl.col("pred_q90")


def build_crps() -> pl.Expr:
    from scipy.special import erf

    z = (a - p) / sigma
    density = (-z * z / 2).exp() / math.sqrt(2 * math.pi)
    centred_cdf = (z / math.sqrt(2)).map_batches(erf, pl.Float64, is_elementwise=True)
    return (sigma * (z * centred_cdf + 2 * density - 1 / math.sqrt(math.pi))).mean()


def build_wis() -> pl.Expr:
    residuals = {level / 100: a - pl.col(f"pred_q{level}") for level in (10, 50, 90)}
    losses = [pl.max_horizontal(q * r, (q - 1) * r) for q, r in residuals.items()]
    return 2 * pl.mean_horizontal(losses).mean()


def build_qwk() -> pl.Expr:
    chance_error = a.var(ddof=0) + p.var(ddof=0) + (a.mean() - p.mean()) ** 2
    return 1 - ((a - p) ** 2).mean() / chance_error


def build_kge() -> pl.Expr:
    ratios = [pl.corr(a, p), p.std() / a.std(), p.mean() / a.mean()]
    return 1 - pl.sum_horizontal((ratio - 1) ** 2 for ratio in ratios).sqrt()


def score_mase(rows: pl.LazyFrame, history: pl.LazyFrame) -> pl.LazyFrame:
    scales = history.sort("ds").group_by("unique_id").agg(scale=a.diff().abs().mean())
    errors = rows.group_by("unique_id").agg(error=(a - p).abs().mean())
    return errors.join(scales, on="unique_id").select((pl.col("error") / pl.col("scale")).mean())


def build_query(metric: str, rows: pl.LazyFrame, *history_paths: str) -> pl.LazyFrame:
    if metric == "mase":
        return score_mase(rows, pl.scan_csv(history_paths[0]))
    if metric == "average":
        return rows.group_by("unique_id").agg((a - p).abs().mean()).select(a.mean())
    errors = [(pl.col(name) - pl.col(f"pred_{name}")).abs().mean() for name in "uv"]
    expressions = {
        "gaussian-nll": (((a - p) / sigma) ** 2 / 2 + (sigma * math.sqrt(math.tau)).log()).mean(),
        "winkler": (upper - lower + 10 * (a - a.clip(lower, upper)).abs()).mean(),
        "coverage": a.is_between(lower, upper).mean(),
        "wis": build_wis(),
        "qwk": build_qwk(),
        "pearson": pl.corr(a, p),
        "kge": build_kge(),
        "targets": pl.mean_horizontal(errors),
    }
    return rows.select(build_crps() if metric == "crps" else expressions[metric])


if __name__ == "__main__":
    query = build_query(sys.argv[1], pl.scan_csv(sys.argv[2]), *sys.argv[3:])
    print(query.collect(engine="streaming").item())
