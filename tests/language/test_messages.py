"""Each file in `broken/` gives the report that is kept beside it. Set REWRITE_REPORTS=1 to rewrite those."""

import os
from pathlib import Path

import pytest

from protoengine import RulesError, load

BROKEN = Path(__file__).parent / "broken"


@pytest.mark.parametrize("name", sorted(path.name for path in BROKEN.glob("*.yaml")))
def test_report(name, monkeypatch):
    monkeypatch.chdir(BROKEN)
    with pytest.raises(RulesError) as raised:
        load(name)
    kept = Path(name).with_suffix(".txt")
    if os.environ.get("REWRITE_REPORTS"):
        kept.write_text(f"{raised.value}\n", encoding="utf-8")
    assert f"{raised.value}\n" == kept.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"start_glod": 5}, "there is no setting 'start_glod'; did you mean 'start_gold'?"),
        ({"start_gold": 2.5}, "start_gold must be a whole number, not '2.5'; to allow decimals"),
        ({"hit_chance": 2}, "hit_chance must be at most 1, not 2"),
        ({"seed": 2}, "the seed is given apart"),
        ({"tower.arrow.cost": 1}, "there is no table 'tower'; did you mean 'towers'?"),
        ({"towers.arow.cost": 1}, "towers has no row 'arow'; did you mean 'arrow'?"),
        ({"towers.arrow.cots": 1}, "towers has no column 'cots'; did you mean 'cost'?"),
        ({"waves.9.count": 1}, "waves has no row '9'; its rows are 1 to 4"),
        (
            {"waves.1.enemy": "grant"},
            "waves.1.enemy must be one of the enemies, not 'grant'; did you mean 'grunt'?",
        ),
    ],
)
def test_bad_tuned_value(settings, message):
    with pytest.raises(RulesError) as raised:
        load("tower_defense", settings=settings)
    assert message in str(raised.value)
