"""Editing a text in some places and leaving every other character as it is."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LINE_BREAK = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep the order that they are given in."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join(pieces) + text[done:]


def newline_of(text: str) -> str:
    found = LINE_BREAK.search(text)
    return found[0] if found else "\n"


def rearranged(
    old: Sequence[str],
    spans: Sequence[tuple[int, int]],
    rows: Sequence[int | str],
    first: int,
    leftovers: Sequence[str],
) -> list[Edit]:
    """Puts `rows` in place of the whole lines at `spans`: a number is one of `old`, and a text a new row.

    Rows that stay take each other's places, so what lies between them is not touched. A row that goes leaves
    its entry in `leftovers` behind. New rows that follow no old one go at `first`.
    """
    staying = sorted(row for row in rows if isinstance(row, int))
    edits = [Edit(*spans[gone], leftovers[gone]) for gone in set(range(len(spans))) - set(staying)]
    places = (spans[row] for row in staying)
    end = first
    for row in rows:
        if isinstance(row, int):
            start, end = next(places)
            edits.append(Edit(start, end, old[row]))
        else:
            edits.append(Edit(end, end, row))
    return edits
