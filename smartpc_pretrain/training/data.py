"""The data that a recipe trains on: as it was read, or scanned in simulated scenes where it is meshes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from smartpc.errors import InputError
from smartpc_pretrain.datasets import libraries, load_dataset, streets
from smartpc_pretrain.datasets.dataset import Dataset, joined
from smartpc_pretrain.datasets.simulated import SHARD_SUFFIX, simulate_homes
from smartpc_pretrain.segmenter.clusters import street_clusters
from smartpc_pretrain.training.recipe import Recipe

SCENES = "scenes"
UNSEEN_SEED = 2**31


def training_data(
    data: Path, recipe: Recipe, scenes: Path, up: Sequence[float] | None = None, workers: int = 0
) -> Dataset:
    """Simulated scenes wait in the folder `scenes`."""
    if libraries.recognises(data):
        meshes = libraries.load_household(data)
        return simulate_homes(meshes, recipe.shards, recipe.validation, recipe.seed, scenes, workers)
    if streets.recognises(data):
        real = joined(list(streets.load_sources(data).values()))
        objects = streets.with_simulated(real, data, recipe.shards, recipe.validation, recipe.seed)
        return joined([objects, street_clusters(data, recipe.seed)])
    return load_dataset(data, "train", up)


def unseen_scans(data: Path, shards: int) -> Dataset:
    """Simulated with a seed of their own, and from the meshes that training holds out."""
    if streets.recognises(data):
        return joined(streets.simulate(data, shards, UNSEEN_SEED))
    if not libraries.recognises(data):
        raise InputError(f"{data} holds neither mesh libraries nor street data")
    with TemporaryDirectory() as scenes:
        return simulate_homes(libraries.load_household(data), shards, 1.0, UNSEEN_SEED, Path(scenes))


def remove_scenes(scenes: Path) -> None:
    for shard in scenes.glob(f"*{SHARD_SUFFIX}"):
        shard.unlink()
    with suppress(OSError):  # there were none, or something else is there too
        scenes.rmdir()
