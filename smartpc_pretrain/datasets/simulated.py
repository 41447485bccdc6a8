"""A data set of simulated scans. It is made in shards that wait on disk, so an interrupted run loses little."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from smartpc.files import replacing
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.forking import forked_loader
from smartpc_pretrain.scenes import layout
from smartpc_pretrain.scenes.catalogue import NO_CLASS, Catalogue
from smartpc_pretrain.scenes.mesh import Mesh
from smartpc_pretrain.scenes.views import View, views_of

SHARD_SUFFIX = ".scans.npz"
ROOMS, TABLES = 30, 17  # in a shard
HELD_OUT_EVERY = 12  # meshes of a class; a class with fewer gives up none


def simulate_homes(
    meshes: Mapping[str, Sequence[Mesh]], shards: int, validation: float, seed: int, folder: Path, workers: int = 0
) -> Dataset:
    """The scenes to validate on are furnished with other meshes, where a class has enough."""
    taught = {kind: [m for i, m in enumerate(given, 1) if i % HELD_OUT_EVERY] for kind, given in meshes.items()}
    unseen = {kind: given[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY] or given for kind, given in meshes.items()}
    checksum = zlib.crc32(b"".join(mesh.vertices.tobytes() for given in meshes.values() for mesh in given))
    held_out = np.arange(shards) < validation * shards
    paths = [
        folder / f"{checksum:08x}-{seed}-{number}{'-held-out' * int(held)}{SHARD_SUFFIX}"
        for number, held in enumerate(held_out)
    ]
    missing = [
        (Catalogue(unseen if held_out[number] else taught), [seed, number], path)
        for number, path in enumerate(paths)
        if not path.exists()
    ]
    for _ in tqdm(forked_loader(missing, workers, collate_fn=_simulate), "simulating", disable=None):
        pass
    stored = [dict(np.load(path)) for path in paths]
    dataset = _unpack(stored, tuple(sorted(set(meshes) - {NO_CLASS})))
    return replace(dataset, held_out=np.repeat(held_out, [len(shard["kinds"]) for shard in stored]))


def from_views(views: Sequence[View], classes: tuple[str, ...]) -> Dataset:
    return _unpack([_pack(views)], classes)


def _simulate(shard: tuple[Catalogue, list[int], Path]) -> None:
    catalogue, seeds, path = shard
    rng = np.random.default_rng(seeds)
    scenes = (make(catalogue, rng) for make in [layout.room] * ROOMS + [layout.tabletop] * TABLES)
    with replacing(path) as partial:
        np.savez(partial, **_pack([view for scene in scenes for view in views_of(scene, rng)]))  # type: ignore[arg-type]


def _pack(views: Sequence[View]) -> dict[str, np.ndarray]:
    """Each view is centred, so that half precision is enough for it."""
    centers = np.array([np.median(view.points, axis=0) for view in views])
    return {
        "kinds": np.array([view.kind for view in views]),
        "points": np.concatenate(
            [view.points - center for view, center in zip(views, centers, strict=True)], dtype="f2"
        ),
        "wholes": np.concatenate(
            [view.whole - center for view, center in zip(views, centers, strict=True)], dtype="f2"
        ),
        "counts": np.array([(len(view.points), len(view.whole)) for view in views]),
        "sensors": np.where([[view.from_sensor] for view in views], -centers, np.nan),
        "models": np.array([view.model for view in views]),
        "floors": np.array([view.floor for view in views]) - centers[:, 2],
    }


def _unpack(shards: Sequence[dict[str, np.ndarray]], classes: tuple[str, ...]) -> Dataset:
    clouds, wholes = (
        [part for shard in shards for part in np.split(shard[name], np.cumsum(shard["counts"][:-1, column]))]
        for column, name in enumerate(("points", "wholes"))
    )
    kinds, sensors, floors, models = (
        np.concatenate([shard[name] for shard in shards]) for name in ("kinds", "sensors", "floors", "models")
    )
    labels = np.array([classes.index(kind) if kind in classes else len(classes) for kind in kinds.tolist()])
    return Dataset(clouds, labels, classes, None, np.zeros(len(labels), bool), sensors, floors, wholes, models=models)
