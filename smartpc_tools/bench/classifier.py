"""`Classifier`, from arrays to predictions, with default settings."""

import time
import tracemalloc
from dataclasses import dataclass

import numpy as np

from smartpc import Classifier
from smartpc.model import Model, ModelInfo
from smartpc.network.config import PRESETS
from smartpc.network.smartpc import SmartPC

DISTINCT_FRAMES = 4  # cycled, so that the processor's caches and branch predictor can't learn one
MIN_CALLS = 3


@dataclass(frozen=True)
class Timing:
    """Each pair is p50 and p99 for a frame, in milliseconds."""

    objects: int
    points: int  # each
    total: tuple[float, float]
    prepare: tuple[float, float]  # sampling, cleaning, grouping
    predict: tuple[float, float]  # network, adaptation, scoring
    array_mb: float  # the most that a frame's arrays take, beyond its input


def time_classifier(classifier: Classifier, objects: int, points: int, seconds: float) -> Timing:
    rng = np.random.default_rng(0)
    frames = [[_box(points, rng) for _ in range(objects)] for _ in range(DISTINCT_FRAMES)]
    classifier(frames[0])
    tracemalloc.start()
    classifier(frames[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    times: list[tuple[float, float, float]] = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(times) < MIN_CALLS:
        start = time.perf_counter()
        classifier(frames[2 * len(times) % DISTINCT_FRAMES])
        called = time.perf_counter()
        batch = classifier.prepare(frames[(2 * len(times) + 1) % DISTINCT_FRAMES])
        prepared = time.perf_counter()
        classifier.predict(batch)
        times.append((called - start, prepared - called, time.perf_counter() - prepared))
    total, prepare, predict = (1e3 * np.percentile(times, [50, 99], axis=0)).T.tolist()
    return Timing(objects, points, tuple(total), tuple(prepare), tuple(predict), peak / 1e6)


def paper_size_model() -> Model:
    """Untrained, which takes the same time."""
    network = SmartPC(PRESETS["paper"], 40).eval()
    network.class_variance.fill_(1)
    return Model(network, ModelInfo(tuple(f"class {i}" for i in range(40))))


def _box(points: int, rng: np.random.Generator) -> np.ndarray:
    cube = rng.uniform(-1, 1, (points, 3))
    return (cube / np.abs(cube).max(axis=1, keepdims=True) * rng.uniform(0.2, 0.5, 3)).astype(np.float32)
