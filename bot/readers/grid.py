"""Cells as text, before anyone has decided what they mean."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]  # No blank rows.
    lines: list[int]
    separator: str = ""
    notices: tuple[str, ...] = ()
