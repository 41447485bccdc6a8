"""Signs that a cloud's objects aren't what its author meant. Each check runs on every frame, so it starts cheaply."""

import itertools
import re
from functools import lru_cache

import numpy as np

from smartpc.io.fields import FLOAT32_REACH
from smartpc.sample import spread_over

COARSE_STEP = 0.01  # of an object's length

SAMPLE = 64
# The cube's axes and diagonals. Between two things that stand apart, one of them crosses empty space.
DIRECTIONS = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if step > (0, 0, 0)], float)
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
SMALLEST_PART = 0.15  # a share of the points
NARROWEST_GAP = 0.15  # metres
THICK = 0.1  # metres, as a standard deviation
GAP_TO_WIDTH = 0.5
# Whatever stands in front may cut a real instance in two, so in a full frame one such value means nothing.
SHARE_APART = 0.2

ID_WORDS = re.compile(r"inst|cluster|segm|^seg|obj|track|label|(^|_)(id|idx|index)s?($|_)")
SENSOR_WORDS = re.compile(
    r"^([xyzrgbat]|n[xyz]|_.*|line|tag|row|col|sem.*)$|rgb|red$|green|blue|alpha|colou?r|normal|curvature|intensity"
    r"|reflect|ambient|(^|_)ring|channel|laser|beam|sensor|lidar|source|scan|frame|return|echo|time|stamp|range"
    r"|distance|azimuth|elevation|class|material|^up_"
)


def lost_precision(clouds: list[np.ndarray]) -> list[str]:
    """Also where the rounded values were later widened to float64."""
    firsts = ((points, *first) for points in clouds for first in enumerate(points[0].tolist()))
    for points, values in ((own, own[:, axis]) for own, axis, first in firsts if FLOAT32_REACH <= abs(first) < 2**31):
        step = abs(float(np.spacing(np.float32(values[0]))))
        is_float32 = np.float32(values[-1]) == values[-1] and (values.astype(np.float32) == values).all()
        if is_float32 and len(values) > 1 and step > COARSE_STEP * np.ptp(points, axis=0).max():
            step = float(np.spacing(np.float32(np.abs(points[0]).max())))
            return [
                "The cloud is so far from its origin that float32 has lost the precision of its points: they move in "
                f"steps of up to {step:.2g} m. Make it again from its source, in float64 or near the origin."
            ]
    return []


def merged_instances(clouds: list[np.ndarray], field: str) -> list[str]:
    """For a field whose name may mean a class: does one value cover several things?"""
    clouds = [points for points in clouds if len(points) >= SAMPLE]
    if not clouds:
        return []
    samples = np.stack([points[_spread(len(points), SAMPLE)] - points[0] for points in clouds])
    along = np.sort(DIRECTIONS @ samples.transpose(0, 2, 1), axis=2)
    edge = int(SMALLEST_PART * SAMPLE) // 2
    gaps = np.diff(along[:, :, edge:-edge], axis=2).max(axis=2)
    widest = gaps.max(axis=1)
    suspects = np.flatnonzero(widest > np.maximum(NARROWEST_GAP, 0.06 * np.ptp(along, axis=2).max(axis=1)))
    needed = SHARE_APART * len(clouds)
    if (
        len(suspects) >= needed
        and sum(_falls_apart(clouds[i], DIRECTIONS[gaps[i].argmax()]) for i in suspects) >= needed
    ):
        return [
            f"The field '{field}' seems to hold classes, not instances: one value covers things that stand apart, and "
            f"they are named as one. Give each object its own id. If each has one, set `id_field` to {field}."
        ]
    return []


def unused_ids(cloud: np.ndarray, points: np.ndarray, rows: np.ndarray) -> list[str]:
    """For a cloud taken as one object: does a field of whole numbers divide it into several?"""
    for field, is_named_so in _candidates(cloud.dtype):
        picks = _spread(len(points), 8 * SAMPLE)
        values = cloud[field].flat[rows[picks]]
        with np.errstate(invalid="ignore"):
            kept = np.isfinite(values) & (values >= 0)
        ids, counts = np.unique(values[kept], return_counts=True)
        if not 2 <= len(ids) <= len(picks) / 4 or (ids % 1).any():
            continue
        largest = ids[np.argsort(-counts)[:4]]
        if is_named_so or _stand_apart([points[picks[values == each]] for each in largest]):
            return [
                f"The cloud is taken as one object, but its field '{field}' looks like an object id. "
                f"If it is, set `id_field` to {field}; if not, to none."
            ]
    return []


@lru_cache(maxsize=64)
def _candidates(dtype: np.dtype) -> list[tuple[str, bool]]:
    """The fields that aren't a sensor's, and whether the name suggests an id. Those come first."""
    names = [name for name in dtype.names or () if dtype[name].kind in "fiu"]
    words = {name: re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().removeprefix("scalar_") for name in names}
    found = [(name, bool(ID_WORDS.search(words[name]))) for name in names if not SENSOR_WORDS.search(words[name])]
    return sorted(found, key=lambda candidate: not candidate[1])


def _spread(count: int, wanted: int) -> np.ndarray:
    return np.arange(count) if count <= wanted else spread_over(count, wanted)


def _falls_apart(points: np.ndarray, direction: np.ndarray) -> bool:
    """Whether empty space across `direction` leaves two things of a like size, as those of one class are."""
    points = points[_spread(len(points), 16 * SAMPLE)] - points[0]
    along = points @ direction
    order = np.argsort(along)
    gaps = np.diff(along[order])
    edge = int(SMALLEST_PART * len(points))
    widest = gaps[edge:-edge].max()
    if widest < NARROWEST_GAP:
        return False
    parts = sorted(np.split(points[order], np.flatnonzero(gaps > 0.8 * widest) + 1), key=len)[-2:]
    smaller, larger = sorted(np.ptp(part @ DIRECTIONS.T, axis=0).max() for part in parts)
    is_wide = widest > GAP_TO_WIDTH * min(np.ptp(part @ direction) for part in parts)
    return bool(is_wide and widest > 0.1 * larger and smaller > larger / 2 and all(_is_solid(p, SAMPLE) for p in parts))


def _stand_apart(parts: list[np.ndarray]) -> bool:
    along = [(part - parts[0][0]) @ DIRECTIONS.T for part in parts]
    return all(_is_solid(part, 8) for part in parts) and all(
        np.maximum(a.min(axis=0) - b.max(axis=0), b.min(axis=0) - a.max(axis=0)).max() > 0.05 * np.ptp(b, axis=0).max()
        for a, b in itertools.combinations(along, 2)
    )


def _is_solid(points: np.ndarray, fewest: int) -> bool:
    """Unlike a LiDAR's ring, or a piece of a wall."""
    if len(points) < fewest:
        return False
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) / len(points) ** 0.5
    return bool(spreads[2] > min(0.1 * spreads[0], THICK))
