"""Training batches. Each depends only on the seed and its number, so a resumed run sees the same ones."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smartpc.model import Model
from smartpc.preprocess import MIN_POINTS, Placement
from smartpc_pretrain.augmentation import Augmenter
from smartpc_pretrain.augmentation.augmenter import Draw
from smartpc_pretrain.augmentation.geometry import some_of
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.training.recipe import Recipe

SKELETON_POINTS, WHOLE_POINTS = 512, 640  # of each object, for the skeletal loss and for the completion loss
FLOOR_ERROR = 0.04  # metres
RAISED_BASE = 0.15  # the share of robots whose base frame, which stands for the floor, is well above it
UNNAMED_SENSOR = 0.04  # the share of clouds whose sensor tf doesn't name, so that the robot's base stands for it


class Samples(NamedTuple):
    patches: Tensor
    sizes: Tensor
    targets: Tensor  # (B, outputs) probabilities
    points: Tensor  # for the spheres to fit, of the first objects only
    models: Tensor  # as in Dataset


class TrainingBatches(torch.utils.data.Dataset):
    def __init__(self, dataset: Dataset, model: Model, recipe: Recipe) -> None:
        self._recipe, self._config = recipe, model.network.config
        self._augmenter = Augmenter(dataset, recipe.augmentation, recipe.seed)
        self._preprocess = model.preprocessor(recipe.denoise)
        self._outputs = len(dataset.classes) + self._config.clutter_output
        self._models = np.full(len(self._augmenter.labels), -1)
        if dataset.models is not None:
            self._models[: len(dataset)] = dataset.models
        self._chances = np.cumsum(_chances(self._augmenter.labels, dataset.classes, recipe))

    def __getitem__(self, number: int) -> Samples:
        recipe, count, sampling = self._recipe, self._recipe.batch_size, self._preprocess.settings
        rng = np.random.default_rng([recipe.seed, number])
        unmixed = max(1, round(recipe.skeleton_share * count))
        draws, targets = [], np.zeros((count, self._outputs), np.float32)
        chosen = np.searchsorted(self._chances, rng.random(count) * self._chances[-1])
        for row, index in enumerate(chosen.tolist()):
            draws.append(draw := self._augmenter.draw(index, rng, may_mix=row >= unmixed))
            targets[row, self._augmenter.labels[index]] = 1 - draw.share
            targets[row, draw.partner] += draw.share

        clouds = [
            draw.points if sampling.even_density else some_of(draw.points, sampling.points, rng) for draw in draws
        ]
        batch = self._preprocess(clouds, placement=_as_a_robot_knows_it(draws, rng))
        rows = np.resize(np.flatnonzero(batch.counts >= MIN_POINTS), count)  # others stand in for a scan cut to nothing
        patches, sizes = batch.patches[rows], batch.sizes[rows]
        if self._config.placement_input:
            for columns, chance in recipe.augmentation.withheld():
                sizes[rng.random(count) < chance, columns] = 0
        if recipe.completion:
            wholes = [clouds[row] if draws[row].whole is None else draws[row].whole for row in rows[:unmixed]]
            points = batch[rows[:unmixed]].from_input(
                np.stack([np.resize(some_of(each, WHOLE_POINTS, rng), (WHOLE_POINTS, 3)) for each in wholes])
            )
        else:  # the paper fits the spheres to its patches, which at 64 x 32 cover the cloud; small patches don't
            points = batch.points[rows[:unmixed], :SKELETON_POINTS] if self._config.relative else patches[:unmixed]

        settings = recipe.augmentation
        zoom = (settings.zoom ** rng.uniform(-1, 1, (count, 1, 1))).astype(np.float32)
        shift = rng.uniform(-settings.shift, settings.shift, (count, 1, 3)).astype(np.float32)
        patches = patches * zoom[:, None] + shift[:, None]
        points = points.reshape(unmixed, -1, 3) * zoom[:unmixed] + shift[:unmixed]
        return Samples(*map(torch.from_numpy, (patches, sizes, targets[rows], points, self._models[chosen[rows]])))


def _as_a_robot_knows_it(draws: list[Draw], rng: np.random.Generator) -> Placement:
    raised = (rng.random(len(draws)) < RAISED_BASE) * rng.exponential(0.2, len(draws))
    floors = np.array([draw.floor for draw in draws]) + rng.normal(raised, FLOOR_ERROR)
    sensors = np.array([draw.sensor for draw in draws])
    sensors[:, 2] = np.where((rng.random(len(draws)) < UNNAMED_SENSOR) & ~np.isnan(floors), floors, sensors[:, 2])
    return Placement(sensors, floors)


def _chances(labels: np.ndarray, classes: tuple[str, ...], recipe: Recipe) -> np.ndarray:
    by_class = np.array([recipe.class_weights.get(name, 1) for name in classes] + [1], float)
    weights = by_class[labels] / np.bincount(labels)[labels] ** recipe.balance
    is_clutter = labels == len(classes)
    share = recipe.augmentation.clutter or recipe.no_class_share * is_clutter.any()
    return np.where(is_clutter, share / max(is_clutter.sum(), 1), (1 - share) * weights / weights[~is_clutter].sum())
