"""Reads back what a workbook was built from, and what has been typed in it since."""

from dataclasses import dataclass
from pathlib import Path

from protoengine.engine.records import Entry
from protoengine.ir.inputs import Source, Tuning


@dataclass(frozen=True)
class SavedBook:
    """`tuning` is `built_tuning` with whatever was changed in the cells laid over it.

    A table or a board with any change is given whole. Values are as typed; compiling the rules checks them.
    """

    path: Path
    source: Source
    built_tuning: Tuning
    tuning: Tuning
    built_seed: int
    seed: int
    turns: int
    #: By turn, the rows of the move list in which anything is typed.
    entries: dict[int, Entry]

    @property
    def foreign(self) -> list[str]:
        """The user's own work that a rebuild would lose, as phrases such as "the sheet 'Notes'"."""
        raise NotImplementedError


def read_workbook(path: Path) -> SavedBook:
    raise NotImplementedError
