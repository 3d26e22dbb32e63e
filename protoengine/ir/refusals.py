"""The reasons for refusing a move that no rules file words, the same on every back end."""

from protoengine.ir.program import Action, Program
from protoengine.ir.types import Type

MATCH_IS_OVER = "The match is over"
_WORDS_LISTED = 8


def expected(type_: Type) -> str:
    """What a value of this type looks like, to follow `must be`."""
    if type_.family == "kind" and 0 < len(type_.words) == type_.size <= _WORDS_LISTED:
        return f"one of {', '.join(type_.words)}"
    return {
        "whole": "a whole number",
        "decimal": "a number",
        "truth": "yes or no",
        "kind": f"one of the {type_.name}",
        "square": f"a place on {type_.name}",
        "member": f"a position in {type_.name}, from 1 to {type_.size}",
    }[type_.family]


def unknown_action(program: Program) -> str:
    return f"The action must be one of {', '.join(action.name for action in program.actions)}"


def missing_argument(action: Action, column: str) -> str:
    return f"{action.name} needs a value for {column}"


def wrong_value(column: str, type_: Type) -> str:
    """For an argument or a typed draw that `Type.parse` does not accept."""
    return f"{column} must be {expected(type_)}"
