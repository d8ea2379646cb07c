"""The ways to write one law: 0.0192 × (1 − x/300) is also 0.0064 × (3 − x/100)."""

import math
from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from solver.arrays import Array
from solver.discovery.compute import values_of
from solver.discovery.structure import Bands, Constant, Factor, Group, Term, carries_scale, plain

_MOST_FORMS = 40


def forms(group: Group, x: Array) -> list[Group]:
    """Each has its spare numbers fixed at 1, so that the rest can be tested for roundness."""
    choices = product(*(list(_term_forms(term, x)) for term in group.terms))
    return [group._replace(terms=terms) for terms in islice(choices, _MOST_FORMS)]


def _term_forms(term: Term, x: Array) -> Iterator[Term]:
    pinned = [list(_pinned(factor, x)) for factor in term.factors]
    absorbers = [n for n, factor in enumerate(term.factors) if carries_scale(factor) and _can_absorb(factor)]
    for absorber in (*absorbers, None) if absorbers or not term.coefficient.fixed else (None,):
        options = [[(f, 1.0)] if n == absorber else pinned[n] for n, f in enumerate(term.factors)]
        for choice in islice(product(*options), _MOST_FORMS // 3):
            factors = [factor for factor, _ in choice]
            coefficient = term.coefficient._replace(
                value=term.coefficient.value * math.prod(s for _, s in choice)
            )
            if absorber is not None:
                size = abs(coefficient.value) or 1
                size *= -1 if coefficient.value < 0 and _takes_sign(factors[absorber]) else 1
                factors[absorber] = _scaled(factors[absorber], size ** (1 / _degree(factors[absorber])))
                coefficient = Constant(math.copysign(1, coefficient.value * size), fixed=True)
            elif term.coefficient.fixed and coefficient != term.coefficient:
                continue
            inner = (forms(factor, x)[:3] if isinstance(factor, Group) else [factor] for factor in factors)
            yield from (Term(coefficient, chosen) for chosen in product(*inner))


def _can_absorb(factor: Factor) -> bool:
    return not (isinstance(factor, Group) and factor.wrap == "power")


def _takes_sign(factor: Factor) -> bool:
    return not isinstance(factor, Group) or factor.wrap in ("plain", "inverse")


def _degree(factor: Factor) -> float:
    if not isinstance(factor, Group):
        return 1
    return (
        factor.extra.value
        if factor.wrap == "power" and factor.extra
        else {"inverse": -1, "sqrt": 0.5}.get(factor.wrap, 1)
    )


def _scaled(factor: Factor, scale: float, pin: int | None = None) -> Factor:
    def times(constant: Constant, n: int | None) -> Constant:
        value = constant.value * scale
        return (
            Constant(float(f"{value:.0e}"), True) if n == pin is not None else constant._replace(value=value)
        )

    if isinstance(factor, Bands):
        return factor._replace(levels=tuple(times(level, n) for n, level in enumerate(factor.levels)))
    assert isinstance(factor, Group)
    terms = tuple(Term(times(term.coefficient, n), term.factors) for n, term in enumerate(factor.terms))
    is_limit = factor.wrap in ("cap", "floor")
    return Group(factor.wrap, terms, times(factor.extra, None) if is_limit and factor.extra else factor.extra)


def _pinned(factor: Factor, x: Array) -> Iterator[tuple[Factor, float]]:
    """The factor with one number fixed at a power of ten, and what its term must be multiplied by."""
    if not carries_scale(factor):
        yield factor, 1.0
        return
    if isinstance(factor, Bands):
        pin = next((n for n, level in enumerate(factor.levels) if level.value), 0)
        yield _scaled(factor, 1 / (factor.levels[pin].value or 1), pin), factor.levels[pin].value or 1
        return
    assert isinstance(factor, Group)
    sign = -1 if _takes_sign(factor) and np.median(values_of(plain(*factor.terms), x)) < 0 else 1
    offset = sum(abs(term.coefficient.value) for term in factor.terms if not term.factors)
    for pin, term in sorted(enumerate(factor.terms), key=lambda pair: len(pair[1].factors))[:4]:
        scale = sign / (abs(term.coefficient.value) or 1)
        if factor.wrap == "plain" and term.factors and 95 <= offset * abs(scale) < 1e12:
            scale /= 10 ** math.floor(math.log10(offset * abs(scale) / 0.95))  # (3 − x/100), not (300 − x).
        yield _scaled(factor, scale, pin), math.copysign(np.power(abs(scale), -_degree(factor)), scale)
