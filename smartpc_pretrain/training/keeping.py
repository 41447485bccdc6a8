"""Fine-tuning that keeps a model's classes. Only the head learns, so the features stay as they are."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from smartpc.errors import InputError
from smartpc.io.folders import plain_name
from smartpc.model import Model
from smartpc.teaching.taught import references_of
from smartpc.weights import load_model
from smartpc_pretrain.augmentation import Augmentation
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.training.calibration import infer, views
from smartpc_pretrain.training.fit import prepared, report_accuracy
from smartpc_pretrain.training.recipe import Recipe
from smartpc_pretrain.training.samples import TrainingBatches
from smartpc_pretrain.training.start import initial_model, output_rows

STEPS, NEW, OLD = 1200, 32, 224  # the last two are features in a batch
BLEND = 0.4  # the most of another reference that is mixed into one, so that the few stand for many


def fit_keeping_classes(recipe: Recipe, dataset: Dataset) -> Model:
    """The head learns the data's classes, and goes on answering for its reference features as it did."""
    source = load_model(recipe.start_from) if recipe.start_from else None
    if source is None or not source.network.class_variance.any():
        raise InputError("--keep-classes needs a recipe whose start_from is a model that smartpc-pretrain trained")
    train, validation = _beside(source.info.classes, prepared(recipe, dataset)).split(recipe.validation)
    # The backbone will be given all that it was trained with, so the head must meet that too.
    known = Augmentation()
    augmentation = replace(recipe.augmentation, unplaced=known.unplaced, unsized=known.unsized, clutter=0.0)
    recipe = replace(recipe, network={}, preprocessing={}, augmentation=augmentation)
    model = initial_model(recipe, train.classes)
    features, labels = _describe(model, train, recipe)
    _fit_head(model, source, features, labels, recipe)

    means = [features[labels == label].mean(0) for label in range(len(source.info.classes), len(train.classes))]
    model.network.class_means[:] = torch.vstack([source.network.class_means, *means]).nan_to_num()
    training = {"keeps": recipe.start_from, "objects": len(train), "held_out": len(validation)}
    if len(validation):
        _, logits, truth = infer(model, views(model, validation, augmentation))
        training |= report_accuracy(logits, truth, validation)
    model.info = replace(source.info, classes=train.classes, training=training)
    model.extras = {name: array for name, array in source.extras.items() if not name.startswith("adapted.")}
    return model


def _beside(classes: tuple[str, ...], dataset: Dataset) -> Dataset:
    spellings = {plain_name(name): name for name in (*dataset.classes, *classes)}
    own = [spellings[plain_name(name)] for name in dataset.classes]
    joined = tuple(dict.fromkeys([*classes, *own]))
    return replace(dataset, classes=joined, labels=np.array([*map(joined.index, own), len(joined)])[dataset.labels])


@torch.no_grad()
def _describe(model: Model, train: Dataset, recipe: Recipe) -> tuple[Tensor, Tensor]:
    batches, network = TrainingBatches(train, model, recipe), model.network.eval()
    samples = (batches[number] for number in range(max(recipe.min_steps, len(train) // recipe.batch_size)))
    parts = [(network.describe(each.patches, each.sizes, 1)[0], each.targets.argmax(1)) for each in samples]
    return torch.cat([features for features, _ in parts]), torch.cat([labels for _, labels in parts])


def _fit_head(model: Model, source: Model, features: Tensor, labels: Tensor, recipe: Recipe) -> None:
    head, teacher = model.network.class_head.eval(), source.network.class_head.requires_grad_(False)
    references, rows = torch.from_numpy(references_of(source)), output_rows(model)
    kept = [rows[name] for name in output_rows(source)]
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, recipe.learning_rate, total_steps=STEPS)
    for _ in range(STEPS):
        one, other = references[torch.randint(len(references), (2, OLD))]
        old = one.lerp(other, BLEND * torch.rand(OLD, 1))
        answers, new = torch.zeros(OLD, len(rows)), torch.randint(len(features), (NEW,))
        answers[:, kept] = teacher(old).softmax(1)
        loss = NEW * cross_entropy(head(features[new]), labels[new]) + OLD * cross_entropy(head(old), answers)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
