"""What `smartpc teach` does."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smartpc import Classifier
from smartpc.classifier import MAX_VIEWS
from smartpc.errors import InputError
from smartpc.io.files import read_cloud
from smartpc.io.folders import list_examples, plain_name
from smartpc.outputs import Output
from smartpc.prediction import UNKNOWN
from smartpc.preprocess import MIN_POINTS, upright_rotation
from smartpc.simulation.sensor import scan
from smartpc.simulation.surface import Surface
from smartpc.terminal import counted, printable
from smartpc.weights import find_model, is_model_file

SCANS = 10  # of a class that has only meshes, at least


def teach_folder(folder: Path, model: str, out: Path, up: Sequence[float] | None, device: str, overwrite: bool) -> None:
    files: dict[str, list[Path]] = {}
    for example in list_examples(folder):
        if plain_name(example.label) != UNKNOWN:  # where replay files what a model rejected
            files.setdefault(example.label, []).append(example.path)
    if not files:
        raise InputError(f"{folder} holds no objects outside `{UNKNOWN}`: put each in a folder named for its class")
    output = Output(out, overwrite, [find_model(model)], is_model_file)
    classifier = Classifier(model, "none", device)
    for name, paths in files.items():
        chosen = paths[:: math.ceil(len(paths) / MAX_VIEWS)]
        views = [view for path in chosen for view in _views(path, up, math.ceil(SCANS / len(chosen)))]
        classifier.teach(name, views)
        print(printable(f"Taught {name} from {counted(len(chosen), 'file')}"))
    output.check()
    classifier.save(out)
    print(f"Wrote {out}")


def _views(path: Path, up: Sequence[float] | None, scans: int) -> list[np.ndarray]:
    """A sensor never shows all of an object, so a mesh is also scanned from around it."""
    file = read_cloud(path)
    points = file.points @ upright_rotation(up if file.up is None else file.up).T
    if len(np.unique(points, axis=0)) < MIN_POINTS:
        raise InputError(f"{path} has fewer than {MIN_POINTS} distinct points")
    if file.mesh is None:
        return [points]
    points, rng = points - points.mean(axis=0), np.random.default_rng(0)
    surface, around = Surface.from_points(points), (np.arange(scans) + rng.random()) / scans * math.tau
    eyes = np.column_stack([np.cos(around), np.sin(around), rng.uniform(0.2, 1, scans)]) * 3 * np.ptp(points)
    return [points, *(scan(surface, eye, rng) - eye for eye in eyes)]
