"""A whole run: split, train, measure, calibrate."""

import math
import sys
import time
import zlib
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import distributed
from tqdm import tqdm

from smartpc.errors import InputError
from smartpc.model import Model
from smartpc.outputs import Output
from smartpc.prediction import UNKNOWN
from smartpc.preprocess import MIN_POINTS, usable_points
from smartpc.terminal import printable
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.datasets.scanned_meshes import with_meshes_scanned
from smartpc_pretrain.forking import forked_loader
from smartpc_pretrain.training.calibration import (
    CHUNK,
    Labelled,
    calibrate,
    infer,
    is_right,
    measure_class_statistics,
    views,
)
from smartpc_pretrain.training.checkpoint import Checkpoint, metrics_log, save_metrics
from smartpc_pretrain.training.objective import METRICS, Objective
from smartpc_pretrain.training.prototypes import store_prototypes
from smartpc_pretrain.training.recipe import Recipe
from smartpc_pretrain.training.samples import TrainingBatches
from smartpc_pretrain.training.start import ignore_untaught_inputs, initial_model
from smartpc_pretrain.training.trainer import Trainer

CHECKPOINT = "checkpoint.pt"
LOGGED = 2500  # held-out objects that the log's accuracy is of, at most
REPORTS = 20  # in a run, at least; each is a line in the log and a checkpoint
REPORT_SECONDS = 120  # between them, at most


def fit(recipe: Recipe, dataset: Dataset, folder: Path, device: torch.device, workers: int = 0) -> Model:
    """`folder` gets the metrics log and the checkpoint; if it already has one, the run resumes.

    Under torchrun, only the first process's model is measured and calibrated.
    """
    checkpoint, settings = Checkpoint(folder / CHECKPOINT), asdict(recipe)
    recipe = checkpoint.as_begun(recipe)
    dataset = prepared(recipe, dataset)
    if len(np.unique(dataset.labels)) < 2:
        raise InputError("training needs examples of at least two classes")
    train, validation = dataset.split(recipe.validation)
    if (train.labels == len(train.classes)).any():
        recipe = replace(recipe, network=recipe.network | {"clutter_output": True})
    model = initial_model(recipe, dataset.classes)
    ignore_untaught_inputs(model, train, recipe)
    held_out = list(views(model, validation, recipe.augmentation)) if len(validation) else []
    one_view_each = held_out[: math.ceil(min(len(validation), LOGGED) / CHUNK)]  # enough for the log
    _Run(recipe, train, model, one_view_each, device).train(checkpoint, settings, metrics_log(folder), workers)
    if process_rank():
        return model

    training = {"recipe": asdict(recipe), "objects": len(train), "held_out": len(validation)}
    model.info = replace(model.info, temperature=recipe.temperature, threshold=recipe.threshold, training=training)
    measure_class_statistics(model, train, recipe.augmentation)
    store_prototypes(model, train, recipe.prototypes)
    if held_out:
        _, logits, labels = infer(model, held_out)
        calibrate(model, logits, labels, recipe.keep_right, recipe.no_class_share)
        training |= report_accuracy(logits, labels, validation)
    model.network.cpu()
    return model


def prepared(recipe: Recipe, dataset: Dataset) -> Dataset:
    return with_meshes_scanned(_usable(dataset), recipe.shards if recipe.augmentation.sensor else 0, recipe.seed)


def report_accuracy(logits: np.ndarray, labels: np.ndarray, validation: Dataset) -> dict[str, Any]:
    right = is_right(logits, labels, len(validation.classes))
    by_class = {
        (*validation.classes, UNKNOWN)[label]: {
            "objects": int((validation.labels == label).sum()),
            "accuracy": round(float(right[labels == label].mean()), 3),
        }
        for label in np.unique(labels)
    }
    return {"validation_accuracy": round(float(right.mean()), 4), "validation_by_class": by_class}


def _usable(dataset: Dataset) -> Dataset:
    usable = np.flatnonzero([len(usable_points(cloud.astype(float))) >= MIN_POINTS for cloud in dataset.clouds])
    if len(usable) < len(dataset):
        tqdm.write(f"Left out {len(dataset) - len(usable)} clouds of fewer than {MIN_POINTS} points")
    dataset = dataset.subset(usable)
    present = np.isin(np.arange(len(dataset.classes) + 1), [*dataset.labels.tolist(), len(dataset.classes)])
    for name in compress(dataset.classes, ~present):
        tqdm.write(f"Left the class {printable(name)} out of the model: it has no usable cloud", sys.stderr)
    return replace(
        dataset, labels=(np.cumsum(present) - 1)[dataset.labels], classes=tuple(compress(dataset.classes, present))
    )


def process_rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


class _Run:
    def __init__(
        self, recipe: Recipe, train: Dataset, model: Model, held_out: list[Labelled], device: torch.device
    ) -> None:
        self._recipe, self._model, self._held_out, self._device = recipe, model, held_out, device
        self._processes = distributed.get_world_size() if distributed.is_initialized() else 1
        objects = len(train) if train.groups is None else len(np.unique(train.groups))  # each may have many views
        self._steps_per_epoch = objects / (recipe.batch_size * self._processes)
        self._steps = max(math.ceil(recipe.epochs * self._steps_per_epoch), recipe.min_steps)
        fingerprint = zlib.crc32(b"".join(cloud[:1].tobytes() for cloud in train.clouds) + train.labels.tobytes())
        self._identity = {"data": (train.classes, fingerprint), "processes": self._processes}

        self._trainer = Trainer(Objective(model.network, recipe), recipe, device)
        self._history: list[dict[str, Any]] = []
        self._batches = TrainingBatches(train, model, recipe)

    def train(self, checkpoint: Checkpoint, settings: dict[str, Any], log: Output, workers: int) -> None:
        if state := checkpoint.state(settings | self._identity):
            self._trainer.restore(state["trainer"])
            self._history = state["history"]
        done = self._history[-1]["step"] if self._history else 0
        numbers = range(done * self._processes + process_rank(), self._steps * self._processes, self._processes)
        self._batches[0]  # compiles the kernels once, before the workers fork
        loader = forked_loader(self._batches, workers, sampler=numbers, pin_memory=self._on_gpu)
        progress = tqdm(loader, "training", self._steps, initial=done, unit="step", disable=process_rank() > 0 or None)
        metrics, reported = [], time.monotonic()
        for step, samples in enumerate(progress, done + 1):
            if not self._on_gpu:  # dropout then repeats exactly on resuming
                torch.default_generator.manual_seed(hash((self._recipe.seed, step, process_rank())))
            metrics.append(self._trainer.step(samples, self._learning_rate(step)))
            due = step * REPORTS % self._steps < REPORTS or time.monotonic() - reported > REPORT_SECONDS
            if due and not process_rank():
                progress.set_postfix(self._report(step, torch.stack(metrics).mean(0).tolist()))
                checkpoint.save(settings | self._identity, {"trainer": self._trainer.state(), "history": self._history})
                save_metrics(log, self._history)
            if due:
                metrics, reported = [], time.monotonic()

    @property
    def _on_gpu(self) -> bool:
        return self._device.type == "cuda"

    def _learning_rate(self, step: int) -> float:
        rising = min(1.0, step / max(self._recipe.warmup * self._steps, 1))
        return self._recipe.learning_rate * rising * (1 + math.cos(math.pi * (step - 1) / self._steps)) / 2

    def _report(self, step: int, values: list[float]) -> dict[str, float]:
        if not all(map(math.isfinite, values)):
            raise InputError(f"the loss became {values[0]} before step {step}; try a lower learning_rate")
        record = {"epoch": step / self._steps_per_epoch, **dict(zip(METRICS, values, strict=True))}
        if self._held_out:
            _, logits, labels = infer(self._model, self._held_out)
            record["validation_accuracy"] = float(is_right(logits, labels, len(self._model.info.classes)).mean())
        self._history.append({"step": step} | {name: round(value, 4) for name, value in record.items()})
        return record
