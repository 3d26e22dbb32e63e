import random
import re

import pytest

from protoengine.errors import InputError
from protoengine.language import compile_rules, read_source
from protoengine.logs.changes import table_rows
from protoengine.tuning.pull import plan_pull
from tests.tuning.tuned import RULES, TOWER_ROWS, TOWERS, WAVES, changed, saved_book

WAVE_ROWS = RULES[RULES.index("    rows:\n      - {at") : RULES.index("\nboards")]
START = "    start: |  # the middle\n      . # .\n      # # .\n"
COLUMNS = "    columns: {at: 0, size: 0}\n"
FIFTH = {"at": 60, "size": 1}


@pytest.fixture
def pull(tmp_path):
    def pull(text, **tuned):
        path = tmp_path / "game.yaml"
        path.write_bytes(text.encode())
        plan_pull(saved_book(read_source(path), **tuned), path).write()
        return path.read_bytes().decode()

    return pull


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_tuned_values_change(pull, mark, newline):
    def saved(text):
        return mark + text.replace("\n", newline)

    assert pull(
        saved(RULES),
        settings={"reach": 3.0, "speed": 2, "luck": 0.125, "wrap": "no", "temper": "VERY-ANGRY"},
        tables={"towers": [TOWERS[0], TOWERS[1] | {"range": 4}], "waves": [*WAVES, FIFTH]},
        boards={"map": [".......", "..#....", "..###..", ".......", "......."]},
    ) == saved(
        changed(
            RULES,
            ("reach: 2 ", "reach: 3 "),
            ("value: 1.5", "value: 2.0"),
            ("50%", "12.5%"),
            ("True", "False"),
            ('"calm"', '"very-angry"'),
            ("range: 3.0", "range: 4.0"),
            ("size: 2}\n", "size: 2}\n      - {at: 60, size: 1}\n"),
            (". # .\n      # # .", "# . .\n      # # #"),
        )
    )


def test_values_that_were_typed_again_change_nothing(pull):
    drawing = [".#.", "##."]
    assert pull(RULES, settings={"luck": 0.5}, tables={"waves": WAVES}, boards={"map": drawing}) == RULES


ROWS = {
    "a removed row leaves its comment": (
        WAVE_ROWS,
        WAVES[1:],
        "    rows:\n      # easy\n      - {at: 25, size: 8}\n      - {at: 40, size: 2}\n",
    ),
    "a moved row takes its comment": (
        WAVE_ROWS,
        [WAVES[1], FIFTH, WAVES[0], WAVES[2]],
        "    rows:\n      - {at: 25, size: 8}\n      - {at: 60, size: 1}\n      - {at: 3, size: 5}   # easy\n"
        "      - {at: 40, size: 2}\n",
    ),
    "block style": (
        "    rows:\n    - at: 3  # early\n      size: 5\n    -\n      at: 25\n      size: 8\n",
        [{"at": 4, "size": 5}, WAVES[1], FIFTH],
        "    rows:\n    - at: 4  # early\n      size: 5\n    -\n      at: 25\n      size: 8\n"
        "    - at: 60\n      size: 1\n",
    ),
    "brackets": (
        "    rows: [{at: 3, size: 5}, {at: 25, size: 8}]  # two\n",
        [*WAVES[:2], FIFTH],
        "    rows: [{at: 3, size: 5}, {at: 25, size: 8}, {at: 60, size: 1}]  # two\n",
    ),
    "an empty list": (
        f"{COLUMNS}    rows: []  # none yet\n",
        [FIFTH],
        f"{COLUMNS}    rows:  # none yet\n      - {{at: 60, size: 1}}\n",
    ),
    "no rows": (COLUMNS, [FIFTH], f"{COLUMNS}    rows:\n      - {{at: 60, size: 1}}\n"),
    "the last row goes": (
        f"{COLUMNS}    rows:\n      - {{at: 3, size: 5}}\n",
        [],
        f"{COLUMNS}    rows: []\n",
    ),
}


@pytest.mark.parametrize("case", ROWS)
def test_rows_come_and_go(pull, case):
    before, rows, after = ROWS[case]
    assert pull(changed(RULES, (WAVE_ROWS, before)), tables={"waves": rows}) == changed(
        RULES, (WAVE_ROWS, after)
    )


def test_a_named_row_is_added_in_the_style_of_the_last(pull):
    before = changed(RULES, (TOWER_ROWS, "    rows:\n      arrow:\n        cost: 10\n        range: 2.5\n"))
    after = changed(before, ("2.5\n", "2.5\n      bolt:\n        cost: 7\n        range: 1.0\n"))
    assert pull(before, tables={"towers": [TOWERS[0], {"name": "bolt", "cost": 7, "range": 1}]}) == after


STYLES = [
    WAVE_ROWS,
    "    rows:  # c0\n    - at: 3  # c1\n    # c2\n      size: 5\n\n    - {at: 25,  # c3\n       size: 8}\n",
    "    rows: [  # c0\n      {at: 3,  # c1\n       size: 5},  # c2\n      {at: 25, size: 8},  # c3\n    ]\n",
]


@pytest.mark.parametrize("style", STYLES)
def test_any_edit_of_the_rows_arrives_with_every_comment(pull, tmp_path, style):
    chance = random.Random(1)
    text = changed(RULES, (WAVE_ROWS, COLUMNS + style))
    for _ in range(15):
        rows = [row | {"size": 9} if chance.random() < 0.3 else row for row in [*WAVES, FIFTH]]
        rows = chance.choices(rows, k=chance.randrange(5))
        pulled = pull(text, tables={"waves": rows})
        assert table_rows(compile_rules(read_source(tmp_path / "game.yaml")).tables[1]) == rows
        assert sorted(re.findall("# [a-z].*", pulled)) == sorted(re.findall("# [a-z].*", text))


def test_a_drawing_grows_only_as_far_as_it_has_to(pull):
    painted = [".......", ".#.....", "..##...", ".......", "......."]
    assert pull(RULES, boards={"map": painted}) == changed(
        RULES, (START, "    start: |  # the middle\n      # . . .\n      . # # .\n")
    )


def test_a_board_with_no_drawing_gets_one(pull):
    assert pull(changed(RULES, (START, "")), boards={"map": ["#.#"]}) == changed(
        RULES, (START, "    start: |\n      #.#\n")
    )


def test_a_hex_board_keeps_its_shape(pull):
    text = changed(
        RULES,
        ("width: 7\n    height: 5", "shape: hex\n    radius: 1"),
        (START, "    start: |2\n       . .\n      . # .\n       . .\n"),
    )
    assert pull(text, boards={"map": ["#.", "...", ".."]}) == changed(
        text, (". .\n      . # .", "# .\n      . . .")
    )


def test_a_value_shared_by_an_anchor_is_not_changed_in_both_places(pull, tmp_path):
    text = changed(RULES, ("reach: 2", "reach: &two 2"), ("size: 2", "size: *two"))
    with pytest.raises(InputError, match="would also change, or fail to change, waves"):
        pull(text, settings={"reach": 3})
    assert (tmp_path / "game.yaml").read_bytes().decode() == text


def test_a_wrong_value_names_the_workbook(pull):
    with pytest.raises(InputError, match=r"(?s)book\.xlsx holds something.*reach"):
        pull(RULES, settings={"reach": "far"})


def test_a_file_saved_while_the_diff_is_shown_is_not_overwritten(tmp_path):
    path = tmp_path / "game.yaml"
    path.write_bytes(RULES.encode())
    planned = plan_pull(saved_book(read_source(path), {"reach": 3}), path)
    path.write_bytes(b"newer")
    with pytest.raises(InputError, match="was saved just now"):
        planned.write()
    assert path.read_bytes() == b"newer"
