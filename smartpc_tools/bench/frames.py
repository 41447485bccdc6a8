"""What the benchmarks of whole frames share."""

import time
from collections.abc import Callable
from itertools import count

import numpy as np

from smartpc.frame import Frame
from smartpc.pipeline import Pipeline


def still_sensor(pipeline: Pipeline, cloud: np.ndarray, frame_id: str) -> Callable[[], object]:
    """Each call gives the pipeline the same cloud, a tenth of a second later."""
    stamps = count(0, 10**8)
    return lambda: pipeline(Frame(cloud, next(stamps), frame_id))


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)
