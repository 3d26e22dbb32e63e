"""What the tests of files and of tuning share."""

import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import openpyxl

from protoengine.cli import app
from protoengine.errors import InputError

PATTERNS = Path(__file__).parent / "patterns"

SHOP = """\
format: 1
name: Shop
settings:
  start_gold: 10
  interest: 0.25
tables:
  goods:
    rows:
      apple: {price: 2}
      sword: {price: 9}
state:
  gold: start_gold
  savings: 0.0
  debt: 0
values:
  rich: gold >= 8
actions:
  wait:
  buy:
    choose:
      item: goods
    needs:
      - that: gold >= item.price
        else: You have only {gold} gold
    do:
      - gold -= item.price
      - debt -= 1
    say: =Bought {item}
turn:
  - rule: Pay day
    draw:
      lucky: chance(0.5)
    do:
      - gold += if(lucky, 1, 0)
      - savings += interest
end:
  - when: turn >= 8
    result: closed
watch: [gold, savings, debt, rich]
"""


def workbook_bytes(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    packed = io.BytesIO()
    book.save(packed)
    return packed.getvalue()


def command(*arguments):
    """The exit status of a command, and all that it printed."""
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        try:
            status = app([str(argument) for argument in arguments], standalone_mode=False) or 0
        except InputError as error:
            print(error)
            status = 2
    return status, output.getvalue()
