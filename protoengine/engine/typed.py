"""Reading a move as a person typed it."""

from collections.abc import Mapping
from dataclasses import dataclass

from protoengine.errors import IllegalMove
from protoengine.ir import refusals
from protoengine.ir.program import WAIT, Action, Draw, Program
from protoengine.ir.types import Value


class BadDraw(IllegalMove):
    """A typed draw cannot be used. Waiting would not help, so it halts a script."""


@dataclass(frozen=True)
class Columns:
    """A code for each of an action's columns, or 0 from the first bad one on."""

    codes: list[int]
    #: How many arguments come before the one with a bad column.
    typed_well: int
    refusal: str = ""


def find_action(program: Program, name: str) -> Action:
    wanted = " ".join(name.split()).casefold() or WAIT
    for action in program.actions:
        if action.name.casefold() == wanted:
            return action
    raise IllegalMove(refusals.unknown_action(program))


def _filled_in(typed: Mapping[str, object]) -> dict[str, object]:
    return {
        name.casefold(): value for name, value in typed.items() if value is not None and str(value).strip()
    }


def read_draws(program: Program, typed: Mapping[str, object]) -> dict[Draw, int]:
    codes: dict[Draw, int] = {}
    values = _filled_in(typed)
    for draw in program.draws if values else ():
        if draw.name.casefold() in values:
            code = draw.typed.type.parse(values[draw.name.casefold()])
            if code is None:
                raise BadDraw(refusals.wrong_value(draw.name, draw.typed.type))
            codes[draw] = code
    return codes


def read_columns(action: Action, typed: Mapping[str, object]) -> Columns:
    values = _filled_in(typed)
    codes: list[int] = []
    for place, argument in enumerate(action.arguments):
        for column in argument.columns:
            value = values.get(column.name.casefold())
            code = None if value is None else column.typed.type.parse(value)
            if code is None:
                refusal = (
                    refusals.missing_argument(action, column.name)
                    if value is None
                    else refusals.wrong_value(column.name, column.typed.type)
                )
                return Columns(codes + [0] * (len(action.columns) - len(codes)), place, refusal)
            codes.append(code)
    return Columns(codes, len(action.arguments))


def named_values(action: Action, codes: list[int]) -> dict[str, Value]:
    return {
        column.name: column.typed.type.to_python(code)
        for column, code in zip(action.columns, codes, strict=True)
    }
