"""Recognises the tables and columns of other libraries, without importing those libraries."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

LIBRARIES = ("pandas", "polars", "pyarrow")


def detect_library(values: object) -> str:
    """Returns the one of `LIBRARIES` that defines the class of `values`, or else ""."""
    packages = (cls.__module__.partition(".")[0] for cls in type(values).__mro__)
    return next((package for package in packages if package in LIBRARIES), "")


def is_dataframe(values: object) -> bool:
    """Returns whether `values` is a DataFrame, a LazyFrame, an Arrow table or a dict of columns."""
    if isinstance(values, Mapping):
        return True
    return bool(detect_library(values)) and hasattr(type(values), "columns")


def get_dataframe_columns(frame: Any) -> list[tuple[str, Any]]:
    """Returns the (name, column) pairs of `frame`, for which `is_dataframe` is true."""
    library = detect_library(frame)
    if library == "polars":
        return [(series.name, series) for series in frame.lazy().collect().get_columns()]
    if library == "pyarrow":
        return list(zip(frame.schema.names, frame.columns))
    return [(str(name), column) for name, column in frame.items()]


def is_missing(value: Any) -> bool:
    return value is None or repr(value) in ("<NA>", "NaT", "nan")
