"""Keeps each stream's answers on disk, so that an interrupted evaluation goes on where it stopped."""

import hashlib
import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from smartpc.adaptation.modes import parse_mode
from smartpc.caching import source_fingerprint
from smartpc.files import write_whole
from smartpc.weights import find_model
from smartpc_pretrain import corruptions
from smartpc_pretrain.evaluation.objects import Objects
from smartpc_pretrain.evaluation.plan import Plan

CLASSIFIER = "", "adaptation", "adaptation/published", "network", "preprocess"


class Store:
    """A file's name depends on the classifier's and corruptions' code, the weights, objects, options and stream."""

    def __init__(self, folder: Path, plan: Plan, objects: Objects) -> None:
        code = source_fingerprint(*CLASSIFIER, "simulation", *corruptions.__path__)
        options = replace(plan, model="", data=Path(), modes=(), conditions=(), orders=(), seeds=1)
        shared = repr((code, options, objects.fingerprint)).encode() + find_model(plan.model).read_bytes()
        self._folder, self._shared = folder, hashlib.sha256(shared).digest()

    def path(self, seed: int, mode: str, frames: np.ndarray) -> Path:
        stream = repr((seed, parse_mode(mode))).encode() + frames.tobytes()
        return self._folder / f"{hashlib.sha256(self._shared + stream).hexdigest()[:32]}.npy"


def save_answers(path: Path, answers: np.ndarray) -> None:
    content = io.BytesIO()
    np.save(content, answers)
    write_whole(path, content.getvalue())
