"""Finds one expression over ranges that stands for a list of look-alike terms, for `SUMPRODUCT`.

An unrolled fold gives terms such as `a1=x`, `a2=x`, ... Where they agree there is a scalar, where they
share an operator there is that operator, and where they differ there is a range. The ranges are shared
by every fold over the same members, which is how a fold inside a loop takes one cell for each outer member.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from protoengine.formulas import forms as f
from protoengine.formulas.slots import are_side_by_side
from protoengine.formulas.terms import Home, Sort, Term, call, cells, has_cells
from protoengine.ir.types import Span

# Only operators, since engines differ in which functions work through an array.
_ELEMENTWISE = {
    f.ADD: "({0}+{1})",
    f.SUBTRACT: "({0}-{1})",
    f.MULTIPLY: "({0}*{1})",
    f.NEGATE: "(-{0})",
    f.AND: "({0}*{1})",
    f.OR: "({0}+{1}>0)",
    f.NOT: "(1-{0})",
    f.IF: "({0}*{1}+(1-{0})*{2})",
    f.ABS: "({0}*(({0}>0)-({0}<0)))",
    f.MIN: "({0}*({0}<{1})+{1}*({0}>={1}))",
    f.MAX: "({0}*({0}>{1})+{1}*({0}<={1}))",
    **{comparison: f"({comparison.template})" for comparison in f.SIGNS},
}
_LONGEST_TEMPLATE = 600
_DEEPEST = 10
MOST_MISFITS = 2
#: With fewer folds than this to share it, a new range would take more columns than it saves.
_WORTH_SHARING = 4

Lanes = tuple[Term, ...]


class Misfits(Exception):
    """All but the terms at these positions look alike; as where a member meets itself."""

    def __init__(self, positions: list[int]) -> None:
        self.positions = positions


@dataclass(frozen=True)
class Vector:
    """A scalar or a range if it has no `template`. `cost` counts the ranges that need new columns."""

    lanes: Lanes
    template: str = ""
    operands: tuple["Vector", ...] = ()
    cost: int = 0
    length: int = 12

    @property
    def is_scalar(self) -> bool:
        return len(self.lanes) == 1

    @property
    def is_range(self) -> bool:
        return not self.template and not self.is_scalar

    @property
    def is_logical(self) -> bool:
        return bool(self.template) and (self.lanes[0].form in f.SIGNS or self.lanes[0].form is f.OR)

    def within(self, outer: str, span: Span) -> Term:
        """The term for `outer`, which has this in place of its `@`."""
        args: dict[Term, int] = {}
        text = self._spelled(args, as_number=True)
        return call(outer.replace("@", text[1:-1] if self.template else text), *args, span=span)

    def _spelled(self, args: dict[Term, int], *, as_number: bool) -> str:
        if not self.template:
            term = self.lanes[0] if self.is_scalar else cells(self.lanes)
            return f"{{{args.setdefault(term, len(args))}}}"
        compares = self.lanes[0].form in (*f.SIGNS, f.ABS, f.MIN, f.MAX)
        text = self.template.format(
            *(operand._spelled(args, as_number=compares) for operand in self.operands)
        )
        return f"(1*{text})" if as_number and self.is_logical else text


def vectorize(terms: Sequence[Term], since: int) -> Vector | None:
    """None if that would take new columns that other folds will not share.

    Terms with an id below `since` were made before this fold, and so are taken to be shared.
    """
    vector = _vector(tuple(terms), since, 0)
    if vector and vector.cost and (vector.is_range or terms[0].pool.origin.repeats < _WORTH_SHARING):
        return None
    return vector


def _vector(lanes: Lanes, since: int, depth: int) -> Vector | None:
    first = lanes[0]
    if lanes.count(first) == len(lanes):
        return Vector((first,))
    is_fixed = all(lane.home is Home.SETUP for lane in lanes)
    if has_cells(lanes) or are_side_by_side(lanes) or is_fixed:
        return Vector(lanes)
    is_old = 2 * sum(lane.id < since for lane in lanes) > len(lanes)
    try:
        inner = _elementwise(lanes, since, depth)
    except Misfits:
        if not is_old:
            raise
        inner = None
    if is_old and (inner is None or inner.cost > 1):
        return Vector(lanes, cost=1)
    return inner


def _elementwise(lanes: Lanes, since: int, depth: int) -> Vector | None:
    shape, count = Counter(lane.form for lane in lanes).most_common(1)[0]
    if shape not in _ELEMENTWISE or depth > _DEEPEST or len(lanes) - count > MOST_MISFITS:
        return None
    if count < len(lanes):
        raise Misfits([position for position, lane in enumerate(lanes) if lane.form is not shape])
    if any(lane.sort is not Sort.WHOLE for lane in lanes):
        return None
    operands = []
    for column in zip(*(lane.args for lane in lanes), strict=True):
        operand = _vector(column, since, depth + 1) if len({lane.sort for lane in column}) == 1 else None
        if operand is None:
            return None
        operands.append(operand)
    template = _ELEMENTWISE[shape]
    if shape is f.IF and operands[2].lanes == (lanes[0].pool.zero,):
        template, operands = _ELEMENTWISE[f.MULTIPLY], operands[:2]
    length = len(template.format(*("x" * operand.length for operand in operands)))
    if length > _LONGEST_TEMPLATE:
        return None
    return Vector(lanes, template, tuple(operands), sum(operand.cost for operand in operands), length)
