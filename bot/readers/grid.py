"""Cells as text, before anyone has decided what they mean."""

from dataclasses import dataclass

from solver.arrays import Array

LEADING_ROWS = 60  # The header must be among these.


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]  # No blank rows.
    lines: list[int]
    separator: str = ""
    notices: tuple[str, ...] = ()
    block: Array | None = None  # The lines straight after the last row, where they all have one shape.
