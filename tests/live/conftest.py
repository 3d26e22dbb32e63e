import shutil
from functools import cache

import pytest
import xlwings as xw

from protoengine.live import excel as calls
from protoengine.live import rebuilding
from tests.live.designer import Designer, built
from tests.live.embedded import EmbeddedDocument
from tests.live.engine import Excel


@pytest.fixture
def use_engine(monkeypatch):
    monkeypatch.setattr(calls, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(rebuilding, "_DISK_ATTEMPTS", 1)
    monkeypatch.setattr(rebuilding, "_DISK_PAUSE_SECONDS", 0)

    def use(open_document):
        engine = Excel(open_document)
        monkeypatch.setattr(xw.engines, "active", xw.Engine(impl=engine))
        return engine

    return use


@pytest.fixture
def excel(use_engine):
    return use_engine(EmbeddedDocument)


@pytest.fixture(scope="session")
def _built_once(tmp_path_factory):
    return cache(lambda *order, **settings: built(tmp_path_factory.mktemp("built"), *order, **settings))


@pytest.fixture
def book(tmp_path, _built_once):
    def copy(game, turns=None, **settings):
        shutil.copytree(_built_once(game, turns, **settings).parent, tmp_path, dirs_exist_ok=True)
        return tmp_path / "game.xlsx"

    return copy


@pytest.fixture
def live(excel, book):
    def start(game, turns=None, settings=None, **wishes):
        return Designer(book(game, turns, **settings or {}), **wishes)

    return start
