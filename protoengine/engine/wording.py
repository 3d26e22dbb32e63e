"""Puts the numbers that generated code gives into words."""

from collections.abc import Iterator, Sequence
from itertools import islice

from protoengine import limits
from protoengine.engine.layout import FAULT, Layout
from protoengine.engine.memory import State
from protoengine.engine.records import HIDDEN
from protoengine.errors import PlayError, Problem
from protoengine.ir import nodes as n
from protoengine.ir.types import LARGEST


def words(text: n.Text, codes: Sequence[int]) -> str:
    if any(code > LARGEST for code in codes):
        return HIDDEN
    return _filled(text, iter(codes))


def _filled(text: n.Text, codes: Iterator[int]) -> str:
    return "".join([part if isinstance(part, str) else part.type.show(next(codes)) for part in text.parts])


def take_said(state: State) -> list[str]:
    """The texts that were noted since the last call."""
    layout = state.layout
    length = state.get(layout.said_length)
    if not length:
        return []
    state.set(layout.said_length, 0)
    codes = islice(state.cells(layout.said), length)
    return [_filled(layout.text_list[number], codes) for number in codes]


def take_events(state: State) -> str:
    return "; ".join(take_said(state))[: limits.EVENTS_LENGTH]


def fault_of(layout: Layout, code: int) -> n.Fault:
    return list(layout.faults)[code - FAULT]


def play_error(layout: Layout, code: int, turn: int) -> PlayError:
    fault = fault_of(layout, code)
    return PlayError([Problem(f"Turn {turn}: {fault.message}", fault.place)])
