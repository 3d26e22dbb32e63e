"""Writes terms out as formulas, once every cell has its address."""

import re
from collections.abc import Mapping

from protoengine.formulas import forms as f
from protoengine.formulas.layout import Layout, Run
from protoengine.formulas.plan import (
    FIRST_ROW,
    ROW_ABOVE,
    SETUP_SHEET,
    THIS_ROW,
    TURNS_SHEET,
    VIEW_SHEET,
    column_letters,
)
from protoengine.formulas.slots import Rows, Slot
from protoengine.formulas.terms import Home, Sort, Term
from protoengine.ir.types import DECIMAL, LARGEST

_LISTS = {f.AND: "AND", f.OR: "OR", f.MIN: "MIN", f.MAX: "MAX"}
_SHEETS = {Home.SETUP: SETUP_SHEET, Home.VIEW: VIEW_SHEET}
#: Excel takes 255 characters between quotes, and counts some characters twice.
_TEXT_PARTS = re.compile(r"[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]{1,127}")
_PLAIN_NAME = re.compile(r"[\w.!$:\\]+|\w+\([^()]*\)")


class Printer:
    """`home` is the sheet that the formulas go on, or None if they have to be valid on any."""

    def __init__(self, layout: Layout, columns: Mapping[Slot, int], turns: int, home: Home | None) -> None:
        self._layout, self._columns, self._turns, self._home = layout, columns, turns, home
        self._printed: dict[Term, tuple[str, int]] = {}

    def cell(self, run: Run, position: int) -> str:
        """The formula of a cell that the layout made."""
        term = run.terms[position]
        if self._layout.places.get(term) != (run, position):
            return self.value(term)
        text = self._written_out(term)[0]
        return f"IF({text},1,0)" if term.form.logical else text

    def value(self, term: Term) -> str:
        return self._value(term)[0]

    def _value(self, term: Term) -> tuple[str, int]:
        """The text, and how strongly it binds."""
        printed = self._printed.get(term)
        if printed is None:
            if place := self._layout.places.get(term):
                printed = self._address(place[0], place[1], place[1]), f.ATOM
            elif term.form.logical:
                printed = f"IF({self._test(term)},1,0)", f.ATOM
            else:
                printed = self._written_out(term)
            self._printed[term] = printed
        return printed

    def _test(self, term: Term) -> str:
        if term.form.logical and term not in self._layout.places:
            return self._written_out(term)[0]
        return self._operand(term, f.JOINING) + "=1"

    def _operand(self, term: Term, strength: int) -> str:
        text, binding = self._value(term)
        return text if binding >= strength else f"({text})"

    def _written_out(self, term: Term) -> tuple[str, int]:
        shape, args = term.form, term.args
        if not args:
            return self._leaf(term)
        if shape is f.RANGE:
            return self._range(term), f.ATOM
        if shape in _LISTS:
            return f"{_LISTS[shape]}({self._alike(term)})", f.ATOM
        if shape is f.NOT and not (args[0].form.logical and args[0] not in self._layout.places):
            return self._operand(args[0], f.JOINING) + "=0", f.COMPARISON
        if shape.template == "{0}":
            return self._value(args[0])
        parts = [
            before + (self._test(args[operand]) if is_test else self._operand(args[operand], strength))
            for before, operand, is_test, strength in shape.holes
        ]
        return "".join(parts) + shape.tail, shape.strength

    def _alike(self, term: Term) -> str:
        """The operands of nested calls of one function, as one list."""
        write = self._test if term.form.logical else self.value
        return ",".join(
            self._alike(arg) if arg.form is term.form and arg not in self._layout.places else write(arg)
            for arg in term.args
        )

    def _leaf(self, term: Term) -> tuple[str, int]:
        if term.form is f.CELL:
            return self._slot(term), f.ATOM
        if term.form is f.NAME:
            return term.data, f.ATOM if _PLAIN_NAME.fullmatch(term.data) else f.COMPARISON
        if term.sort is Sort.TEXT:
            parts = [_quoted(part) for part in _TEXT_PARTS.findall(term.data)] or ['""']
            return "&".join(parts), f.ATOM if len(parts) == 1 else f.JOINING
        if term.sort is Sort.DECIMAL:
            digits = DECIMAL.show(term.data)
        elif abs(term.data) <= LARGEST:
            digits = str(term.data)
        else:
            # Excel reads only 15 digits of a number.
            thousands, rest = divmod(term.data, 1000)
            digits = f"({thousands:.15G}*1000+{rest})" if rest else f"{term.data:.15G}"
        return digits, f.ADDING if term.data < 0 else f.ATOM

    def _slot(self, term: Term) -> str:
        slot, rows = term.data
        letters = column_letters(self._columns[slot])
        if rows is Rows.ALL:
            return f"{TURNS_SHEET}!${letters}${FIRST_ROW}:${letters}${FIRST_ROW + self._turns}"
        return letters + (THIS_ROW if rows is Rows.THIS else ROW_ABOVE)

    def _range(self, term: Term) -> str:
        if term not in self._layout.ranges:
            return f"{self._slot(term.args[0])}:{self._slot(term.args[-1])}"
        run, start = self._layout.ranges[term]
        return self._address(run, start, start + len(term.args) - 1, is_range=True)

    def _address(self, run: Run, first: int, last: int, *, is_range: bool = False) -> str:
        letters = [column_letters(run.column + position) for position in (first, last)[: 1 + is_range]]
        if run.home is Home.TURNS:
            return ":".join(column + THIS_ROW for column in letters)
        if run.home is self._home:
            return ":".join(f"{column}{run.row}" for column in letters)
        return f"{_SHEETS[run.home]}!" + ":".join(f"${column}${run.row}" for column in letters)


def _quoted(part: str) -> str:
    if part < " " or part == "\x7f":
        return f"CHAR({ord(part) or 32})"
    return '"' + part.replace('"', '""') + '"'
