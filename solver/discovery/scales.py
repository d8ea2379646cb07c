"""The ways to measure a miss: in y's units, after rounding down or up, or as a share of y."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.arrays import Array

WIDE_NOISE = 0.25  # In logs. Beyond this, shares are lopsided, and no game's dice are the cause.


@dataclass(frozen=True, eq=False)
class Scale:
    x: Array  # One row for each column.
    y: Array
    resolution: float
    shift: float = 0.0  # What rounding took off y on average: half a step if it was floored.
    knee: float | None = None  # Misses are log-like above this size, so that zero and signs are allowed.
    weights: Array | None = None

    def stretched(self, values: Array) -> Array:
        if self.knee is not None:
            return np.arcsinh(values / self.knee)
        return values if self.weights is None else values * self.weights

    def slope(self, values: Array) -> Array | float:
        if self.knee is not None:
            return 1 / np.hypot(values, self.knee)
        return 1.0 if self.weights is None else self.weights

    @cached_property
    def target(self) -> Array:
        return self.stretched(self.y + self.shift)

    @cached_property
    def log_stretch(self) -> float:
        """Makes costs on different scales comparable."""
        return float(np.mean(np.log(self.slope(self.y))))

    @cached_property
    def least_spread(self) -> float:
        """Rounding alone leaves this much."""
        return self.resolution / 12**0.5 * float(np.exp(self.log_stretch))

    def misses(self, predicted: Array) -> Array:
        return self.target - self.stretched(predicted)

    def take(self, rows: Array) -> "Scale":
        weights = None if self.weights is None else self.weights[rows]
        return Scale(self.x[:, rows], self.y[rows], self.resolution, self.shift, self.knee, weights)


def knee_for(y: Array, resolution: float) -> float:
    """Below this size, rounding or a change of sign makes shares meaningless."""
    sizes = np.abs(y)
    smallest = float(np.quantile(sizes, 0.02 if y.min() * y.max() > 0 else 0.1))
    return max(0.3 * smallest, min(5 * resolution, 0.1 * float(np.median(sizes))), 0.5 * resolution)
