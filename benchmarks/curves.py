"""Typed curves with no starting values, beside scipy's curve_fit started from all ones.

python -m benchmarks curves
"""

import time
import warnings

import numpy as np
from scipy.optimize import curve_fit

from tests.curves import FAMILIES, simulated
from tests.tables import csv_of, fit, python_value

SEEDS = 10


def scipy_rss(model, names, x, y):
    def curve(x, *values):
        return python_value(model, x=x, **dict(zip(names, values, strict=True)))

    try:
        with warnings.catch_warnings(action="ignore"):
            return np.sum((y - curve(x, *curve_fit(curve, x, y, np.ones(len(names)), maxfev=10_000)[0])) ** 2)
    except RuntimeError:
        return np.inf


def main():
    ours = theirs = worst = 0
    for model, truth in FAMILIES:
        for seed in range(SEEDS):
            x, y, true_rss = simulated(model, truth, seed)
            started = time.perf_counter()
            solved = fit(csv_of(x=x, y=y), model=model, errors="absolute").data["rss"] <= true_rss
            worst = max(worst, time.perf_counter() - started)
            ours, theirs = ours + solved, theirs + (scipy_rss(model, truth, x, y) <= true_rss)
            if not solved:
                print(f"  missed {model}, seed {seed}")
    print(f"of {len(FAMILIES) * SEEDS}: am4lab solves {ours} (worst {worst:.1f} s), curve_fit {theirs}")
