"""Laws to start the search from, each the answer to an easier problem."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from solver.arrays import Array, solve_quickly
from solver.discovery.library import Library
from solver.discovery.scales import Scale
from solver.discovery.structure import Constant, Factor, Group, Power, Term, Wrap, plain, power, term

_BEAM = 5
_MOST_TERMS = 8


def simple_seeds(scale: Scale) -> Iterator[Group]:
    x, y = scale.x, scale.y
    yield plain(term(np.median(y)))
    yield plain(term(0), *(term(0, Power(column)) for column in range(len(x))))
    same_sign = y * np.median(y) > 0
    if same_sign.mean() < 0.9:
        return
    # In logs a product is a sum: regress on log x where that exists, else on x.
    logged = x.min(axis=1) > 0
    design = np.vstack([np.where(logged[:, None], np.log(np.abs(x) + ~logged[:, None]), x), np.ones(len(y))])
    design, target = design.T[same_sign], np.log(np.abs(y[same_sign]))
    weights = np.ones(len(target))
    for _ in range(4):
        solved = solve_quickly(design * weights[:, None], target * weights)
        misses = target - design @ solved
        weights = 1 / np.sqrt(1 + (misses / (4 * np.median(np.abs(misses)) + 1e-9)) ** 2)
    whole: list[Factor] = []
    loose: list[Factor] = []
    for column, effect in enumerate(solved[:-1].tolist()):
        if abs(effect) * np.std(design[:, column]) < np.std(misses * weights) * 2.5 / len(y) ** 0.5:
            continue
        middle = float(np.median(x[column]))
        rate = effect / middle if logged[column] else effect
        rate = float(np.sign(rate)) * min(abs(rate), 0.9 / (np.abs(x[column] - middle).max()))
        line = plain(term(rate, Power(column)), term(1 - rate * middle))
        is_whole = logged[column] and round(effect) and abs(effect - round(effect)) < 0.15
        whole.append(power(column, round(effect)) if is_whole else line)
        loose.append(Power(column, Constant(effect)) if logged[column] else line)
    yield plain(term(1, *whole))
    yield plain(term(1, *loose))
    powers = [factor for factor in whole if isinstance(factor, Power)]
    others = [Power(column) for column in range(len(x)) if all(column != factor.column for factor in powers)]
    if powers and len(others) > 1:  # Such as rate × (a + 2b + 3c).
        yield plain(term(1, *powers), *(term(0, *powers, other) for other in others))


def sparse_seeds(scale: Scale, monomials: Library, weights: Array) -> Iterator[Group]:
    """Short sums of monomials that give y, or 1/y, y² or log y: a ratio, a root or a growth law."""
    for terms in _sparse_sums(monomials, scale.y, weights, scale.least_spread, _MOST_TERMS):
        yield plain(*terms)
    if np.all(scale.y > 0):
        y = scale.y
        views: dict[Wrap, tuple[Array, Array]] = {
            "inverse": (1 / y, y**2),
            "sqrt": (y**2, 0.5 / y),
            "exp": (np.log(y), y),
        }
        for wrap, (target, stretch) in views.items():
            for terms in islice(_sparse_sums(monomials, target, weights * stretch, scale.least_spread, 4), 2):
                yield plain(term(1, Group(wrap, terms)))


def _sparse_sums(
    monomials: Library, y: Array, weights: Array, least_spread: float, most_terms: int
) -> Iterator[tuple[Term, ...]]:
    """A beam of forward selections, each thinned again."""
    columns, target = monomials.values * weights, y * weights
    if not 0 < target @ target < np.inf:
        return
    sizes = np.sum(columns**2, axis=1)
    count, least = len(target), len(target) * least_spread**2
    penalties = monomials.costs + 3

    def project(chosen: tuple[int, ...]) -> tuple[Array, Array]:
        basis = np.linalg.qr(columns[list(chosen)].T)[0]
        return basis, target - basis @ (basis.T @ target)

    def cost(chosen: tuple[int, ...]) -> float:
        left = project(chosen)[1]
        return (
            0.5 * (count - len(chosen)) * np.log(max(left @ left, least) / (target @ target + least))
            + penalties[list(chosen)].sum()
        )

    def thinned(chosen: tuple[int, ...]) -> tuple[int, ...]:
        fewer = [
            tuple(other for other in chosen if other != dropped) for dropped in chosen if len(chosen) > 1
        ]
        best = min([chosen, *fewer], key=cost)
        return best if best == chosen else thinned(best)

    beam: list[tuple[int, ...]] = [()]
    found: dict[tuple[int, ...], float] = {}
    for _ in range(min(most_terms, count // 2)):
        grown: dict[tuple[int, ...], float] = {}
        for chosen in beam:
            basis, left = project(chosen)
            lengths = sizes - np.sum((columns @ basis) ** 2, axis=1)
            gains = np.where(lengths > 1e-11 * sizes, (columns @ left) ** 2 / lengths, 0)
            worth = 0.5 * count * np.log(np.maximum(left @ left - gains, least)) + penalties
            for best in np.argsort(np.where(gains > 0, worth, np.inf), kind="stable")[:_BEAM].tolist():
                if gains[best] > 0:
                    grown[tuple(sorted((*chosen, best)))] = worth[best] + penalties[list(chosen)].sum()
        beam = sorted(grown, key=grown.__getitem__)[:_BEAM]
        found.update({kept: cost(kept) for kept in map(thinned, beam[:2])})
    shortest = sorted(found, key=lambda chosen: (len(chosen), found[chosen]))[:2]
    for chosen in dict.fromkeys([*sorted(found, key=found.__getitem__)[:2], *shortest]):
        amounts = solve_quickly(columns[list(chosen)].T, target) / monomials.sizes[list(chosen)]
        yield tuple(term(amount, *monomials.blocks[n]) for amount, n in zip(amounts, chosen, strict=True))
