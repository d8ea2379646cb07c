"""Description length, in nats: a law's shape, its numbers, and the rows given the law."""

import math

import numpy as np

from solver.arrays import Array
from solver.discovery.scales import Scale
from solver.discovery.structure import Bands, Group, Node, Power, Stairs, Term, columns_in, parts

MOST_TYPO_SHARE = 0.25
LAW_COST = 1.5  # "No law" gets the benefit of the doubt.
NUMBER_COST = 1.5  # Its sign and rough size; digits are paid for separately.

_EXPONENT_COSTS = {1: 0.5, -1: 1.3, 2: 1.8, 0.5: 2.5, 3: 3.0, -2: 3.0}
_WRAP_COSTS = {
    **{"plain": 0.3, "inverse": 1.5, "log": 2.0, "exp": 2.5, "cap": 2.5, "floor": 3.0},
    **{"sin": 3.5, "cos": 3.8, "sqrt": 3.0, "abs": 3.5, "power": 4.0},
}
_IMITATIONS = {"exp": ("log", "exp", "sin", "cos"), "log": ("exp", "log"), "power": ("exp", "power", "sqrt")}
_ANY_TYPO_COST = 2.0
_TYPO_COST = 2.5  # Naming the size of a typo, out of a dozen possible.


def shape_cost(node: Node, column_count: int, row_count: int) -> float:
    """Roughly how unlikely a game's programmer is to write this."""
    cost = 0.0
    for part in parts(node):
        if isinstance(part, Term):
            mentions = [column for factor in part.factors for column in columns_in(factor)]
            cost += (0.7 if part.factors else 0.3) + 0.7 * (len(mentions) - len(set(mentions)))
        elif isinstance(part, Group):
            cost += _WRAP_COSTS[part.wrap]
            if part.wrap not in ("plain", "cap", "floor"):
                inner = [factor for term in part.terms for factor in term.factors]
                # A step or a second function inside a function is more often an imitation than a law.
                cost += 4 * sum(isinstance(factor, Bands | Stairs) for factor in inner)
                cost += 5 * sum(
                    isinstance(f, Group) and f.wrap in _IMITATIONS.get(part.wrap, ()) for f in inner
                )
        elif isinstance(part, Power):
            exponent = part.exponent
            cost += max(0, min(abs(exponent.value), 30) - 4)  # A high power is an exponential in disguise.
            cost += math.log(column_count) + (_EXPONENT_COSTS.get(exponent.value, 4) if exponent.fixed else 3)
        elif isinstance(part, Bands):
            cost += math.log(column_count) + 2 + len(part.thresholds) * math.log(row_count)
        else:
            cost += math.log(column_count) + 7
    return cost


def precision_cost(values: Array, gram: Array, spread: float) -> float:
    """Writing the numbers to as many digits as the data fix."""
    information = gram * np.outer(values, values) / spread**2
    lengths = np.sqrt(1 + np.diag(information))
    # A direction that changes nothing must cost nothing, even after rounding errors of 1e-16.
    scaled = (information + np.eye(len(values))) / np.outer(lengths, lengths) + 1e-15 * np.eye(len(values))
    return 0.5 * float(np.linalg.slogdet(scaled)[1]) + float(np.sum(np.log(lengths)))


def typo_cost(misses: Array, row_count: int) -> float:
    """Naming the rows that were set aside, and how far off each is."""
    sizes = np.log(2 * np.abs(misses) * np.e * row_count / max(len(misses), 1) + 1e-300)
    return float(np.sum(sizes + _TYPO_COST)) + _ANY_TYPO_COST * bool(len(misses))


def data_cost(misses: Array, scale: Scale, unknowns: int) -> tuple[float, float, Array]:
    """The cheapest split into ordinary rows and typos: its cost, the ordinary spread, and the typos."""
    count = len(misses)
    order = np.argsort(np.abs(misses))
    sizes = np.abs(misses[order])
    most = max(0, min(int(MOST_TYPO_SHARE * count), (count - unknowns - 2) // 2))
    typos = np.arange(most + 1)
    kept = count - typos
    squares = np.cumsum(sizes**2)[kept - 1]
    variance = np.maximum(squares / np.maximum(kept - unknowns, 1), scale.least_spread**2)
    costs = 0.5 * kept * np.log(2 * np.pi * variance) + 0.5 * (
        squares / variance + np.minimum(unknowns, kept)
    )
    worst = np.maximum(sizes[::-1][:most], 4 * np.sqrt(variance[1:]))
    costs[1:] += np.cumsum(np.log(2 * worst * kept[:-1] / typos[1:]) + _TYPO_COST) + _ANY_TYPO_COST
    best = int(np.argmin(costs))
    return (
        float(costs[best]) - count * scale.log_stretch,
        float(np.sqrt(variance[best])),
        order[count - best :],
    )
