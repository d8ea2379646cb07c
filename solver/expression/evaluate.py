"""A formula's value and slopes, over arrays. Conditions are 1, 0, or NaN where a cell is missing."""

import operator
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import Any

import numpy as np

from solver.arrays import Array
from solver.expression.nodes import COMPARISONS, Expression, Name, Number, Text

Values = Mapping[str, Any]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or getattr(value, "dtype", None) == np.dtype(object)


def _compare(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(a: Any, b: Any) -> Any:
        if _is_text(a) or _is_text(b):
            return np.asarray(test(a, b), float)
        # 0.1 + 0.2 must equal 0.3, as it does on paper.
        same = np.abs(a - b) <= 1e-14 * np.minimum(np.abs(a), np.abs(b))
        return np.where(np.isnan(a) | np.isnan(b), np.nan, test(np.where(same, b, a), b))

    return compare


def _truth(value: Any) -> Any:
    return np.abs(np.sign(value))


_TESTS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: reduce(np.add, terms),
    **{"neg": np.negative, "*": np.multiply, "/": np.divide, "^": np.power, "pi": lambda: np.pi},
    **{"exp": np.exp, "log": np.log, "log10": np.log10, "sqrt": np.sqrt, "abs": np.abs},
    **{"sin": np.sin, "cos": np.cos, "tan": np.tan, "atan": np.arctan},
    **{"floor": np.floor, "ceil": np.ceil, "round": np.round, "min": np.minimum, "max": np.maximum},
    **{sign: _compare(test) for sign, test in zip(COMPARISONS, _TESTS, strict=True)},
    "where": lambda test, a, b: np.where(np.isnan(test), np.nan, np.where(test != 0, a, b)),
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0.0, _truth(a) * _truth(b)),
    "or": lambda a, b: np.where((_truth(a) == 1) | (_truth(b) == 1), 1.0, a + b),
    "not": lambda a: 1 - _truth(a),
}

# The slope of each operation against each operand, given the result and the operands.
_SLOPES: dict[str, tuple[Callable[..., Any] | None, ...]] = {
    "neg": (lambda f, a: -1.0,),
    "*": (lambda f, a, b: b, lambda f, a, b: a),
    "/": (lambda f, a, b: np.divide(1, b), lambda f, a, b: -f / b),
    "^": (lambda f, a, b: b * np.power(a, b - 1), lambda f, a, b: np.where(f == 0, 0, f * np.log(a))),
    "exp": (lambda f, a: f,),
    "log": (lambda f, a: np.divide(1, a),),
    "log10": (lambda f, a: 1 / (a * np.log(10)),),
    "sqrt": (lambda f, a: 0.5 / f,),
    "abs": (lambda f, a: np.sign(a),),
    "sin": (lambda f, a: np.cos(a),),
    "cos": (lambda f, a: -np.sin(a),),
    "tan": (lambda f, a: 1 + f * f,),
    "atan": (lambda f, a: 1 / (1 + np.square(a)),),
    "min": (lambda f, a, b: 1.0 * (a <= b), lambda f, a, b: 1.0 * (a > b)),
    "max": (lambda f, a, b: 1.0 * (a >= b), lambda f, a, b: 1.0 * (a < b)),
    "where": (None, lambda f, test, a, b: 1.0 * (test != 0), lambda f, test, a, b: 1.0 * (test == 0)),
}


def evaluate(node: Expression, values: Values) -> Array:
    return differentiate(node, values, ())[0]


def evaluate_rows(node: Expression, values: Values, count: int) -> Array:
    """One value for each row, even where the formula is a constant."""
    return np.broadcast_to(evaluate(node, values), count).astype(float)


def differentiate(node: Expression, values: Values, names: Collection[str]) -> tuple[Array, dict[str, Any]]:
    """The value, and its slope against each of `names` that has one."""
    with np.errstate(all="ignore"):
        value, slopes = _forward(node, values, names)
    return np.asarray(value), slopes


def _forward(node: Expression, values: Values, names: Collection[str]) -> tuple[Any, dict[str, Any]]:
    if isinstance(node, Number):
        return node.value, {}
    if isinstance(node, Text):
        return node.text.strip().casefold(), {}
    if isinstance(node, Name):
        return values[node.name], {node.name: 1.0} if node.name in names else {}
    parts = [_forward(operand, values, names) for operand in node.operands]
    operands = [value for value, _ in parts]
    result = _OPERATIONS[node.operator](*operands)
    slopes: dict[str, Any] = {}
    rules = (lambda *_: 1.0,) * len(parts) if node.operator == "+" else _SLOPES.get(node.operator, ())
    for rule, (_, inner) in zip(rules, parts, strict=False):
        if rule and inner:
            outer = rule(result, *operands)
            for name, slope in inner.items():
                # A branch that is not taken may be undefined there; it must not spoil the slope.
                chained = np.where((outer == 0) | (slope == 0), 0.0, outer * slope)
                slopes[name] = slopes[name] + chained if name in slopes else chained
    return result, slopes
