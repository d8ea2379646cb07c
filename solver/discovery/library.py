"""The building blocks that the search may add, each sampled on the rows ahead of time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from solver.arrays import Array
from solver.discovery.compute import values_of
from solver.discovery.cost import shape_cost
from solver.discovery.structure import (
    UNIT,
    Bands,
    Constant,
    Factor,
    Group,
    Power,
    Stairs,
    Term,
    count_free,
    plain,
    power,
    term,
)

_FREE_NUMBER_COST = 3.0  # A guess, good enough to rank moves before they are fitted.
_CUTS = 40


@dataclass(frozen=True, eq=False)
class Library:
    blocks: list[tuple[Factor, ...]]
    families: Array  # Blocks that differ only in their starting numbers share one.
    costs: Array
    sizes: Array  # What each row of `values` was divided by.
    values: Array
    squares: Array

    def only(self, kept: Array) -> "Library":
        blocks = [block for block, keep in zip(self.blocks, kept, strict=True) if keep]
        arrays = (self.families, self.costs, self.sizes, self.values, self.squares)
        return Library(blocks, *(array[kept] for array in arrays))


def build(named_blocks: Iterable[tuple[object, tuple[Factor, ...]]], x: Array) -> Library:
    families: dict[object, tuple[int, float]] = {}
    blocks, entries, rows = [], [], []
    for name, block in named_blocks:
        node = Term(UNIT, block)
        values = values_of(node, x)
        size = np.abs(values).max()
        if not 1e-100 < size < 1e100:
            continue
        if name not in families:
            numbers = count_free(node) - sum(isinstance(f, Group) and len(f.terms) > 1 for f in block) // 2
            cost = shape_cost(node, len(x), x.shape[1]) + _FREE_NUMBER_COST * min(numbers, 2)
            families[name] = len(families), cost
        blocks.append(block)
        entries.append((*families[name], size))
        rows.append(values / size)
    table, matrix = np.array(entries), np.array(rows)
    return Library(blocks, table[:, 0].astype(int), table[:, 1], table[:, 2], matrix, matrix**2)


def column_blocks(x: Array, columns: Iterable[int]) -> Iterator[tuple[object, tuple[Factor, ...]]]:
    yield "constant", ()
    for column in columns:
        for name, factor in _shapes(column, x[column]):
            yield (column, name), (factor,)


def simple_blocks(x: Array) -> Iterator[tuple[object, tuple[Factor, ...]]]:
    """What may be added inside a function or a denominator."""
    yield "constant", ()
    for column in range(len(x)):
        for exponent in _exponents(x[column]):
            yield (column, exponent), (power(column, exponent),)
    for pair in combinations(range(len(x)), 2):
        yield pair, tuple(map(Power, pair))


def monomial_blocks(x: Array) -> Iterator[tuple[object, tuple[Factor, ...]]]:
    yield "constant", ()
    for size in range(1, 5):
        for columns in combinations(range(len(x)), size):
            for exponents in product(*(_exponents(x[column]) for column in columns)):
                if exponents.count(2) <= 4 - size - (size > 1) + (size == 3) and (
                    size < 4 or min(exponents) == 1
                ):
                    yield (columns, exponents), tuple(map(power, columns, exponents))
    for below in (column for column in range(len(x)) if -1 in _exponents(x[column])):
        yield (below, -2), (power(below, -2),)
        for above in set(range(len(x))) - {below}:
            yield (above, below, -2), (Power(above), power(below, -2))


def _exponents(values: Array) -> list[int]:
    if np.all((values == values.min()) | (values == values.max())):
        return [1]
    return [1, 2, -1] if values.min() * values.max() > 0 else [1, 2]


def _shapes(column: int, values: Array) -> Iterator[tuple[str, Factor]]:
    levels, x = np.unique(values), Power(column)
    low, high, span = levels[0], levels[-1], levels[-1] - levels[0]
    yield "line", x

    def shifted(offset: float, slope: float = 1) -> tuple[Term, Term]:
        return term(slope, x), term(slope * offset)

    for root in (*(low - span * np.array([0.1, 0.5, 2])), *(high + span * np.array([0.02, 0.3, 1.5]))):
        yield "affine", plain(*shifted(-root, 1 if root < low else -1))
    if len(levels) < 3:
        return
    positive = low >= 0
    for exponent in (2, 3, *((0.5, 1.5) if positive else ()), *((-1, -2, -0.5) if low > 0 else ())):
        yield f"power {exponent}", power(column, exponent)
    for guess in (0.3, 0.75, 1.25, 2.5, 4, -0.75, -1.5) if positive else ():
        yield "free power", Power(column, Constant(guess))
    if low > 0:
        yield "log", Group("log", (Term(UNIT, (x,)),))
    for offset in span * np.array([0.003, 0.02, 0.1, 0.3, 1, 3]) - min(low, 0):
        yield "inverse", Group("inverse", shifted(offset))
        yield "shifted log", Group("log", (Term(UNIT, (x,)), term(offset)))
        yield "shifted root", Group("sqrt", shifted(offset))
        yield "saturation", Group("inverse", (term(1), term(offset, power(column, -1))))
        yield "bell", Group("inverse", (term(1, power(column, 2)), term(offset**2)))
        for guess in (-2, 1.5, 2.5):
            yield "shifted power", Group("power", shifted(offset), Constant(guess))
    for gap in span * np.array([0.03, 0.3, 1.5]):
        yield "inverse", Group("inverse", shifted(-high - gap, -1))
    for rate in np.array([0.5, 1, 2, 3.5, 6, 10, 20]) / span:
        yield "growth", Group("exp", (term(rate, x),))
        yield "decay", (decay := Group("exp", (term(-rate, x),)))
        yield "approach", plain(Term(UNIT), Term(Constant(-1.0, True), (decay,)))
    inner = np.quantile(values, np.linspace(0.08, 0.92, 11))
    for middle in inner[::2]:
        for rate in np.array([5, 14, -5, -14]) / span:
            yield (
                "logistic",
                Group("inverse", (Term(UNIT), Term(UNIT, (Group("exp", shifted(-middle, -rate)),)))),
            )
        for width in span * np.array([0.07, 0.2]):
            hill = Group(
                "power",
                (Term(UNIT, (Group("abs", (Term(UNIT, (x,)), term(-middle))),)),),
                Constant(2.0, True),
            )
            yield "peak", Group("exp", (term(-0.5 / width**2, hill),))
    for place in inner:
        yield "cap", Group("cap", (Term(UNIT, (x,)),), Constant(place))
        yield "floor", Group("floor", (Term(UNIT, (x,)),), Constant(place))
        yield "ramp", Group("floor", (Term(UNIT, (x,)), term(-place)), Constant(0.0, True))
        yield "distance", Group("abs", (Term(UNIT, (x,)), term(-place)))
    off = Constant(0.0, True)
    for cut in np.unique(np.linspace(1, len(levels) - 1, _CUTS).astype(int)):
        yield "switch", Bands(column, (float(levels[cut - 1] + levels[cut]) / 2,), (off, UNIT))
    for edges in combinations(np.unique(np.quantile(values, np.linspace(0.06, 0.94, 14))).tolist(), 2):
        yield "window", Bands(column, edges, (off, UNIT, off))
    for width in (mantissa * 10.0**p for p in range(7) for mantissa in (1, 2, 2.5, 3, 4, 5)):
        if 2 <= span / width <= min(40, len(levels) / 1.5) and width % 1 == 0:
            yield "stairs down", Stairs(column, width, False)
            yield "stairs up", Stairs(column, width, True)
    if len(levels) >= 10:
        yield from _waves(x, span, len(levels))


def _waves(x: Power, span: float, level_count: int) -> Iterator[tuple[str, Factor]]:
    if span < level_count:
        yield "sine", Group("sin", (Term(UNIT, (x,)),))
        yield "cosine", Group("cos", (Term(UNIT, (x,)),))
    for turn in np.arange(2, 2 * np.pi * min(level_count / 4, 16), 1.3):
        angle = term(turn / span, x)
        yield "wave", Group("sin", (angle,))
        yield "cosine wave", Group("cos", (angle,))
        for phase in (np.pi / 4, -np.pi / 4):
            yield "shifted wave", Group("sin", (angle, term(phase)))
