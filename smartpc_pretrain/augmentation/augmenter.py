"""Draws augmented clouds from a data set."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smartpc.preprocess import MIN_POINTS, usable_points
from smartpc.preprocess.sampling import sample_evenly
from smartpc.runtime import available_cores
from smartpc.simulation.sensor import keep_beams
from smartpc.simulation.surface import Surface
from smartpc_pretrain.augmentation.clutter import generate_clutter
from smartpc_pretrain.augmentation.damage import surroundings, surviving, without_legs
from smartpc_pretrain.augmentation.geometry import bounds, log_uniform, random_yaw, some_of, squared_distances
from smartpc_pretrain.augmentation.mixing import cut_mix, morph
from smartpc_pretrain.augmentation.scans import roughen, simulate_scan
from smartpc_pretrain.augmentation.settings import Augmentation
from smartpc_pretrain.datasets.dataset import Dataset

MAX_KEPT = 8192  # points of each object
MIN_CLUTTER = 200  # generated objects
SPARSE_BEAM_STEPS = math.radians(0.9), math.radians(2.4)  # around those of 32- and 16-beam sensors
BEAM_WIDTH = math.radians(0.42)  # what one beam of a 64-beam sensor covers
FURNITURE = 0.3  # metres of radius; on a smaller thing, a scrap would pass for a handle or a neck
SCRAPPY = 2.5  # the harshness at which most scans get a scrap of some kind
UNKNOWN_PLACE = np.full(3, np.nan)


class Draw(NamedTuple):
    """In the object's own units. What is unknown is NaN."""

    points: np.ndarray
    partner: int  # the label of what was mixed in
    share: float  # and its share
    sensor: np.ndarray
    floor: float
    whole: np.ndarray | None


@dataclass
class _Object:
    points: np.ndarray  # centred, of radius 1
    center: np.ndarray
    radius: float
    is_surface: bool
    surface: Surface | None = None  # only if it will be scanned

    @classmethod
    def of(cls, cloud: np.ndarray, is_surface: bool) -> "_Object":
        points = usable_points(sample_evenly(cloud, MAX_KEPT).astype(np.promote_types(cloud.dtype, np.float32)))
        low, high = bounds(points)
        center = (low + high) / 2
        radius = math.sqrt(squared_distances(points, center).max()) or 1.0
        return cls(((points - center) / radius).astype(np.float32), center, radius, is_surface)


class Augmenter:
    """Its objects are the data set's, then generated clutter, whose label is one past the last class."""

    def __init__(self, dataset: Dataset, settings: Augmentation, seed: int) -> None:
        self._settings, self._dataset = settings, dataset
        surfaces = range(len(dataset)) if dataset.complete is None else np.flatnonzero(dataset.complete).tolist()
        # Scans are readied as they are drawn, since a simulator makes too many to hold twice.
        self._surfaces = {index: _Object.of(dataset.clouds[index], is_surface=True) for index in surfaces}
        clutter = max(MIN_CLUTTER, len(dataset) // 3) if settings.clutter else 0
        self._add_clutter(clutter, np.random.default_rng(seed))
        self.labels = np.append(dataset.labels, np.full(clutter, len(dataset.classes)))
        if settings.sensor:
            with ThreadPoolExecutor(available_cores()) as pool:
                scannable = pool.map(Surface.from_points, [each.points for each in self._surfaces.values()])
                for each, surface in zip(self._surfaces.values(), scannable, strict=True):
                    each.surface = surface

    def draw(self, index: int, rng: np.random.Generator, may_mix: bool = True) -> Draw:
        settings, chosen = self._settings, self._object(index)
        partner, share = int(rng.integers(len(self._dataset))), 0.0
        factors, sensor = self._stretch(rng), self._known("sensors", index, UNKNOWN_PLACE) - chosen.center
        points = self._view(chosen, partner, factors, sensor, rng)
        if may_mix and (roll := rng.random()) < settings.mix + settings.morph:
            other = self._view(self._object(partner), index, self._stretch(rng), UNKNOWN_PLACE, rng)
            points, share = (cut_mix if roll < settings.mix else morph)(points, other, rng)
        if rng.random() < settings.thin:
            points = some_of(points, max(int(len(points) * rng.uniform(0.25, 1)), 2 * MIN_POINTS), rng)
        turn = random_yaw(rng) if settings.turn else np.eye(3, dtype=np.float32)
        floor, whole = self._known("floors", index, math.nan), self._known("wholes", index, None)
        return Draw(
            points @ (turn * np.float32(chosen.radius)),
            self.labels[partner],
            share,
            sensor * factors @ turn,
            (floor - chosen.center[2]) * factors[2],
            None if whole is None else (whole - chosen.center) * factors @ turn,
        )

    def _object(self, index: int) -> _Object:
        return self._surfaces.get(index) or _Object.of(self._dataset.clouds[index], is_surface=False)

    def _known(self, field: str, index: int, otherwise: Any) -> Any:
        column = getattr(self._dataset, field)
        return otherwise if column is None or index >= len(column) else column[index]

    def _stretch(self, rng: np.random.Generator) -> np.ndarray:
        factors = self._settings.stretch ** rng.uniform(-1, 1, 3)
        if self._settings.mirror and rng.random() < 0.5:
            factors[0] *= -1
        return factors

    def _view(
        self, chosen: _Object, neighbor: int, factors: np.ndarray, sensor: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        settings = self._settings
        sensed = rng.random() < settings.sensor
        if sensed and chosen.surface is not None:
            return simulate_scan(chosen.surface.stretched(factors), self._object(neighbor).points, rng)

        points = chosen.points
        if not np.isnan(sensor[0]) and rng.random() < settings.drop_beams:
            step = log_uniform(rng, *SPARSE_BEAM_STEPS)
            sparse = keep_beams(points * chosen.radius - sensor, step, BEAM_WIDTH, rng.random())
            if len(sparse) >= MIN_POINTS:
                points = ((sparse + sensor) / chosen.radius).astype(np.float32)
        if settings.scraps and chosen.radius > FURNITURE and rng.random() < settings.scraps:
            bits = surroundings(points, self._object(neighbor).points, len(points) // 2, SCRAPPY, rng)
            points = np.concatenate([points, *bits], dtype=np.float32)
        if sensed:
            harshness = rng.random()
            keep = surviving(points, harshness, rng)
            if rng.random() < settings.lose_legs:
                keep &= without_legs(points, rng)
            points = roughen(points[keep] if keep.sum() >= MIN_POINTS else points, harshness, rng)
        return points @ np.diag(factors).astype(np.float32)

    def _add_clutter(self, count: int, rng: np.random.Generator) -> None:
        real = [self._object(index) for index in range(len(self._dataset) if count else 0)]
        shapes = [each.points for each in real]
        for index in range(len(real), len(real) + count):
            self._surfaces[index] = _Object.of(generate_clutter(shapes, rng), is_surface=True)
            self._surfaces[index].radius = real[rng.integers(len(real))].radius  # so that size doesn't give it away
