"""What the generator needs to know about a node, worked out once for each."""

from collections.abc import Iterator
from dataclasses import dataclass

from protoengine.ir import nodes as n
from protoengine.ir.operators import result_span
from protoengine.ir.storage import Array, Local
from protoengine.ir.types import LARGEST, Span
from protoengine.ir.walk import children, list_arrays


def distinct_nodes(*roots: n.Node) -> list[n.Node]:
    """Each node under the roots once, however often it is shared, in a repeatable order."""
    seen: dict[n.Node, None] = {}
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        if node not in seen:
            seen[node] = None
            pending += children(node)[::-1]
    return list(seen)


@dataclass(frozen=True, slots=True)
class Summary:
    #: Nodes, as written.
    size: int
    #: Nodes, as often as loops may run them.
    steps: int
    faults: bool
    #: The locals that it uses and does not bind, in order of first use.
    free: tuple[Local, ...]


class Facts:
    def __init__(self) -> None:
        self._summaries: dict[n.Node, Summary] = {}
        self._spans: dict[n.Expr, Span] = {}

    def __getitem__(self, node: n.Node) -> Summary:
        summary = self._summaries.get(node)
        if summary is None:
            summary = self._summaries[node] = self._summarize(node)
        return summary

    def _summarize(self, node: n.Node) -> Summary:
        if isinstance(node, n.Ref):
            return Summary(1, 1, False, (node.local,))
        inner = children(node)
        parts = [self[child] for child in inner]
        bound = set(_bound_by(node, inner))
        loop = getattr(node, "loop", None)
        return Summary(
            1 + sum(part.size for part in parts),
            1 + sum(part.steps for part in parts) * (max(loop.index.span[1], 1) if loop else 1),
            isinstance(node, n.Guard | n.Require)
            or getattr(node, "overflow", None) is not None
            or any(part.faults for part in parts),
            tuple(dict.fromkeys(local for part in parts for local in part.free if local not in bound)),
        )

    def free(self, *block: n.Node) -> list[Local]:
        """The locals that a run of statements or clauses takes from outside."""
        bound = {node.local for node in block if isinstance(node, n.Bind)}
        return list(dict.fromkeys(local for node in block for local in self[node].free if local not in bound))

    def faults(self, *nodes: n.Node) -> bool:
        return any(self[node].faults for node in nodes)

    def read(self, *roots: n.Node) -> list[Array]:
        found: dict[Array, None] = {}
        for node in distinct_nodes(*roots):
            if isinstance(node, n.Load | n.Find | n.Add):
                found[node.array] = None
            elif isinstance(node, n.Copy):
                found[node.source] = None
            elif isinstance(node, n.Drop | n.Sort):
                found.update(dict.fromkeys(list_arrays(node.list)))
        return list(found)

    def written(self, *roots: n.Node) -> list[Array]:
        """What the nodes change, working arrays included."""
        found: dict[Array, None] = {}
        for node in distinct_nodes(*roots):
            match node:
                case n.Store(array) | n.Add(array) | n.Copy(array) | n.Regions(array) | n.Distances(array):
                    found[array] = None
                case n.Drop(of) | n.Sort(of):
                    found.update(dict.fromkeys(list_arrays(of)))
        return list(found)

    def span(self, expr: n.Expr) -> Span:
        """Bounds on the value, where it is reached and does not fault."""
        span = self._spans.get(expr)
        if span is None:
            low, high = self._span(expr)
            span = self._spans[expr] = max(low, -LARGEST), min(high, LARGEST)
        return span

    def _span(self, expr: n.Expr) -> Span:
        match expr:
            case n.Const(code=code):
                return code, code
            case n.Ref(local=local):
                return local.span
            case n.Load(array=array):
                return union(array.span, (0, 0))
            case n.Find(array=array):
                return 0, array.size
            case n.Op(name=name, args=args):
                return result_span(name, *[self.span(arg) for arg in args])
            case n.If(then=then, otherwise=otherwise):
                return union(self.span(then), self.span(otherwise))
            case n.Guard(value=value) | n.Named(value=value) | n.Let(body=value):
                return self.span(value)
            case n.Random(sides=sides):
                return 0, max(self.span(sides)[1] - 1, 0)
            case n.Fold(kind=kind, loop=loop, value=value):
                low, high = union(self.span(value), (0, 0))
                times = loop.index.span[1] if kind == "sum" else 1
                return low * times, high * times
        return expr.type.span


def union(*spans: Span) -> Span:
    return min(low for low, _ in spans), max(high for _, high in spans)


def _bound_by(node: n.Node, inner: list[n.Node]) -> Iterator[Local]:
    if isinstance(node, n.Sort):
        yield node.index
    elif isinstance(node, n.Regions):
        yield node.side
    for child in inner:
        if isinstance(child, n.Bind):
            yield child.local
        elif isinstance(child, n.Loop):
            yield child.index
            yield from (clause.local for clause in child.clauses if isinstance(clause, n.Bind))
