"""Maps a callable's parameters to a metric's variables."""

from __future__ import annotations

import inspect
import math
import numbers
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

ACTUAL_NAMES = ("a", "act", "actual", "y", "y_true")
PREDICTED_NAMES = ("p", "pred", "predicted", "yhat", "y_pred")
PREDEFINED_NAMES = ACTUAL_NAMES + PREDICTED_NAMES
WEIGHT_PARAMETER = "sample_weight"


class VariableParameter(NamedTuple):
    variable: str
    # None if it is passed by position.
    keyword: str | None
    # None if the variable must be bound.
    default: float | None = None


class CallSignature(NamedTuple):
    # The positional ones come first, in order.
    parameters: list[VariableParameter]
    weight_parameter: inspect.Parameter | None


def inspect_callable(
    function: Callable[..., Any], name: str, bound_names: Collection[str]
) -> CallSignature:
    """Returns how to call `function`. `bound_names` are the variables that the options bind.

    Its first two parameters take the actual values and the predictions. If it has fewer, or one of
    them is another variable in `bound_names`, every parameter is matched by name instead.
    """
    leading = [VariableParameter("a", None), VariableParameter("p", None)]
    try:
        parameters = dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return CallSignature(leading, None)
    weight_parameter = parameters.pop(WEIGHT_PARAMETER, None)
    has_varargs = any(item.kind == item.VAR_POSITIONAL for item in parameters.values())
    named = [
        item
        for item in parameters.values()
        if item.kind not in (item.VAR_POSITIONAL, item.VAR_KEYWORD)
    ]
    leading_names = [item.name for item in named if item.kind != item.KEYWORD_ONLY][:2]
    other_variables = set(bound_names).difference(PREDEFINED_NAMES)
    if other_variables.isdisjoint(leading_names) and (len(leading_names) == 2 or has_varargs):
        named = named[len(leading_names) :]
        if _is_prediction_first(leading_names):
            leading.reverse()
    elif any(item.name in PREDEFINED_NAMES or item.name in other_variables for item in named):
        leading = []
    else:
        received = ", ".join(item.name for item in named)
        raise ValueError(
            f"metric: expected a function of the actual values and the predictions, got "
            f"`{name}({received})`."
        )
    variables = [_convert_parameter(item, allows_predefined=not leading) for item in named]
    return CallSignature(leading + [item for item in variables if item], weight_parameter)


def _is_prediction_first(names: list[str]) -> bool:
    """Returns whether two parameters are named as `(p, a)` are. `(x, y)` are not."""
    return len(names) == 2 and (
        names[0] in PREDICTED_NAMES or (names[1] in ACTUAL_NAMES and names[1] != "y")
    )


def _convert_parameter(
    parameter: inspect.Parameter, allows_predefined: bool
) -> VariableParameter | None:
    """Returns None for a parameter that keeps its default, because it cannot be a variable."""
    name, default = parameter.name, parameter.default
    keyword = None if parameter.kind == parameter.POSITIONAL_ONLY else name
    if default is parameter.empty or (allows_predefined and name in PREDEFINED_NAMES):
        return VariableParameter(name, keyword)
    is_number = isinstance(default, numbers.Real) and not isinstance(default, bool)
    has_variable_name = name[0].isalpha() and name not in PREDEFINED_NAMES
    if is_number and not math.isnan(default) and has_variable_name and keyword:
        return VariableParameter(name, keyword, default)
    return None
