"""How large a table may be."""

from solver.errors import InputError

MIB = 1024 * 1024
MOST_BYTES = 10 * MIB
MOST_UNPACKED_BYTES = 100 * MIB
MOST_ROWS = 200_000
MOST_COLUMNS = 200
MOST_CELLS = 6_000_000
MOST_NAME_LENGTH = 100
SPARE_ROWS = 200  # Titles, units and totals, which do not count as data.


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"The file is larger than {MOST_BYTES // MIB} MiB.",
            hint="Remove rows or columns you do not need.",
        )


def check_shape(rows: int, columns: int) -> None:
    for count, most, noun in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"The table has more than {most:,} {noun}.", hint="Send a part of it.")


def not_a_table(reason: str = "This file does not look like a table.") -> InputError:
    return InputError(reason, hint="Send CSV, TSV, plain text, xlsx, xls or ods, with one sample to a row.")
