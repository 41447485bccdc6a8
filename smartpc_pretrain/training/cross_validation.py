"""Trains without one part of the street data, and tests on that part: a fold of Sydney's, or a whole source."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from smartpc import Classifier
from smartpc.errors import InputError
from smartpc.model import Model
from smartpc.simulation.sensor import keep_beams
from smartpc_pretrain.augmentation.augmenter import BEAM_WIDTH
from smartpc_pretrain.datasets import streets, sydney
from smartpc_pretrain.datasets.dataset import Dataset, joined
from smartpc_pretrain.evaluation.metrics import weighted_f1
from smartpc_pretrain.evaluation.review import published_labels
from smartpc_pretrain.training.fit import fit
from smartpc_pretrain.training.recipe import Recipe

SIXTEEN_BEAM_STEP = math.radians(2)
ROAD_USERS = {
    "vehicle": ("4wd", "bus", "car", "truck", "ute", "van"),
    "pedestrian": ("pedestrian",),
    "two-wheeler": ("bicycle", "cyclist", "motorcycle"),
}


def score_fold(recipe: Recipe, data: Path, fold: int, device: torch.device, workers: int) -> tuple[float, float]:
    """Weighted F1 at 64 beams and at 16, unadapted. An object left with too few points counts as wrong."""
    if not sydney.recognises(data):
        raise InputError(f"{data} is not Sydney Urban Objects: it needs folds/ and objects/")
    train, test = sydney.load_folds(data, [f for f in sydney.FOLDS if f != fold]), sydney.load_folds(data, [fold])
    classifier = Classifier(_trained(recipe, train, device, workers), "none", str(device))

    def score(clouds: list[np.ndarray]) -> float:
        answers = [-1 if each.problem else each.probabilities.argmax() for each in classifier(clouds)]
        return weighted_f1(test.labels, np.array(answers))

    return score(list(test.clouds)), score([keep_beams(cloud, SIXTEEN_BEAM_STEP, BEAM_WIDTH) for cloud in test.clouds])


def score_sources(
    recipe: Recipe, data: Path, device: torch.device, workers: int
) -> Iterator[tuple[str, list[tuple[float, int]]]]:
    """For each source, the F1 and the number of each kind of ROAD_USERS. Naming its clutter so counts against them."""
    sources = streets.load_sources(data)
    for name, test in sources.items():
        others = joined([source for other, source in sources.items() if other != name])
        train = streets.with_simulated(others, data, recipe.shards, recipe.validation, recipe.seed)
        model = _trained(recipe, train, device, workers)
        truths, answers = published_labels(model, test)
        kinds = [(np.isin(truths, names), np.isin(answers, names)) for names in ROAD_USERS.values()]
        yield name, [(2 * (are & said).sum() / (are.sum() + said.sum() or 1), int(are.sum())) for are, said in kinds]


def _trained(recipe: Recipe, train: Dataset, device: torch.device, workers: int) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        return fit(recipe, train, Path(folder), device, workers)
