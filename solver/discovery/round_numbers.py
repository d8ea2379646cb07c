"""Numbers that a programmer would type, and how unsurprising each is, in nats."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from solver.discovery.structure import Constant
from solver.expression.nodes import PI, Expression, Number, apply, operands_of
from solver.wording import significant

Role = Literal["factor", "exponent", "rate", "frequency"]

UNROUND_COST = 0.6  # On the scale of digits_cost, about one constant in five is not round at all.
_MOST_DIGITS = 7
_DENOMINATORS = (3, 6, 7, 9, 11, 12, 24, 60)


class Round(NamedTuple):
    constant: Constant
    cost: float


@lru_cache(maxsize=4096)
def digits_cost(value: float) -> float:
    """1, 2 and 5 are cheapest. Each further digit costs more than the ten choices that it adds."""
    digits = f"{abs(value):.11e}".partition("e")[0].replace(".", "").rstrip("0")
    if len(digits) <= 1:
        return {"": 0.5, "1": 1.0, "2": 2.0, "5": 2.0}.get(digits, 2.8)
    rest = int(digits)
    for prime in (2, 3, 5):
        while rest % prime == 0:
            rest //= prime
    return 2.9 * len(digits) - 0.3 - 1.1 * (digits[-1] == "5") - 0.7 * (rest == 1)


def round_candidates(value: float, error: float, role: Role, fractions: bool) -> list[Round]:
    """The round numbers within four standard errors. Without `fractions`, 7/12 is a last resort."""
    found: dict[float, Round] = {}

    def offer(exact: float, cost: float, spelling: Expression | None = None) -> None:
        key = significant(exact, 13)
        if key not in found or cost < found[key].cost:
            is_negated = spelling and exact < 0 and not operands_of(spelling, "log")
            signed = apply("neg", spelling) if spelling and is_negated else spelling
            found[key] = Round(Constant(exact, True, signed), cost)

    size, sign = abs(value), math.copysign(1, value)
    if not 1e-200 < size < 1e200:
        return []
    slack = 4 * error / size
    for near in _neighbours(size, slack, _MOST_DIGITS):
        offer(sign * near, digits_cost(near) - 0.5 * (near == 1))
    for near in _neighbours(1 / size, slack, 3) if size < 1 else ():
        if near % 1 == 0:
            over = apply("/", Number(1.0), Number(near))
            offer(sign / near, 1.3 * digits_cost(near) + (0 if role == "rate" else 0.4), over)
    for bottom in _DENOMINATORS[: 1 if role == "exponent" else None]:
        for top in _neighbours(size * bottom, slack, 2):
            if top % 1 == 0 and top < 1e5 and math.gcd(int(top), bottom) == 1 and role != "rate":
                offer(
                    sign * top / bottom,
                    digits_cost(top) + (4.5 if fractions or role == "exponent" else 8.5),
                    apply("/", Number(top), Number(float(bottom))),
                )
    for period in _neighbours(2 * math.pi / size, slack, 3) if role == "frequency" else ():
        turn = apply("/", apply("*", Number(2.0), PI), Number(period))
        offer(sign * 2 * math.pi / period, digits_cost(period) + 0.3, turn)
    if role == "rate" and size < 5:
        for change in _neighbours(abs(math.expm1(value)), slack, 5):
            if (base := round(1 + sign * change, 12)) > 0:
                offer(math.log(base), digits_cost(change), apply("log", Number(base)))
    return sorted(
        found.values(), key=lambda option: option.cost + 0.5 * ((option.constant.value - value) / error) ** 2
    )


def _neighbours(size: float, slack: float, most_digits: int) -> Iterator[float]:
    """Numbers of few digits, within this share of the size."""
    for digits in range(1, most_digits + 1):
        step = 10.0 ** (math.floor(math.log10(size)) - digits + 1)
        for count in (math.floor(size / step), math.floor(size / step) + 1):
            if count and abs(count * step - size) <= slack * size:
                yield significant(count * step, digits + 1)
        if step < slack * size / 4:
            return
