"""Cuts a scan into what a robot would hand the classifier: objects under imperfect masks, and things of no class."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from smartpc.frame import Frame
from smartpc.io.fields import make_cloud
from smartpc.segmentation.segmenter import segment_frame
from smartpc.segmentation.settings import SegmenterSettings
from smartpc.upright import Upright
from smartpc_pretrain.scenes.sensors import STRUCTURE, Scan

MIN_PIXELS = 80
PURE = 0.7  # a cluster is an object if this share of its points are that object's
COMPLETE = 0.45  # and if it has this share of what was seen of the object
SPILLED = 0.18  # the share of masks that take in some of what lies under or against their object

Piece = tuple[np.ndarray, int]  # points, and the instance that they are; STRUCTURE for none


def by_masks(scan: Scan, margin: int, may_spill: bool, rng: Generator) -> Iterator[Piece]:
    """Masks that are `margin` pixels too wide, or too tight if it is negative."""
    valid, pad = np.isfinite(scan.points[..., 0]), abs(margin)
    for instance, window in enumerate(ndimage.find_objects(scan.instances), 1):
        if window is None:
            continue
        window = tuple(slice(max(side.start - pad, 0), side.stop + pad) for side in window)
        mask = scan.instances[window] == instance
        if np.count_nonzero(mask & valid[window]) < MIN_PIXELS:
            continue
        if margin > 0:
            mask = ndimage.maximum_filter(mask, 2 * margin + 1 - rng.integers(2))
        elif margin < 0:
            mask = ndimage.minimum_filter(mask, 1 - margin)
        if may_spill and rng.random() < SPILLED:
            mask = _spilt(scan.points[window], mask & valid[window], rng)
        yield scan.points[window][mask & valid[window]], instance
    if rng.random() < 0.3:
        yield _scrap(scan, valid, rng), STRUCTURE


def by_segmenter(scan: Scan) -> Iterator[Piece]:
    """The product's own segmenter, with its fragments, merged neighbours and pieces of wall."""
    cloud = make_cloud(scan.points.reshape(-1, 3)).reshape(scan.instances.shape)
    instances = scan.instances.ravel()
    seen = np.bincount(instances, np.isfinite(cloud["x"].ravel()))
    if seen.sum() < MIN_PIXELS:
        return
    settings = SegmenterSettings(min_points=MIN_PIXELS, up=(0, 0, 1))
    found = segment_frame(Frame(cloud), settings, Upright().orient("", 0, settings, is_raw=True))
    for points, rows in zip(found.clouds, found.rows, strict=True):
        counts = np.bincount(instances[rows])
        best = int(counts.argmax())
        is_object = counts[best] >= PURE * len(rows) and counts[best] >= COMPLETE * seen[best]
        yield points, best if is_object else STRUCTURE


def _spilt(points: np.ndarray, mask: np.ndarray, rng: Generator) -> np.ndarray:
    if not mask.any():
        return mask
    own, margin = points[mask], rng.uniform(0, 0.08)
    within = ((points > own.min(axis=0) - margin) & (points < own.max(axis=0) + margin)).all(axis=2)
    near = ndimage.maximum_filter(mask, int(rng.integers(3, 6 + max(mask.shape) // 4)))
    extra = within & near & ~mask & (np.sin(points @ rng.normal(0, 5, 3)) > rng.uniform(-1, 0.7))
    return mask | extra if 2 * np.count_nonzero(extra) < len(own) else mask


def _scrap(scan: Scan, valid: np.ndarray, rng: Generator) -> np.ndarray:
    """A ragged piece of wall or floor."""
    v, u = np.indices(valid.shape) - (rng.random(2) * valid.shape)[:, None, None]
    reach, power = rng.uniform(0.05, 0.5, 2) * valid.shape, rng.choice([1, 2, 6])
    inside = np.abs(v / reach[0]) ** power + np.abs(u / reach[1]) ** power < 1
    return scan.points[inside & valid & (scan.instances == STRUCTURE)]
