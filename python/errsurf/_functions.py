"""Adapts a callable to the function interface of `_core`. NumPy is imported lazily."""

from __future__ import annotations

import functools
import math
import numbers
import reprlib
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from . import _columns, _signatures

if TYPE_CHECKING:
    from ._columns import FloatColumn

# One for each variable: None for its default, a float, or an array with a value for each row.
Arguments = list[Any]
# The actual values, the predictions and the value of any other variable, with which a function is
# tried until it accepts one: quantities, probabilities of events, and class labels.
TRIAL_ROWS = (
    ([1.0, 2.0, 3.0, 5.0, 8.0], [2.0, 1.5, 4.25, 4.5, 6.0], 1.0),
    ([0.0, 1.0, 0.0, 1.0, 1.0], [0.2, 0.7, 0.4, 0.1, 0.9], 0.5),
    ([0.0, 1.0, 0.0, 1.0, 1.0], [1.0, 1.0, 1.0, 0.0, 1.0], 1.0),
)
TRIAL_SUBSET = slice(1, 3)


def get_function_name(function: Any) -> str:
    if hasattr(function, "__name__"):
        return str(function.__name__)
    if isinstance(function, functools.partial):
        return get_function_name(function.func)
    return type(function).__name__


@contextmanager
def _suppress_warnings() -> Iterator[None]:
    """Hides warnings about values that errsurf chose, such as a division by zero on a grid."""
    import numpy as np

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class MetricFunction:
    """`_core` reads the public attributes, and calls the public methods on the caller's thread."""

    def __init__(
        self,
        function: Callable[..., Any],
        name: str,
        bound_names: Collection[str],
        expects_losses: bool,
    ) -> None:
        """If `function` rejects every trial, `expects_losses` decides what it returns."""
        self._function = function
        self.name = name
        self._parameters, self._weight_parameter = _signatures.inspect_callable(
            function, name, bound_names
        )
        self.variables = [(item.variable, item.default) for item in self._parameters]
        with _suppress_warnings():
            self._returns_array, is_elementwise = self._detect_result_kind(expects_losses)
        self.returns_score = not is_elementwise
        self.accepts_weights = self._returns_array or self._weight_parameter is not None

    def evaluate_rows(self, arguments: Arguments, row_count: int) -> FloatColumn:
        """Returns each row's loss, or each row's score as a data set of its own."""
        import numpy as np

        if self.returns_score:
            with _suppress_warnings():
                return np.array([self._score_row(arguments, row) for row in range(row_count)])
        with np.errstate(all="ignore"):
            return self._convert_losses(self._call(arguments), row_count)

    def compute_score(self, arguments: Arguments, weights: FloatColumn | None) -> float:
        """Returns the function's score, or the mean of the losses if it returns them."""
        import numpy as np

        result = self._call(arguments, None if self._returns_array else weights)
        if isinstance(result, numbers.Real):
            return float(result)
        values = self._convert_result(result)
        if len(values) == 1:
            return float(values[0])
        losses = self._convert_losses(values, _count_rows(arguments))
        return float(np.average(losses, weights=weights))

    def probe_score(self, arguments: Arguments, weights: FloatColumn | None) -> float:
        """Like `compute_score`, but returns NaN if the function raises."""
        try:
            with _suppress_warnings():
                return self.compute_score(arguments, weights)
        except Exception:
            return math.nan

    def _call(self, arguments: Arguments, weights: FloatColumn | None = None) -> Any:
        positional, keywords = [], {}
        for (_, keyword, default), value in zip(self._parameters, arguments):
            if isinstance(default, numbers.Integral) and isinstance(value, float):
                value = int(value) if value.is_integer() else value
            if keyword is None:
                positional.append(value)
            elif value is not None:
                keywords[keyword] = value
        weight = self._weight_parameter
        if weight is not None and weights is not None:
            keywords[weight.name] = weights
        elif weight is not None and weight.default is weight.empty:
            import numpy as np

            keywords[weight.name] = np.ones(_count_rows(arguments))
        return self._function(*positional, **keywords)

    def _score_row(self, arguments: Arguments, row: int) -> float:
        """Passes `a` and `p` as arrays of one row, and any other variable as a float."""
        row_arguments = []
        for (variable, _), value in zip(self.variables, arguments):
            if hasattr(value, "shape"):
                is_predefined = variable in _signatures.PREDEFINED_NAMES
                value = value[row : row + 1].copy() if is_predefined else float(value[row])
            row_arguments.append(value)
        try:
            return self.compute_score(row_arguments, None)
        except Exception as error:
            if hasattr(error, "add_note"):
                pairs = zip(self.variables, row_arguments)
                text = ", ".join(f"{name}={item}" for (name, _), item in pairs if item is not None)
                error.add_note(f"errsurf called `{self.name}` on one row, with {text}.")
            raise

    def _detect_result_kind(self, expects_losses: bool) -> tuple[bool, bool]:
        """Returns whether there is a value for each row, and whether it depends on no other row."""
        import numpy as np

        def call_on_rows(trial: tuple[list[float], list[float], float], rows: slice) -> FloatColumn:
            actual, predicted, constant = trial
            columns = dict.fromkeys(_signatures.ACTUAL_NAMES, actual[rows])
            columns |= dict.fromkeys(_signatures.PREDICTED_NAMES, predicted[rows])
            arguments: Arguments = []
            for name, default in self.variables:
                other_value = constant if default is None else None
                arguments.append(np.array(columns[name]) if name in columns else other_value)
            return self._convert_result(self._call(arguments))

        # A function that reads neither `a` nor `p` is not a score of rows.
        if not any(name in _signatures.PREDEFINED_NAMES for name, _ in self.variables):
            return True, True
        for trial in TRIAL_ROWS:
            try:
                values = call_on_rows(trial, slice(None))
                if len(values) != len(trial[0]):
                    return False, False
                subset_values = call_on_rows(trial, TRIAL_SUBSET)
                return True, np.allclose(values[TRIAL_SUBSET], subset_values, 1e-6, 0, True)
            except Exception:
                continue
        return expects_losses, expects_losses

    def _convert_result(self, result: Any) -> FloatColumn:
        import numpy as np

        array = np.asanyarray(None if isinstance(result, tuple) else result)
        if array.dtype.kind not in "fiub" or array.size != max(array.shape, default=1):
            raise ValueError(
                f"`{self.name}`: expected it to return a number or one number for each row, got "
                f"{reprlib.repr(result)}."
            )
        return _columns.to_float_column(self.name, array.reshape(-1))

    def _convert_losses(self, result: Any, row_count: int) -> FloatColumn:
        losses = self._convert_result(result)
        if len(losses) != row_count:
            raise ValueError(
                f"`{self.name}`: expected it to return one loss for each of {row_count} rows, got "
                f"{len(losses)}."
            )
        return losses


def _count_rows(arguments: Arguments) -> int:
    return max((len(value) for value in arguments if hasattr(value, "shape")), default=1)
