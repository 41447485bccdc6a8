"""What is measured after training: the source statistics for `stream`, the temperature and the threshold."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor

from smartpc.model import Model
from smartpc.preprocess import MIN_POINTS, Batch, Placement
from smartpc.scoring import Scorer
from smartpc.teaching.taught import REFERENCES
from smartpc_pretrain.augmentation import Augmentation, Augmenter
from smartpc_pretrain.datasets.dataset import Dataset

CHUNK = 128
MIN_VIEWS = 1000  # small data sets are viewed several times over
MAX_VIEWS = 20_000
TEMPERATURES = 0.3, 3.0  # bounds; a few held-out objects, all right, would otherwise ask for zero

Labelled = tuple[Batch, np.ndarray]


def views(model: Model, dataset: Dataset, augmentation: Augmentation | None = None) -> Iterator[Labelled]:
    """The objects as the model will meet them: as they are, or scanned if it trains on scans."""
    dataset = dataset.subset(np.arange(0, len(dataset), math.ceil(len(dataset) / MAX_VIEWS)))
    clouds, labels, unknown = dataset.clouds, dataset.labels, np.full((len(dataset), 3), np.nan)
    sensors = unknown if dataset.sensors is None else dataset.sensors
    floors = unknown[:, 0] if dataset.floors is None else dataset.floors
    if augmentation and augmentation.sensor and dataset.wholes is None:  # simulated scans are as they should be
        plain = replace(augmentation, stretch=1.0, mix=0.0, morph=0.0, thin=0.0, clutter=0.0)
        augmenter, rng = Augmenter(dataset, plain, 0), np.random.default_rng(0)
        order = np.resize(np.arange(len(dataset)), max(len(dataset), MIN_VIEWS))
        draws, labels = [augmenter.draw(index, rng) for index in order.tolist()], labels[order]
        clouds = [draw.points for draw in draws]
        sensors, floors = np.array([draw.sensor for draw in draws]), np.array([draw.floor for draw in draws])
    for start in range(0, len(labels), CHUNK):
        rows = slice(start, start + CHUNK)
        batch = model.preprocessor()(clouds[rows], placement=Placement(sensors[rows], floors[rows]))
        usable = batch.counts >= MIN_POINTS
        yield batch[usable], labels[rows][usable]


def is_right(logits: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """An object counts by its best class. A thing of no class is right where no class beats that output."""
    return np.where(labels < classes, logits[:, :classes].argmax(1), logits.argmax(1)) == labels


@torch.no_grad()
def infer(model: Model, batches: Iterable[Labelled]) -> tuple[Tensor, np.ndarray, np.ndarray]:
    """Features, logits and true labels."""
    network = model.network.eval()
    device = network.class_means.device
    parts, labels = [], []
    for batch, truth in batches:
        patches, sizes = (torch.from_numpy(each).to(device) for each in (batch.patches, batch.sizes))
        parts.append(network.describe(patches, sizes, with_spheres=1)[0])
        labels.append(truth)
    features = torch.cat(parts)
    return features, network.class_head(features).cpu().numpy(), np.concatenate(labels)


def measure_class_statistics(model: Model, dataset: Dataset, augmentation: Augmentation | None = None) -> None:
    """Stores each class's mean feature, the variance within classes, and features to tell taught classes from."""
    features, _, labels = infer(model, views(model, dataset, augmentation))
    chosen = np.random.default_rng(0).permutation(len(labels))[:REFERENCES]
    # A few objects say less about what is not a taught class than the classes' statistics do.
    model.extras = {"references": features.cpu().numpy()[chosen].astype("f2")} if len(chosen) == REFERENCES else {}
    named = labels < len(model.info.classes)
    features, labels = features[torch.from_numpy(named)], labels[named]
    network, rows = model.network, torch.from_numpy(labels).to(features.device)
    network.class_means[:] = features.mean(0)
    for label in np.unique(labels):
        network.class_means[label] = features[rows == label].mean(0)
    network.class_variance[:] = (features - network.class_means[rows]).square().mean(0) + 1e-6


def calibrate(
    model: Model, logits: np.ndarray, labels: np.ndarray, keep_right: float, no_class_share: float = 0.2
) -> None:
    """Sets the temperature at which scores best predict being right, and raises the threshold to `keep_right`.

    Things of no class, where there are any, count for `no_class_share` of the objects.
    """
    named = labels < len(model.info.classes)
    weights = np.where(named, (1 - no_class_share) / named.sum(), no_class_share / max(int((~named).sum()), 1))
    right = logits[:, : len(model.info.classes)].argmax(axis=1) == labels

    def top_scores(temperature: float) -> np.ndarray:
        return Scorer(replace(model.info, temperature=temperature))(logits)[1].max(axis=1)

    def brier(temperature: float) -> float:
        return float(np.square(top_scores(temperature) - right) @ weights)

    temperature = round(float(minimize_scalar(brier, bounds=TEMPERATURES, method="bounded").x), 3)
    threshold = model.info.threshold
    if keep_right < 1 and right.any():
        threshold = max(threshold, round(float(np.quantile(top_scores(temperature)[right], 1 - keep_right)), 3))
    model.info = replace(model.info, temperature=temperature, threshold=threshold)
