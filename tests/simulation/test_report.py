import openpyxl
import pytest

from tests.simulation.games import COIN, NIM


def values(sheet):
    return [[cell for cell in row if cell is not None] for row in sheet.iter_rows(values_only=True)]


def chart_kinds(book):
    return {sheet.title: [type(chart).__name__ for chart in sheet._charts] for sheet in book}


def test_a_report_has_the_figures_and_native_charts(command):
    command("simulate", NIM, "--games", 300, "--report", "report.xlsx", "--each", "each.xlsx")
    book, matches = (
        openpyxl.load_workbook("report.xlsx"),
        values(openpyxl.load_workbook("each.xlsx").active)[1:],
    )
    assert chart_kinds(book) == {
        "Summary": ["BarChart"],
        "Histograms": ["BarChart"] * 2,
        "Over time": ["AreaChart"],
        "Over time (numbers)": [],
    }
    wins = sum(row[3] == 1 for row in matches)
    assert ["player 1", "random", wins, pytest.approx(wins / 300)] in [
        row[:4] for row in values(book["Summary"])
    ]
    fives = sum(row[1] == 5 for row in matches)
    assert ["5", fives, pytest.approx(fives / 300)] in values(book["Histograms"])
    assert values(book["Over time (numbers)"])[2:4] == [
        [0, 300, 10, 10, 10, 10, 10, 10, 0, 0, 0],
        [1, 300, 7, 7, 8, 9, 9, 7, 0, 2, 0],
    ]


def test_a_sweep_is_a_line_or_a_heat_map(command):
    command("simulate", COIN, "--games", 20, "--sweep", "odds=1,0", "--report", "line.xlsx")
    line = openpyxl.load_workbook("line.xlsx")
    assert chart_kinds(line)["Sweep"] == ["ScatterChart"] * 3
    assert values(line["Sweep"])[2:4] == [[0, 0, 1, 1, 0, 0], [1, 1, 0, 1, 1.5, 1]]
    command(
        "simulate",
        COIN,
        "--games",
        20,
        "--sweep",
        "odds=0,1",
        "--sweep",
        "rounds=2,4",
        "--report",
        "map.xlsx",
    )
    heat = openpyxl.load_workbook("map.xlsx")["Sweep"]
    rows = values(heat)
    purse = rows.index(["purse, with rounds across"])
    assert rows[purse + 1 : purse + 4] == [["odds", "2", "4"], [0, 0, 0], [1, 3, 6]]
    assert [rule.type for block in heat.conditional_formatting for rule in block.rules] == ["colorScale"] * 5


def test_text_from_the_rules_stays_text(command):
    title = "=1+1 [red]x[/blue]"
    output = command(
        "simulate", COIN.replace("rule: Never", f'rule: "{title}"'), "--games", 2, "--report", "r.xlsx"
    ).output
    assert title in output
    cells = [
        cell for row in openpyxl.load_workbook("r.xlsx")["Summary"] for cell in row if cell.value == title
    ]
    assert [cell.data_type for cell in cells] == ["s"]
