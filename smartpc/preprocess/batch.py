"""Prepares the objects of a frame: sampled, upright, cleaned, normalised and grouped into patches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np

from smartpc.jit import kernel, step
from smartpc.preprocess.cleaning import drop_repeats, drop_strays, drop_unusable
from smartpc.preprocess.patches import find_patches
from smartpc.preprocess.placement import Placement, measure
from smartpc.preprocess.pose import fit_box, normalize, to_local, upright_rotation
from smartpc.preprocess.sampling import sample_evenly, sample_farthest, usable_points
from smartpc.preprocess.squaring import square_up
from smartpc.preprocess.thinning import CANDIDATES, stacked, thin_evenly

if TYPE_CHECKING:
    from smartpc.runtime import Runtime

MIN_POINTS = 10  # distinct ones; fewer say nothing about a shape
MIN_RADIUS = 0.002  # of the object's radius
OBJECTS_PER_THREAD = 2  # fewer aren't worth waking a thread for


@dataclass(frozen=True)
class Preprocessing:
    """What a model expects of its input. The defaults are the paper's."""

    points: int = 1024
    farthest_sampling: bool = True  # otherwise evenly over the rows, which costs the same for any cloud
    center_on_box: bool = False  # otherwise on the mean, which moves with the density
    align_heading: bool = False  # turn the long side of the object's box onto x
    even_density: bool = False  # thin on a grid in place of either sampling, and when denoising shed far background
    stray_reach: float = 2.5  # when denoising, a point with hardly any others within this many spacings is dropped
    square_up: bool = False  # when denoising, undo a small tilt or turn that clearly swells the object's box


@dataclass
class Batch:
    """One row per object. Rows with `counts` under MIN_POINTS hold nothing else."""

    counts: np.ndarray  # (B,) distinct points kept
    points: np.ndarray  # (B, points, 3) in the network's frame (y up, unit sphere); repeats after `counts`
    patches: np.ndarray  # (B, patches, patch_points, 3) in the same frame, each patch's centre first
    sizes: np.ndarray  # (B, 3) logarithms of the box's length, width and height; or the measures of placement.py
    to_input: np.ndarray  # (B, 5, 4): [x, y, z, radius, 1] @ to_input is that sphere in the input's coordinates
    boxes: np.ndarray  # (B, 5, 3) in the input's coordinates: centre, size, then a rotation matrix

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: slice | np.ndarray) -> Batch:
        return Batch(*(getattr(self, field.name)[rows] for field in fields(self)))

    def from_input(self, points: np.ndarray) -> np.ndarray:
        """Moves (B, N, 3) points into the network's frame."""
        axes, scale = self.to_input[:, :3, :3], self.to_input[:, 3:4, 3:]
        return ((points - self.to_input[:, 4:, :3]) @ axes.transpose(0, 2, 1) / scale**2).astype(np.float32)

    def points_in_input(self) -> list[np.ndarray]:
        placed = np.empty(self.points.shape)
        _move(self.points, self.to_input, placed)
        return [own[:count] for own, count in zip(placed, self.counts.tolist(), strict=True)]

    def spheres_in_input(self, spheres: np.ndarray) -> np.ndarray:
        """Moves (B, M, 4) spheres out of the network's frame."""
        placed = np.empty(spheres.shape)
        _move(np.ascontiguousarray(spheres, np.float32), self.to_input, placed)
        return placed


@dataclass(frozen=True)
class Preprocessor:
    settings: Preprocessing
    patches: int
    patch_points: int
    denoise: bool = True
    placement_input: bool = False

    def __call__(
        self,
        clouds: Sequence[np.ndarray],
        upright: np.ndarray | None = None,
        runtime: Runtime | None = None,
        placement: Placement | None = None,
    ) -> Batch:
        """`upright` turns the clouds' frame to z up. With a `runtime`, its threads share the work."""
        count = len(clouds)
        raw, counts = np.empty((count, self.settings.points, 3)), np.empty(count, np.int64)
        points = np.empty(raw.shape, np.float32)
        patches = np.empty((count, self.patches, self.patch_points, 3), np.float32)
        sizes, to_input, boxes = np.zeros((count, 3), np.float32), np.zeros((count, 5, 4)), np.zeros((count, 5, 3))
        rotation = upright_rotation(None) if upright is None else upright
        own = self.settings
        cleaning = (float(own.stray_reach), own.square_up) if self.denoise else (0.0, False)
        options = rotation, *cleaning, own.center_on_box, own.align_heading
        joined, edges = stacked(clouds if own.even_density else ())

        def prepare(rows: slice) -> None:
            if own.even_density:
                thin_evenly(joined, edges[rows.start :], bool(self.denoise), raw[rows], counts[rows])
            else:
                counts[rows] = [self._sample(clouds[i], raw[i]) for i in range(count)[rows]]
            clean_and_normalize(
                raw[rows], *options, counts[rows], points[rows], sizes[rows], to_input[rows], boxes[rows]
            )
            members = np.empty(patches.shape[1:3], np.int64)
            find_patches(points[rows], counts[rows], MIN_POINTS, 0, members, patches[rows])

        if runtime is None:
            prepare(slice(0, count))
        else:
            runtime.share(prepare, count, OBJECTS_PER_THREAD, [_cost(len(cloud)) for cloud in clouds])
        if self.placement_input:
            sizes = measure(sizes, boxes, to_input, placement or Placement())
        return Batch(counts, points, patches, sizes, to_input, boxes)

    def _sample(self, cloud: np.ndarray, out: np.ndarray) -> int:
        sample = sample_farthest if self.settings.farthest_sampling else sample_evenly
        kept = cloud if len(cloud) <= len(out) else sample(usable_points(cloud), len(out))
        out[: len(kept)] = kept
        return len(kept)


def _cost(points: int) -> int:
    """Roughly, in tenths of a microsecond. A segmenter sends its largest objects first."""
    return 200 + min(points, 1000) + min(points, CANDIDATES) // 3 + points // 40


@kernel
def clean_and_normalize(
    raw: np.ndarray,
    upright: np.ndarray,
    stray_reach: float,
    is_squared: bool,
    center_on_box: bool,
    align_heading: bool,
    counts: np.ndarray,
    points: np.ndarray,
    sizes: np.ndarray,
    to_input: np.ndarray,
    boxes: np.ndarray,
) -> None:
    cloud = np.empty((3, raw.shape[1]), np.float32)
    origin, box = np.empty(3, np.float64), np.empty(8, np.float64)
    for b in range(len(raw)):
        counts[b] = drop_unusable(raw[b], counts[b])
        if counts[b] < MIN_POINTS:
            continue
        unit = to_local(raw[b], counts[b], upright, cloud, origin)
        n = drop_repeats(cloud, counts[b])
        if stray_reach and n >= 3 * MIN_POINTS:
            n = drop_strays(cloud, n, stray_reach)
        counts[b] = n
        if n < MIN_POINTS:
            continue

        fit_box(cloud, n, np.bool_(True), box)
        _place(box, upright, origin, unit, boxes[b, 0], boxes[b, 2:])
        for axis in range(3):
            boxes[b, 1, axis] = box[3 + axis] * unit
            sizes[b, axis] = np.log(boxes[b, 1, axis] + 0.05)  # the offset keeps a flat scan's width finite

        frame = upright.copy()
        if is_squared:
            square_up(cloud, n, frame)
        if is_squared or not align_heading:
            fit_box(cloud, n, align_heading, box)
        if not center_on_box:
            for axis in range(3):
                box[axis] = 0
                for i in range(n):
                    box[axis] += cloud[axis, i] / n
        scale = normalize(cloud, n, box) * unit
        _record_inverse(box, frame, origin, unit, scale, to_input[b])

        for axis in range(3):
            for i in range(points.shape[1]):
                points[b, i, axis] = cloud[axis, i] if i < n else points[b, i - n, axis]


@kernel
def _move(rows: np.ndarray, to_input: np.ndarray, out: np.ndarray) -> None:
    """Points, or spheres if the rows have a radius."""
    for b in range(len(rows)):
        for axis in range(3):
            x, y, z, shift = to_input[b, 0, axis], to_input[b, 1, axis], to_input[b, 2, axis], to_input[b, 4, axis]
            for i in range(rows.shape[1]):
                out[b, i, axis] = rows[b, i, 0] * x + rows[b, i, 1] * y + rows[b, i, 2] * z + shift
        for i in range(rows.shape[1] if rows.shape[2] > 3 else 0):  # the paper's radii are unconstrained in sign
            out[b, i, 3] = max(abs(rows[b, i, 3]), MIN_RADIUS) * to_input[b, 3, 3]


@step
def _place(
    box: np.ndarray, upright: np.ndarray, origin: np.ndarray, unit: float, center: np.ndarray, rotation: np.ndarray
) -> None:
    """The box's centre and axes in the input's coordinates."""
    for axis in range(3):
        x, y, z = upright[0, axis], upright[1, axis], upright[2, axis]
        center[axis] = origin[axis] + unit * (box[0] * x + box[1] * y + box[2] * z)
        rotation[axis, 0], rotation[axis, 1], rotation[axis, 2] = box[6] * x + box[7] * y, box[6] * y - box[7] * x, z


@step
def _record_inverse(
    box: np.ndarray, upright: np.ndarray, origin: np.ndarray, unit: float, scale: float, to_input: np.ndarray
) -> None:
    rotation = np.empty((3, 3), np.float64)
    _place(box, upright, origin, unit, to_input[4], rotation)
    for axis in range(3):
        to_input[0, axis] = -scale * rotation[axis, 0]
        to_input[1, axis] = scale * rotation[axis, 2]
        to_input[2, axis] = scale * rotation[axis, 1]
        to_input[3, axis] = to_input[axis, 3] = 0
    to_input[3, 3], to_input[4, 3] = scale, 0
