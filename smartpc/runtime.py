"""Where and how a classifier computes: device, precision and threads. Only what needs torch imports it."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import accumulate, pairwise, starmap
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from llvmlite.binding import get_host_cpu_features

from smartpc.errors import InputError

if TYPE_CHECKING:
    import torch

T = TypeVar("T")
PRECISIONS = ("auto", "float32")
POOL = "smartpc"


def choose_device(name: str) -> torch.device:
    import torch

    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (name == kind or index.isdecimal())):
        raise InputError(f"device '{name}' is not auto, cpu, cuda or cuda:N")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        build = "" if torch.version.cuda else " (this torch was built without CUDA)"
        raise InputError(f"device '{name}' was asked for, but torch sees {torch.cuda.device_count()} CUDA GPUs{build}")
    return torch.device(name)


def has_gpu_driver() -> bool:
    """NVIDIA's, or AMD's for a ROCm build of torch."""
    try:
        return Path("/dev/kfd").exists() or bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1"))
    except OSError:
        return False


def has_fast_bfloat16(device: torch.device) -> bool:
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return _processor_has("avx512bf16", "amx-bf16")


def _processor_has(*any_of: str) -> bool:
    return any(map(get_host_cpu_features().get, any_of))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """For set-up's many small operations. On a busy machine, torch's threads spend seconds waiting for each other."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Runtime:
    def __init__(self, device: str = "auto", precision: str = "auto", threads: int | None = None) -> None:
        if precision not in PRECISIONS:
            raise InputError(f"precision '{precision}' is not one of {', '.join(PRECISIONS)}")
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        is_cpu = device == "cpu" or (device == "auto" and not has_gpu_driver())
        self.device_name = "cpu" if is_cpu else str(choose_device(device))
        self.is_gpu = self.device_name != "cpu"
        # A robot has other work for its cores. Keeping a GPU fed takes more of them.
        self.threads = threads or min(available_cores(), 8 if self.is_gpu else 4)
        self._precision, self._torch_threads = precision, threads
        if threads and "torch" in sys.modules:
            sys.modules["torch"].set_num_threads(threads)

    @cached_property
    def device(self) -> torch.device:
        import torch

        if self._torch_threads:
            torch.set_num_threads(self._torch_threads)
        return torch.device(self.device_name)

    @cached_property
    def dtype(self) -> torch.dtype:
        """For the network's matrix products, where torch runs them."""
        import torch

        if self._precision != "auto":
            return torch.float32
        return torch.float16 if self.is_gpu else torch.bfloat16 if has_fast_bfloat16(self.device) else torch.float32

    @property
    def allows_int8(self) -> bool:
        """Only where it is known to be faster."""
        return self._precision == "auto" and _processor_has("avx2")

    def share(self, work: Callable[[slice], T], count: int, least: int = 1, costs: Sequence[int] = ()) -> list[T]:
        """Splits `count` rows between the threads, `least` each or more on average. `work` should release the GIL."""
        is_helper = threading.current_thread().name.startswith(POOL)  # then the thread that it helps is busy
        if (parts := min(self.threads - is_helper, count // least)) < 2:
            return [work(slice(0, count))]
        spent = [0, *accumulate(costs)] if costs else range(count + 1)
        cuts = dict.fromkeys(bisect_left(spent, spent[-1] * part // parts) for part in range(parts + 1))
        first, *others = starmap(slice, pairwise(cuts))
        pending = [self.start(partial(work, rows)) for rows in others]
        return [work(first), *(finish() for finish in pending)]

    def start(self, work: Callable[[], T]) -> Callable[[], T]:
        """Offers `work` to another thread. The returned function waits for it, or does it if none has begun."""
        if self.threads == 1:
            return work
        future = _pool(self.threads - 1, os.getpid()).submit(work)
        return lambda: work() if future.cancel() else future.result()


@cache
def _pool(workers: int, _process: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits a pool but not its threads."""
    return ThreadPoolExecutor(workers, POOL)
