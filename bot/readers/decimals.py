"""Clean columns, read without a Python call for each cell."""

import numpy as np

from solver.arrays import Array

_LONGEST = 15  # With no more digits than this, one division rounds exactly as float() does.
_POWERS_OF_TEN = np.array([float(10**places) for places in range(_LONGEST)])


def plain_numbers(cells: Array) -> Array | None:
    """The values of cells such as 12.5 and blanks. None if any cell is something else."""
    if (values := _short_decimals(cells)) is not None:
        return values
    try:
        values = np.where(cells == "", "nan", cells).astype(float)
    except ValueError:
        return None
    return np.where(np.isfinite(values), values, np.nan) if np.isfinite(values).any() else None


def _short_decimals(cells: Array) -> Array | None:
    """Read -12.5 as -125 / 10: whole numbers parse several times faster than floats."""
    text = (" ".join(cells.tolist()) + " ").encode(errors="replace")
    if text.translate(None, b"0123456789.- "):
        return None
    codes = np.frombuffer(text, np.uint8)
    ends, points, minuses = (np.flatnonzero(codes == ord(mark)) for mark in " .-")
    owners = np.searchsorted(ends, points)
    is_well_formed = (
        len(ends) == len(cells)
        and np.diff(ends, prepend=-1).max() <= _LONGEST + 1
        and np.all(codes[ends - 1] >= ord("0"))  # Each cell ends in a digit,
        and np.all(codes[minuses - 1] == ord(" "))  # may start with a minus,
        and np.all(np.diff(owners))  # and has at most one point.
    )
    if not is_well_formed:
        return None
    places = np.zeros(len(cells), int)
    places[owners] = ends[owners] - points - 1
    return np.fromstring(text.replace(b".", b""), np.int64, sep=" ") / _POWERS_OF_TEN[places]
