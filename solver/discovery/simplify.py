"""One standard form for shapes that are the same law."""

import math
from collections.abc import Hashable
from functools import lru_cache
from itertools import product

import numpy as np

from solver.discovery.structure import (
    UNIT,
    Constant,
    Factor,
    Group,
    Power,
    Term,
    columns_in,
    count_free,
    outline,
    parts,
    unknowns,
)


def simplified(law: Group) -> Group:
    """One product keeps its brackets. A sum of products is multiplied out, if that adds no numbers."""
    law = _collected(law)
    if any(isinstance(f, Group) and f.wrap == "plain" for term in law.terms for f in term.factors):
        expanded = _collected(
            law._replace(terms=tuple(new for term in law.terms for new in _multiplied_out(term)))
        )
        is_one_product = len(law.terms) == 1 and _size(law) <= _size(expanded)
        if not is_one_product and unknowns(expanded) <= unknowns(law):
            law = expanded
    return _with_common_factors_out(law)


def _with_common_factors_out(law: Group) -> Group:
    shared = [f for f in law.terms[0].factors if isinstance(f, Power) and f.exponent.fixed]
    shared = [factor for factor in shared if all(factor in term.factors for term in law.terms)]
    if len(law.terms) == 1 or not shared or any(term.coefficient.fixed for term in law.terms):
        return law
    inside = tuple(Term(t.coefficient, tuple(f for f in t.factors if f not in shared)) for t in law.terms)
    return law._replace(terms=(Term(Constant(1.0), (*shared, Group("plain", inside))),))


def _size(law: Group) -> int:
    return sum(isinstance(part, Power) for part in parts(law))


def _multiplied_out(term: Term) -> list[Term]:
    choices = [
        f.terms if isinstance(f, Group) and f.wrap == "plain" else [Term(UNIT, (f,))] for f in term.factors
    ]
    return [
        Term(
            Constant(term.coefficient.value * math.prod(inner.coefficient.value for inner in choice)),
            tuple(factor for inner in choice for factor in inner.factors),
        )
        for choice in product(*choices)
    ]


def _collected(law: Group) -> Group:
    merged: dict[Hashable, Term] = {}
    for original in law.terms:
        for term in _opened(_simplified_term(original)):
            key = len(merged) if any(map(count_free, term.factors)) else term.factors
            if key in merged:
                term = Term(Constant(merged[key].coefficient.value + term.coefficient.value), term.factors)
            merged[key] = term
    terms = tuple(merged.values())
    if law.wrap == "plain" and len(terms) == 1 and len(terms[0].factors) == 1:
        (only,), scale = terms[0].factors, terms[0].coefficient.value
        if isinstance(only, Group) and only.wrap in ("cap", "floor") and only.extra and scale:
            wrap = only.wrap if scale > 0 else "floor" if only.wrap == "cap" else "cap"
            return Group(wrap, _scaled(only.terms, scale), Constant(only.extra.value * scale))
    return law._replace(terms=terms)


def _scaled(terms: tuple[Term, ...], scale: float) -> tuple[Term, ...]:
    return tuple(Term(Constant(scale * term.coefficient.value), term.factors) for term in terms)


def _opened(term: Term) -> tuple[Term, ...]:
    """A number times a bracket is just more terms."""
    match term.factors:
        case (Group("plain", inner),) if not all(part.coefficient.fixed for part in inner):
            return _scaled(inner, term.coefficient.value)
    return (term,)


@lru_cache(maxsize=2048)  # Neighbouring shapes share most of their terms.
def _simplified_term(term: Term) -> Term:
    coefficient, pending = term.coefficient, list(term.factors)
    exponents: dict[int, Constant] = {}
    others: list[Factor] = []
    while pending:
        factor = pending.pop(0)
        if isinstance(factor, Power):
            earlier = exponents.get(factor.column, Constant(0.0, fixed=True))
            total = earlier.value + factor.exponent.value
            exponents[factor.column] = Constant(total, earlier.fixed and factor.exponent.fixed)
            continue
        if isinstance(factor, Group):
            factor, cleared = _without_inner_fractions(simplified(factor))
            pending += cleared
            if factor.wrap == "exp" and not coefficient.fixed:
                factor, outside = _without_logs_and_offsets(factor)
                pending += outside
            if not columns_in(factor) and factor.wrap not in ("plain", "inverse"):
                continue
            if (unwrapped := _unwrapped(factor)) is not None:
                coefficient = Constant(coefficient.value * unwrapped.coefficient.value)
                pending += unwrapped.factors
                continue
        others.append(factor)
    powers = [Power(column, exponent) for column, exponent in sorted(exponents.items()) if exponent.value]
    return Term(coefficient, (*powers, *sorted(others, key=outline)))


def _without_inner_fractions(group: Group) -> tuple[Group, list[Power]]:
    """Multiply top and bottom alike, so that 1/(1 + k/x) becomes x/(x + k)."""
    inner = [f for term in group.terms for f in term.factors if isinstance(f, Power) and f.exponent.fixed]
    below = [Power(column) for column in sorted({f.column for f in inner if f.exponent.value == -1})]
    if group.wrap != "inverse" or not below or any(term.coefficient.fixed for term in group.terms):
        return group, []
    terms = tuple(Term(term.coefficient, (*term.factors, *below)) for term in group.terms)
    return _collected(Group("inverse", terms)), below


def _without_logs_and_offsets(exponential: Group) -> tuple[Group, list[Factor]]:
    """exp(a + b log u + v) is a number, times u^b, times exp(v)."""
    inside: list[Term] = []
    outside: list[Factor] = []
    for term in exponential.terms:
        match term.factors:
            case ():
                outside.append(Group("plain", (Term(Constant(float(np.exp(term.coefficient.value)))),)))
            case (Group("log", terms),):
                loose = _scaled(terms, 1)
                outside.append(Group("power", loose, Constant(term.coefficient.value)))
            case _:
                inside.append(term)
    return Group("exp", tuple(inside) or (Term(Constant(0.0)),)), outside


def _unwrapped(group: Group) -> Term | None:
    if len(group.terms) > 1:
        return None
    (only,) = group.terms
    if group.wrap == "plain":
        return only
    outer = {"inverse": Constant(-1, True), "sqrt": Constant(0.5, True), "power": group.extra}.get(group.wrap)
    powers = [factor for factor in only.factors if isinstance(factor, Power)]
    if outer is None or len(powers) < len(only.factors):
        return None
    raised = (
        Power(f.column, Constant(f.exponent.value * outer.value, f.exponent.fixed and outer.fixed))
        for f in powers
    )
    return Term(Constant(float(np.power(only.coefficient.value, float(outer.value)))), tuple(raised))
