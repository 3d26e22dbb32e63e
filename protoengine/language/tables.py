"""The `tables` section: rows written in the rules, or read from a file beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from protoengine import limits
from protoengine.errors import InputError, Place
from protoengine.ir import nodes as n
from protoengine.ir.inputs import Source, Table, Tuning
from protoengine.ir.storage import Array, Axis
from protoengine.ir.types import DECIMAL, SCALE, WHOLE, Type
from protoengine.language.document import Part
from protoengine.language.literals import constant, declared_span, given_code, whole_number, words_of
from protoengine.language.problems import Abandoned, check_all, recovering, suggestion
from protoengine.language.scope import NOTHING, Faulty, Game, check_spelling
from protoengine.language.settings import declare_words
from protoengine.language.texts import plain

_SPARE_ROWS = 4


@dataclass(frozen=True)
class _Cell:
    """`text` is None where the cell has been reported. A tuned value has no place."""

    heading: str
    text: str | None
    place: Place | None


@dataclass(eq=False)
class _Row:
    name: str
    place: Place | None
    cells: dict[str, _Cell] = field(default_factory=dict)


@dataclass(eq=False)
class TableDraft:
    """A table whose rows have their names. Its cells are read later, as they may name other rows."""

    name: Part
    record: Part
    type: Type
    written: list[_Row]
    rows: list[_Row]


def draft_tables(root: Part, source: Source, tuning: Tuning, game: Game) -> list[TableDraft]:
    drafts = []
    replaced = {name.casefold(): rows for name, rows in tuning.tables.items()}
    names = [name.words for name, _ in root.named("tables")]
    for name in [*tuning.tables, *(key.partition(".")[0] for key in tuning.settings if "." in key)]:
        if name.casefold() not in map(str.casefold, names):
            game.problems.add(None, f"there is no table '{name}'{suggestion(name, names, 'the tables are')}")
    for key, record in root.named("tables"):
        with recovering():
            declared = game.declare(key.words, key.place)
            draft = _draft(key, record, source, replaced.get(key.words.casefold()), game)
            declared.meaning = draft.type
            drafts.append(draft)
            _set_cells(draft, tuning.settings, game)
    return drafts


def _draft(
    name: Part, record: Part, source: Source, replaced: Sequence[Mapping[str, object]] | None, game: Game
) -> TableDraft:
    words_of(record)
    if record.get("file") and record.get("rows"):
        game.problems.fail(
            record.key("file").place, "a table has either 'rows' or a 'file'; keep one of them"
        )
    if record.get("sheet") and not record.get("file"):
        game.problems.add(record.key("sheet").place, "'sheet' goes with a 'file'")
    written = _rows_in_file(record, source, game) if record.get("file") else _rows_in_rules(record)
    if not written and not record.named("columns"):
        game.problems.fail(name.place, "a table needs 'rows', a 'file', or 'columns' if it starts empty")
    rows = [_Row(row.name, row.place, dict(row.cells)) for row in written]
    has_names = bool(written and written[0].name)
    if replaced is not None:
        rows = [_tuned_row(cells, has_names) for cells in replaced]
    size = max(
        len(written) + whole_number(record.get("spare"), _SPARE_ROWS, (0, limits.TABLE_ROWS), game),
        len(rows),
        1,
    )
    if max(len(rows), len(written)) > limits.TABLE_ROWS:
        game.problems.fail(name.place, f"a table can have at most {limits.TABLE_ROWS:,} rows")
    if not has_names:
        return TableDraft(name, record, Type("member", name.words, size), written, rows)
    for position, row in enumerate(rows, 1):
        if not row.name:
            game.problems.fail(row.place, f"row {position} of {name.words} has no name")
    type_ = Type("kind", name.words, size, tuple(row.name for row in rows))
    declare_words(type_, (row.place or name.place for row in rows), game)
    return TableDraft(name, record, type_, written, rows)


def _rows_in_rules(record: Part) -> list[_Row]:
    if rows := record.get("rows"):
        words_of(rows)
    named = [(name.words, name, row) for name, row in record.named("rows")]
    return [
        _Row(
            name,
            at.place,
            {
                k.words.casefold(): _Cell(k.words, None if v.broken else v.words, v.place)
                for k, v in row.entries
            },
        )
        if not row.broken
        else _Row(name, None)
        for name, at, row in named or [("", row, row) for row in record.listed("rows")]
    ]


def _rows_in_file(record: Part, source: Source, game: Game) -> list[_Row]:
    from protoengine.files.cells import header_key
    from protoengine.files.tabular import read_table

    file = words_of(record.get("file"))
    if file not in source.files:
        message = (
            f"cannot find the file '{file}'; it has to be in the rules file's folder, or in a "
            "folder inside that"
        )
        game.problems.fail((record.get("file") or record).place, message)
    declared = [name.words.casefold() for name, _ in record.named("columns")]
    try:
        table = read_table(
            file, source.files[file], sheet=record.words_at("sheet"), known=["name", *declared]
        )
    except InputError as error:
        game.problems.fail((record.get("file") or record).place, str(error))
    keys = [header_key(heading) for heading in table.header]
    for name, _ in record.named("columns"):
        if name.words.casefold() not in keys:
            game.problems.add(
                name.place, f"{file} has no column '{name.words}'{suggestion(name.words, keys, 'it has')}"
            )
    rows = []
    for row in table.rows:
        cells = {
            key: _Cell(key, text, Place(file, row.line, column))
            for column, (key, text) in enumerate(zip(keys, row.cells, strict=False), 1)
            if key and (not declared or key in declared or key == "name")
        }
        name_cell = cells.pop("name", None)
        rows.append(_Row(name_cell.text or "" if name_cell else "", Place(file, row.line), cells))
    if "name" in keys and rows and not rows[0].name:
        game.problems.fail(rows[0].place, "this row has no name")
    return rows


def _tuned_row(given: Mapping[str, object], has_names: bool) -> _Row:
    cells = {
        key.casefold(): _Cell(key, "" if value is None else str(value), None) for key, value in given.items()
    }
    name = cells.pop("name", None) if has_names else None
    return _Row(" ".join((name.text or "").split()) if name else "", None, cells)


def _set_cells(draft: TableDraft, settings: Mapping[str, object], game: Game) -> None:
    for path, value in settings.items():
        table, dot, rest = path.partition(".")
        if not dot or table.casefold() != draft.name.words.casefold():
            continue
        row, _, column = rest.rpartition(".")
        position = draft.type.parse(row) or WHOLE.parse(row) or 0
        if not row:
            game.problems.add(None, f"'{path}' needs a row and a column, as in {table}.row.column")
        elif not 1 <= position <= len(draft.rows):
            hint = (
                suggestion(row, draft.type.words, "its rows are") or f"; its rows are 1 to {len(draft.rows)}"
            )
            game.problems.add(None, f"{table} has no row '{row}'{hint}")
        else:
            draft.rows[position - 1].cells[column.casefold()] = _Cell(column, str(value), None)


def finish_table(draft: TableDraft, game: Game) -> Table:
    name, record, type_ = draft.name.words, draft.record, draft.type
    declared = {key.words.casefold(): (key, column) for key, column in record.named("columns")}
    headings = {key: _Cell(heading.words, "", heading.place) for key, (heading, _) in declared.items()}
    for key, cell in draft.written[0].cells.items() if draft.written else ():
        headings.setdefault(key, cell)
    for row in (*draft.written, *draft.rows):
        for key in row.cells.keys() - headings.keys():
            cell = row.cells[key]
            game.problems.add(
                cell.place, f"{name} has no column '{cell.heading}'{suggestion(key, headings, 'it has')}"
            )
    fields = game.fields[type_] = {key: Faulty() for key in headings}
    for key, heading in headings.items():
        with recovering():
            check_spelling(heading.heading, heading.place, game.problems)
            if key == "name":
                game.problems.fail(
                    heading.place, "put a row's name in front of it, as in 'arrow: {cost: 10}'"
                )
            fields[key] = _column(
                draft, key, heading.heading, declared[key][1] if key in declared else None, game
            )
    length = game.array("rows", WHOLE, "input", owner=name, span=(0, type_.size))
    length.values = (len(draft.rows),)
    columns = tuple(array for array in fields.values() if isinstance(array, Array))
    about, file, sheet = plain(record.words_at("about")), record.words_at("file"), record.words_at("sheet")
    game.tables[type_] = Table(name, type_, columns, length, about, draft.name.place, file, sheet)
    return game.tables[type_]


def _column(draft: TableDraft, key: str, heading: str, declared: Part | None, game: Game) -> Array:
    table = draft.name.words
    blank = _declared_blank(declared, game) if declared else _inferred_blank(draft, key, game)
    written = [row.cells.get(key) for row in draft.written]
    has_nothing = not written or any(
        not cell or (cell.text or "").casefold() in ("", "nothing") for cell in written
    )
    span = declared_span(declared, blank.type, game, allows_nothing=has_nothing and not blank.code)

    def code(numbered: tuple[int, _Row]) -> int:
        position, row = numbered
        cell = row.cells.get(key)
        if cell is None and not declared and not draft.record.get("file") and (row.place or not row.cells):
            if row.place is None or row.cells.keys() - game.fields[draft.type].keys():
                raise Abandoned
            game.problems.fail(
                row.place, f"this row has no '{heading}'; give it one, or give 'columns' a default"
            )
        if cell and cell.text is None:
            raise Abandoned
        text = cell.text if cell and cell.text else blank.type.show(blank.code)
        label = f"{table}.{row.name or position}.{heading}"
        return given_code(text, blank.type, span, label, cell.place if cell else row.place, game)

    check_all(enumerate(draft.written, 1), code)
    codes = check_all(enumerate(draft.rows, 1), code)
    array = game.array(heading, blank.type, "input", (Axis(draft.type, draft.type.size),), table, span)
    array.values = (*codes, *[0] * (draft.type.size - len(codes)))
    return array


def _declared_blank(declared: Part, game: Game) -> n.Const:
    """What an empty cell holds, which also gives the column its type."""
    text = words_of(declared.get("value"))
    named = game.type_named(text)
    blank = (
        n.Const(named, 0)
        if named is not NOTHING and named.family == "kind"
        else constant(text, declared.place, game)
    )
    if blank.type is NOTHING:
        game.problems.fail(declared.place, "name the kind or table that this column's words are from")
    return blank


def _inferred_blank(draft: TableDraft, key: str, game: Game) -> n.Const:
    cells = [cell for row in draft.written if (cell := row.cells.get(key)) and cell.text]
    if (
        draft.record.get("file")
        and cells
        and not any(DECIMAL.parse(c.text) is not None or game.meaning(c.text or "") for c in cells)
    ):
        message = (
            f"the column '{key}' holds text; list its words under 'kinds', or list the other "
            "columns under 'columns'"
        )
        game.problems.fail(cells[0].place, message)
    found = check_all(cells, lambda cell: constant(cell.text or "", cell.place or draft.name.place, game))
    types = [each.type for each in found if each.type is not NOTHING]
    if not types and any(cell.text is None for row in draft.written for cell in row.cells.values()):
        raise Abandoned
    if not types:
        game.problems.fail(
            draft.name.place, f"the column '{key}' is empty; say what it holds under 'columns'"
        )
    # A spreadsheet saves 3 and 3.0 alike, so in a file only a fraction makes a column decimal.
    in_file = bool(draft.record.get("file"))
    if types[0].is_number:
        is_decimal = any(each.type is DECIMAL and (each.code % SCALE or not in_file) for each in found)
        return n.Const(DECIMAL if is_decimal else WHOLE, 0)
    return n.Const(types[0], 0)
