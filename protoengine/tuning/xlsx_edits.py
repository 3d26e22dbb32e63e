"""Writing tuned rows into a table's own workbook.

Loading and saving it with openpyxl would drop its pictures, its charts and the stored value of every
formula. So the one sheet's XML is edited, and every other part is copied as it is.
"""

import io
import re
import zipfile
from xml.dom import minidom
from xml.dom.minidom import Element

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from protoengine.errors import InputError
from protoengine.files.tabular import Tabular
from protoengine.ir.inputs import Table
from protoengine.ir.types import Type, Value
from protoengine.logs.changes import table_rows
from protoengine.tuning.csv_edits import positions_of
from protoengine.tuning.rows import MergedRow
from protoengine.tuning.spelling import column_types, spelled


def edited_xlsx(data: bytes, found: Tabular, table: Table, rows: list[MergedRow]) -> bytes:
    reader = ExcelReader(io.BytesIO(data), read_only=True)
    reader.read_manifest()
    reader.read_workbook()
    part = next(link.target for s, link in reader.parser.find_sheets() if s.name == found.heading.grid.sheet)
    sheet = _Sheet(table.file, reader.archive.read(part))
    _write_rows(sheet, found, table, rows)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for info in reader.archive.infolist():
            content = sheet.document.toxml("UTF-8") if info.filename == part else reader.archive.read(info)
            if info.filename == reader.parser.workbook_part_name:
                # Formulas that read the changed cells are brought up to date when the file is next opened.
                content = re.sub(rb"<calcPr\b(?![^>]*fullCalcOnLoad)", b'<calcPr fullCalcOnLoad="1"', content)
            archive.writestr(info, content)
    return packed.getvalue()


def _write_rows(sheet: "_Sheet", found: Tabular, table: Table, rows: list[MergedRow]) -> None:
    """A row that goes is cleared. One that has to move takes the notes beside it along."""
    lines = [row.line for row in found.rows]
    positions, types, old = positions_of(table, found), column_types(table), table_rows(table)
    staying = {lines[row.origin] for row in rows if row.origin is not None}
    last, last_staying = max(lines, default=found.heading.line), max(staying, default=0)
    styles = {
        position: sheet.cell(last, position).getAttribute("s") for position in positions.values() if lines
    }
    for line in set(lines) - staying:
        for position in positions.values():
            sheet.clear(line, position)
    free = [line for line in lines if line in staying or line > last_staying]
    targets = list(zip([*free, *range(last + 1, last + 1 + len(rows))], rows, strict=False))
    moves = {lines[row.origin]: line for line, row in targets if row.origin is not None}
    sheet.move({start: end for start, end in moves.items() if start != end})
    for line, row in targets:
        for column, position in positions.items():
            if row.origin is None or row.cells[column] != old[row.origin][column]:
                sheet.set(line, position, row.cells[column], types[column], styles.get(position, ""))


def _children(parent: Element, name: str) -> list[Element]:
    return [node for node in parent.childNodes if isinstance(node, Element) and node.localName == name]


def _address(line: int, position: int) -> str:
    return f"{get_column_letter(position + 1)}{line}"


class _Sheet:
    """Lines count from 1, and positions from 0."""

    def __init__(self, name: str, xml: bytes) -> None:
        self._name = name
        self.document = minidom.parseString(xml)
        root = self.document.documentElement
        assert root
        self._prefix = f"{root.prefix}:" if root.prefix else ""
        for dimension in _children(root, "dimension"):
            root.removeChild(dimension)  # It is optional, and would hide new rows from some readers.
        self._data = _children(root, "sheetData")[0]
        self._rows: dict[int, Element] = {}
        line = 0
        for row in _children(self._data, "row"):
            line = int(float(row.getAttribute("r") or line + 1))
            row.setAttribute("r", str(line))
            self._rows[line] = row

    def _element(self, name: str) -> Element:
        return self.document.createElement(self._prefix + name)

    def _insert(self, parent: Element, siblings: dict[int, Element], number: int, element: Element) -> None:
        later = min((other for other in siblings if other > number), default=None)
        parent.insertBefore(element, None if later is None else siblings[later])
        siblings[number] = element

    def _cells(self, line: int) -> dict[int, Element]:
        if line not in self._rows:
            self._insert(self._data, self._rows, line, self._element("row"))
            self._rows[line].setAttribute("r", str(line))
        cells, position = {}, -1
        for cell in _children(self._rows[line], "c"):
            address = cell.getAttribute("r")
            position = coordinate_to_tuple(address)[1] - 1 if address else position + 1
            cell.setAttribute("r", _address(line, position))
            cells[position] = cell
        return cells

    def cell(self, line: int, position: int) -> Element:
        cells = self._cells(line)
        if position not in cells:
            self._insert(self._rows[line], cells, position, self._element("c"))
            cells[position].setAttribute("r", _address(line, position))
        return cells[position]

    def _refusal(self, cell: Element, holds: str) -> InputError:
        return InputError(
            f"{self._name} has {holds} in {cell.getAttribute('r')}, which would be replaced or moved. "
            "Nothing was written; make this change in that file yourself, and pull again."
        )

    def _constant(self, cell: Element) -> Element:
        if _children(cell, "f"):
            raise self._refusal(cell, "a formula")
        return cell

    def clear(self, line: int, position: int) -> Element:
        cell = self._constant(self.cell(line, position))
        for part in list(cell.childNodes):
            cell.removeChild(part)
        if cell.hasAttribute("t"):
            cell.removeAttribute("t")
        return cell

    def move(self, lines: dict[int, int]) -> None:
        moving = {end: self._cells(start) for start, end in lines.items()}
        for start, end in lines.items():
            for cell in moving[end].values():
                self._rows[start].removeChild(self._constant(cell))
        for line, cells in moving.items():
            for position, cell in cells.items():
                place = self.cell(line, position)
                if not place.childNodes:
                    cell.setAttribute("r", _address(line, position))
                    self._rows[line].replaceChild(cell, place)
                elif cell.childNodes:
                    raise self._refusal(place, "a note")

    def set(self, line: int, position: int, value: Value, type_: Type, style: str) -> None:
        cell = self.clear(line, position)
        if style and not cell.hasAttribute("s"):
            cell.setAttribute("s", style)
        if type_.is_number:
            holder = cell.appendChild(self._element("v"))
        else:
            cell.setAttribute("t", "inlineStr")
            holder = cell.appendChild(self._element("is")).appendChild(self._element("t"))
        holder.appendChild(self.document.createTextNode(spelled(value, type_)))
