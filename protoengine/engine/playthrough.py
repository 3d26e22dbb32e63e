"""One match, played a turn at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from protoengine.engine.memory import State
from protoengine.engine.records import Entry, Move, Scene, TurnRecord
from protoengine.ir.program import Program, Watch
from protoengine.ir.storage import Array
from protoengine.ir.types import Value


class Playthrough:
    """Runs the setup when it is made, which may raise `PlayError`.

    One that is not `undoable` holds constant memory. One that is `traced` fills each record's `trace`.
    One that is `compiled` runs its turns under Numba, unless it is traced, with the same results.
    """

    program: Program
    seed: int
    #: The last turn that was played; turn 0 at first.
    record: TurnRecord
    #: For a `Kernel` of the same program to copy from.
    state: State
    turn: int
    #: The seat to act.
    player: int
    over: bool
    result: str | None
    winner: int | None

    def __init__(
        self, program: Program, seed: int, *, undoable: bool = True, traced: bool = False, compiled: bool = False
    ) -> None: ...

    def restart(self, draws: Mapping[str, object]) -> TurnRecord:
        """Plays the setup again, with these draws typed in."""

    def legal_moves(self) -> list[Move]:
        """In the order of the actions, then of each argument's collection. Empty once the match is over."""

    def can_wait(self) -> bool: ...

    def play(self, entry: Entry) -> TurnRecord:
        """Plays a turn; a blank action is `wait`. Raises `IllegalMove` or `PlayError` and changes nothing."""

    def undo(self) -> None:
        """Takes back the last turn. Raises `IllegalMove` if there is none."""

    def copy(self) -> Playthrough: ...

    def codes(self, array: Array) -> Sequence[int]:
        """A copy of what the array holds now, from index 0 for its first entry."""

    def read(self, reading: Watch) -> Value:
        """One of the program's `readings` or `watches`. May raise `PlayError`."""

    def view(self, viewer: int) -> Scene:
        """The state as a seat sees it, or an onlooker for 0."""
