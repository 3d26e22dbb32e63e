"""Hedge Wizards, against the designer's card list and sums done apart from the rules."""

from collections import Counter
from pathlib import Path

import openpyxl
import pytest

import protoengine

CARD_LIST = Path(__file__).parents[2] / "rules" / "card_battler_cards.xlsx"


def cards(match, owner, *places):
    return [card["spell"] for card in match["cards"] if card["owner"] == owner and card["place"] in places]


def start_holding(*spells):
    """A match in which the first wizard's opening hand has these spells."""
    game = protoengine.load("card_battler", settings={"mana_per_turn": 9})
    matches = (game.start(seed=seed) for seed in range(1, 500))
    return next(match for match in matches if set(spells) <= set(cards(match, 1, "in_hand")))


def test_a_reshuffle_keeps_every_card_and_leaves_the_rival_alone():
    rows = openpyxl.load_workbook(CARD_LIST).active.iter_rows(min_row=4, max_col=2, values_only=True)
    full_deck = Counter(dict(rows))
    match = protoengine.load("card_battler", settings={"start_health": 500, "rounds": 30}).start(seed=4)
    reshuffles = 0
    while not match.over:
        wizard, rival = match.player, 3 - match.player
        discards, rivals_deck = cards(match, wizard, "discarded"), cards(match, rival, "in_deck")
        match.step(match.legal_moves()[0])
        reshuffles += len(cards(match, wizard, "discarded")) < len(discards)
        assert Counter(cards(match, wizard, "in_deck", "in_hand", "discarded")) == full_deck
        assert len(cards(match, wizard, "in_hand")) <= 5
        assert cards(match, rival, "in_deck") == rivals_deck
    assert reshuffles >= 4


def test_poison_bites_on_three_of_the_rivals_turns():
    match = start_holding("Nettle Curse")
    match.step("cast", spell="Nettle Curse")
    health = []
    for _ in range(10):
        match.step("pass")
        health.append(match["health"][2])
    assert health == [23, 21, 21, 19, 19, 17, 17, 17, 17, 17]
    assert match["health"][1] == 20


@pytest.mark.parametrize(("rounds_later", "damage"), [(0, 4), (1, 4), (2, 2)])
def test_fury_lasts_this_turn_and_the_next(rounds_later, damage):
    match = start_holding("Wild Fury", "Spark")
    match.step("cast", spell="Wild Fury")
    for _ in range(2 * rounds_later):
        match.step("pass")
    match.step("cast", spell="Spark")
    assert match["health"][2] == 23 - damage


def test_second_sight_draws_the_top_two_cards():
    match = start_holding("Second Sight")
    expected = cards(match, 1, "in_hand") + cards(match, 1, "in_deck")[:2]
    expected.remove("Second Sight")
    match.step("cast", spell="Second Sight")
    assert sorted(cards(match, 1, "in_hand")) == sorted(expected)
    assert match.player == 1
