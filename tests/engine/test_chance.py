"""Draws are pinned, uniform, and unrelated across turns, names, members and neighboring seeds."""

import math
from collections import Counter

import pytest

from protoengine import limits
from protoengine.ir.chance import draw, stream_keys, turn_keys

SAMPLES, SIDES = 12_000, 10
ROLL = stream_keys("roll")


def roll(seed=1, turn=1, stream=ROLL, member=0, sides=SIDES):
    return draw(turn_keys(seed, turn), stream, member, sides)


def assert_even(outcomes, kinds):
    """A chi-squared test, by Wilson and Hilferty's approximation. Too even is as suspect as too uneven."""
    counts = Counter(outcomes)
    expected = counts.total() / kinds
    chi_squared = sum(count**2 for count in counts.values()) / expected - counts.total()
    variance = 2 / (9 * (kinds - 1))
    assert abs(((chi_squared / (kinds - 1)) ** (1 / 3) - 1 + variance) / math.sqrt(variance)) < 4


SERIES = {
    "turns": lambda k: roll(turn=k),
    "seeds": lambda k: roll(seed=k),
    "seeds at the setup": lambda k: roll(seed=k, turn=0),
    "large seeds": lambda k: roll(seed=limits.SEED - k),
    "seeds far apart": lambda k: roll(seed=k * 10_000_000),
    "members": lambda k: roll(member=k),
    "names": lambda k: roll(stream=stream_keys(f"roll{k}")),
}
NEIGHBORS = {
    "seeds": {"seed": 2},
    "names": {"stream": stream_keys("roll2")},
    "members": {"member": 1},
}


@pytest.mark.parametrize("series", SERIES)
def test_a_series_is_uniform_and_so_are_its_pairs_and_triples(series):
    rolls = [SERIES[series](k) for k in range(SAMPLES)]
    for length in (1, 2, 3):
        assert_even(zip(*[iter(rolls)] * length, strict=True), SIDES**length)


@pytest.mark.parametrize("neighbor", NEIGHBORS)
def test_neighbors_are_unrelated_turn_by_turn(neighbor):
    pairs = [(roll(turn=turn), roll(turn=turn, **NEIGHBORS[neighbor])) for turn in range(SAMPLES)]
    assert_even(pairs, SIDES**2)


def test_the_next_seed_is_not_the_same_match_a_turn_later():
    assert_even([(roll(seed, 2), roll(seed + 1, 1)) for seed in range(SAMPLES)], SIDES**2)


def test_the_evenness_test_can_fail():
    with pytest.raises(AssertionError):
        assert_even([(k % SIDES, roll(turn=k) // 2) for k in range(SAMPLES)], SIDES**2)


@pytest.mark.parametrize(
    ("seed", "turn", "name", "member", "expected"),
    [
        (0, 0, "die", 0, 829915),
        (1, 1, "die", 0, 376506),
        (2, 1, "die", 0, 691078),
        (1, 2, "die", 0, 105237),
        (1, 1, "hit", 0, 931965),
        (1, 1, "hit", 7, 46295),
        (999999999999, 10000000, "Würfel", 4194304, 366037),
    ],
)
def test_vectors(seed, turn, name, member, expected):
    """These belong to format 1: if one changes, so does every stored match."""
    assert roll(seed, turn, stream_keys(name), member, 1_000_000) == expected
