"""Optimal forecasts for a gamma distribution, in matplotlib with SciPy: rewards.py OUTPUT."""

import sys
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import optimize, special

# A fixed grid of outcomes is much faster than adaptive quadrature, and accurate enough to plot.
OUTCOMES = np.linspace(0.25, 1000, 2000)
DENSITY = OUTCOMES * np.exp(-OUTCOMES / 50) / (special.gamma(2) * 50**2)
WEIGHTS = DENSITY / DENSITY.sum()
SCORE_FUNCTIONS: dict[str, Any] = {
    "MAE": lambda p: np.abs(OUTCOMES - p) @ WEIGHTS,
    "RMSE": lambda p: np.sqrt((OUTCOMES - p) ** 2 @ WEIGHTS),
    "MAPE": lambda p: np.abs(1 - p / OUTCOMES) @ WEIGHTS,
}

if __name__ == "__main__":
    figure = Figure(figsize=(8, 6), dpi=200)
    density_axes, score_axes = figure.subplots(2, sharex=True)
    density_axes.fill_between(OUTCOMES, DENSITY, color="lightgrey")
    forecasts = np.linspace(0, 400, 241)
    for index, (name, score) in enumerate(SCORE_FUNCTIONS.items()):
        optimum = optimize.minimize_scalar(score, bounds=(0, 400))
        density_axes.axvline(optimum.x, color=f"C{index}", label=f"{name} {optimum.x:.3g}")
        score_axes.plot(forecasts, score(forecasts[:, None]) / optimum.fun - 1)
    density_axes.set(title="The forecasts that MAE, RMSE and MAPE reward", ylabel="Density")
    density_axes.legend()
    score_axes.set(xlim=(0, 400), ylim=(0, 1), xlabel="Forecast", ylabel="Relative excess loss")
    figure.savefig(sys.argv[1])
