"""Switches a slow game to compiled code, without making the page wait for the compiler."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from protoengine.engine.playthrough import Playthrough
from protoengine.errors import InputError

#: Compiling starts once turns slower than the first have added up to the second.
_SLOW_TURN_SECONDS = 0.002
_PATIENCE_SECONDS = 1.0
_Result = TypeVar("_Result")


class Accelerator:
    """For one program. One that follows a `previous` that had run out of patience starts at once."""

    def __init__(self, previous: "Accelerator | None" = None) -> None:
        self.is_ready = False
        self._is_started = False
        self._lost_seconds: float = previous._lost_seconds if previous else 0.0

    def play(self, now: Playthrough, turn: Callable[[Playthrough], _Result]) -> tuple[Playthrough, _Result]:
        """Plays the turn on a copy. The copy is plain, so that listing its moves never has to compile."""
        if self.is_ready:
            following = now.copy(compiled=True)
            result = turn(following)
            return following.copy(compiled=False), result
        following, started = now.copy(), time.thread_time()
        result = turn(following)
        seconds = time.thread_time() - started
        # The first turn's time is mostly that of writing the code.
        if seconds > _SLOW_TURN_SECONDS and now.turn:
            self._lost_seconds += seconds
        if self._lost_seconds > _PATIENCE_SECONDS and not self._is_started:
            self._is_started = True
            spare = now.copy(compiled=True)
            threading.Thread(target=self._compile, args=[spare], name="compiler", daemon=True).start()
        return following, result

    def _compile(self, spare: Playthrough) -> None:
        # A setup that works only with its typed draws has compiled by the time that it fails.
        with suppress(InputError):
            spare.restart({})
        self.is_ready = True
