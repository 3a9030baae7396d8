"""Converts a column to dictionary-encoded text. Times are formatted as the Parquet reader does."""

from __future__ import annotations

import datetime
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from ._libraries import detect_library, is_missing

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The groups of three zeros at the end of a fraction of a second.
TRAILING_ZEROS = re.compile(r"(?:\.|(\.(?:\d{3})+?))(?:000)+(?!\d)")


class EncodedLabels(NamedTuple):
    """A column of labels. `_core` reads the fields by position."""

    # Indices into `categories`, where -1 is a missing value.
    codes: NDArray[np.int64]
    # None if the labels are integers, in which case `codes` holds the labels themselves.
    categories: list[str] | None


def format_label(value: Any) -> str:
    """Returns the text of one label, which is empty if `value` is missing."""
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return ", ".join(map(format_label, value))
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return _format_time(value)
    if type(value).__name__ in ("datetime64", "timedelta64"):
        return _format_numpy_time(value)
    return "" if is_missing(value) or str(value) == "nan" else str(value)


def _format_time(value: datetime.date | datetime.time | datetime.timedelta) -> str:
    if is_missing(value):
        return ""
    if isinstance(value, datetime.timedelta):
        whole_seconds = value.days * 86_400 + value.seconds
        fraction = value.microseconds * 1000 + getattr(value, "nanoseconds", 0)
        return _format_duration(whole_seconds * 10**9 + fraction)
    return _shorten_time(str(value))


def _format_numpy_time(value: Any) -> str:
    import numpy as np

    if np.isnat(value):
        return ""
    unit, _ = np.datetime_data(value.dtype)
    if value.dtype.kind == "M":
        value = value.astype("datetime64[s]") if unit in ("h", "m") else value
        return _shorten_time(str(value).replace("T", " "))
    if unit in ("Y", "M", "generic"):
        return str(value)
    return _format_duration(int(value.astype("timedelta64[ns]").astype(np.int64)))


def _format_duration(nanoseconds: int) -> str:
    """Returns text such as "2 days", "0 days 01:30:00" or "-1 days +23:00:00"."""
    seconds, fraction = divmod(nanoseconds, 10**9)
    days, seconds = divmod(seconds, 86_400)
    sign = "+" if days < 0 and (seconds or fraction) else ""
    time = datetime.time(seconds // 3600, seconds // 60 % 60, seconds % 60)
    return _shorten_time(f"{days} days {sign}{time}.{fraction:09}")


def _shorten_time(text: str) -> str:
    """Removes the trailing zeros of a fraction, and a midnight that has no UTC offset."""
    if "." in text:
        text = TRAILING_ZEROS.sub(r"\1", text)
    return text.removesuffix(" 00:00:00")


def encode_labels(values: Any) -> EncodedLabels:
    """Dictionary-encodes a column of labels. Signed integers are passed through unencoded."""
    import numpy as np

    library = detect_library(values)
    if library == "polars":
        codes, categories = _factorize_polars(values)
    elif library == "pyarrow":
        codes, categories = _factorize_arrow(values)
    elif isinstance(getattr(values, "dtype", None), np.dtype) and _is_signed_integer(values):
        codes, categories = values, None
    elif library == "pandas":
        codes, categories = values.factorize()
        if getattr(categories.dtype, "kind", "") == "f":
            # A float32 would gain digits as a Python float.
            categories = np.asarray(categories)
    else:
        codes, categories = _factorize_sequence(values)
    return EncodedLabels(
        np.require(codes, np.int64, ["C", "A"]),
        None if categories is None else [format_label(category) for category in categories],
    )


def _is_signed_integer(values: Any) -> bool:
    return values.dtype.kind == "i" and values.ndim == 1 and type(values).__name__ != "MaskedArray"


def _factorize_polars(values: Any) -> tuple[Any, Any]:
    import polars as pl

    if type(values.dtype).__name__ == "Extension":
        return _factorize_arrow(values.to_arrow())
    dtype = values.dtype
    if dtype.is_integer() and not values.null_count():
        integers = values.cast(pl.Int64, strict=False)
        if not integers.null_count():
            return integers.to_numpy(), None
    if dtype == pl.Object:
        return _factorize_sequence(values)
    if dtype.is_float():
        values = values.fill_nan(None)
    if not dtype.is_temporal():
        values = values.cast(str)
    codes = values.rank("dense").fill_null(0).cast(int) - 1
    categories = values.drop_nulls().unique().sort()
    if dtype == pl.Datetime:
        # A Python datetime would lose the nanoseconds.
        texts = categories.dt.to_string("%F %T%.f%:z" if dtype.time_zone else "%F %T%.f")
        categories = texts.str.strip_suffix(" 00:00:00")
    return codes, categories


def _factorize_arrow(values: Any) -> tuple[Any, Any]:
    import pyarrow as pa

    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if getattr(values.type, "extension_name", "").startswith("pandas."):
        codes, periods = values.to_pandas().factorize()
        return codes, periods
    if isinstance(values, pa.ExtensionArray):
        return _factorize_sequence(values.to_pylist())
    if pa.types.is_signed_integer(values.type) and not values.null_count:
        return values.to_numpy(), None
    encoded = values.dictionary_encode()
    dictionary = encoded.dictionary
    # A Python datetime would lose the nanoseconds, and a Python float would gain digits.
    is_naive_time = pa.types.is_timestamp(dictionary.type) and dictionary.type.tz is None
    is_numpy = is_naive_time or pa.types.is_floating(dictionary.type)
    categories = dictionary.to_numpy(zero_copy_only=False) if is_numpy else dictionary.to_pylist()
    return encoded.indices.cast(pa.int64()).fill_null(-1).to_numpy(), categories


def _factorize_sequence(values: Any) -> tuple[Any, Any]:
    import numpy as np

    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "mMf":
        categories, inverse = np.unique(values, return_inverse=True)
        return inverse, categories
    items = values.tolist() if isinstance(values, np.ndarray) else values
    codes_by_label: dict[str, int] = {}
    codes = [codes_by_label.setdefault(format_label(item), len(codes_by_label)) for item in items]
    return codes, codes_by_label
