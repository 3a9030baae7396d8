"""The benchmark's figures in matplotlib: figure.py KIND POINTS OUTPUT."""

import sys
from typing import IO, Any

import numpy as np
from matplotlib.figure import Figure


def draw_figure(kind: str, points: int, output: str | IO[bytes]) -> None:
    values = np.linspace(0, 15, points)
    a, p = np.meshgrid(values, values)
    error = np.abs(np.log1p(p) - np.log1p(a))
    figure = Figure(figsize=(8, 6), dpi=200, layout="constrained" if kind == "compare" else None)
    with np.errstate(all="ignore"):
        surfaces = [np.abs(a - p), np.abs(a - p) / a, error] if kind == "compare" else [error]
    for index, surface in enumerate(surfaces):
        projection = "3d" if kind == "surface" else None
        axes: Any = figure.add_subplot(1, len(surfaces), index + 1, projection=projection)
        if kind == "heatmap":
            mappable = axes.imshow(
                surface, origin="lower", extent=(0, 15, 0, 15), interpolation="nearest"
            )
        elif kind == "surface":
            mappable = axes.plot_surface(
                a, p, surface, cmap="viridis", rcount=points, ccount=points
            )
            axes.view_init(26, 52)
        else:
            mappable = axes.contourf(a, p, surface, levels=11)
            axes.clabel(axes.contour(mappable, colors="black", linewidths=0.5))
            axes.set_aspect("equal")
        axes.set(title="RMSLE", xlabel="Actual", ylabel="Predicted")
        figure.colorbar(
            mappable, label="Error", location="bottom" if kind == "compare" else "right"
        )
    figure.savefig(output, format="png")


if __name__ == "__main__":
    draw_figure(sys.argv[1], int(sys.argv[2]), sys.argv[3])
