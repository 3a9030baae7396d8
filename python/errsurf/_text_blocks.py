"""Concatenates a column's strings, so that `_core` can search them for the label of a summary row.

That is several times faster than dictionary-encoding a column that is otherwise unused.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ._libraries import detect_library

SEPARATOR = "\0"
BLOCK_ROW_COUNT = 1 << 16


def iter_text_blocks(values: Any) -> Iterator[bytes]:
    """Yields UTF-8 blocks in which each string of `values` is between two `SEPARATOR`s or ends."""
    library = detect_library(values)
    if library == "polars":
        return _iter_polars_blocks(values)
    if library == "pyarrow":
        return _iter_arrow_blocks(values)
    dtype = getattr(values, "dtype", None)
    if library == "pandas" and hasattr(dtype, "categories"):
        return iter_text_blocks(getattr(values, "cat", values).categories)
    if library == "pandas" and getattr(dtype, "storage", "").startswith("pyarrow"):
        return _iter_arrow_blocks(values.array.__arrow_array__())
    return _iter_object_blocks(values) if getattr(dtype, "kind", "O") in "OUT" else iter(())


def _iter_slices(values: Any) -> Iterator[Any]:
    for start in range(0, len(values), BLOCK_ROW_COUNT):
        yield values[start : start + BLOCK_ROW_COUNT]


def _iter_polars_blocks(values: Any) -> Iterator[bytes]:
    import polars as pl

    if values.dtype in (pl.Categorical, pl.Enum):
        values = values.unique().cast(str)
    if values.dtype == pl.String:
        for block in _iter_slices(values):
            yield block.str.join(SEPARATOR).cast(pl.Binary).item()


def _iter_arrow_blocks(values: Any) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.compute as pc

    for chunk in getattr(values, "chunks", [values]):
        strings = chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk
        if "string" not in str(strings.type) or pa.types.is_nested(strings.type):
            return
        for block in _iter_slices(strings):
            items = block.cast(pa.large_binary()).drop_null()
            one_list = pa.ListArray.from_arrays([0, len(items)], items)
            separator = pa.scalar(SEPARATOR.encode(), items.type)
            yield pc.binary_join(one_list, separator)[0].as_py()


def _iter_object_blocks(values: Any) -> Iterator[bytes]:
    import numpy as np

    for block in _iter_slices(np.asarray(values) if hasattr(values, "dtype") else list(values)):
        items = block if isinstance(block, list) else block.tolist()
        try:
            text = SEPARATOR.join(items)
        except TypeError:
            text = SEPARATOR.join([item for item in items if isinstance(item, str)])
        yield text.encode(errors="replace")
