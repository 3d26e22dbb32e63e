"""Run by the Python that has LibreOffice's `uno`: answers one line of JSON with another."""

import json
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(600):
        with suppress(NoConnectException):
            office = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return office.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", office)
        time.sleep(0.2)
    raise TimeoutError("LibreOffice did not start")


class Office:
    def __init__(self, pipe):
        self.desktop, self.documents = connect(pipe), {}
        # Each new object that crosses the bridge costs dozens of round trips.
        self._sheet, self._range, self.area = map(cache, (self._sheet, self._range, self.area))

    def _forget(self):
        for remembered in (self._sheet, self._range, self.area):
            remembered.cache_clear()

    def _sheet(self, path, sheet):
        return self.documents[path].Sheets.getByName(sheet)

    def _range(self, path, sheet, top, left, bottom, right):
        return self._sheet(path, sheet).getCellRangeByPosition(left - 1, top - 1, right - 1, bottom - 1)

    def _area(self, cells):
        at = cells.RangeAddress
        return [cells.Spreadsheet.Name, at.StartRow + 1, at.StartColumn + 1, at.EndRow + 1, at.EndColumn + 1]

    def open(self, path):
        self.documents[path] = self.desktop.loadComponentFromURL(Path(path).as_uri(), "_blank", 0, ())

    def area(self, path, name):
        return self._area(self.documents[path].NamedRanges.getByName(name).ReferredCells)

    def used(self, path, sheet):
        cursor = self._sheet(path, sheet).createCursor()
        cursor.gotoStartOfUsedArea(False)
        cursor.gotoEndOfUsedArea(True)
        return self._area(cursor)

    def read(self, path, area):
        return self._range(path, *area).DataArray

    def write(self, path, area, rows):
        values = tuple(tuple("" if value is None else value for value in row) for row in rows)
        self._range(path, *area).setDataArray(values)

    def insert(self, path, sheet, axis, before):
        getattr(self._sheet(path, sheet), axis).insertByIndex(before - 1, 1)
        self._forget()

    def calculate(self, path):
        self.documents[path].calculate()

    def selection(self, path):
        return self._area(self.documents[path].CurrentSelection)

    def select(self, path, area):
        self.documents[path].CurrentController.select(self._range(path, *area))

    def save(self, path):
        self.documents[path].storeAsURL(
            Path(path).as_uri(), (PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML"),)
        )

    def close(self, path):
        self._forget()
        self.documents.pop(path).close(True)


if __name__ == "__main__":
    office = Office(sys.argv[1])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            print(json.dumps({"value": getattr(office, method)(*arguments)}), flush=True)
        except Exception as error:
            print(json.dumps({"error": repr(error)}), flush=True)
    with suppress(Exception):
        office.desktop.terminate()
