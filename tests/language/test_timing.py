"""What rules mean, with expectations worked out by hand."""

import pytest

import protoengine
from protoengine import IllegalMove, RulesError

ROW = """
boards:
  row:
    width: 3
    height: 1
    fields: {n: 0}
lists:
  cards: {max: 4, fields: {n: 0}}
state:
  total: 0
setup:
  - for: cell in row
    do: cell.n = cell.x
  - one_by_one: n in 1..3
    do: add to cards with n = n
values:
  before(cell): sum(other.n for other in row where other.x = cell.x - 1)
  cells: sum(cell.n * 100 ^ (3 - cell.x) for cell in row)
  deck: sum(card.n * 10 ^ (count(cards) - position(card)) for card in cards)
"""


@pytest.fixture
def start(tmp_path):
    def start(text, seed=1):
        path = tmp_path / "rules.yaml"
        path.write_text(f"format: 1\nname: Test\n{text}", encoding="utf-8")
        return protoengine.load(path).start(seed=seed)

    return start


@pytest.mark.parametrize(
    ("rule", "name", "expected"),
    [
        ("{for: cell in row, do: cell.n += before(cell)}", "cells", 1_03_05),
        ("{one_by_one: cell in row, do: cell.n += before(cell)}", "cells", 1_03_06),
        ("{for: cell in row, do: [cell.n = 9, cell.n = sum(other.n for other in row)]}", "cells", 14_13_12),
        ("{for: cell in row, do: [total += 10, cell.n = total]}", "cells", 10_10_10),
        ("{for: cell in row, do: [total += 10, cell.n = total]}", "total", 30),
        ("{for: cell in row, do: [cell.n = 20, first(row).n += 1]}", "cells", 23_20_20),
        ("{for: 'n in [2, 2, 3]', do: total += n}", "total", 5),
        ("{one_by_one: 'card in first(low in cards where low.n < 9, 2)', do: card.n = 9}", "deck", 993),
        ("{one_by_one: card in cards, do: [total += 1, remove last(cards)]}", "total", 2),
        ("{one_by_one: card in cards, when: card.n = 1, do: add to cards with n = 1}", "deck", 1231),
        ("{do: [add to cards with n = 4, remove first(cards), add to cards with n = 5]}", "deck", 2345),
        ("{let: {top: first(cards)}, do: [remove top, total = top.n * 10 + first(cards).n]}", "total", 12),
        ("send first(cards) to the bottom", "deck", 231),
        ("send card in cards where card.n > 1 to the top", "deck", 231),
        ("deal cards to 5..6 as n", "deck", 565),
        ("{repeat: 3, do: total = 2 * total + 1}", "total", 7),
        ("{when: total = 0, for: cell in row, do: total += 1}", "total", 3),
        ("{for: cell in row, when: cell.n > 1, do: total += 1, else: total += 10}", "total", 12),
    ],
)
def test_one_turn(start, rule, name, expected):
    match = start(f"{ROW}turn:\n  - {rule}")
    match.step()
    assert match[name] == expected


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("total = floor(1 / (turn - 2))", "Division by zero"),
        ("add to cards", "The list cards is full: it has room for 4"),
        ("row[turn + 2, 1].n = 0", "'row[turn + 2, 1]' is off the board"),
        ("total = 99999 ^ (3 * turn)", "A number grew too large to keep exactly"),
        ("total = 1 ^ (1 - turn)", "A power has to be from 0 to 1,023"),
        ("player = turn", "A seat is from 1 to 1"),
    ],
)
def test_an_error_during_play_names_the_turn_the_rule_and_its_line(start, statement, reason):
    match = start(f"{ROW}turn:\n  - rule: Risky\n    do: {statement}")
    match.step()
    with pytest.raises(RulesError) as raised:
        match.step()
    assert f"Turn 2: {reason} (in 'Risky', line 24)" in str(raised.value)
    assert match.turn == 1


DIE = "state: {seen: 0}\nturn:\n{}  - {draw: {die: roll(1000)}, do: seen = die}\n"


def test_adding_a_rule_rerolls_nothing(start):
    plain = start(DIE.replace("{}", ""))
    busier = start(DIE.replace("{}", "  - {draw: {other: roll(1000)}, do: seen = other}\n"))
    for _ in range(5):
        plain.step(), busier.step()
        assert plain["seen"] == busier["seen"]


def test_a_typed_draw_has_to_be_possible():
    match = protoengine.load("yut_nori").start()
    for impossible in (0, 6):
        with pytest.raises(IllegalMove, match="not one that can be drawn"):
            match.step("throw", draws={"sticks": impossible})


def test_weighted_picks_and_shuffles_are_fair(start):
    match = start(
        """
lists:
  cards: {max: 3, fields: {n: 0}}
state:
  picked: {per: 0..3, value: 0}
  on_top: {per: 1..3, value: 0}
turn:
  - draw: {n: pick(weight in 0..3 by weight)}
    do: picked[n] += 1
  - remove cards
  - one_by_one: n in 1..3
    do: add to cards with n = n
  - shuffle cards
  - on_top[first(cards).n] += 1
"""
    )
    for _ in range(6000):
        match.step()
    assert match["picked"] == pytest.approx({0: 0, 1: 1000, 2: 2000, 3: 3000}, rel=0.08)
    assert match["on_top"] == pytest.approx(dict.fromkeys((1, 2, 3), 2000), rel=0.06)
