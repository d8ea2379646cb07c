"""xlsx, xls and ods to a grid."""

import io
import zipfile
import zlib
from datetime import date, datetime, time, timedelta

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from bot.readers import limits
from bot.readers.archive import check_archive
from bot.readers.grid import Grid
from solver.errors import unknown_name
from solver.expression.tokens import canonical
from solver.wording import listed

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, sheet: str | None) -> Grid:
    try:
        if data.startswith(_ZIP):
            check_archive(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [meta.name for meta in workbook.sheets_metadata if meta.visible == SheetVisibleEnum.Visible]
        if sheet:
            chosen = _named_sheet(sheet, workbook.sheet_names)
            return Grid(*_cells(workbook, chosen))
        for name in names:
            rows, lines = _cells(workbook, name)
            if sum(any(cell[:1].isdigit() for cell in row) for row in rows[: limits.SPARE_ROWS]) > 1:
                others = [other for other in names if other != name]
                notice = f"I read the sheet {name}. The sheet option picks {listed(others, 'or')} instead."
                return Grid(rows, lines, notices=(notice,) if others else ())
    except _DAMAGE as error:
        raise limits.not_a_table("This file is not a workbook that I can open.") from error
    raise limits.not_a_table("No sheet in this workbook has rows of numbers.")


def _named_sheet(sheet: str, names: list[str]) -> str:
    name = canonical(sheet.strip(), names)
    if name in names:
        return name
    if name.isdecimal() and len(name) < 5 and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    raise unknown_name("sheet", sheet, names)


def _cells(workbook: CalamineWorkbook, name: str) -> tuple[list[list[str]], list[int]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    limits.check_shape(max(0, sheet.height - limits.SPARE_ROWS), sheet.width)
    rows, lines = [], []
    for line, row in enumerate(sheet.to_python(), 1 + (sheet.start or (0, 0))[0]):
        cells = [_text(cell) for cell in row]
        if "".join(cells).strip():
            rows.append(cells)
            lines.append(line)
    return rows, lines


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number such as 1.275 from ever being read as 1,275.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, date) and cell.year <= 1900:
        # A long duration in a time format. Spreadsheets count a 29 February 1900 that never was.
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        cell = moment - datetime(1899, 12, 31 if moment < datetime(1900, 3, 1) else 30)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        return f"{'-' * (cell.days < 0)}{int(minutes // 60)}:{int(minutes % 60):02}:{seconds:06.3f}"
    return str(cell)
