"""A named formula, with what a player needs to know to use it."""

from dataclasses import dataclass, field

from solver.expression.nodes import Expression
from solver.expression.parse import parse
from solver.game.tickets import Mode


@dataclass(frozen=True)
class Variable:
    name: str
    unit: str = ""
    low: float | None = None
    high: float | None = None
    typical: float | str | None = None  # For plots.
    is_text: bool = False
    is_date: bool = False


@dataclass(frozen=True)
class Formula:
    name: str
    result: str
    text: str  # In the formula language.
    variables: tuple[Variable, ...]
    unit: str = ""
    realism_text: str = ""  # Where that mode differs.
    about: str = ""
    source: str = ""
    doubts: str = ""
    range_is_sampled: bool = field(default=False)  # The ranges are of samples, not limits of the game.

    @property
    def variable_names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def expression(self, mode: Mode) -> Expression:
        return parse(
            self.realism_text if mode == "realism" and self.realism_text else self.text, self.variable_names
        )
