"""What the segmenter meets as it joins a labelled scan's patches, with the right answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from smartpc.segmentation.features import describe_pairs, describe_regions
from smartpc.segmentation.joining import ROUNDS, likeliest_groups
from smartpc.segmentation.networks import Network
from smartpc.segmentation.regions import CELLS, HEIGHT, HIGH, LOW, Regions, combine
from smartpc.segmentation.scene import read_scene
from smartpc.segmentation.settings import SegmenterSettings
from smartpc_pretrain.scenes.cutting import COMPLETE, PURE
from smartpc_pretrain.segmenter.scans import LabelledScan

UP = np.array([0.0, 0.0, 1.0])
KEPT_FROM = 60  # cells; a smaller region's example is kept by chance
NEAR = 0.4  # metres; in a street, what is no road user has no instances, and this near it counts as one thing
FLAT, LONG = 0.35, 16.0  # metres; in a street, lower things are ground and longer ones are walls and hedges


class Examples(NamedTuple):
    features: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Lesson:
    patches: Regions
    counts: np.ndarray  # each patch's points of each instance
    sample: np.ndarray
    is_street: bool

    @classmethod
    def of(cls, scan: LabelledScan, settings: SegmenterSettings) -> "Lesson":
        scene = read_scene(scan.points, settings, UP, scan.floor)
        kept, kinds = (scene.patch_of >= 0) & (scan.instances >= 0), int(scan.instances.max(initial=0)) + 1
        pairs = scene.patch_of[kept] * kinds + scan.instances[kept]
        counts = np.bincount(pairs, minlength=len(scene.patches) * kinds).reshape(-1, kinds).astype(float)
        present = np.union1d(0, np.flatnonzero(counts.any(axis=0)))
        return cls(scene.patches, counts.take(present, axis=1), scene.sample, scan.is_street)

    def play(
        self, judge: Network | None, settings: SegmenterSettings, rng: Generator
    ) -> Iterator[tuple[str, Examples]]:
        """Examples for each job. The `judge` makes the joins, so that it learns from its own mistakes."""
        regions, counts = self.patches, self.counts
        for least in (*ROUNDS, 0.3):
            pairs, features = describe_pairs(regions, settings)
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            large, small = pairs.T
            same_object = (shares[large, 1:] * shares[small, 1:]).sum(axis=1)
            no_object = shares[large, 0] * shares[small, 0]
            targets = same_object + no_object * self._is_one_surface(regions, pairs)
            worth = regions.table[small, CELLS] * shares[large].any(axis=1) * shares[small].any(axis=1)
            yield "joining", _some(features, targets, worth * (1 - 0.9 * no_object) * (1 + 9 * self.is_street), rng)
            chances = judge(features) if judge else targets * rng.random(len(targets)) ** 0.3
            if least < 0.5 and judge:
                yield from self._verdicts(regions, counts, describe_regions(regions, self.sample, pairs, chances), rng)
            regions, numbers = regions.joined(likeliest_groups(len(regions), pairs, chances, least))
            counts = combine(counts, numbers, len(regions), counts.shape[1])

    def _verdicts(
        self, regions: Regions, counts: np.ndarray, features: np.ndarray, rng: Generator
    ) -> Iterator[tuple[str, Examples]]:
        sizes, table = np.maximum(counts.sum(axis=1, keepdims=True), 1), regions.table
        is_whole = ((counts >= PURE * sizes) & (counts >= COMPLETE * counts.sum(axis=0).clip(1)))[:, 1:].any(axis=1)
        no_object, length, top = counts[:, 0] / sizes[:, 0], features[:, 0], table[:, HIGH + HEIGHT]
        worth = np.minimum(table[:, CELLS] * (10 if self.is_street else 3), 4 * KEPT_FROM)
        if self.is_street:
            is_whole |= may_be_a_pole_or_tree(length, -table[:, LOW + HEIGHT], top)
            no_object *= (length > LONG) | (top < FLAT)
        yield "structure", _some(features, no_object, worth, rng)
        yield "wholeness", _some(features, is_whole, worth, rng)

    def _is_one_surface(self, regions: Regions, pairs: np.ndarray) -> np.ndarray:
        """Each wall stays a region of its own, since the outline of two would take in the room."""
        large, small = regions.table[pairs.T]
        if self.is_street:
            high, low = slice(HIGH, HIGH + HEIGHT + 1), slice(LOW, LOW + HEIGHT + 1)
            return np.minimum(large[:, high] + small[:, low], large[:, low] + small[:, high]).min(axis=1) > -NEAR
        ours, theirs = large[:, :CELLS], small[:, :CELLS]
        alike = (ours * theirs).sum(axis=1) > 0.6 * np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
        return alike | (small[:, CELLS] < KEPT_FROM)


def may_be_a_pole_or_tree(length: np.ndarray, bottom: np.ndarray, top: np.ndarray) -> np.ndarray:
    """Sweeps label road users only, but `street` names these too. Heights are over the ground."""
    return (top > 2.8) & (bottom < 1.2) & (length < 5)


def _some(features: np.ndarray, targets: np.ndarray, cells: np.ndarray, rng: Generator) -> Examples:
    """A mistake on a large region costs more."""
    worth = (cells / KEPT_FROM) ** 0.7 / 2
    kept = rng.random(len(worth)) < worth
    return Examples(features[kept], targets[kept].astype(np.float32), worth[kept].clip(1, 4).astype(np.float32))
