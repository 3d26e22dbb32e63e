import io
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference

from protoengine.errors import InputError
from protoengine.language import read_source
from protoengine.tuning.pull import plan_pull
from tests.files.samples import workbook_bytes
from tests.tuning.tuned import RULES, TOWER_ROWS, TOWERS, changed, saved_book

ARROW, CANNON = TOWERS
BOLT = {"name": "bolt", "cost": 7, "range": 1}
SHEET = [["Towers"], ["Name", "Cost", "Range"], ["arrow", 10, 2.5, None, "cheap"], ["cannon", 25, 3]]


@pytest.fixture
def pull(tmp_path):
    def pull(name, data, rows):
        text = changed(RULES, (TOWER_ROWS, f"    file: {name}\n")).encode()
        (tmp_path / "game.yaml").write_bytes(text)
        (tmp_path / name).write_bytes(data)
        saved = saved_book(read_source(tmp_path / "game.yaml"), tables={"towers": rows})
        planned = plan_pull(saved, tmp_path / "game.yaml")
        planned.write()
        assert (tmp_path / "game.yaml").read_bytes() == text
        return (tmp_path / name).read_bytes(), planned.changes[0].diff

    return pull


@pytest.mark.parametrize(
    ("before", "rows", "after"),
    [
        (
            '\ufeffTowers;;\r\n\r\nRange; Name ;Cost;\r\n2,5;"arrow"; 10 ;"a;\r\nb"\r\n;;\r\n3;cannon;25',
            [ARROW | {"cost": 12}, CANNON | {"range": 1.125}, BOLT],
            '\ufeffTowers;;\r\n\r\nRange; Name ;Cost;\r\n2,5;"arrow"; 12 ;"a;\r\nb"\r\n;;\r\n'
            "1,125;cannon;25\r\n1,0;bolt;7;",
        ),
        (
            'name,cost,range\narrow,10,"2,5"\ncannon,25,3\n',
            [ARROW | {"range": 1.125}],
            'name,cost,range\narrow,10,"1,1250"\n',
        ),
        (
            "name,cost,range\narrow,10,2.5\n\ncannon,25,3\n",
            [BOLT, CANNON, ARROW | {"range": 0.5}],
            "name,cost,range\nbolt,7,1.0\ncannon,25,3\n\narrow,10,0.5\n",
        ),
    ],
)
def test_a_csv_file_keeps_its_other_bytes(pull, before, rows, after):
    assert pull("towers.csv", before.encode(), rows)[0].decode() == after


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def values(data):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data))["Towers"].values][2:]


def test_a_workbook_keeps_its_other_parts(pull):
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(Notes=[["=1+1"]], Towers=SHEET)))
    chart = BarChart()
    chart.add_data(Reference(book["Towers"], 2, 3, 2, 4))
    book["Towers"].add_chart(chart)
    book.save(packed := io.BytesIO())
    after, diff = pull("towers.xlsx", packed.getvalue(), [ARROW | {"cost": 12}, CANNON, BOLT])
    assert [row[:3] for row in values(after)] == [["arrow", 12, 2.5], ["cannon", 25, 3], ["bolt", 7, 1]]
    assert [name for name, part in parts(packed.getvalue()).items() if parts(after)[name] != part] == [
        "xl/worksheets/sheet2.xml"
    ]
    assert {"-arrow | 10 | 2.5", "+arrow | 12 | 2.5"} <= set(diff)


def test_a_row_that_moves_takes_its_note(pull):
    after, _ = pull("towers.xlsx", workbook_bytes(Towers=SHEET), [BOLT, ARROW])
    assert values(after) == [["bolt", 7, 1, None, None], ["arrow", 10, 2.5, None, "cheap"]]


def test_a_formula_is_not_replaced(pull):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, part in parts(workbook_bytes(Towers=SHEET)).items():
            archive.writestr(name, part.replace(b"<v>25</v>", b"<f>B3+15</f><v>25</v>"))
    after, _ = pull("towers.xlsx", packed.getvalue(), [ARROW, CANNON | {"range": 4}])
    assert values(after)[1][:3] == ["cannon", "=B3+15", 4]
    with pytest.raises(InputError, match=r"towers\.xlsx has a formula in B4"):
        pull("towers.xlsx", packed.getvalue(), [ARROW, CANNON | {"cost": 4}])


def test_a_column_is_not_silently_made_whole(pull):
    with pytest.raises(InputError, match=r"range would take only whole numbers"):
        pull("towers.csv", b"name,cost,range\narrow,10,2.5\n", [ARROW | {"range": 2}])
