"""A law's values, and its slope against each free constant. Callers silence NumPy's warnings."""

from typing import Any

import numpy as np

from solver.arrays import Array
from solver.discovery.structure import Bands, Group, Node, Power, Term


def values_of(node: Node, x: Array) -> Array:
    """`x` has one row for each column."""
    value = _compute(node, x, False)[0]
    return value if np.ndim(value) else np.full(x.shape[1], value)


def values_and_slopes(law: Group, x: Array) -> tuple[Array, Array]:
    """The slopes have one row for each free constant, in the order of `free_values`."""
    value, slopes = _compute(law, x, True)
    matrix = np.empty((len(slopes), x.shape[1]))
    for position, slope in enumerate(slopes):
        matrix[position] = slope
    return value if np.ndim(value) else np.full(x.shape[1], value), matrix


def wrapped(group: Group, inner: Any) -> tuple[Any, Any, Any]:
    """The group's value, and its slopes against the inner sum and against its extra number."""
    extra = group.extra.value if group.extra else 0.0
    match group.wrap:
        case "plain":
            return inner, 1.0, None
        case "inverse":
            return (value := np.divide(1, inner)), -value * value, None
        case "exp":
            return (value := np.exp(inner)), value, None
        case "sqrt":
            return (value := np.sqrt(inner)), 0.5 / np.maximum(value, 1e-150), None
        case "power":
            return (value := np.power(inner, extra)), extra * value / inner, value * np.log(inner)
        case "log":
            return np.log(inner), np.divide(1, inner), None
        case "sin":
            return np.sin(inner), np.cos(inner), None
        case "cos":
            return np.cos(inner), -np.sin(inner), None
        case "abs":
            return np.abs(inner), np.sign(inner), None
    value = np.minimum(inner, extra) if group.wrap == "cap" else np.maximum(inner, extra)
    inside = 1.0 * (value == inner)
    return value, inside, 1 - inside


def _compute(node: Any, x: Array, sloped: bool) -> tuple[Any, list[Any]]:
    kind = type(node)
    if kind is Power:
        column, exponent = x[node.column], node.exponent
        value = column if exponent.value == 1 else column**exponent.value
        return value, [] if exponent.fixed or not sloped else [value * np.log(column + (column == 0))]
    if kind is Term:
        value = node.coefficient.value
        slopes: list[Any] = [] if node.coefficient.fixed or not sloped else [1.0]
        for factor in node.factors:
            factor_value, inner = _compute(factor, x, sloped)
            slopes = [slope * factor_value for slope in slopes] + [slope * value for slope in inner]
            value = value * factor_value
        return value, slopes
    if kind is Group:
        value, slopes = _compute(node.terms[0], x, sloped)
        for later in node.terms[1:]:
            term_value, inner = _compute(later, x, sloped)
            value = value + term_value
            slopes += inner
        if node.wrap == "plain":
            return value, slopes
        value, outer, of_extra = wrapped(node, value)
        slopes = [slope * outer for slope in slopes]
        return value, [*slopes, of_extra] if sloped and node.extra and not node.extra.fixed else slopes
    if kind is Bands:
        band = np.searchsorted(node.thresholds, x[node.column], side="right")
        value = np.array([level.value for level in node.levels])[band]
        return value, [1.0 * (band == n) for n, level in enumerate(node.levels) if sloped and not level.fixed]
    return (np.ceil if node.upward else np.floor)(x[node.column] / node.width), []
