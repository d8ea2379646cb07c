"""Ways to make a law richer, each given a quick estimate of its worth before any is fitted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from solver.arrays import Array
from solver.discovery import library
from solver.discovery.compute import values_and_slopes, values_of, wrapped
from solver.discovery.library import Library
from solver.discovery.sites import Site, replaced, sites
from solver.discovery.structure import (
    UNIT,
    Bands,
    Constant,
    Factor,
    Group,
    Power,
    Term,
    Wrap,
    columns_in,
    count_free,
    plain,
    term,
)
from solver.discovery.tuning import Candidate

_DEEPEST = 2
Block = tuple[Factor, ...]


class Move(NamedTuple):
    worth: float  # Estimated change in cost: lower is better.
    build: Callable[[], list[Group]]


@dataclass(frozen=True)
class Libraries:
    shapes: Library
    by_column: list[Library]
    steps: Library
    simple: Library
    monomials: Library

    @classmethod
    def of(cls, x: Array) -> "Libraries":
        shapes = library.build(library.column_blocks(x, range(len(x))), x)
        owners = np.array([min(columns_in(Term(UNIT, block)), default=-1) for block in shapes.blocks])
        return cls(
            shapes,
            [shapes.only(owners == column) for column in range(len(x))],
            shapes.only(np.array([not block or isinstance(block[0], Bands) for block in shapes.blocks])),
            library.build(library.simple_blocks(x), x),
            library.build(library.monomial_blocks(x), x),
        )


def row_weights(parent: Candidate) -> Array:
    """Turn differences in y into misses on the parent's scale, with typos played down."""
    scale = parent.scale
    typical = np.sqrt(np.abs(scale.y * values_of(parent.law, scale.x)))
    return np.sqrt(parent.weights) * scale.slope(np.maximum(typical, 0.3 * np.abs(scale.y)))


def growth_moves(parent: Candidate, libraries: Libraries, families: int) -> list[Move]:
    """Best first, with up to this many families of block for each kind of edit."""
    screen = _Screen(parent, libraries, families)
    moves = [move for site in sites(parent.law) if len(site.trail) <= _DEEPEST for move in screen.at(site)]
    if len(parent.law.terms) > 1 or parent.law.wrap != "plain":
        whole = Site(plain(term(1, parent.law)), ())
        moves += screen.multiplications(whole, 0, np.ones(len(parent.scale.y)), screen.basis[:0])
        if parent.law.wrap != "plain":
            moves += screen.at(whole, edit_terms=False)
    return sorted(moves, key=lambda move: move.worth)


class _Screen:
    """Score tests: how much of the residual would each block explain, if everything else could adapt?"""

    def __init__(self, parent: Candidate, libraries: Libraries, families: int) -> None:
        self.libraries, self.families, self.x = libraries, families, parent.scale.x
        self.weights = row_weights(parent)
        predicted, slopes = values_and_slopes(parent.law, self.x)
        self.slopes = slopes * self.weights
        self.basis = _orthonormal(self.slopes)
        self.residual = (parent.scale.y + parent.scale.shift - predicted) * self.weights
        left = self.residual - (self.basis @ self.residual) @ self.basis
        self.least = len(left) * parent.scale.least_spread**2
        self.before = max(float(left @ left), self.least)

    def best(
        self,
        blocks: Library,
        base: Array,
        target: Array,
        basis: Array,
        build: Callable[[Block, float], list[Group]],
        saving: float = 0,
    ) -> list[Move]:
        base = base * self.weights
        target = target - (basis @ target) @ basis
        products = blocks.values @ (np.vstack([target, basis]) * base).T
        sizes = blocks.squares @ (base * base)
        lengths = sizes - np.sum(products[:, 1:] ** 2, axis=1)
        amounts = np.where(lengths > 1e-11 * sizes, products[:, 0] / lengths, 0)
        after = np.maximum(target @ target - amounts * products[:, 0], self.least)
        worth = 0.5 * len(base) * np.log(after / self.before) + blocks.costs - saving
        order = np.argsort(np.where(amounts != 0, np.nan_to_num(worth, nan=np.inf), np.inf), kind="stable")[
            :400
        ]
        firsts = order[np.sort(np.unique(blocks.families[order], return_index=True)[1])[: self.families]]
        return [
            Move(float(worth[n]), partial(build, blocks.blocks[n], float(amounts[n] / blocks.sizes[n])))
            for n in firsts
            if amounts[n] and np.isfinite(worth[n])
        ]

    def sensitivity(self, site: Site) -> Array:
        """How the law's value moves with the sum inside this site."""
        result = np.ones(self.x.shape[1])
        for group, t, f in site.trail:
            others = group.terms[t]._replace(factors=replaced(group.terms[t].factors, f))
            result = result * self.through(group) * values_of(others, self.x)
        return result * self.through(site.group)

    def through(self, group: Group) -> Array:
        return wrapped(group, values_of(plain(*group.terms), self.x))[1]

    def at(self, site: Site, edit_terms: bool = True) -> Iterator[Move]:
        group, reach = site.group, self.sensitivity(site)
        is_open = not site.trail or group.wrap == "plain"

        def add(block: Block, amount: float) -> list[Group]:
            return [site.put_terms(len(group.terms), term(amount, *block))]

        yield from self.best(
            self.libraries.shapes if is_open else self.libraries.simple,
            reach,
            self.residual,
            self.basis,
            add,
            -2,
        )
        if not site.trail:
            yield from self.best(self.libraries.monomials, reach, self.residual, self.basis, add, -2)
        if group.wrap == "plain":
            yield from self.limits(site, reach)
        for position in range(len(group.terms) if edit_terms else 0):
            others = self.basis_without(site, position)
            yield from self.multiplications(site, position, reach, others)
            yield from self.swaps(site, position, reach, others)

    def basis_without(self, site: Site, position: int) -> Array:
        """What can still adapt when one term is replaced. Inside a bracket, the scale around it cannot."""
        first = sum(count_free(earlier) for earlier in site.group.terms[:position])
        if site.trail:
            return self.basis[:0] if len(site.group.terms) == 1 else self.basis_of_siblings(site, position)
        own = np.arange(first, first + count_free(site.group.terms[position]))
        return _orthonormal(np.delete(self.slopes, own, axis=0))

    def basis_of_siblings(self, site: Site, position: int) -> Array:
        siblings = plain(*replaced(site.group.terms, position))
        return _orthonormal(values_and_slopes(siblings, self.x)[1] * self.sensitivity(site) * self.weights)

    def multiplications(self, site: Site, position: int, reach: Array, others: Array) -> Iterator[Move]:
        old = site.group.terms[position]
        base = reach * values_of(old, self.x)
        blocks = self.libraries.simple if site.trail and site.group.wrap != "plain" else self.libraries.shapes

        def times(block: Block, amount: float) -> list[Group]:
            return [site.put_terms(position, term(old.coefficient.value * amount, *old.factors, *block))]

        def times_one_plus(block: Block, amount: float) -> list[Group]:
            return [site.put_terms(position, new) for new in _times_one_plus(old, block, amount)]

        yield from self.best(blocks, base, self.residual + base * self.weights, others, times)
        if not site.trail or site.group.wrap == "plain":
            yield from self.best(blocks, base, self.residual, self.basis, times_one_plus, -2)
            yield from self.best(self.libraries.simple, base, self.residual, self.basis, times_one_plus, -2)
            # A smooth curve often beats the first of several steps, so steps get a hearing of their own.
            for move in self.best(self.libraries.steps, base, self.residual, self.basis, times_one_plus)[:1]:
                yield move._replace(worth=move.worth * 3 if move.worth < 0 else move.worth)

    def swaps(self, site: Site, position: int, reach: Array, others: Array) -> Iterator[Move]:
        old = site.group.terms[position]
        target = self.residual + reach * values_of(old, self.x) * self.weights

        def swap(kept: Block, block: Block, amount: float) -> list[Group]:
            return [site.put_terms(position, term(amount, *kept, *block))]

        if not site.trail:
            yield from self.best(self.libraries.monomials, reach, target, others, partial(swap, ()), 3)
        for column in sorted(columns_in(old)):
            holders = [n for n, factor in enumerate(old.factors) if column in columns_in(factor)]
            for dropped in [[n] for n in holders] + ([holders] if len(holders) > 1 else []):
                kept = tuple(factor for n, factor in enumerate(old.factors) if n not in dropped)
                base = reach * values_of(Term(UNIT, kept), self.x)
                yield from self.best(
                    self.libraries.by_column[column], base, target, others, partial(swap, kept), 3
                )

    def limits(self, site: Site, reach: Array) -> Iterator[Move]:
        inner = values_of(site.group, self.x)
        shares: dict[Wrap, Array] = {"cap": np.linspace(0.3, 0.96, 12), "floor": np.linspace(0.04, 0.7, 12)}
        for wrap, places in shares.items():
            limited = [
                Group(wrap, site.group.terms, Constant(place))
                for place in np.quantile(inner, places).tolist()
            ]
            changes = np.array([wrapped(group, inner)[0] - inner for group in limited])
            alike = np.ones(len(limited))
            blocks = Library([(group,) for group in limited], alike, 7 * alike, alike, changes, changes**2)
            yield from self.best(
                blocks, reach, self.residual, self.basis, lambda block, _: [site.put(block[0])]
            )


def _times_one_plus(old: Term, block: Block, amount: float) -> Iterator[Term]:
    """The term times (1 + amount × block), and the shapes that start out the same way."""
    match block:
        case (Bands(column, thresholds, _),):
            for threshold, ratio in zip(thresholds, (1 + amount, 1 / (1 + amount or 1)), strict=False):
                old = _with_band(old, column, threshold, ratio)
            yield old
            return
    yield old._replace(factors=(*old.factors, plain(term(1), term(amount, *block))))
    if all(isinstance(factor, Power) and factor.exponent == UNIT for factor in block):
        yield old._replace(factors=(*old.factors, Group("inverse", (term(1), term(-amount, *block)))))
        yield old._replace(factors=(*old.factors, Group("exp", (term(amount, *block),))))


def _with_band(old: Term, column: int, threshold: float, ratio: float) -> Term:
    position, bands = next(
        ((n, f) for n, f in enumerate(old.factors) if isinstance(f, Bands) and f.column == column),
        (len(old.factors), Bands(column, (), (Constant(1.0),))),
    )
    split = int(np.searchsorted(bands.thresholds, threshold))
    levels = [level.value for level in bands.levels]
    levels = [*levels[: split + 1], *(level * ratio for level in levels[split:])]
    new = Bands(column, tuple(sorted((*bands.thresholds, threshold))), tuple(map(Constant, levels)))
    return old._replace(factors=replaced(old.factors, position, new))


def _orthonormal(rows: Array) -> Array:
    if not len(rows):
        return rows
    rows = np.nan_to_num(rows / (np.abs(rows).max(axis=1, keepdims=True) + 1e-300))
    _, strengths, axes = np.linalg.svd(rows, full_matrices=False)
    return axes[strengths > 1e-10 * strengths[0]]
