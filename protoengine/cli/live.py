"""`live`."""

from pathlib import Path
from typing import Annotated

import typer

from protoengine import limits
from protoengine.cli import options
from protoengine.cli.tuning import Prefer

commands = typer.Typer()


@commands.command()
def live(
    book: options.Book,
    rules: Annotated[
        Path | None,
        typer.Option("--rules", help="The rules file to watch. Default: the one beside the workbook."),
    ] = None,
    bots: options.Bots = None,
    turns: Annotated[
        int, typer.Option("--turns", min=1, max=limits.TURNS, help="Rows are added up to this turn.")
    ] = 2_000,
    prefer: Prefer = None,
) -> None:
    """Drive a workbook in desktop Excel: step it, run it in real time, and rebuild it on every save."""
    from protoengine.live.driver import drive
    from protoengine.live.session import Wishes

    drive(book, Wishes(turns, rules, bots or [], prefer))
