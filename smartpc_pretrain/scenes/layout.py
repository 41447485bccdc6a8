"""Furnished rooms and cluttered tables, each with places for a sensor to stand."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import direction, log_uniform, one_of
from smartpc_pretrain.scenes.catalogue import NO_CLASS, Catalogue, Thing
from smartpc_pretrain.scenes.groups import BY_THE_WALL, IN_THE_OPEN, on_wall
from smartpc_pretrain.scenes.mesh import Mesh, block

T = TypeVar("T")
VIEWS_OF_A_ROOM, VIEWS_OF_A_TABLE = 10, 4
ON_A_TABLE = {"box": 6.5, "can": 3.5, "cup": 1.8, "bowl": 2, "bottle": 2, "plate": 0.7, "vase": 0.5, NO_CLASS: 4}
ON_A_TABLE |= {"laptop": 0.3, "keyboard": 0.3, "plant": 0.2, "lamp": 0.15, "monitor": 0.15}
FLAT_TOPPED = "box", "can"
ROLLING = {"can": 0.28, "bottle": 0.12, "box": 0.3, NO_CLASS: 0.15}  # the chance that it lies on its side


@dataclass(frozen=True)
class Viewpoint:
    position: np.ndarray
    forward: np.ndarray
    focal: float = 0.0  # pixels, for a close-up


@dataclass(frozen=True)
class Scene:
    """The floor is at z = 0."""

    structure: Mesh  # floor, walls and ceiling
    things: list[Thing]
    viewpoints: list[Viewpoint]
    is_close_up: bool = False


def room(catalogue: Catalogue, rng: Generator) -> Scene:
    size = rng.uniform(3.2, 8, 2)
    things: list[Thing] = []
    taken: list[np.ndarray] = []

    def place(group: list[Thing]) -> bool:
        outline = _outline(group)
        fits = (np.abs(outline) <= size / 2 + 0.01).all() and not any(_overlap(outline, other) for other in taken)
        if fits:
            things.extend(group)
            taken.append(outline)
        return bool(fits)

    for _ in range(rng.integers(1, 3 + int(size.prod() / 7))):
        turn, spot = one_of(rng, 0, 90, rng.uniform(0, 360)), rng.uniform(-0.27, 0.27, 2) * size
        place([thing.turned(turn).moved(*spot) for thing in _choose(IN_THE_OPEN, rng)(catalogue, rng)])
    for side in rng.permutation(4):
        length, wall = size[side % 2], size[1 - side % 2] / 2
        x = -length / 2 + rng.uniform(0, 0.5)
        while x < length / 2 - 0.4:
            group = _choose(BY_THE_WALL, rng)(catalogue, rng)
            low, high = _outline(group)
            fits = place([thing.moved(x - low[0], wall - high[1]).turned(90 * side) for thing in group])
            x += high[0] - low[0] + rng.exponential(0.35) if fits else 0.4
        for x in rng.uniform(-0.3, 0.3, rng.integers(2)) * length:  # above whatever stands there
            things += [thing.moved(x, wall - thing.mesh.high[1]).turned(90 * side) for thing in on_wall(catalogue, rng)]
    viewpoints = [_in_room(size, taken, rng) for _ in range(VIEWS_OF_A_ROOM)]
    return Scene(block(size[0], size[1], rng.uniform(2.4, 3)), things, viewpoints)


def tabletop(catalogue: Catalogue, rng: Generator, kinds: Mapping[str, float] = ON_A_TABLE) -> Scene:
    width, depth, level = rng.uniform((0.7, 0.55, 0.4), (1.8, 1.2, 0.95))
    level = level if rng.random() < 0.92 else 0.0  # on the floor
    spread = rng.uniform(0.1, 0.26)
    things: list[Thing] = []
    for _ in range(rng.integers(10, 26)):
        thing = _posed(_small(catalogue, _choose(kinds, rng), rng), rng).moved(*rng.uniform(-spread, spread, 2))
        below = [other for other in things if _overlap(_outline([thing], 0.7), _outline([other], 0.7))]
        top = max((other.mesh.high[2] for other in below), default=level)
        if (
            top < level + 0.2
            and all(other.kind in FLAT_TOPPED for other in below)
            and (not below or rng.random() < 0.6)
        ):
            things.append(thing.moved(z=top))
    things.append(Thing("table" if level else NO_CLASS, block(width, depth, 0.04, z=level - 0.04)))
    viewpoints = []
    for _ in range(VIEWS_OF_A_TABLE):
        target = np.append(rng.normal(0, 0.04, 2), level + 0.07)
        outward = direction(math.tau * rng.random(), math.radians(rng.triangular(5, 35, 70)))
        distance = log_uniform(rng, 0.55, 1.8)
        focal = min(rng.uniform(300, 600), distance * 200 / (2 * spread + 0.12))
        viewpoints.append(Viewpoint(target + outward * distance, -outward, focal))
    return Scene(block(rng.uniform(3.8, 6), rng.uniform(3.8, 6), 3), things, viewpoints, is_close_up=True)


def _small(catalogue: Catalogue, kind: str, rng: Generator) -> Thing:
    thing = catalogue.draw(kind, rng) if kind else catalogue.oddment(rng, 0.07, 0.3)
    return thing if thing.mesh.size.max() < 0.7 else catalogue.oddment(rng, 0.07, 0.3)


def _posed(thing: Thing, rng: Generator) -> Thing:
    mesh = thing.mesh
    if thing.kind in ROLLING and rng.random() < ROLLING[thing.kind]:
        mesh = mesh.turned("x", 90)
    if thing.kind in ("box", "can") and rng.random() < 0.13:  # leaning on something
        mesh = mesh.turned("x", rng.uniform(5, 45))
    elif thing.kind in ("cup", "bowl") and rng.random() < 0.05:
        mesh = mesh.turned("x", 180)
    return replace(thing, mesh=mesh.turned("z", rng.uniform(0, 360)).standing())


def _in_room(size: np.ndarray, taken: list[np.ndarray], rng: Generator) -> Viewpoint:
    """A robot or a person, who mostly looks toward something."""
    for _ in range(20):
        spot = rng.uniform(-1, 1, 2) * (size / 2 - 0.3)
        if not any(_overlap(np.array([spot - 0.15, spot + 0.15]), outline) for outline in taken):
            break
    height, heading = rng.triangular(0.25, 1.1, 1.8), math.tau * rng.random()
    ahead = [np.mean(outline, axis=0) - spot for outline in taken]
    ahead = [offset for offset in ahead if 1.2 < np.hypot(*offset) < 4]
    if ahead and rng.random() < 0.85:
        x, y = ahead[rng.integers(len(ahead))]
        heading = math.atan2(y, x) + rng.normal(0, 0.25)
    return Viewpoint(np.append(spot, height), direction(heading, math.radians(rng.normal(4 - 18 * height, 7))))


def _choose(weights: Mapping[T, float], rng: Generator) -> T:
    chances = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(chances), p=chances / chances.sum())]


def _outline(things: Sequence[Thing], share: float = 1.0) -> np.ndarray:
    """The two corners of the rectangle that they cover, or of that share of it."""
    low = np.min([thing.mesh.low[:2] for thing in things], axis=0)
    high = np.max([thing.mesh.high[:2] for thing in things], axis=0)
    return (low + high) / 2 + np.outer([-share, share], high - low) / 2


def _overlap(a: np.ndarray, b: np.ndarray) -> bool:
    return bool((a[0] < b[1]).all() and (b[0] < a[1]).all())
