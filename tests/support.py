import csv
import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

from protoengine.ir.inputs import Source, Tuning
from protoengine.language import compile_rules
from protoengine.loading import bundled_games

ROOT = Path(__file__).parent.parent
GAMES = list(bundled_games())

_CASE_SETTINGS = {
    "dendrites": {"players": 1},
    "tower_defense-rich": {"start_gold": 120},
    "yut_nori-three": {"players": 3, "pieces": 2},
}


def scaled(*, quick, thorough):
    """Which one depends on pytest's --thorough."""
    return thorough if os.environ.get("PROTOENGINE_THOROUGH") else quick


def program_of(text, **settings):
    """Compiles a rules file's text; its `format` and `name` may be left out."""
    text = textwrap.dedent(text)
    if "format:" not in text:
        text += "\nformat: 1\nname: Test\n"
    return compile_rules(Source("test.yaml", text), Tuning(settings))


@dataclass(frozen=True)
class Case:
    """A whole match from a separately written model, with the expected values after every turn."""

    path: Path

    @property
    def name(self):
        return self.path.stem

    @property
    def game(self):
        return self.name.partition("-")[0]

    @property
    def settings(self):
        return dict(_CASE_SETTINGS.get(self.name) or _CASE_SETTINGS.get(self.game, {}))

    @property
    def rows(self):
        with self.path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


CASES = [Case(path) for path in sorted((ROOT / "tests" / "cases").glob("*.csv"))]
