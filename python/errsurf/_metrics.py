"""Converts a call's metrics, each of which is text or a callable, for `_core`."""

from __future__ import annotations

import functools
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Union

from ._functions import MetricFunction, get_function_name

MetricLike = Union[str, Callable[..., Any]]
# A mapping gives each metric a name.
Metrics = Union[MetricLike, Iterable[MetricLike], Mapping[str, MetricLike]]
CoreMetric = Union[str, MetricFunction]
# The options that name variables.
BINDING_OPTIONS = ("set", "column", "x_axis", "y_axis", "against")


def convert_metrics(
    metrics: Iterable[Metrics], options: Mapping[str, Any], expects_losses: bool = False
) -> tuple[list[CoreMetric], dict[str, Any]]:
    """Returns the `metrics` and `options` arguments of a `_core` function.

    The option `metric` is appended to `metrics`, and each callable in `maximize` becomes its name.
    """
    keywords = dict(options)
    entries = _flatten_metrics([*metrics, keywords.pop("metric", ())])
    bound_names = [name for key in BINDING_OPTIONS for name in _list_variables(options.get(key))]
    named_functions = _name_functions(entries)
    adapters = iter(named_functions)
    converted: list[CoreMetric] = []
    for name, metric in entries:
        if isinstance(metric, str):
            converted.append(metric if name is None else f"{name} = {metric}")
        else:
            converted.append(MetricFunction(metric, next(adapters)[0], bound_names, expects_losses))
    maximize = keywords.get("maximize")
    if maximize is not None and not isinstance(maximize, bool):
        keywords["maximize"] = [
            name
            for _, metric in _flatten_metrics([maximize], "maximize")
            for name in _find_names(metric, named_functions)
        ]
    return converted, keywords


def convert_single_metric(
    metric: Metrics, options: Mapping[str, Any], expects_losses: bool = False
) -> tuple[CoreMetric, dict[str, Any]]:
    """Like `convert_metrics`, but raises ValueError unless there is exactly one metric."""
    converted, keywords = convert_metrics([metric], options, expects_losses)
    if len(converted) != 1:
        raise ValueError(f"metric: expected one metric, got {len(converted)}.")
    return converted[0], keywords


def _flatten_metrics(
    metrics: Iterable[Any], keyword: str = "metric"
) -> list[tuple[str | None, MetricLike]]:
    """Returns each metric with the name that a mapping gives it."""
    entries: list[tuple[str | None, Any]] = []
    for item in metrics:
        if isinstance(item, Mapping):
            entries += [(str(name), metric) for name, metric in item.items()]
        elif isinstance(item, Iterable) and not isinstance(item, str) and not callable(item):
            entries += [(None, metric) for metric in item]
        else:
            entries.append((None, item))
    for _, metric in entries:
        if not isinstance(metric, str) and not callable(metric):
            raise ValueError(
                f"{keyword}: expected a function, or a name or a formula as a string, got "
                f"{reprlib.repr(metric)}."
            )
    return entries


def _name_functions(entries: list[tuple[str | None, MetricLike]]) -> list[tuple[str, MetricLike]]:
    """Returns a distinct name for each callable.

    Of callables with one name, a `functools.partial` adds its keywords, and any other a number.
    """
    functions = [(name, metric) for name, metric in entries if callable(metric)]
    name_counts = Counter(name or get_function_name(function) for name, function in functions)
    used_counts: Counter[str] = Counter()
    named_functions: list[tuple[str, MetricLike]] = []
    for explicit_name, function in functions:
        name = explicit_name or get_function_name(function)
        if name_counts[name] > 1 and isinstance(function, functools.partial) and function.keywords:
            keywords = (f"{key}={reprlib.repr(value)}" for key, value in function.keywords.items())
            name += f" ({', '.join(keywords)})"
        used_counts[name] += 1
        suffix = f" {used_counts[name]}" if used_counts[name] > 1 else ""
        named_functions.append((name + suffix, function))
    return named_functions


def _find_names(metric: MetricLike, named_functions: list[tuple[str, MetricLike]]) -> list[str]:
    if isinstance(metric, str):
        return [metric]
    names = [name for name, function in named_functions if function == metric]
    if not names:
        raise ValueError(
            f"maximize: expected one of the metrics in use, got `{get_function_name(metric)}`."
        )
    return names


def _list_variables(option_value: Any) -> list[str]:
    """Returns the names in an option such as `{"band": 10}`, `"band=10"` or a list of those."""
    items = option_value if isinstance(option_value, (Mapping, list, tuple)) else [option_value]
    return [item.partition("=")[0].strip() for item in items if isinstance(item, str)]
