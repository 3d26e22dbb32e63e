import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_PROGRAMS = {
    "libreoffice": (
        "LibreOffice",
        [
            "soffice",
            "libreoffice",
            "/Applications/LibreOffice.app/Contents/MacOS/soffice",
            r"C:\Program Files\LibreOffice\program\soffice.exe",
        ],
    ),
    "browser": ("Chromium", ["chromium", "chromium-browser", "google-chrome"]),
}


def pytest_configure(config):
    for mark, (name, _) in _PROGRAMS.items():
        config.addinivalue_line("markers", f"{mark}: needs {name}; skipped without it, except in CI")


@pytest.fixture(scope="session", autouse=True)
def _own_cache_of_compiled_code(tmp_path_factory):
    os.environ.setdefault("PROTOENGINE_CACHE", str(tmp_path_factory.mktemp("compiled")))


def pytest_runtest_setup(item):
    for mark, (name, commands) in _PROGRAMS.items():
        if item.get_closest_marker(mark) and not any(map(shutil.which, commands)):
            (pytest.fail if os.environ.get("PROTOENGINE_CI") else pytest.skip)(f"{name} is not installed")
