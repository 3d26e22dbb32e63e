"""Compiling source with Numba, and keeping the machine code on disk under a digest of that source."""

import hashlib
import inspect
import os
import sys
import tempfile
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import platformdirs
from numba.core import types
from numba.core.registry import CPUDispatcher

from protoengine.engine import native, primitives, runtime
from protoengine.engine.layout import Layout
from protoengine.engine.plain import Function
from protoengine.engine.source import legality
from protoengine.engine.source.lines import Module, Notes

_FUNCTIONS_KEPT = 16
_STAMP = 1_000_000_000
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Inner(CPUDispatcher):  # type: ignore[misc]
    """A function that only compiled code calls. Numba would compile it again for each constant passed."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        widened = [types.int64 if isinstance(arg, types.Integer | types.Boolean) else arg for arg in args]
        return super().get_call_template(tuple(widened), kws)


def _jit(namespace: dict[str, Any], entries: Collection[str], *, cached: bool) -> None:
    for name, function in namespace.items():
        if isinstance(function, FunctionType) and function.__globals__ is namespace:
            if name in entries:
                namespace[name] = CPUDispatcher(function, targetoptions={**_OPTIONS, "nogil": True})
                if cached:
                    namespace[name].enable_caching()
            else:
                namespace[name] = _Inner(function, targetoptions={**_OPTIONS, "no_cpython_wrapper": True})


@cache
def _helpers() -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": runtime.__name__}
    exec(compile(inspect.getsource(runtime), runtime.__file__, "exec"), namespace)
    _jit(namespace, (), cached=False)
    return {name: value for name, value in namespace.items() if name.startswith("g_")} | native.PRIMITIVES


@cache
def _engine_source() -> str:
    return "".join(map(inspect.getsource, (native, primitives, runtime, sys.modules[__name__])))


def _name_of(source: str) -> str:
    return f"game_{hashlib.sha256((_engine_source() + source).encode()).hexdigest()[:32]}"


def _folder() -> Path:
    return Path(os.environ.get("PROTOENGINE_CACHE") or platformdirs.user_cache_dir("protoengine", False))


def _saved(path: Path, source: str) -> bool:
    """Numba keeps machine code beside a source file. With nowhere to write, each run compiles."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as draft:
                draft.write(source)
            # Numba takes a new time stamp for new source, though another process wrote the very same.
            os.utime(draft.name, (_STAMP, _STAMP))
            Path(draft.name).replace(path)
        return os.access(path.parent, os.W_OK)
    except OSError:
        return False


@lru_cache(_FUNCTIONS_KEPT)
def compile_source(source: str, entries: tuple[str, ...]) -> dict[str, Any]:
    """The source's functions. Each of `entries` is compiled, or read from disk, at its first call."""
    name = _name_of(source)
    path = _folder() / f"{name}.py"
    # Numba finds a cached function's globals by its module's name.
    module = sys.modules[name] = ModuleType(name)
    namespace = vars(module)
    namespace.update(_helpers())
    exec(compile(source, path, "exec"), namespace)
    _jit(namespace, entries, cached=_saved(path, source))
    return namespace


def is_on_disk(source: str, entry: str) -> bool:
    return any(_folder().glob(f"__pycache__/{_name_of(source)}.{entry}-*.nbc"))


@lru_cache(_FUNCTIONS_KEPT)
def compiled_function(layout: Layout, write: Callable[[Module], str]) -> Function:
    """What `PlainCode.function` gives, under Numba."""
    module = Module(layout, Notes(events=True), native=True)
    legality.write_cans(module)
    name = write(module)
    function: Function = compile_source("\n".join(module.functions), (name,))[name]
    return function
