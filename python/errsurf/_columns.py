"""Converts lists, arrays and Series to NumPy columns. NumPy is imported lazily."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from ._labels import EncodedLabels, encode_labels, format_label
from ._libraries import detect_library, get_dataframe_columns, is_missing
from ._libraries import is_dataframe as is_dataframe

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    FloatColumn = NDArray[np.float64]
    ModelPredictions = Union[ArrayLike, Mapping[str, ArrayLike]]
    # Maps a row's position to its name in messages and results.
    RowNameLookup = Callable[[int], str]


class PredictionColumns(NamedTuple):
    """Columns that are paired by position. `_core` reads the fields by name."""

    actual: FloatColumn
    models: list[tuple[str, FloatColumn]]
    weights: FloatColumn | None
    variables: list[tuple[str, FloatColumn]]
    groups: list[tuple[str, EncodedLabels]]
    row_names: RowNameLookup | None
    series: Sequence[tuple[str, EncodedLabels]] = ()
    times: Sequence[tuple[str, EncodedLabels]] = ()
    averaged_groups: Sequence[tuple[str, EncodedLabels]] = ()


def get_named_columns(values: Any, default_name: str) -> list[tuple[str, Any]]:
    """Returns the (name, column) pairs of a DataFrame, a mapping or a single column."""
    if is_dataframe(values):
        return get_dataframe_columns(values)
    name = getattr(values, "name", None) if detect_library(values) else None
    return [(default_name if name in (None, "") else str(name), values)]


def to_array(values: Any) -> NDArray[Any]:
    """Converts `values` to a NumPy array, which keeps any mask."""
    import numpy as np

    if detect_library(values) == "polars":
        if is_dataframe(values):
            return np.column_stack([to_array(item) for _, item in get_dataframe_columns(values)])
        if values.dtype.is_numeric():
            # NumPy has no type for Int128 or Decimal.
            values = values.cast(float)
        elif values.dtype.is_nested():
            values = values.to_list()
    array: NDArray[Any] = np.asanyarray(values)
    return array


def to_float_column(
    name: str, values: ArrayLike, row_names: RowNameLookup | None = None
) -> FloatColumn:
    """Converts `values` to a contiguous float64 array, in which a missing value is NaN."""
    import numpy as np

    array = np.asarray(to_array(values))
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"`{name}`: expected one column of numbers, got shape {array.shape}.")
    if array.dtype.kind == "O":
        cells = enumerate(array.flat)
        array = np.array([_to_float(name, value, row, row_names or str) for row, value in cells])
    if array.dtype.kind not in "fiub":
        raise ValueError(f"`{name}`: expected real numbers, got dtype {array.dtype}.")
    if isinstance(values, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(values).reshape(array.shape), np.nan, array)
    return np.require(array.reshape(-1), np.float64, ["C", "A"])


def _to_float(column_name: str, value: Any, row: int, row_names: RowNameLookup) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        if is_missing(value):
            return float("nan")
        received = f"{reprlib.repr(value)} in row {row_names(row)}"
        raise ValueError(f"`{column_name}`: expected a number, got {received}.") from None


def create_row_name_lookup(index: Any) -> RowNameLookup | None:
    """Names rows by a pandas `index`. Returns None if it is None or the default RangeIndex."""
    is_default = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    if index is None or is_default:
        return None
    return lambda row: format_label(index[row]) if index.is_unique else f"at position {row}"


def validate_index_order(columns: list[tuple[str, Any]]) -> Any:
    """Returns the first pandas index among `columns`, or None if there is none.

    Raises ValueError if a later index has the same labels in a different order, since pairing by
    position would then be a likely mistake.
    """
    indexes = [
        (name, column.index)
        for name, column in columns
        if detect_library(column) == "pandas" and hasattr(column, "iloc")
    ]
    if not indexes:
        return None
    (first_name, first_index), *other_indexes = indexes
    for name, index in other_indexes:
        is_reordered = len(first_index) == len(index) and not first_index.equals(index)
        if is_reordered and first_index.isin(index).all() and index.isin(first_index).all():
            raise ValueError(
                f"`{name}`: expected the index order of `{first_name}`, got the same labels in a "
                f"different order. To pair by label, pass {name}.reindex({first_name}.index). "
                f"To pair by position, pass {name}.to_numpy()."
            )
    return first_index


def get_group_columns(by: Any) -> list[tuple[str, Any]]:
    """Returns the (name, column) pairs of `by`, which may also be None or a list of Series."""
    if isinstance(by, (list, tuple)) and by and all(detect_library(item) for item in by):
        return [
            pair for index, item in enumerate(by) for pair in get_named_columns(item, f"by{index}")
        ]
    return [] if by is None else get_named_columns(by, "group")


def build_prediction_columns(
    actual: ArrayLike,
    predicted: ModelPredictions,
    weights: ArrayLike | None = None,
    by: Any = None,
    variables: Mapping[str, ArrayLike] | None = None,
) -> PredictionColumns:
    if isinstance(by, str):
        raise ValueError(
            f"by: expected a column of group labels, got the column name {by!r}. "
            "A name requires a DataFrame or a file as the first argument."
        )
    models, groups = get_named_columns(predicted, "predicted"), get_group_columns(by)
    model_names = [name for name, _ in models]
    if len(set(model_names)) < len(model_names):
        duplicate = next(name for name in model_names if model_names.count(name) > 1)
        raise ValueError(f"predicted: expected unique model names, got `{duplicate}` repeated.")
    arguments: list[tuple[str, Any]] = (
        list(predicted.items()) if isinstance(predicted, Mapping) else [("predicted", predicted)]
    )
    arguments += [("weights", weights), *(("by", values) for _, values in groups)]
    variable_columns = list((variables or {}).items())
    arguments += variable_columns
    row_names = create_row_name_lookup(validate_index_order([("actual", actual), *arguments]))
    return PredictionColumns(
        actual=to_float_column("actual", actual, row_names),
        models=[(name, to_float_column(name, values, row_names)) for name, values in models],
        weights=None if weights is None else to_float_column("weights", weights, row_names),
        variables=[
            (name, to_float_column(name, values, row_names)) for name, values in variable_columns
        ],
        groups=[(name, encode_labels(values)) for name, values in groups],
        row_names=row_names,
    )
