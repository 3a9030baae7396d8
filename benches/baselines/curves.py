"""The textbook loss curves and their gradients in matplotlib: curves.py OUTPUT."""

import sys

import numpy as np
from matplotlib.figure import Figure

if __name__ == "__main__":
    residual = np.linspace(-3, 3, 601)
    abs_residual = np.abs(residual)
    losses = {
        "MSE": residual**2,
        "MAE": abs_residual,
        "Huber": np.where(abs_residual < 1, residual**2 / 2, abs_residual - 0.5),
        "Log-cosh": np.log(np.cosh(residual)),
        "Pinball": np.maximum(0.9 * residual, -0.1 * residual),
    }
    figure = Figure(figsize=(8, 6), dpi=200)
    error_axes, gradient_axes = figure.subplots(1, 2)
    for name, loss in losses.items():
        error_axes.plot(residual, loss, label=name)
        gradient_axes.plot(residual, -np.gradient(loss, residual))
    error_axes.set(xlabel="Residual", ylabel="Error", ylim=(0, 3.5))
    gradient_axes.set(xlabel="Residual", ylabel="Gradient", ylim=(-1.5, 1.5))
    error_axes.legend()
    figure.suptitle("What a miss costs under five metrics")
    figure.savefig(sys.argv[1])
