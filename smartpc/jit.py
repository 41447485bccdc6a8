"""How this project compiles loops over points."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from smartpc.caching import source_fingerprint

# These fast-math flags let loops vectorise. Kernels are given finite values only.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"nnan", "ninf", "nsz", "contract", "reassoc"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
SHARED_STEPS = "preprocess"  # the one package whose steps others call
_version_of = cache(source_fingerprint)


def kernel(function: Callable[..., Any]) -> Any:
    """Compiles on first use, caches on disk, and releases the GIL so that threads can share a batch."""
    # numba's cache notices a change in the kernel's own file, but not in the steps that it calls.
    function.__qualname__ += f"_{_version_of(Path(function.__code__.co_filename).parent.name, SHARED_STEPS)}"
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable, so every start compiles
        compiled._cache = _ForgivingCache(function)  # as `cache=True` would, with numba's own class
    return compiled


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel, which Python can't call. It compiles sooner."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return numba.njit(**options)(function)


class _ForgivingCache(FunctionCache):
    """Treats a damaged file or a full disk as a reason to compile, where numba's own cache would raise."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # numba's own method first imports all that it can compile, and scipy with it. Loading needs only this.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()  # saving reads the index, so it must be whole again
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)
