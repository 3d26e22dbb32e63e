"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from protoengine.errors import InputError


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write, which takes the place of `path` only if the block succeeds."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.stem[:40]}.{secrets.token_hex(4)}{target.suffix}")
    try:
        try:
            temporary.touch(exist_ok=False)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}") from None
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        try:
            temporary.replace(target)
        except PermissionError:
            raise _locked(path) from None
    finally:
        temporary.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuses, before any work is done, a path that could not be replaced afterwards."""
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} cannot be written: it is {'a folder' if path.is_dir() else 'not a file'}")
    try:
        path.open("r+b").close()
    except PermissionError:
        raise _locked(path) from None
    # Only Windows enforces Excel's lock. Elsewhere the write would succeed, and Excel's next save undo it.
    marker = path.with_name(f"~${path.name}")
    if os.name != "nt" and marker.exists():
        raise InputError(
            f"{path} is open in Excel, so it was not changed. Close it and try again. "
            f"(If it is not open, delete the leftover file {marker.name} beside it.)"
        )


def _locked(path: Path) -> InputError:
    return InputError(
        f"{path} is open in Excel or another program, or is read-only, so it was not changed. "
        "Close it and try again."
    )
