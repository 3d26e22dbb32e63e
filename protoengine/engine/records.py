"""What goes into a turn, and what comes out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from protoengine.ir.inputs import Board
from protoengine.ir.nodes import Box
from protoengine.ir.storage import Array
from protoengine.ir.types import Value

#: Stands for a value that is kept from the viewer.
HIDDEN = "?"


@dataclass(frozen=True)
class Move:
    """An action and its arguments, by name."""

    action: str
    args: dict[str, Value] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.action, frozenset(self.args.items())))

    def __str__(self) -> str:
        return " ".join([self.action, *(f"{name}={value}" for name, value in self.args.items())])


@dataclass(frozen=True)
class Entry:
    """A move as typed. Names may be in any case, and None or a blank text is nothing typed.

    Arguments that the action does not use are ignored, and so are draws that the game does not have.
    """

    action: str = ""
    args: Mapping[str, object] = field(default_factory=dict)
    draws: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Change:
    """One entry of a state array, with its codes before and after."""

    array: Array
    index: int
    before: int
    after: int

    @property
    def label(self) -> str:
        return self.array.label(self.index)

    def __str__(self) -> str:
        return f"{self.label}: {self.array.type.show(self.before)} → {self.array.type.show(self.after)}"


@dataclass(frozen=True)
class Firing:
    """What a box did in one turn, apart from the boxes inside it.

    `times` counts the members for which its conditions held, and `otherwise` those that took its `else`.
    """

    box: Box
    times: int
    otherwise: int
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class TurnRecord:
    """A turn that was played. Turn 0 is the setup: its `player` is None and its `action` is empty."""

    turn: int
    player: int | None
    action: str
    #: The action's own columns.
    args: dict[str, Value]
    #: The single draws that were made, and the names of those among them that were typed.
    draws: dict[str, Value]
    typed_draws: tuple[str, ...]
    watched: dict[str, Value]
    events: str
    #: Why the typed move was refused, when `wait` was played in its place.
    refusal: str
    result: str | None
    winner: int | None
    #: In the order in which the boxes first did something. Empty unless the playthrough is traced.
    trace: tuple[Firing, ...] = ()
    #: The move as typed, when `wait` was played in its place.
    refused: Entry | None = None


@dataclass(frozen=True)
class BoardScene:
    """For each square, from index 0 for square 1: a glyph and a `#rrggbb` color, each empty if unmarked."""

    board: Board
    glyphs: list[str]
    colors: list[str]


@dataclass(frozen=True)
class PanelScene:
    title: str
    items: list[str]


@dataclass(frozen=True)
class Scene:
    """A state as one seat sees it. A watched value that is kept from that seat is `HIDDEN`."""

    boards: list[BoardScene]
    panels: list[PanelScene]
    watched: dict[str, Value]
