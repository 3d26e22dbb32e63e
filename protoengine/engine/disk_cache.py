"""The folder of compiled games. Numba keeps machine code beside a source file, so each game has one."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from protoengine.cache import cache_folder

#: Every edit of a rules file makes a new game, so those that were used longest ago are removed.
GAMES_KEPT = 200
PREFIX = "protoengine_game_"
#: Numba takes a new time stamp for new source, though another process may have written the very same.
_STAMP = 1_000_000_000


def path_of(name: str) -> Path:
    return cache_folder() / name / "game.py"


def holds(name: str, entry: str) -> bool:
    return any(path_of(name).parent.glob(f"__pycache__/game.{entry}-*.nbc"))


def save(path: Path, source: str) -> bool:
    """False if there is nowhere to write, in which case each run compiles."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as draft:
                draft.write(source)
            os.utime(draft.name, (_STAMP, _STAMP))
            Path(draft.name).replace(path)
            _remove_oldest(path.parent.parent)
        os.utime(path.parent)
    except OSError:
        return False
    return True


def _remove_oldest(folder: Path) -> None:
    # Another process may be removing them too.
    with suppress(OSError):
        games = sorted(folder.glob(f"{PREFIX}*"), key=lambda game: game.stat().st_mtime)
        for game in games[:-GAMES_KEPT]:
            shutil.rmtree(game, ignore_errors=True)
