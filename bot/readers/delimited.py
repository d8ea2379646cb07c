"""CSV, TSV and pasted text to a grid."""

import csv
import io
import re
from collections.abc import Iterator

import chardet
import numpy as np

from bot.readers import limits
from bot.readers.grid import LEADING_ROWS, Grid
from solver.arrays import Array
from solver.errors import InputError

_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 16_384, 40
_DECLARED = re.compile(r'\s*"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_FENCED = re.compile(r"```(?:[a-z]*(?=\n))?(.*?)```", re.DOTALL)
_NUMBER_COMMA = re.compile(r"(?<=\d),(?=\d)")


def read_delimited(data: bytes) -> Grid:
    encoding = chardet.detect(data, max_bytes=limits.MOST_BYTES)["encoding"]
    if encoding is None:
        raise limits.not_a_table()
    text = (
        io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")
        .read()
        .lstrip("\ufeff")
        .replace("\0", "")
    )
    # Whatever is dropped keeps its line ends, so that line numbers stay those of the file.
    if (fenced := _FENCED.search(text)) and text[: fenced.start()].count('"') % 2 == 0 and "\n" in fenced[1]:
        before = text[: fenced.start()]
        if not before or before[-1].isspace():
            text = "\n" * before.count("\n") + fenced[1]
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" * declared[0].count("\n") + text[declared.end() :]
    else:
        separator = _find_separator(text)
    rows, lines = [], []
    for line, row in _split(text, separator) if separator.strip(" ") else _split_on_spaces(text):
        if (row and row[0].strip()) or "".join(row).strip():
            rows.append(row)
            lines.append(line)
            if (
                len(rows) == LEADING_ROWS
                and (block := _regular_block(text, line, separator, len(row))) is not None
            ):
                return Grid(rows, lines, separator, block=block)
            if len(rows) > limits.MOST_ROWS + limits.SPARE_ROWS:
                limits.check_shape(len(rows), 0)
    return Grid(rows, lines, separator)


def _regular_block(text: str, after_line: int, separator: str, width: int) -> Array | None:
    """The fast path: with no quotes and no ragged lines, the rest of the file splits in one go."""
    rest = "".join(text.split("\n", after_line)[after_line:]).rstrip("\n")
    if not rest or separator not in tuple(_SEPARATORS) or '"' in rest:
        return None
    codes = np.frombuffer(f"{rest}\n".encode(errors="replace"), np.uint8)
    ends_line = codes[(codes == ord(separator)) | (codes == ord("\n"))] == ord("\n")
    count = int(ends_line.sum())
    if len(ends_line) != count * width or not ends_line[width - 1 :: width].all() or count > limits.MOST_ROWS:
        return None
    return np.array(rest.replace("\n", separator).split(separator), dtype=object).reshape(count, width)


def _find_separator(text: str) -> str:
    lines = [line for line in text.lstrip()[:_SAMPLE_CHARACTERS].split("\n") if line.strip(_SEPARATORS + " ")]
    lines = lines[:_SAMPLE_LINES]
    candidates = [sign for sign in _SEPARATORS if 2 * sum(sign in line for line in lines) >= len(lines)]
    # Commas seen only between digits belong to the numbers, if anything else can separate them.
    outside_numbers = sum("," in _NUMBER_COMMA.sub("", line) for line in lines)
    spaced = all(len(line.split()) > 1 for line in lines)
    if "," in candidates and not outside_numbers and (spaced or len(candidates) > 1):
        candidates.remove(",")
    if len(candidates) < 2:
        return "".join(candidates)
    import clevercsv  # Slow to import, and most files leave it nothing to decide.

    dialect = clevercsv.Sniffer().sniff("\n".join(lines), delimiters=candidates)
    return (dialect and dialect.delimiter) or candidates[-1]


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline="\n"), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line + 1 and any(
                cell.count(separator) > 1 < cell.count("\n") for cell in row
            ):
                _check_quotes(text, line)
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise _open_quote(line) from error


def _check_quotes(text: str, line: int) -> None:
    if text.count('"') % 2:
        raise _open_quote(line)


def _open_quote(line: int) -> InputError:
    return InputError(
        f"A cell on line {line} never ends.",
        hint='Look for a lone " there, or save the sheet as CSV or xlsx.',
    )


def _split_on_spaces(text: str) -> Iterator[tuple[int, list[str]]]:
    """Columns lined up with spaces. Where gaps are wide, a single space stays inside its cell."""
    lines = text.split("\n")
    sample = [line.strip() for line in lines[:_SAMPLE_LINES] if line.strip()]
    widths = {len(re.split(" {2,}", line)) for line in sample[len(sample) // 2 :]}
    wide = len(widths) == 1 and widths != {1}
    for number, line in enumerate(lines, 1):
        cells = re.split(" {2,}", line.strip())
        if not (wide and len(cells) in widths):
            cells = [cell.strip('"') for cell in re.findall(r'"[^"]*"|[^ \t]+(?: \([^()]*\))?', line)]
        yield number, cells
