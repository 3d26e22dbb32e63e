"""What a seat may be told about a turn. The engine's view already hides the state itself."""

import re
from collections.abc import Iterable
from dataclasses import replace

from protoengine.engine.playthrough import Playthrough
from protoengine.engine.records import HIDDEN, Change, TurnRecord
from protoengine.ir import nodes as n
from protoengine.ir.program import Program
from protoengine.ir.storage import Array, Local
from protoengine.ir.walk import children, map_children, walk

# Unicode keeps these two for a program's own use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_WHISPER = re.compile(f"{_OPEN}[^{_CLOSE}]*({_CLOSE}(; )?)?")


def with_whispers_marked(program: Program) -> Program:
    """The same game, with what a private action says set apart among the turn's events."""

    def marked(node: n.Node) -> n.Node:
        if isinstance(node, n.Say):
            return n.Say(n.Text((_OPEN, *node.text.parts, _CLOSE)))
        return node if isinstance(node, n.Expr) else map_children(node, marked)

    actions = tuple(map_children(action, marked) if action.private else action for action in program.actions)
    return replace(program, actions=actions)


def is_private(program: Program, record: TurnRecord, viewer: int) -> bool:
    """Whether the turn's move is a private one of another seat."""
    return record.player != viewer and any(a.private for a in program.actions if a.name == record.action)


def events_for(record: TurnRecord, viewer: int) -> str:
    if record.player == viewer:
        return record.events.replace(_OPEN, "").replace(_CLOSE, "")
    return _WHISPER.sub("", record.events).removesuffix("; ")


class Discretion:
    """Tells one seat what the rules did in the turn from `before` to `after`."""

    def __init__(self, before: Playthrough | None, after: Playthrough, viewer: int) -> None:
        program, record = after.program, after.record
        self._lists = program.lists
        self._was_hidden = before.hidden(viewer) if before else {}
        self._is_hidden = after.hidden(viewer)
        arrays = {
            array for hidden in (self._was_hidden, self._is_hidden) for array in hidden if hidden[array]
        }
        self._first = {array: before.codes(array) for array in arrays} if before else {}
        self._last = {array: after.codes(array) for array in arrays}
        secrets: list[Array | Local] = [*arrays]
        rules: list[n.Node] = [*program.setup, *program.turn]
        for action in program.actions:
            if action.name == record.action:
                rules[:0] = action.body
                if is_private(program, record, viewer):
                    secrets += [argument.local for argument in action.arguments]
        self.has_secrets = bool(secrets) or is_private(program, record, viewer)
        self.veiled = _veiled_boxes(rules, secrets)

    def may_tell(self, change: Change) -> bool:
        """Of a secret, the seat is not even told that it changed."""
        array, index = change.array, change.index
        if array not in self._last:
            return True
        is_final = change.after == self._last[array][index - 1]
        return index not in self._is_hidden.get(array, ()) and (is_final or self._stayed_open(change))

    def tell(self, change: Change) -> str:
        array, index = change.array, change.index
        for members in self._lists:
            if array in (members.gone, members.present):
                is_added = array is members.present and change.after
                return f"{members.name}[{index}] is {'added' if is_added else 'removed'}"
        if array not in self._last or self._stayed_open(change):
            return str(change)
        was_seen = array in self._first and index not in self._was_hidden.get(array, ())
        if was_seen and change.before == self._first[array][index - 1]:
            return str(change)
        return f"{change.label}: {HIDDEN} → {array.type.show(change.after)}"

    def _stayed_open(self, change: Change) -> bool:
        """Members move about, so what a list's entry held partway through the turn may now be hidden."""
        in_list = any(change.array in members.fields for members in self._lists)
        return not in_list and change.index not in self._was_hidden.get(change.array, ())


def _veiled_boxes(blocks: Iterable[n.Node], secrets: Iterable[Array | Local]) -> set[n.Box]:
    """The boxes whose firing could give one of the secrets away."""
    tainted, veiled = set(secrets), set[n.Box]()

    def tells(*roots: n.Node) -> bool:
        reads = (node for node in walk(*roots) if isinstance(node, n.Load | n.Find | n.Ref))
        return any((read.local if isinstance(read, n.Ref) else read.array) in tainted for read in reads)

    def visit(node: n.Node, depends: bool) -> None:
        if isinstance(node, n.Expr):
            return
        if isinstance(node, n.Fired) and depends and node.box.kind != "end":
            veiled.add(node.box)
        elif isinstance(node, n.Bind) and tells(node.value):
            tainted.add(node.local)
        elif isinstance(node, n.Copy) and node.source in tainted:
            tainted.add(node.target)
        elif isinstance(node, n.Regions | n.Distances) and tells(node):
            tainted.add(node.labels if isinstance(node, n.Regions) else node.steps)
        elif isinstance(node, n.Store | n.Add) and node.array.role != "state" and (depends or tells(node)):
            tainted.add(node.array)
        elif isinstance(node, n.When):
            depends = depends or tells(node.condition)
        elif isinstance(node, n.Each):
            visit(node.loop, depends)
            conditions = [clause for clause in node.loop.clauses if isinstance(clause, n.Expr)]
            depends = depends or tells(node.loop.count, *conditions)
        for child in children(node):
            visit(child, depends)

    if tainted:
        for block in blocks:
            visit(block, False)
    return veiled
