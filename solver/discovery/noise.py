"""What kind of noise the rows carry, chosen by likelihood."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from solver.arrays import Array, rms, unit_columns

Kind = Literal["exact", "rounded", "floored", "ceiled", "even", "bell"]

_EVEN_COST = 2.0  # A bell curve is the safer guess until the rows say otherwise.


@dataclass(frozen=True)
class Noise:
    kind: Kind
    size: float  # The rounding step, the bound of even noise, or the deviation of a bell curve.
    is_relative: bool = False


def flattest_step(misses: Array, slopes: Array) -> Array:
    """The change of parameters that makes the largest miss least (Lawson's reweighting)."""
    if not len(slopes):
        return np.zeros(0)
    design, scales = unit_columns(slopes.T)
    basis, triangle = np.linalg.qr(design)
    weights, best, least = np.ones(len(misses)), np.zeros(basis.shape[1]), np.abs(misses).max()
    for _ in range(100):
        weighted = basis.T * weights
        step = np.linalg.solve(weighted @ basis + 1e-14 * np.eye(len(best)), weighted @ misses)
        sizes = np.abs(misses - basis @ step)
        if sizes.max() < least:
            best, least = step, sizes.max()
        weights = weights * (sizes + 1e-300) ** 1.5
        weights = weights / (weights.max() or 1) + 1e-12
    return np.linalg.lstsq(triangle, best, rcond=1e-13)[0] / scales


def looks_bounded(misses: Array) -> bool:
    return bool(np.abs(misses).max() < 2.6 * rms(misses))


def bell_cost(misses: Array, least: float) -> tuple[float, float]:
    spread = max(rms(misses), least)
    return len(misses) * (math.log(spread) + 0.5 * math.log(2 * math.pi) + 0.5), spread


def even_cost(misses: Array, free_numbers: int, step: float | None) -> tuple[float, float]:
    """With `step`, noise that is rounding alone; else even noise of whatever bound fits."""
    count, bound = len(misses), float(np.abs(misses).max())
    # Sharp edges fix each free number more tightly than least squares does, and that must be paid for.
    sharpness = 0.5 * free_numbers * math.log(max(count / 16, 1))
    if step is not None:
        slack = 0.505 if free_numbers else 0.500001
        return count * math.log(step) + sharpness if bound <= slack * step else math.inf, step
    return count * math.log(2 * bound + 1e-300) + sharpness + _EVEN_COST + 0.5 * math.log(count), bound
