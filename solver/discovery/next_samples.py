"""What to fly next: inputs that pin down a threshold, or on which rival laws disagree most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solver.arrays import Array, resolution, roundest_between
from solver.discovery.compute import values_of
from solver.discovery.scales import Scale
from solver.discovery.sites import bands_in
from solver.discovery.structure import Group, columns_in
from solver.wording import significant

MOST_SUGGESTIONS = 3
_TRIALS = 2000
_FEW_LEVELS = 12


@dataclass(frozen=True)
class Gap:
    """A threshold lies somewhere between two neighbouring samples."""

    column: int
    low: float
    high: float


@dataclass(frozen=True)
class Suggestion:
    inputs: dict[int, float]
    gap: Gap | None = None  # Else it separates rivals.


def threshold_gaps(law: Group, x: Array) -> list[Gap]:
    gaps = []
    for bands, _ in bands_in(law):
        values = x[bands.column]
        for threshold in bands.thresholds:
            below, above = values[values < threshold], values[values >= threshold]
            if len(below) and len(above):
                gaps.append(Gap(bands.column, float(below.max()), float(above.min())))
    return list(dict.fromkeys(gaps))


def trial_inputs(x: Array) -> Array:
    """Possible samples within the observed ranges, with the edges well covered."""
    rng, trials = np.random.default_rng(0), []
    for values in x:
        levels, step = np.unique(values), resolution(values)
        if len(levels) <= _FEW_LEVELS and len(levels) < len(values) / 2:
            trials.append(rng.choice(levels, _TRIALS))
            continue
        span = levels[-1] - levels[0]
        step = max(step, 10 ** np.floor(np.log10(span / 100)))
        drawn = np.round((levels[0] + span * rng.beta(0.6, 0.6, _TRIALS)) / step) * step
        trials.append(np.clip(drawn, levels[0], levels[-1]))
    return np.array(trials)


def disagreement(law: Group, other: Group, scale: Scale, trials: Array) -> Array:
    a, b = values_of(law, trials), values_of(other, trials)
    return np.nan_to_num(np.abs(scale.stretched(a) - scale.stretched(b)), posinf=0)


def suggest(law: Group, rivals: Sequence[Group], others: Sequence[Group], scale: Scale) -> list[Suggestion]:
    """Close rivals come first, then thresholds, then the other alternatives."""
    trials = trial_inputs(scale.x)
    spans = np.ptp(scale.x, axis=1, keepdims=True)
    open_trials = np.ones(_TRIALS, bool)

    def point(trial: int, *laws: Group) -> dict[int, float]:
        columns = sorted(set().union(*map(columns_in, laws)))
        return {column: significant(trials[column, trial], 12) for column in columns}

    def separating(other: Group) -> Suggestion:
        trial = int(np.argmax(disagreement(law, other, scale, trials) * open_trials))
        inputs = point(trial, law, other)
        distances = np.abs(trials - trials[:, trial, None]) / spans
        open_trials[distances[list(inputs)].max(axis=0) < 0.1] = False
        return Suggestion(inputs)

    found = [separating(rival) for rival in rivals[:2]]
    strongest = int(np.argmax(np.nan_to_num(np.abs(values_of(law, trials)))))
    for gap in sorted(threshold_gaps(law, scale.x), key=lambda g: (g.low - g.high) / spans[g.column, 0]):
        width = gap.high - gap.low
        middle = roundest_between(gap.low + 0.3 * width, gap.high - 0.3 * width)
        step = resolution(scale.x[gap.column])
        if width > 1.5 * step:
            place = significant(round(middle / step) * step, 12)
            found.append(Suggestion({**point(strongest, law), gap.column: place}, gap))
    found += [separating(other) for other in others[:1] if not found]
    return found[:MOST_SUGGESTIONS]
