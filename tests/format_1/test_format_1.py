"""Files that format 1 wrote still open, and give the same match, draws included."""

import csv
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from protoengine.cli import app

STORED = Path(__file__).parent
LOGS = ["log.csv", "log.jsonl", "log.xlsx", "log.parquet"]


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def protoengine(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output


def assert_is_the_stored_match(log):
    """A later version may add columns, but every stored one has to hold what it held."""
    stored, new = (
        list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())) for name in ("log.csv", log)
    )
    columns = [name for name in stored[0] if name not in ("_format", "_changes")]
    assert [[row[name] for name in columns] for row in new] == [
        [row[name] for name in columns] for row in stored
    ]


@pytest.mark.parametrize("log", LOGS)
def test_each_log_replays(log):
    protoengine("replay", log, "rules.yaml")
    protoengine("run", "rules.yaml", "--moves", log, "--set", "growth=1.1", "--log", "new.csv", "--full")
    assert_is_the_stored_match("new.csv")


def test_the_workbook_verifies_and_exports():
    protoengine("verify", "workbook.xlsx")
    protoengine("export", "workbook.xlsx", "-o", "new.csv", "--full")
    assert_is_the_stored_match("new.csv")


def test_the_workbook_is_rebuilt_with_its_match_and_its_tuning():
    protoengine("build", "rules.yaml", "-o", "workbook.xlsx")
    protoengine("export", "workbook.xlsx", "-o", "new.csv", "--full")
    assert_is_the_stored_match("new.csv")
