"""The floor, ground or table on which objects stand.

Open3D's `segment_plane` takes no direction and returns the largest plane. Indoors that is often a wall, and in a
16-beam sweep of an office it was a slice through the walls, tilted by 10 degrees.
"""

import math

import numpy as np

from smartpc.jit import kernel, step
from smartpc.preprocess.neighbors import nearest, squared_distances
from smartpc.segmentation.vectors import INDEX, F, Vector, difference, dot, least_spread, row, unit

SAMPLES = 800
TRIALS, REFITTED = 160, 8
NEIGHBOURS = 30  # a trial's three points are near one another, so that a small table is found too
FEWEST = 24  # of the samples, on a support
# With no up given, a camera is taken to look down by less than this. Beyond it, a table looks just like a wall ahead.
MAX_PITCH = math.radians(70)
EDGE_ON, LEVEL = 0.1, math.radians(3)
THICKNESS, MOST_BELOW = 0.08, 0.02  # metres under a floor, and the share of the points that may lie deeper
FURNITURE = 2.5  # metres across, at most
STOREYS = 3  # level surfaces, one under another
FROM_OPENGL = np.array([1, -1, -1, 1], np.float32)  # some viewers export a camera's cloud with y up and z backward
_rng = np.random.default_rng(0)  # every frame gets the same draws
_FRACTIONS = _rng.integers(2**32, size=SAMPLES, dtype=np.uint32) / 2**32
_RANKS = _rng.integers(NEIGHBOURS // 3, NEIGHBOURS, (TRIALS // 2, 2))
_OTHERS = _rng.integers(SAMPLES, size=(TRIALS // 2, 2))


def find_support(
    points: np.ndarray, tolerance: np.ndarray, up: np.ndarray | None, max_tilt: float
) -> np.ndarray | None:
    """(a, b, c, d), such that ax + by + cz + d is the height above the support. No `up` means an optical frame."""
    if len(points) < NEIGHBOURS:
        return None
    if up is None and points[:, 2].max() < 0:
        turned = find_support(points * FROM_OPENGL[:3], tolerance, up, max_tilt)
        return None if turned is None else turned * FROM_OPENGL
    direction = np.zeros(3) if up is None else np.array(up, float)
    sample, tolerance, scaled = _draw(points, tolerance, _FRACTIONS)
    planes = _trial_planes(sample, direction, _RANKS, _OTHERS)
    for rounds_left in (2, 1, 0):
        if len(planes := _upward(planes, direction, max_tilt)) == 0:
            return None
        best, score = _best(planes, scaled)
        if rounds_left:
            planes = _fit(best, scaled, sample)
    return best[0] if score >= FEWEST and _is_open(sample, tolerance, heights_above(sample, best[0])) else None


def find_floor(
    points: np.ndarray, tolerance: np.ndarray, leeway: np.ndarray, support: np.ndarray, level: float | None
) -> np.ndarray | None:
    """`support` itself, unless much lies under it: then it is furniture, and the floor is lower or out of view.

    `leeway` is how far the ground may dip, and `level` is the floor's height under the sensor, if tf tells.
    """
    every = 1 + len(points) // (4 * SAMPLES)
    points, tolerance, leeway = points[::every].copy(), tolerance[::every], leeway[::every]
    for _ in range(STOREYS):
        below = heights_above(points, support) < -3 * tolerance - 2 * leeway - THICKNESS
        if np.count_nonzero(below) < MOST_BELOW * len(below) or (level is not None and support[3] > level - THICKNESS):
            return support
        if is_wide(points, tolerance, support):  # what lies under it is a reflection, or a stairwell
            return support
        points, tolerance, leeway = points[below], tolerance[below], leeway[below]
        if (lower := find_support(points, tolerance, support[:3], 2 * LEVEL)) is None:
            break
        support = lower
    return None


def is_wide(points: np.ndarray, tolerance: np.ndarray, plane: np.ndarray) -> bool:
    """Its points spread further than any table's or bed's would."""
    on = np.sort(points.compress(np.abs(heights_above(points, plane)) < tolerance, axis=0), axis=0)
    if len(on) < 2:
        return False
    tenth, share = divmod(len(on) - 1, 10)  # between the 10th and 90th percentiles; numpy's are slow
    outer, inner = on[-1 - tenth] - on[tenth], on[-2 - tenth] - on[tenth + 1]
    return math.hypot(*(outer + share / 10 * (inner - outer)).tolist()) > FURNITURE


@kernel
def heights_above(points: np.ndarray, plane: np.ndarray) -> np.ndarray:
    heights, normal = np.empty(len(points), np.float64), (plane[0], plane[1], plane[2])
    for i in range(len(points)):
        heights[i] = dot(row(points, i), normal) + plane[3]
    return heights


@kernel
def _draw(points: np.ndarray, tolerance: np.ndarray, fractions: np.ndarray) -> tuple[np.ndarray, ...]:
    """A sample and its tolerances. Also (4, N): each of its points and a one, over its tolerance."""
    sample, tolerances = np.empty((SAMPLES, 3), np.float64), np.empty(SAMPLES, np.float64)
    scaled = np.empty((4, SAMPLES), np.float32)
    for i in range(SAMPLES):
        at = INDEX(fractions[i] * len(points))
        tolerances[i], scaled[3, i] = tolerance[at], 1 / tolerance[at]
        for axis in range(3):
            sample[i, axis], scaled[axis, i] = points[at, axis], points[at, axis] / tolerance[at]
    return sample, tolerances, scaled


@kernel
def _trial_planes(sample: np.ndarray, up: np.ndarray, ranks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each is through a point and its neighbours of those `ranks`, or two `others`: a LiDAR's are all on one ring.

    As many again are level, since three points drawn at random seldom all lie on a narrow road.
    """
    planes, near, guess = np.empty((2 * TRIALS, 4), np.float64), np.empty(NEIGHBOURS, np.int64), 0.1
    distances, scratch = np.empty(SAMPLES, np.float32), np.empty(SAMPLES + 1, np.int64)
    cloud = np.empty((3, SAMPLES), np.float32)
    for i in range(SAMPLES):
        cloud[0, i], cloud[1, i], cloud[2, i] = row(sample, i)
    for i in range(TRIALS):
        second, third = others[i // 2, 0], others[i // 2, 1]
        if i % 2:
            squared_distances(cloud, SAMPLES, i, distances)
            guess = nearest(distances, SAMPLES, NEIGHBOURS, guess, scratch, near)
            second, third = near[ranks[i // 2, 0]], near[ranks[i // 2, 1]]
        (a, b, c), (x, y, z) = difference(sample, second, i), difference(sample, third, i)
        _set_plane(planes, i, unit((b * z - c * y, c * x - a * z, a * y - b * x)), row(sample, i))
        _set_plane(planes, TRIALS + i, (up[0], up[1], up[2]), row(sample, SAMPLES - TRIALS + i))
    return planes


@step
def _set_plane(planes: np.ndarray, p: int, normal: Vector, through: Vector) -> None:
    (planes[p, 0], planes[p, 1], planes[p, 2]), planes[p, 3] = normal, -dot(normal, through)


@kernel
def _upward(planes: np.ndarray, up: np.ndarray, max_tilt: float) -> np.ndarray:
    """Those that could be level, with their normals pointing up. An `up` of zeros means an optical frame."""
    kept, count, direction = np.empty(planes.shape, np.float64), 0, (up[0], up[1], up[2])
    for p in range(len(planes)):
        (x, y, z), offset = row(planes, p), planes[p, 3]
        if dot(direction, direction):
            side = dot((x, y, z), direction)
            # A plane through the origin is the floor of a level frame such as base_link, or else a fan of beams.
            is_level = abs(side) > (math.cos(LEVEL) if abs(offset) < EDGE_ON else math.cos(max_tilt))
        else:
            side = offset  # the camera is above its support
            is_level = (
                side != 0 and abs(x) < math.sin(max_tilt) and -max_tilt < math.atan2(-z * side, -y * side) < MAX_PITCH
            )
        for column in range(4):
            kept[count, column] = planes[p, column] if side > 0 else -planes[p, column]
        count += is_level and x * x + y * y + z * z > 0.5  # points in a line give no normal
    return kept[:count]


@kernel
def _best(planes: np.ndarray, scaled: np.ndarray) -> tuple[np.ndarray, int]:
    """The best few, in order, and the first one's score.

    That is the points on it, less those just off it: a level slice through walls then counts for nothing.
    """
    scores, best = np.empty(len(planes), np.int64), np.empty((min(len(planes), REFITTED), 4), np.float64)
    for p in range(len(planes)):
        score = above = np.int32(0)
        for i in range(scaled.shape[1]):
            height = _height(planes, p, scaled, i)
            score = np.int32(score + 2 * (abs(height) < 1) - ((height > -5) & (height < 3)))
            above = np.int32(above + (height >= 1))
        is_ceiling = planes[p, 3] < -0.3 and above < 0.01 * SAMPLES
        scores[p] = (0 if is_ceiling else score) * len(planes) + len(planes) - 1 - p  # no two are equal
    highest = 0
    for p in range(len(planes)):
        rank = 0
        for other in range(len(planes)):
            rank += scores[other] > scores[p]
        if rank < REFITTED:
            for column in range(4):
                best[rank, column] = planes[p, column]
        if rank == 0:
            highest = scores[p] // len(planes)
    return best, highest


@step
def _height(planes: np.ndarray, p: int, scaled: np.ndarray, i: int) -> np.float32:
    """In tolerances."""
    a, b, c, d = F(planes[p, 0]), F(planes[p, 1]), F(planes[p, 2]), F(planes[p, 3])
    return a * scaled[0, i] + b * scaled[1, i] + c * scaled[2, i] + d * scaled[3, i]


@kernel
def _is_open(sample: np.ndarray, tolerance: np.ndarray, heights: np.ndarray) -> bool:
    """Enough points on the plane have nothing right over or under them. A LiDAR's lowest rings on walls have."""
    count = 0
    for i in range(len(sample)):
        if abs(heights[i]) < tolerance[i] and count < FEWEST:
            is_covered = False
            for j in range(len(sample)):
                offset = difference(sample, i, j)
                is_off = (tolerance[j] <= abs(heights[j])) & (abs(heights[j]) < 10 * tolerance[j])
                is_covered |= is_off & (dot(offset, offset) - (heights[i] - heights[j]) ** 2 <= (3 * tolerance[i]) ** 2)
            count += not is_covered
    return count >= FEWEST


@kernel
def _fit(planes: np.ndarray, scaled: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """A plane through the points that lie on each of the planes; zeros where they are too few."""
    fitted = np.zeros(planes.shape, np.float64)
    for p in range(len(planes)):
        count = x = y = z = xx = yy = zz = xy = xz = yz = 0.0
        for i in range(len(sample)):
            is_on = 1.0 * (abs(_height(planes, p, scaled, i)) < 1)
            a, b, c = is_on * sample[i, 0], is_on * sample[i, 1], is_on * sample[i, 2]
            count, x, y, z = count + is_on, x + a, y + b, z + c
            xx, yy, zz, xy, xz, yz = xx + a * a, yy + b * b, zz + c * c, xy + a * b, xz + a * c, yz + b * c
        if count >= 3:
            a, b, c = x / count, y / count, z / count
            spread = xx - a * x, yy - b * y, zz - c * z, xy - a * y, xz - a * z, yz - b * z
            normal = row(planes, p)
            for _ in range(3):
                normal = least_spread(spread, normal)
            _set_plane(fitted, p, normal, (a, b, c))
    return fitted
