"""Orchard, against exact decimal arithmetic."""

import random
from decimal import ROUND_HALF_UP, Decimal

import pytest

import protoengine


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


@pytest.mark.parametrize(
    ("business", "first_price", "growth"),
    [("tree", 10, "1.15"), ("beehive", 60, "1.2"), ("cider press", 400, "1.25")],
)
def test_prices_rise_by_a_power(business, first_price, growth):
    settings = {
        "start_coins": 500_000,
        "retirement_fund": 1_000_000,
        "interest": 0,
        "weathers.cloud.harvest": 0,
    }
    match = protoengine.load("idle_economy", settings=settings).start()
    for owned in range(10):
        before = match["coins"]
        match.step("buy", business=business, draws={"weather": "cloud"})
        assert cents(Decimal(before - match["coins"])) == cents(first_price * Decimal(growth) ** owned)


def test_picking_interest_and_harvests_add_up_to_the_cent():
    match = protoengine.load("idle_economy").start()
    match.step("buy", business="tree", draws={"weather": "cloud"})
    coins = Decimal("11.60")
    for weather, harvest in [("rain", "0.75"), ("cloud", "1.5"), ("sunshine", "2.25")] * 20:
        assert match["coins"] == float(coins)
        match.step("wait", draws={"weather": weather})
        coins += 4
        coins += cents(coins / 100) + Decimal(harvest)


def test_one_cent_short_is_refused():
    protoengine.load("idle_economy", settings={"start_coins": 60}).start().step("buy", business="beehive")
    match = protoengine.load("idle_economy", settings={"start_coins": 59.99}).start()
    with pytest.raises(protoengine.IllegalMove, match=r"costs 60, and you have 59\.99"):
        match.step("buy", business="beehive")


@pytest.mark.parametrize(
    "settings", [{}, {"interest": 0.1, "recipe_bonus": 2, "retirement_fund": 1_000_000, "last_day": 200}]
)
def test_random_play_stays_within_exact_numbers_even_at_the_settings_limits(settings):
    game = protoengine.load("idle_economy", settings=settings)
    chooser = random.Random(1)
    for seed in range(10):
        match = game.start(seed=seed)
        while not match.over:
            match.step(chooser.choice(match.legal_moves()))
            assert match["coins"] >= 0
        assert (match.result == "won") == (match["coins"] >= settings.get("retirement_fund", 10_000))
