"""A game's source joined with drivers, as plain Python or compiled. `calls` describes drivers."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from protoengine.engine.memory import Ints, State
from protoengine.engine.records import Move
from protoengine.errors import PlayError
from protoengine.ir.program import Program


class Kernel:
    """Only what the drivers call is generated, and only what an entry reaches is compiled.

    Programs that differ only in their inputs' values share the compiled code, in memory and on disk.
    """

    move_width: int
    most_moves: int

    def __init__(self, program: Program, drivers: Sequence[ModuleType], *, compiled: bool) -> None: ...

    def __getitem__(self, name: str) -> Callable[..., Any]:
        """A driver's `@entry` function."""

    def states(self, count: int) -> State:
        """The first of `count` new states, each with this program's inputs. `state.at(k)` gives the others.

        `state.load(playthrough.state)` copies a playthrough's match in, as `copy_state` does.
        """

    def ints(self, count: int) -> Ints:
        """Zeros, as an `array.array` that NumPy can view with `frombuffer`."""

    def move(self, state: State, moves: Ints, k: int) -> Move:
        """A move that was listed for this state, as it would be typed."""

    def error(self, fault: int, turn: int) -> PlayError: ...


def repays_compiling(program: Program, turns: int) -> bool:
    """Whether playing this many turns in all is likely to be quicker with the compiling than without."""
