"""Ways to make a law simpler, or to say the same thing in another form."""

from collections.abc import Iterator

import numpy as np

from solver.arrays import Array
from solver.discovery.compute import values_of
from solver.discovery.sites import Site, bands_in, replaced, sites
from solver.discovery.structure import (
    Bands,
    Constant,
    Factor,
    Group,
    Power,
    Wrap,
    carries_scale,
    columns_in,
    plain,
    power,
    term,
)


def prunings(law: Group, x: Array) -> Iterator[Group]:
    for share in (1e-4, 0.02, 0.15):
        if (thinned := _without_slight_terms(law, x, share)) != law:
            yield thinned
    for site in sites(law):
        group = site.group
        yield from map(site.put, _rewrapped(group, x))
        for t, old in enumerate(group.terms):
            if len(group.terms) > 1:
                yield site.put_terms(t)
            for f, factor in enumerate(old.factors):
                for new in (plain(term(np.mean(values_of(factor, x)))), *_variants(factor, x)):
                    yield site.put_factors(t, f, new)
                yield from _loosened(site, t, f)
    yield from _as_bands(law, x)
    if law.wrap == "plain" and all(old.factors for old in law.terms):
        yield plain(*law.terms, term(0))


def _as_bands(law: Group, x: Array) -> Iterator[Group]:
    """A law that has steps and little else, as plain levels between its largest jumps."""
    if len(columns := columns_in(law)) != 1 or not bands_in(law):
        return
    (column,) = columns
    order = np.argsort(x[column])
    along, values = x[column][order], values_of(law, x)[order]
    largest = np.argsort(-np.abs(np.diff(values)), kind="stable")
    for count in (2, 3):
        cuts = np.sort(largest[:count])
        levels = tuple(Constant(float(np.mean(part))) for part in np.split(values, cuts + 1))
        yield plain(term(1, Bands(column, tuple(((along[cuts] + along[cuts + 1]) / 2).tolist()), levels)))


def _without_slight_terms(group: Group, x: Array, share: float) -> Group:
    """Many small corrections at once: dropped one by one, each would be missed for propping up the rest."""
    sizes = [np.mean(np.abs(values_of(old, x))) for old in group.terms]
    kept = [old for old, size in zip(group.terms, sizes, strict=True) if not size < share * max(sizes)]

    def thinned(factor: Factor) -> Factor:
        return _without_slight_terms(factor, x, share) if isinstance(factor, Group) else factor

    return group._replace(terms=tuple(old._replace(factors=tuple(map(thinned, old.factors))) for old in kept))


def _rewrapped(group: Group, x: Array) -> Iterator[Group]:
    if group.wrap in ("cap", "floor"):
        yield plain(*group.terms)
    elif group.wrap == "power" and group.extra and not group.extra.fixed:
        nearest = round(2 * group.extra.value) / 2
        named: dict[float, Wrap] = {1: "plain", -1: "inverse", 0.5: "sqrt", 0: "sqrt"}
        is_named = nearest in named
        yield (
            Group(named[nearest], group.terms) if is_named else group._replace(extra=Constant(nearest, True))
        )
    elif group.wrap in ("inverse", "sqrt") and values_of(plain(*group.terms), x).min() > 0:
        yield Group("power", group.terms, Constant(-1.0 if group.wrap == "inverse" else 0.5))
    elif group.wrap == "sin" and len(group.terms) > 1:
        yield Group("cos", tuple(inner for inner in group.terms if inner.factors))


def _variants(factor: Factor, x: Array) -> Iterator[Factor]:
    if isinstance(factor, Power) and not factor.exponent.fixed:
        for nearest in sorted({round(factor.exponent.value), round(2 * factor.exponent.value) / 2} - {0}):
            yield _matched(power(factor.column, nearest), factor, x)
    elif isinstance(factor, Power) and x[factor.column].min() >= 0 and len(np.unique(x[factor.column])) > 2:
        yield Power(factor.column, Constant(factor.exponent.value))
    elif isinstance(factor, Bands) and len(factor.thresholds) > 1:
        for n in range(len(factor.thresholds)):
            yield Bands(factor.column, replaced(factor.thresholds, n), replaced(factor.levels, n + (n > 0)))
    elif isinstance(factor, Group) and len(columns := columns_in(factor)) == 1:
        # A curve that is nearly straight, or nearly the inverse of something straight.
        (column,) = columns
        values = values_of(factor, x)
        if step := _as_step(column, x[column], values):
            yield step
        design = np.column_stack([x[column] / np.abs(x[column]).max(), np.ones(len(values))])
        for wrap, target in (("plain", values), ("inverse", 1 / values)):
            if np.isfinite(target).all():
                slope, offset = np.linalg.lstsq(design, target)[0]
                line = plain(term(slope / np.abs(x[column]).max(), Power(column)), term(offset))
                yield line if wrap == "plain" else Group("inverse", line.terms)


def _as_step(column: int, x: Array, values: Array) -> Bands | None:
    """The step that a steep curve imitates."""
    order = np.argsort(x)
    jumps = np.abs(np.diff(values[order]))
    at = int(np.argmax(jumps))
    if not jumps[at] > 0.4 * np.ptp(values):
        return None
    levels = (Constant(float(np.mean(part))) for part in np.split(values[order], [at + 1]))
    return Bands(column, (float(x[order][at : at + 2].mean()),), tuple(levels))


def _matched(new: Factor, old: Factor, x: Array) -> Factor:
    """The new factor, scaled to the size of the old."""
    return plain(term(np.mean(values_of(old, x)) / np.mean(values_of(new, x)), new))


def _loosened(site: Site, t: int, f: int) -> Iterator[Group]:
    """The factor with the numbers that it started with fixed set free."""
    old = site.group.terms[t]
    factor = old.factors[f]
    if (
        isinstance(factor, Group)
        and factor.wrap in ("cap", "floor")
        and not carries_scale(factor)
        and factor.extra
    ):
        loose = tuple(term(i.coefficient.value, *i.factors) for i in factor.terms)
        yield site.put_factors(t, f, Group(factor.wrap, loose, Constant(factor.extra.value)))
    if isinstance(factor, Bands) and any(level.fixed for level in factor.levels):
        yield site.put_factors(
            t, f, factor._replace(levels=tuple(Constant(v.value + 1e-9) for v in factor.levels))
        )
