"""Work in other processes that share this one's memory."""

from collections.abc import Iterable
from typing import Any

from torch.utils.data import DataLoader


def forked_loader(items: Any, workers: int, **options: Any) -> Iterable[Any]:
    """Python 3.14 doesn't fork by default, and would copy gigabytes of scans to each worker."""
    return DataLoader(items, None, num_workers=workers, multiprocessing_context="fork" if workers else None, **options)
