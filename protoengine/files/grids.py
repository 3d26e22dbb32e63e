"""The raw rows of a CSV file or of a workbook's sheets, read one at a time."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import IO, Any

from protoengine.errors import InputError
from protoengine.files.cells import unguarded

SHEET_ROWS = 1_048_576
SHEET_CELLS = 100_000_000
SHEETS = 200
LINE_LENGTH = 20_000_000
DELIMITERS = ",;\t|"

#: The line that a row starts on, and its cells.
RawRow = tuple[int, list[str]]


class Uncalculated(str):
    """A formula that was saved without its value."""


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a sheet of a workbook, or text split at one delimiter."""

    rows: Callable[[], Iterator[RawRow]]
    sheet: str = ""
    delimiter: str = ""
    hidden: bool = False


def grids_of(name: str, stream: IO[bytes], unpacked_limit: int) -> list[Grid]:
    """Only one grid's rows may be read at a time."""
    start = stream.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{name} is an old .xls workbook or has a password; save it as a plain .xlsx")
    if start == b"PK\x03\x04":
        return _sheets(name, stream, unpacked_limit)
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    return [Grid(partial(_text_rows, name, text, mark), delimiter=mark) for mark in DELIMITERS]


def text_lines(name: str, text: IO[str]) -> Iterator[str]:
    not_utf8 = InputError(f'{name} is not UTF-8 text; save it again as UTF-8 (in Excel, "CSV UTF-8")')
    try:
        while line := text.readline(LINE_LENGTH):
            if "\0" in line:
                raise not_utf8
            if len(line) == LINE_LENGTH:
                raise InputError(f"{name} has a line of more than {LINE_LENGTH:,} characters")
            yield line
    except UnicodeDecodeError:
        raise not_utf8 from None


class SplitError(InputError):
    """Text cannot be split at this delimiter, though it may be at another."""


def _text_rows(name: str, text: IO[str], delimiter: str) -> Iterator[RawRow]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from text_lines(name, text)
        ended = True

    text.seek(0)
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if ended:
                raise SplitError(f'{name}, line {line}: a quotation mark (") is opened and never closed')
            yield line, [unguarded(cell) if "'" in cell else cell for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise SplitError(
            f"{name}, line {line}: a cell has more than {csv.field_size_limit():,} characters; "
            'is a quotation mark (") not closed?'
        ) from None


@contextmanager
def reading_workbook(name: str) -> Iterator[None]:
    """openpyxl meets a damaged file with any kind of exception, and an unusual one with warnings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception:
        raise InputError(f"{name} is damaged or is not an Excel workbook; save it again as .xlsx") from None


def _sheets(name: str, stream: IO[bytes], unpacked_limit: int) -> list[Grid]:
    import openpyxl

    @cache
    def book(values: bool) -> Any:
        return openpyxl.load_workbook(stream, read_only=True, data_only=values, keep_links=False)

    with reading_workbook(name):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(stream).infolist())
        if unpacked > unpacked_limit:
            raise InputError(f"{name} unpacks to {unpacked:,} bytes, and the limit is {unpacked_limit:,}")
        sheets = book(False).worksheets
        if len(sheets) > SHEETS:
            raise InputError(f"{name} has {len(sheets):,} sheets, and the limit is {SHEETS}")
        return [
            Grid(partial(_sheet_rows, name, book, s.title), sheet=s.title, hidden=s.sheet_state != "visible")
            for s in sheets
        ]


def _sheet_rows(name: str, book: Callable[[bool], Any], title: str) -> Iterator[RawRow]:
    rows = _sheet_texts(book, title)
    cells = 0
    while True:
        with reading_workbook(name):
            batch = list(islice(rows, 64))
        if not batch:
            return
        cells += sum(len(texts) for _, texts in batch)
        if batch[-1][0] > SHEET_ROWS or cells > SHEET_CELLS:
            raise InputError(f"{name}: {title} has more than {SHEET_ROWS:,} rows or {SHEET_CELLS:,} cells")
        yield from batch


def _sheet_texts(book: Callable[[bool], Any], title: str) -> Iterator[RawRow]:
    def cells(values: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(values)[title]
        sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the sheet short.
        yield from enumerate(sheet.iter_rows(), 1)

    # openpyxl gives formulas or their values, so a sheet that has formulas is read twice, in step.
    calculated = cells(True)
    for line, row in cells(False):
        if any(cell.data_type == "f" for cell in row):
            stored = next(values for number, values in calculated if number == line)
            yield line, [_stored_text(cell, value) for cell, value in zip(row, stored, strict=True)]
        else:
            yield line, [_cell_text(cell.value) for cell in row]


def _stored_text(cell: Any, stored: Any) -> str:
    if cell.data_type == "f" and stored.value is None and stored.data_type == "n":
        return Uncalculated("=")
    return _cell_text(stored.value)


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)
