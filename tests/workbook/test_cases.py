"""The shared cases, typed into workbooks that were built with no moves."""

from functools import cache

import pytest

from protoengine.loading import load_program
from protoengine.workbook.comparison import as_text
from protoengine.workbook.recalculation import by_formualizer
from protoengine.workbook.verification import verify_workbook
from protoengine.workbook.writer import workbook_bytes
from tests.support import CASES
from tests.workbook.books import ENGINES, recalculated, typed_into

#: LibreOffice plays all of their cases, and formualizer only the longest, which saves a minute.
SLOW_GAMES = ("agon", "dendrites")


@cache
def empty_book(game, settings):
    program = load_program(game, dict(settings))
    turns = max(len(case.rows) for case in CASES if (case.game, case.settings) == (game, dict(settings)))
    return program, workbook_bytes(program, turns=turns, store_values=False)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("game", sorted({case.game for case in CASES}))
def test_every_case_matches_on_every_turn(game, engine, tmp_path):
    cases = [case for case in CASES if case.game == game]
    if engine is by_formualizer and game in SLOW_GAMES:
        cases = [max(cases, key=lambda case: len(case.rows))]
    programs, paths = [], []
    for case in cases:
        program, data = empty_book(game, tuple(case.settings.items()))
        (tmp_path / "empty.xlsx").write_bytes(data)
        programs.append(program)
        paths.append(typed_into(tmp_path / "empty.xlsx", tmp_path / f"{case.name}.xlsx", case.rows))
    for case, program, book in zip(cases, programs, recalculated(paths, engine), strict=True):
        given = {"action", "choices", *program.move_columns}
        for expected, row in zip(case.rows, book.turns[1:], strict=False):
            expected = {name: text for name, text in expected.items() if name not in given}
            assert {name: as_text(row[name]) for name in expected} == expected, case.name
        verdict = verify_workbook(book.path, book, program)
        assert (verdict.difference, verdict.turns >= len(case.rows)) == ("", True), case.name
