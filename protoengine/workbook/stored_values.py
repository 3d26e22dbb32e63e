"""Works out the values to store beside the formulas, which previews, Protected View and pandas show.

The spreadsheet engine needs over a kilobyte for each formula that it holds, so it is given two rows of
`Turns` only, and each row's results are fed back as the row above.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from protoengine.formulas.plan import FIRST_ROW, ROW_ABOVE, Column
from protoengine.workbook import layout, sheet_xml, turn_rows
from protoengine.workbook.areas import Area, address
from protoengine.workbook.recalculation import EmbeddedValues


def turn_values(
    parts: Mapping[str, bytes],
    paths: Mapping[str, str],
    columns: Sequence[Column],
    turns: int,
    shown: Collection[str],
) -> list[list[object]]:
    """The rows of `Turns`. `shown` are the sheets whose formulas only display them."""
    rows = turn_rows.formula_rows(columns, 1, None, {})
    path = paths[layout.TURNS]
    values = EmbeddedValues(
        sheet_xml.pack(
            {
                **parts,
                **{paths[title]: sheet_xml.without_formulas(parts[paths[title]]) for title in shown},
                path: sheet_xml.with_rows(parts[path], rows, address(FIRST_ROW + 1, len(columns))),
            }
        )
    )
    table = values.block(Area(layout.TURNS, FIRST_ROW, 1, FIRST_ROW + 1, len(columns)))
    current = Area(layout.TURNS, FIRST_ROW + 1, 1, FIRST_ROW + 1, len(columns))
    carried = set().union(*(turn_rows.columns_read(column, ROW_ABOVE) for column in columns))
    for turn in range(2, turns + 1):
        before, above = table[-2:]
        # On the first pass every cell is set, since the formulas of turn 0 are still in that row.
        changed = {index + 1: above[index] for index in carried if turn == 2 or above[index] != before[index]}
        values.retype(layout.TURNS, FIRST_ROW, changed)
        table += values.block(current)
    return table


def with_stored_values(
    parts: Mapping[str, bytes], paths: Mapping[str, str], table: Sequence[Sequence[object]]
) -> dict[str, bytes]:
    """The parts, with the values filled in on every sheet but `Turns`."""
    path = paths[layout.TURNS]
    last_cell = address(FIRST_ROW + len(table) - 1, len(table[0]))
    turns = sheet_xml.with_rows(parts[path], turn_rows.value_rows(table), last_cell)
    values = EmbeddedValues(sheet_xml.pack({**parts, path: turns}))
    filled = dict(parts)
    for title, path in paths.items():
        filled[path] = sheet_xml.with_values(parts[path], partial(values.cell, title))
    return filled
