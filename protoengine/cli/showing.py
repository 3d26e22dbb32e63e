"""A match in the terminal: a table of turns, then the board and how it ended."""

from collections import deque
from collections.abc import Iterator, Mapping

from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from protoengine.engine.playthrough import Playthrough
from protoengine.engine.records import BoardScene, Move, TurnRecord
from protoengine.engine.script import Stop
from protoengine.ir.types import Value

#: A longer match shows its start, its end, and the first refusals between.
_FIRST_ROWS, _LAST_ROWS, _REFUSED_ROWS = 100, 30, 30
_CHANGES_SHOWN = 12
_BOARD_ROWS = 60
_WIDTH_IN_A_FILE = 200
_BRIGHT = 140


def _plain(text: str, style: str = "") -> Text:
    """Users' words, with no markup and no control characters."""
    return Text("".join(letter if letter.isprintable() else " " for letter in text), style)


def _shown(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return "-" if value is None else str(value)


def _pairs(values: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} {_shown(value)}" for name, value in values.items())


def _move(record: TurnRecord) -> str:
    args: dict[str, Value] = {name: _shown(value) for name, value in record.args.items()}
    return str(Move(record.action, args)) if record.turn else "setup"


class Commentary:
    def __init__(self, playthrough: Playthrough, *, explain: bool) -> None:
        self._playthrough, self._program, self._explain = playthrough, playthrough.program, explain
        self._console = Console(highlight=False)
        if not self._console.is_terminal:
            self._console.width = _WIDTH_IN_A_FILE
        self._first: list[TurnRecord] = []
        self._last: deque[TurnRecord] = deque(maxlen=_LAST_ROWS)
        self.refusals = 0
        self._say(f"{self._program.name}, seed {playthrough.seed}", "bold")

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(_plain(text, style), soft_wrap=True)

    def add(self, record: TurnRecord) -> None:
        self.refusals += bool(record.refusal)
        if self._explain:
            self._console.print(Text("\n").join(self._explanation(record)), soft_wrap=True)
        elif record.turn < _FIRST_ROWS or (record.refusal and self.refusals <= _REFUSED_ROWS):
            self._first.append(record)
        else:
            self._last.append(record)

    def _explanation(self, record: TurnRecord) -> Iterator[Text]:
        seat = f", player {record.player}" if record.player and self._program.players > 1 else ""
        yield Text()
        yield _plain(f"Turn {record.turn}{seat}: {_move(record)}", "bold")
        if record.refusal:
            yield _plain(f"  Refused: {record.refusal}", "red")
        if record.draws:
            yield _plain(f"  Drew {_pairs(record.draws)}")
        for firing in record.trace:
            times = {0: ", otherwise", 1: ""}.get(firing.times, f", {firing.times} times")
            yield _plain(f"  {firing.box.title} (line {firing.box.place.line}){times}", "cyan")
            yield from (_plain(f"    {change}") for change in firing.changes[:_CHANGES_SHOWN])
            if len(firing.changes) > _CHANGES_SHOWN:
                yield _plain(f"    and {len(firing.changes) - _CHANGES_SHOWN:,} more", "dim")
        if record.events:
            yield _plain(f"  “{record.events}”")
        if record.watched:
            yield _plain(f"  Now {_pairs(record.watched)}", "dim")

    def close(self, stop: Stop) -> None:
        if self._first:
            self._console.print(
                self._table(sorted([*self._first, *self._last], key=lambda record: record.turn))
            )
        playthrough = self._playthrough
        scene = playthrough.view(0 if playthrough.over else playthrough.player)
        for board in scene.boards:
            self._console.print()
            for line in _board_lines(board, self._console.width):
                self._console.print(line, soft_wrap=True)
        self._console.print()
        for panel in scene.panels:
            self._say(f"{panel.title}: {', '.join(panel.items) or 'none'}")
        if self.refusals:
            were = "1 move was" if self.refusals == 1 else f"{self.refusals:,} moves were"
            self._say(f"{were} refused and played as wait.", "red")
        self._say(self._ending(stop), "bold red" if stop.why in ("refused", "error") else "bold")

    def _ending(self, stop: Stop) -> str:
        record = self._playthrough.record
        if stop.why == "over":
            winner = f"; the winner is player {record.winner}" if record.winner else ""
            return f"Result on turn {record.turn}: {record.result}{winner}."
        if stop.why == "awaiting":
            return (
                f"Turn {stop.turn} needs a move from player {self._playthrough.player}. "
                "Give moves with --moves FILE, or let a bot play with --bot random."
            )
        if stop.why == "refused":
            return f"The move for turn {stop.turn} was refused: {stop.message}"
        if stop.why == "error":
            return f"An error stopped turn {stop.turn}."
        return f"Stopped after turn {record.turn}; --turns plays more."

    def _table(self, records: list[TurnRecord]) -> Table:
        columns = {"turn": [str(record.turn) for record in records]}
        if self._program.players > 1:
            columns["player"] = [str(record.player or "") for record in records]
        columns["action"] = [_move(record) for record in records]
        for draw in self._program.draws:
            columns[draw.name] = [_shown(record.draws.get(draw.name, "")) for record in records]
        for watch in self._program.watches:
            columns[watch.name] = [_shown(record.watched[watch.name]) for record in records]
        columns["events"] = [
            "; ".join(filter(None, [record.refusal and f"Refused: {record.refusal}", record.events]))
            for record in records
        ]
        columns = {name: cells for name, cells in columns.items() if any(cells)}
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in columns:
            # Folding, where a narrow window calls for it, loses no digits.
            table.add_column(
                _plain(name), justify="left" if name in ("action", "events") else "right", overflow="fold"
            )
        for row, record in enumerate(records):
            if row and record.turn > records[row - 1].turn + 1:
                table.add_row("...", style="dim")
            table.add_row(
                *(_plain(cells[row]) for cells in columns.values()), style="red" if record.refusal else ""
            )
        return table


def _board_lines(scene: BoardScene, room: int) -> Iterator[Text]:
    """Hex rows are offset by half a square. A board too large for the window is cut to what is marked."""
    geometry = scene.board.geometry
    marked = [
        square
        for square, (glyph, color) in enumerate(zip(scene.glyphs, scene.colors, strict=True), 1)
        if glyph or color
    ]
    labels = geometry.labels if geometry.shape == "graph" else ()
    width = 1 + max([1, *map(cell_len, {*scene.glyphs, *labels})])
    width += width % 2
    across, down = (
        range(geometry.left, geometry.left + geometry.width),
        range(geometry.top, geometry.top + geometry.height),
    )
    most_across = max(1, room // width)
    if marked and geometry.shape == "square" and (len(across) > most_across or len(down) > _BOARD_ROWS // 2):
        points = [geometry.point(square) for square in marked]
        across = _window([x for x, _ in points], across, most_across)
        down = _window([y for _, y in points], down, _BOARD_ROWS)
    across, down = across[:most_across], down[:_BOARD_ROWS]
    if (len(across), len(down)) != (geometry.width, geometry.height):
        part = f"from ({across[0]}, {down[0]}) to ({across[-1]}, {down[-1]})"
        yield _plain(f"{scene.board.name}, {part}", "dim")
    for y in down:
        line = Text(" " * ((y - down[0]) * width // 2 if geometry.shape == "hex" else 0))
        for x in across:
            square = geometry.square_at(x, y)
            glyph, color = (scene.glyphs[square - 1], scene.colors[square - 1]) if square else (" ", "")
            blank = labels[square - 1] if labels and square else "#" if color and not labels else "."
            line += _plain(
                set_cell_size(glyph or blank, width), _style(color) if color else "" if glyph else "dim"
            )
        yield line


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
