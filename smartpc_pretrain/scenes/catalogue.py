"""The shapes that scenes are furnished with: given meshes, and generated ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import log_uniform
from smartpc_pretrain.scenes.families import FAMILIES
from smartpc_pretrain.scenes.families.furniture import heap
from smartpc_pretrain.scenes.mesh import Mesh

NO_CLASS, NO_MODEL = "", -1
STRETCH = 1.15  # of a given mesh, along each axis
RESHAPED = dict.fromkeys(("chair", "sofa", "table", "stool", "bed", "toilet"), 0.11) | {"cabinet": 0.05, "sink": 0.1}
SOFT = "chair", "sofa", "bed"  # real ones sag and bulge
ENOUGH_MESHES = 40  # with this many, a class draws given meshes as often as generated ones


@dataclass(frozen=True)
class Thing:
    kind: str
    mesh: Mesh
    model: int = NO_MODEL  # tells the given meshes apart

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Thing":
        return replace(self, mesh=self.mesh.moved(x, y, z))

    def turned(self, degrees: float) -> "Thing":
        return replace(self, mesh=self.mesh.turned("z", degrees))


@dataclass(frozen=True)
class Catalogue:
    """Meshes by class, at their real sizes and facing -y."""

    meshes: Mapping[str, Sequence[Mesh]] = field(default_factory=dict)

    def draw(self, kind: str, rng: Generator) -> Thing:
        """Standing on the origin. Where there is no shape of that kind, a thing of no class takes its place."""
        given = self.meshes.get(kind, ())
        if kind in FAMILIES and rng.random() > len(given) / (len(given) + ENOUGH_MESHES):
            return Thing(kind, _varied(kind, FAMILIES[kind](rng), rng))
        if not given:
            return self.oddment(rng, 0.15, 0.6)
        factors = STRETCH ** rng.uniform(-1, 1, 3)
        mesh = given[index := int(rng.integers(len(given)))]
        if abs(mesh.size[0] - mesh.size[1]) < 0.05 * mesh.size[1]:  # round things stay round
            factors[1] = factors[0]
        return Thing(kind, _varied(kind, mesh.scaled(factors), rng), self._number(kind, index))

    def oddment(self, rng: Generator, shortest: float, longest: float) -> Thing:
        """A thing of no class, whose longest side lies between the two lengths."""
        given = self.meshes.get(NO_CLASS, ())
        if given and rng.random() < 0.75:
            # The one whose real size is nearest, of a few: a fork shouldn't become a metre long.
            wanted = log_uniform(rng, shortest, longest)
            index = min(rng.integers(len(given), size=6), key=lambda i: abs(np.log(given[i].size.max() / wanted)))
            mesh, model = given[index].scaled(STRETCH ** rng.uniform(-1, 1, 3)), self._number(NO_CLASS, int(index))
        else:
            mesh, model, wanted = heap(rng), NO_MODEL, log_uniform(rng, shortest, longest)
        return Thing(NO_CLASS, mesh.scaled(wanted / mesh.size.max()).standing(), model)

    def _number(self, kind: str, index: int) -> int:
        return index + sum(len(given) for other, given in self.meshes.items() if other < kind)


def _varied(kind: str, mesh: Mesh, rng: Generator) -> Mesh:
    if kind in RESHAPED:
        mesh = mesh.reproportioned(RESHAPED[kind] * rng.random() ** 0.5, rng)
    if kind in SOFT:
        mesh = mesh.crumpled(0.025 * rng.random() ** 2, 1.2, rng)
    return mesh.standing()
