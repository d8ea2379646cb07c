"""The shapes that the search builds: sums of products, whose factors may hold sums again."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, SupportsFloat

import numpy as np

from solver.arrays import Array
from solver.expression.nodes import Expression

Wrap = Literal["plain", "inverse", "sqrt", "power", "exp", "log", "sin", "cos", "abs", "cap", "floor"]

# Scaling what is inside these only scales the result, so one of their numbers is spare.
SCALE_FREE = ("plain", "inverse", "sqrt", "power", "abs", "cap", "floor")


class Constant(NamedTuple):
    value: float
    fixed: bool = False
    spelling: Expression | None = None  # For a value best written as 2000/7 or 2*pi/24.


UNIT = Constant(1.0, fixed=True)


class Power(NamedTuple):
    column: int
    exponent: Constant = UNIT


class Stairs(NamedTuple):
    """floor(x / width), or ceil."""

    column: int
    width: float
    upward: bool


class Bands(NamedTuple):
    """One level below each threshold, and one above the last."""

    column: int
    thresholds: tuple[float, ...]
    levels: tuple[Constant, ...]


class Term(NamedTuple):
    coefficient: Constant
    factors: tuple["Factor", ...] = ()


class Group(NamedTuple):
    """A function of a sum. A whole law is one too."""

    wrap: Wrap
    terms: tuple[Term, ...]
    extra: Constant | None = None  # The cap, the floor or the exponent.


Factor = Power | Stairs | Bands | Group
Node = Factor | Term


def term(coefficient: SupportsFloat, *factors: Factor) -> Term:
    return Term(Constant(float(coefficient)), factors)


def plain(*terms: Term) -> Group:
    return Group("plain", terms)


def power(column: int, exponent: float) -> Power:
    return Power(column, Constant(float(exponent), fixed=True))


def parts(node: Node) -> list[Node]:
    found = [node]
    for part in found:
        if isinstance(part, Term):
            found += part.factors
        elif isinstance(part, Group):
            found += part.terms
    return found


def columns_in(node: Node) -> set[int]:
    return {part.column for part in parts(node) if not isinstance(part, Group | Term)}


def map_constants(node: Any, change: Callable[[Constant, Node], Constant]) -> Any:
    """Rebuild a node, passing each free constant and its owner to `change`, in a fixed order."""

    def changed(constant: Constant) -> Constant:
        return constant if constant.fixed else change(constant, node)

    kind = type(node)
    if kind is Term:
        return Term(changed(node.coefficient), tuple([map_constants(f, change) for f in node.factors]))
    if kind is Group:
        terms = tuple([map_constants(t, change) for t in node.terms])
        return Group(node.wrap, terms, node.extra and changed(node.extra))
    if kind is Power:
        return node if node.exponent.fixed else Power(node.column, changed(node.exponent))
    return node._replace(levels=tuple(map(changed, node.levels))) if kind is Bands else node


def free_values(law: Group) -> Array:
    values: list[float] = []

    def note(constant: Constant, _: Node) -> Constant:
        values.append(constant.value)
        return constant

    map_constants(law, note)
    return np.array(values)


def with_values(law: Group, values: Array) -> Group:
    remaining = iter(values.tolist())
    return map_constants(law, lambda *_: Constant(next(remaining)))


def outline(node: Node) -> str:
    """The shape without its free numbers: equal for two fits of the same form."""
    if isinstance(node, Term):
        return f"{_fixed_value(node.coefficient)}*{'*'.join(sorted(map(outline, node.factors)))}"
    if isinstance(node, Group):
        return f"{node.wrap}({'+'.join(sorted(map(outline, node.terms)))},{_fixed_value(node.extra)})"
    if isinstance(node, Power):
        return f"x{node.column}^{_fixed_value(node.exponent)}"
    if isinstance(node, Bands):
        return f"bands{node.column}{list(map(_fixed_value, node.levels))}"
    return repr(node)


def _fixed_value(constant: Constant | None) -> float | None:
    return float(constant.value) if constant and constant.fixed else None


def count_free(node: Node) -> int:
    count = 0
    for part in parts(node):
        if isinstance(part, Term):
            count += not part.coefficient.fixed
        elif isinstance(part, Power):
            count += not part.exponent.fixed
        elif isinstance(part, Group):
            count += part.extra is not None and not part.extra.fixed
        elif isinstance(part, Bands):
            count += sum(not level.fixed for level in part.levels)
    return count


def spare_numbers(node: Term) -> int:
    """How many of a term's free numbers could be traded for one another without changing it."""
    carriers = sum(map(carries_scale, node.factors)) + (not node.coefficient.fixed)
    return max(0, carriers - 1)


def carries_scale(factor: Factor) -> bool:
    if isinstance(factor, Bands):
        return not any(level.fixed and level.value for level in factor.levels)
    return (
        isinstance(factor, Group)
        and factor.wrap in SCALE_FREE
        and not any(inner.coefficient.fixed for inner in factor.terms)
    )


def unknowns(law: Group) -> int:
    """The numbers that the data must fix, thresholds included."""
    count = count_free(law)
    for part in parts(law):
        if isinstance(part, Bands):
            count += len(part.thresholds)
        elif isinstance(part, Term) and part.factors:
            count -= spare_numbers(part)
    return count


def is_product(law: Group) -> bool:
    """One product, perhaps capped, of simple factors that seldom share a column."""
    if len(law.terms) > 1:
        return False
    smooth = [factor for factor in law.terms[0].factors if not isinstance(factor, Bands)]
    mentions = [
        part.column for factor in smooth for part in parts(factor) if isinstance(part, Power | Stairs)
    ]
    if any(
        isinstance(f, Group) and f.wrap not in ("plain", "inverse") and len(columns_in(f)) > 1 for f in smooth
    ):
        return False
    brackets = [term for factor in smooth if isinstance(factor, Group) for term in factor.terms]
    return len(mentions) <= len(set(mentions)) and all(len(term.factors) <= 1 for term in brackets)
