"""A board drawn in the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from protoengine.engine.records import BoardScene
from protoengine.ir.program import Mark
from protoengine.printable import printable

_MOST_ROWS = 60
#: A board with more rows than this is cut down to what is marked on it.
_ROWS_SHOWN_WHOLE = 30
#: For squares with no glyph, from the commonest color, so that color is not the only way to tell them apart.
_FILLS = ".#:+="
_BRIGHT = 140


def plain(text: str, style: str = "") -> Text:
    """Users' words, with no markup and no control characters."""
    return Text(printable(text), style)


def board_lines(scene: BoardScene, room: int) -> Iterator[Text]:
    """Lines of at most `room` columns. Each row of hexes starts half a square further in."""
    geometry = scene.board.geometry
    is_hex = geometry.shape == "hex"
    width = 1 + max(1, *map(cell_len, {*scene.glyphs, *geometry.labels}))
    width += width % 2 if is_hex else 0
    across, down = _part_shown(scene, max(1, room // width))
    if (len(across), len(down)) != (geometry.width, geometry.height):
        yield plain(f"{scene.board.name}, from ({across[0]}, {down[0]}) to ({across[-1]}, {down[-1]})", "dim")
    fills = _fills(scene)
    margin = min(2 * (q - across[0]) + r - down[0] for q, r in geometry.points) * width // 2 if is_hex else 0
    for y in down:
        line = Text(" " * ((y - down[0]) * width // 2 if is_hex else 0))
        squares = [geometry.square_at(x, y) for x in across]
        while squares and not squares[-1]:
            squares.pop()
        for square in squares:
            if not square:
                line.append(" " * width)
                continue
            glyph, color = scene.glyphs[square - 1], scene.colors[square - 1]
            shown = glyph or (geometry.labels[square - 1] if geometry.labels else fills[color])
            line += plain(set_cell_size(shown, width), _style(color) if color else "" if glyph else "dim")
        yield line[max(margin, 0) :]


def _fills(scene: BoardScene) -> dict[str, str]:
    bare = Counter(color for glyph, color in zip(scene.glyphs, scene.colors, strict=True) if not glyph)
    return dict(zip((color for color, _ in bare.most_common()), chain(_FILLS, repeat("#")), strict=False))


def board_key(scene: BoardScene, marks: Iterable[Mark]) -> Text:
    """A sample of each labeled mark that can be seen on the board, with its label."""
    fills, looks = _fills(scene), dict.fromkeys(zip(scene.glyphs, scene.colors, strict=True))
    entries = []
    for mark in marks:
        fixed = mark.glyph.parts if mark.glyph and all(isinstance(p, str) for p in mark.glyph.parts) else None
        samples = [
            (glyph or fills[color], color)
            for glyph, color in looks
            if mark.color in (None, color) and (not mark.glyph or (glyph and fixed in (None, (glyph,))))
        ]
        if mark.label and mark.board is scene.board and samples:
            glyph, color = min(samples, key=lambda sample: sample[0] not in _FILLS)
            entries.append(
                Text.assemble(plain(glyph, _style(color) if color else ""), plain(f" {mark.label}"))
            )
    return Text("   ").join(entries)


def _part_shown(scene: BoardScene, most_across: int) -> tuple[range, range]:
    geometry = scene.board.geometry
    across = range(geometry.left, geometry.left + geometry.width)
    down = range(geometry.top, geometry.top + geometry.height)
    if geometry.shape == "square" and (len(across) > most_across or len(down) > _ROWS_SHOWN_WHOLE):
        looks = enumerate(zip(scene.glyphs, scene.colors, strict=True), 1)
        points = [geometry.point(square) for square, look in looks if look != ("", "")]
        if points:
            across = _window([x for x, _ in points], across, most_across)
            down = _window([y for _, y in points], down, _MOST_ROWS)
    return across[:most_across], down[:_MOST_ROWS]


def _window(marked: list[int], whole: range, most: int) -> range:
    """The marked stretch with a margin, or as much as fits around its middle mark."""
    first, last = min(marked) - 1, max(marked) + 1
    if last - first >= most:
        first = max(first, min(sorted(marked)[len(marked) // 2] - most // 2, last - most + 1))
        last = first + most - 1
    return range(max(first, whole.start), min(last + 1, whole.stop))


def _style(color: str) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return f"{'#000000' if 0.3 * red + 0.59 * green + 0.11 * blue > _BRIGHT else '#ffffff'} on {color}"
