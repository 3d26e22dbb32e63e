"""The shapes of boards. Squares are numbered from 1 in reading order, and 0 is no square."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Shape = Literal["square", "hex", "graph"]

# The directions that cross an edge come first.
SQUARE_DIRECTIONS = {
    "right": (1, 0),
    "down": (0, 1),
    "left": (-1, 0),
    "up": (0, -1),
    "down_right": (1, 1),
    "down_left": (-1, 1),
    "up_left": (-1, -1),
    "up_right": (1, -1),
}
HEX_DIRECTIONS = {
    "east": (1, 0),
    "south_east": (0, 1),
    "south_west": (-1, 1),
    "west": (-1, 0),
    "north_west": (0, -1),
    "north_east": (1, -1),
}


@dataclass(frozen=True, eq=False)
class Geometry:
    """A box of coordinates, and which of them are squares.

    A square board fills its box. A hex board lists its axial (q, r) `points`. A graph lists where each
    station is drawn, its `labels`, and the two-way `links` of each.
    """

    shape: Shape
    width: int
    height: int
    left: int = 1
    top: int = 1
    points: tuple[tuple[int, int], ...] = ()
    labels: tuple[str, ...] = ()
    links: tuple[tuple[int, ...], ...] = ()

    @property
    def size(self) -> int:
        return self.width * self.height if self.shape == "square" else len(self.points)

    @property
    def axes(self) -> tuple[str, ...]:
        return {"square": ("x", "y"), "hex": ("q", "r"), "graph": ()}[self.shape]

    @cached_property
    def offsets(self) -> tuple[tuple[int, int], ...]:
        """The step that each direction takes. A graph has none: its directions number a station's links."""
        directions = {"square": SQUARE_DIRECTIONS, "hex": HEX_DIRECTIONS, "graph": {}}[self.shape]
        return tuple(directions.values())

    @cached_property
    def sides(self) -> int:
        """How many directions, from the first, lead to a square that shares an edge or a link."""
        if self.shape == "graph":
            return max(map(len, self.links))
        return 4 if self.shape == "square" else 6

    @property
    def directions(self) -> int:
        return len(self.offsets) or self.sides

    @cached_property
    def _square_at_point(self) -> dict[tuple[int, int], int]:
        return {point: square for square, point in enumerate(self.points, 1)}

    def point(self, square: int) -> tuple[int, int]:
        if self.shape != "square":
            return self.points[square - 1]
        row, column = divmod(square - 1, self.width)
        return self.left + column, self.top + row

    def square_at(self, x: int, y: int) -> int:
        if self.shape != "square":
            return self._square_at_point.get((x, y), 0)
        column, row = x - self.left, y - self.top
        return row * self.width + column + 1 if 0 <= column < self.width and 0 <= row < self.height else 0

    def neighbor(self, square: int, direction: int, wrapped: bool = False) -> int:
        if not square:
            return 0
        if self.shape == "graph":
            links = self.links[square - 1]
            return links[direction - 1] if direction <= len(links) else 0
        (x, y), (dx, dy) = self.point(square), self.offsets[direction - 1]
        x, y = x + dx, y + dy
        if wrapped:
            x, y = self.left + (x - self.left) % self.width, self.top + (y - self.top) % self.height
        return self.square_at(x, y)

    def label(self, square: int) -> str:
        return self.labels[square - 1] if self.shape == "graph" else "({}, {})".format(*self.point(square))
