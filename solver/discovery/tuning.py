"""Fit a shape's numbers, in a way that typos cannot drag, and score the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.arrays import Array, robust_spread
from solver.discovery.compute import values_and_slopes, values_of
from solver.discovery.cost import LAW_COST, NUMBER_COST, data_cost, precision_cost, shape_cost
from solver.discovery.scales import WIDE_NOISE, Scale
from solver.discovery.sites import bands_in
from solver.discovery.structure import (
    Bands,
    Constant,
    Group,
    Term,
    columns_in,
    free_values,
    parts,
    spare_numbers,
    unknowns,
    with_values,
)

_MOST_UNKNOWNS = 12
_TOLERANCE = 3.0  # In robust standard deviations: where a row's weight has halved.


@dataclass(frozen=True, eq=False)
class Candidate:
    law: Group
    scale: Scale
    cost: float
    unknowns: int
    spread: float
    typos: Array
    weights: Array

    @property
    def is_rough(self) -> bool:
        return self.scale.knee is not None and self.spread > WIDE_NOISE

    @cached_property
    def size(self) -> float:
        return shape_cost(self.law, *self.scale.x.shape) + 2 * self.unknowns


@dataclass
class Effort:
    """Counts parts of laws computed. It follows the time taken, but always comes out the same."""

    spent: float = 0

    def add(self, law: Group, scale: Scale, times: float) -> None:
        self.spent += times * (len(parts(law)) + 6) * (1 + len(scale.y) / 600)


def soft_weights(misses: Array, scale: Scale) -> tuple[Array, float]:
    reach = _TOLERANCE * max(robust_spread(misses), scale.least_spread)
    return 1 / (1 + (misses / reach) ** 2), reach


def tune(
    law: Group, scale: Scale, steps: int, robust: bool = True, effort: Effort | None = None
) -> Group | None:
    """Levenberg-Marquardt on a Cauchy loss whose width follows the residuals down."""
    values, damping = free_values(law), 1e-5
    predicted, slopes = values_and_slopes(law, scale.x)
    misses = scale.misses(predicted)
    if not np.isfinite(misses @ misses):
        return None
    identity, computed = np.eye(len(values)), 0
    for _ in range(steps if len(values) else 0):
        weights, reach = soft_weights(misses, scale) if robust else (np.ones(len(misses)), 0.0)
        loss = _loss(misses, reach)
        stretched = slopes * scale.slope(predicted)
        weighted = stretched * weights
        gram = weighted @ stretched.T
        lengths = np.sqrt(gram.diagonal()) + 1e-150
        gram, pull = gram / lengths / lengths[:, None], weighted @ misses / lengths
        if not np.isfinite(gram.sum()):
            return None
        for _ in range(6):
            trial_values = values + np.linalg.solve(gram + damping * identity, pull) / lengths
            trial, computed = with_values(law, trial_values), computed + 1
            trial_predicted, trial_slopes = values_and_slopes(trial, scale.x)
            trial_misses = scale.misses(trial_predicted)
            if (trial_loss := _loss(trial_misses, reach)) <= loss:
                break
            damping = max(damping * 12, 1e-8)
        else:
            break
        law, values, predicted, slopes, misses = (
            trial,
            trial_values,
            trial_predicted,
            trial_slopes,
            trial_misses,
        )
        if loss - trial_loss <= loss * (0.02 if robust else 1e-6) / len(misses) and damping < 1e-4:
            break
        damping = max(damping / 30, 1e-13)
    if effort:
        effort.add(law, scale, computed + 5)
    return law


def _loss(misses: Array, reach: float) -> float:
    return float(np.log1p((misses / reach) ** 2).sum() if reach else misses @ misses)


def rescaled(law: Group, scale: Scale, weights: Array) -> Group:
    """Solve the outermost coefficients directly: a new shape can start orders of magnitude out."""
    if law.wrap != "plain" or any(term.coefficient.fixed for term in law.terms):
        return law
    columns = (
        np.array([values_of(Term(Constant(1.0), term.factors), scale.x) for term in law.terms]) * weights
    )
    gram = columns @ columns.T
    lengths = np.sqrt(gram.diagonal()) + 1e-150
    if not np.isfinite(gram.sum()):
        return law
    gram = gram / lengths / lengths[:, None] + 1e-13 * np.eye(len(gram))
    solved = np.linalg.solve(gram, columns @ (scale.y * weights) / lengths) / lengths
    return law._replace(
        terms=tuple(Term(Constant(c), t.factors) for c, t in zip(solved.tolist(), law.terms, strict=True))
    )


def threshold_profiles(law: Group, scale: Scale, reach: float) -> Iterator[tuple[int, int, Array, Array]]:
    """For each threshold: its Bands, its place there, the x values around it, and the loss of each gap."""
    for position, (bands, rebuild) in enumerate(bands_in(law)):
        x, edges = scale.x[bands.column], (-np.inf, *bands.thresholds, np.inf)
        for n in range(len(bands.thresholds)):
            losses = []
            for side in (edges[n + 2], edges[n]):
                moved = bands._replace(thresholds=(*bands.thresholds[:n], side, *bands.thresholds[n + 1 :]))
                losses.append(np.log1p((scale.misses(values_of(rebuild(moved), scale.x)) / reach) ** 2))
            rows = np.flatnonzero((x >= edges[n]) & (x < edges[n + 2]))
            levels, groups = np.unique(x[rows], return_inverse=True)
            change = np.nan_to_num(losses[0] - losses[1], nan=50, posinf=50, neginf=-50)[rows]
            if len(levels) > 1:
                yield position, n, levels, np.cumsum(np.bincount(groups, change))[:-1] * _TOLERANCE**2 / 2


def with_threshold(law: Group, position: int, n: int, value: float) -> Group:
    bands, rebuild = bands_in(law)[position]
    return rebuild(bands._replace(thresholds=(*bands.thresholds[:n], value, *bands.thresholds[n + 1 :])))


def _moved_threshold(law: Group, scale: Scale) -> Group | None:
    reach = soft_weights(scale.misses(values_of(law, scale.x)), scale)[1]
    for position, n, levels, losses in threshold_profiles(law, scale, reach):
        now = np.searchsorted(levels, bands_in(law)[position][0].thresholds[n]) - 1
        best = int(np.argmin(losses))
        if not 0 <= now < len(losses) or losses[best] < losses[now] - 0.1:
            return with_threshold(law, position, n, float(levels[best] + levels[best + 1]) / 2)
    return None


def fitted(law: Group, scale: Scale, steps: int, effort: Effort | None = None) -> Candidate | None:
    tuned = tune(law, scale, steps, effort=effort)
    for _ in range(4 if any(isinstance(part, Bands) for part in parts(law)) else 0):
        if tuned is None or (moved := _moved_threshold(tuned, scale)) is None:
            break
        tuned = tune(moved, scale, steps, effort=effort)
    return tuned and scored(tuned, scale)


def scored(law: Group, scale: Scale) -> Candidate | None:
    count, needed = len(scale.y), unknowns(law)
    predicted, slopes = values_and_slopes(law, scale.x)
    misses = scale.misses(predicted)
    if needed > min(0.6 * count, _MOST_UNKNOWNS) or not np.isfinite(misses @ misses + slopes.sum()):
        return None
    cost, spread, typos = data_cost(misses, scale, needed)
    slopes = slopes * scale.slope(predicted)
    slopes[:, typos] = 0
    # A number that only one row fixes is that row's excuse, not a law.
    if len(slopes) and np.min(np.count_nonzero(slopes, axis=1)) < (2 if count < 30 else 3):
        return None
    spare = sum(spare_numbers(part) for part in parts(law) if isinstance(part, Term))
    cost += precision_cost(free_values(law), slopes @ slopes.T, spread) + NUMBER_COST * needed - 0.35 * spare
    cost += shape_cost(law, len(scale.x), count) + (scale.shift != 0) + 0.2 * (scale.knee is not None)
    cost += LAW_COST * bool(columns_in(law))
    return (
        Candidate(law, scale, cost, needed, spread, typos, soft_weights(misses, scale)[0])
        if np.isfinite(cost)
        else None
    )
