"""The folder for what is slow to make and safe to delete."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Where it cannot be made, whatever would have been kept there is made again on each run."""
    chosen = os.environ.get("PROTOENGINE_CACHE")
    folder = Path(chosen or platformdirs.user_cache_dir("protoengine", appauthor=False)).absolute()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
