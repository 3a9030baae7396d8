"""Adapts a DataFrame to the table interface of `_core`, converting columns only on demand."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Mapping, Sized
from typing import TYPE_CHECKING, Any

from . import _columns, _text_blocks
from ._labels import EncodedLabels, encode_labels
from ._libraries import detect_library, get_dataframe_columns

if TYPE_CHECKING:
    from ._columns import FloatColumn


class Table:
    """`_core` looks up `is_errsurf_table`, `row_names` and the methods that return values.

    It applies the same rules to those values as to a file's cells.
    """

    is_errsurf_table = True

    def __init__(self, frame: Any) -> None:
        self._named_columns = get_dataframe_columns(frame)
        lengths = [_count_values(values) for _, values in self._named_columns]
        self._row_count = statistics.mode([n for n in lengths if n is not None] or [0])
        index = frame.index if detect_library(frame) == "pandas" else None
        if isinstance(frame, Mapping):
            index = _columns.validate_index_order(self._named_columns)
        self.row_names = _columns.create_row_name_lookup(index)
        if detect_library(frame) == "pandas":
            self._named_columns += _get_index_columns(frame)

    def add_column(self, name: str, values: Any) -> str:
        """Appends a column, and returns its selector: `#` and its one-based position."""
        self._validate_length(name, values)
        frame_columns = [("frame", column) for _, column in self._named_columns[:1]]
        _columns.validate_index_order([*frame_columns, (name, values)])
        self._named_columns.append((name, values))
        return f"#{len(self._named_columns)}"

    def sample_columns(self, row_count: int) -> list[tuple[str, FloatColumn | EncodedLabels]]:
        """Returns each column's name and its first `row_count` values."""
        samples = []
        for name, values in self._named_columns:
            try:
                sample = _convert_column(name, getattr(values, "iloc", values)[:row_count], False)
            except Exception:
                # It is sampled as text. `convert_column` raises the error if it is selected.
                sample = encode_labels([type(values).__name__])
            samples.append((name, sample))
        return samples

    def convert_column(
        self, column_index: int, is_key: bool, has_condition: bool
    ) -> FloatColumn | EncodedLabels:
        """Returns a column as labels if `is_key` or if it does not hold numbers, else as floats."""
        name, values = self._named_columns[column_index]
        self._validate_length(name, values)
        data_type = getattr(values, "dtype", getattr(values, "type", type(values).__name__))
        # A condition compares a long integer or a float32 by its digits, which a float64 changes.
        needs_digits = has_condition and str(data_type).lower() not in ("float64", "double")
        try:
            return _convert_column(name, values, is_key or needs_digits)
        except Exception as cause:
            raise ValueError(
                f"`{name}`: expected numbers, text or times, got {data_type} ({cause})."
            ) from cause

    def iter_text_blocks(self, column_index: int) -> Iterator[bytes]:
        """Yields the strings of a column, separated by NUL."""
        _, values = self._named_columns[column_index]
        if _count_values(values) == self._row_count:
            yield from _text_blocks.iter_text_blocks(values)

    def _validate_length(self, name: str, values: Any) -> None:
        length = _count_values(values)
        if length != self._row_count:
            raise ValueError(
                f"`{name}`: expected {self._row_count} values to match the other columns, "
                f"got {type(values).__name__ if length is None else length}."
            )


def _count_values(values: Any) -> int | None:
    """Returns the length of a column, or None if `values` is not a column."""
    is_column = isinstance(values, Sized) and not isinstance(values, (str, bytes, Mapping, set))
    return len(values) if is_column and getattr(values, "shape", None) != () else None


def _get_index_columns(frame: Any) -> list[tuple[str, Any]]:
    """Returns the levels of a pandas index that have names, or that can label a summary row."""
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    return [
        ("" if level.name is None else str(level.name), level)
        for level in levels
        if (level.dtype.kind == "O" if level.name is None else level.name not in frame.columns)
    ]


def _convert_column(name: str, values: Any, is_key: bool) -> FloatColumn | EncodedLabels:
    if not is_key:
        array = _columns.to_array(values)
        is_object = array.dtype.kind == "O"
        if not (is_object and any(isinstance(value, str) for value in array.flat)):
            try:
                return _columns.to_float_column(name, array)
            except ValueError:
                pass
    return encode_labels(values)
