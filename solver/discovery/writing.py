"""A law as the expression that a person would write."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import reduce

from solver.discovery.round_numbers import digits_cost
from solver.discovery.sites import replaced
from solver.discovery.structure import UNIT, Bands, Constant, Factor, Group, Power, Stairs, Term, plain
from solver.expression.nodes import ONE, Expression, Name, Number, apply, number, operands_of, total
from solver.wording import significant

_FUNCTIONS = {"cap": "min", "floor": "max"}


class Writer:
    """Rounded constants are written in; the others become parameters, listed in `values`."""

    def __init__(self, inputs: Sequence[Expression]) -> None:
        self.inputs = inputs
        self.values: dict[str, float] = {}

    def constant(self, constant: Constant) -> Expression:
        if constant.fixed:
            return constant.spelling or number(constant.value)
        name = f"\0c{len(self.values) + 1}"
        self.values[name] = abs(constant.value)
        return apply("neg", Name(name)) if constant.value < 0 else Name(name)

    def group(self, group: Group, nested: bool = False) -> Expression:
        if group.wrap == "exp" and len(group.terms) == 1 and (base := self.base(group.terms[0].coefficient)):
            return apply("^", base, self.term(Term(UNIT, group.terms[0].factors), True))
        inner = total(self.term(term, nested) for term in sorted(_factored(group.terms), key=_reading_order))
        extra = self.constant(group.extra) if group.extra else ONE
        match group.wrap:
            case "plain":
                return inner
            case "inverse":
                return apply("/", ONE, inner)
            case "power":
                return apply("^", inner, extra)
            case "cap" | "floor":
                return apply(_FUNCTIONS[group.wrap], inner, extra)
        return apply(group.wrap, inner)

    def base(self, rate: Constant) -> Expression | None:
        """Slow growth reads best as 1.05^x."""
        if rate.fixed:
            return (
                operands_of(rate.spelling, "log")[0]
                if rate.spelling and operands_of(rate.spelling, "log")
                else None
            )
        return self.constant(Constant(math.exp(rate.value))) if 0.005 < rate.value < 1 else None

    def term(self, term: Term, nested: bool) -> Expression:
        term = _with_coefficient_in_bands(term)
        tops, bottoms, negative = self.coefficient(term, nested)
        for factor in sorted(term.factors, key=_factor_order):
            if isinstance(factor, Power) and factor.exponent.fixed and factor.exponent.value < 0:
                bottoms.append(self.factor(Power(factor.column, _negated(factor.exponent))))
            elif isinstance(factor, Group) and factor.wrap == "inverse":
                bottoms.append(self.group(plain(*factor.terms), True))
            else:
                tops.append(self.factor(factor))
        written = _product(tops)
        written = apply("/", written, _product(bottoms)) if bottoms else written
        return apply("neg", written) if negative else written

    def coefficient(self, term: Term, nested: bool) -> tuple[list[Expression], list[Expression], bool]:
        size = _negated(term.coefficient) if term.coefficient.value < 0 else term.coefficient
        written = self.constant(size)
        if size.fixed and term.factors and not size.spelling and 0 < size.value <= (0.01 if nested else 1e-4):
            divisor = significant(1 / size.value, 13)
            if divisor % 1 == 0 and digits_cost(divisor) <= digits_cost(size.value):
                written = apply("/", ONE, Number(divisor))
        top, *bottoms = operands_of(written, "/") or [written]
        return [] if top == ONE else [top], bottoms, term.coefficient.value < 0

    def factor(self, factor: Factor) -> Expression:
        if isinstance(factor, Group):
            if factor.wrap == "power" and factor.extra and factor.extra.value == 2 and len(factor.terms) == 1:
                match factor.terms[0].factors:
                    case (Group("abs", inside),):  # A square needs no absolute value.
                        factor = factor._replace(terms=inside)
            return self.group(factor, True)
        column = self.inputs[factor.column]
        if isinstance(factor, Stairs):
            return apply("ceil" if factor.upward else "floor", apply("/", column, Number(factor.width)))
        if isinstance(factor, Bands):
            *lower, written = map(self.constant, factor.levels)
            for threshold, level in reversed(list(zip(factor.thresholds, lower, strict=True))):
                typed = significant(threshold, 14)
                written = apply(
                    "where", apply("<=" if typed < threshold else "<", column, number(typed)), level, written
                )
            return written
        if factor.exponent.fixed and factor.exponent.value in (1, 0.5):
            return column if factor.exponent.value == 1 else apply("sqrt", column)
        return apply("^", column, self.constant(factor.exponent))


def _with_coefficient_in_bands(term: Term) -> Term:
    """0.0064 × where(…, 1, 0.5) is written where(…, 0.0064, 0.0032)."""
    for position, factor in enumerate(term.factors):
        if isinstance(factor, Bands):
            constants = [term.coefficient, *factor.levels]
            is_switch = {level.value for level in factor.levels} == {0, 1} and all(
                c.fixed for c in factor.levels
            )
            if is_switch or all(c.fixed and significant(c.value, 8) == c.value for c in constants):
                size = abs(term.coefficient.value)
                levels = tuple(
                    Constant(significant(size * level.value, 15), term.coefficient.fixed or not level.value)
                    for level in factor.levels
                )
                factors = replaced(term.factors, position, factor._replace(levels=levels))
                return Term(Constant(math.copysign(1, term.coefficient.value), True), factors)
    return term


def _product(factors: list[Expression]) -> Expression:
    return reduce(lambda left, right: apply("*", left, right), factors) if factors else ONE


def _negated(constant: Constant) -> Constant:
    inner = operands_of(constant.spelling, "neg") if constant.spelling else ()
    return Constant(-constant.value, constant.fixed, inner[0] if inner else None)


def _factor_order(factor: Factor) -> tuple[int, int]:
    if isinstance(factor, Group):
        return 2 + (factor.wrap != "plain"), 0
    return not isinstance(factor, Bands), factor.column


def _reading_order(term: Term) -> tuple[bool, bool, bool, float]:
    """Added terms before subtracted ones, and the constant last unless it is the 1 of (1 + …)."""
    highest = max((f.exponent.value for f in term.factors if isinstance(f, Power)), default=1)
    return term.coefficient.value < 0, term != Term(UNIT), not term.factors, -highest


def _factored(terms: tuple[Term, ...]) -> list[Term]:
    """Take out the columns that most terms share, or a number that they all share."""
    counts = Counter(f for term in terms for f in term.factors if isinstance(f, Power) and f.exponent.fixed)
    if counts and max(counts.values()) > 1:
        most = max(counts, key=lambda factor: (counts[factor], -factor.column))
        having = [term for term in terms if most in term.factors]
        common = [factor for factor in counts if all(factor in term.factors for term in having)]
        inside = (
            Term(term.coefficient, tuple(f for f in term.factors if f not in common)) for term in having
        )
        return [Term(UNIT, (*common, plain(*inside))), *_factored(tuple(t for t in terms if t not in having))]
    sizes = {abs(term.coefficient.value) if term.coefficient.fixed else None for term in terms}
    if len(terms) > 1 and len(sizes) == 1 and not sizes & {1, None} and terms[0].coefficient.value > 0:
        signs = (Term(Constant(math.copysign(1, t.coefficient.value), True), t.factors) for t in terms)
        return [Term(terms[0].coefficient, (plain(*signs),))]
    return list(terms)
