"""People on foot and on bicycles, of whom real recordings hold few. They move along x."""

import itertools
import math

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import one_of
from smartpc_pretrain.scenes.mesh import Mesh, cushion, join, rod


def walker(rng: Generator) -> Mesh:
    stride = rng.uniform(0, 0.38)
    feet = [(stride, -0.1, 0.03), (-stride, 0.1, 0.03)]
    hands = [(-0.7 * stride, -0.26, 0.82), (0.7 * stride + rng.uniform(0, 0.2), 0.26, rng.uniform(0.8, 1.1))]
    return _body(rng, np.array([0, 0, 0.93]), rng.uniform(0, 10), feet, hands).scaled(rng.uniform(0.85, 1.1))


def bicycle(rng: Generator) -> Mesh:
    radius, tyre = rng.uniform(0.3, 0.36), rng.uniform(0.025, 0.06)
    rim = [(radius * math.cos(angle), 0, radius * (1 + math.sin(angle))) for angle in np.linspace(0, math.tau, 13)]
    wheel = join(rod(start, end, tyre) for start, end in itertools.pairwise([*rim, *rim[3::2][: rng.integers(6)]]))
    rear, crank, saddle, head, front = (
        (-0.53, 0, radius),
        (-0.1, 0, 0.28),
        (-0.27, 0, 0.93),
        (0.36, 0, 1),
        (0.53, 0, radius),
    )
    frame = [rod(*ends, 0.045) for ends in itertools.pairwise([rear, crank, saddle, rear, crank, head, front])]
    parts = [wheel.moved(-0.53), wheel.moved(0.53), *frame, rod((0.36, -0.3, 1.02), (0.36, 0.3, 1.02), 0.04)]
    parts.append(cushion(0.27, 0.16, 0.07).moved(*saddle))
    if rng.random() < 0.35:  # panniers or a basket
        parts.append(cushion(*rng.uniform(0.25, 0.45, 3)).moved(one_of(rng, -0.6, 0.58), 0, rng.uniform(0.45, 0.75)))
    return join(parts)


def cyclist(rng: Generator) -> Mesh:
    x, z = 0.17 * np.cos(turn := math.tau * rng.random()), 0.17 * np.sin(turn)
    feet, hands = [(-0.1 + x, -0.15, 0.3 + z), (-0.1 - x, 0.15, 0.3 - z)], [(0.36, -0.27, 1.04), (0.36, 0.27, 1.04)]
    rider = _body(rng, np.array([-0.27, 0, rng.uniform(0.92, 1.04)]), rng.uniform(8, 50), feet, hands)
    return join([bicycle(rng), rider]).scaled(rng.uniform(0.9, 1.06))


def _body(rng: Generator, hip: np.ndarray, lean: float, feet: list, hands: list) -> Mesh:
    stout, spine = rng.uniform(0.9, 1.25), np.array([math.sin(math.radians(lean)), 0, math.cos(math.radians(lean))])
    torso = cushion(0.25 * stout, 0.39 * stout, 0.68, 0.45)
    if rng.random() < 0.3:  # a rucksack
        torso = join([torso, cushion(0.22, 0.32, 0.45, 0.5).moved(-0.18, 0, 0.17)])
    parts = [
        torso.turned("y", lean).moved(*hip - 0.1 * spine),
        cushion(0.21, 0.17, 0.25, 0.1).moved(*hip + 0.57 * spine),
    ]
    for side, foot, hand in zip((-1, 1), feet, hands, strict=True):
        top = hip + np.array([0, 0.1 * side, 0])
        bend = math.sqrt(max(0.46**2 - np.sum((top - foot) ** 2) / 4, 0))
        knee = (top + foot) / 2 + bend * np.array([0.93, 0, 0.3])
        parts += [rod(top, knee, 0.14 * stout), rod(knee, foot, 0.1 * stout)]
        parts.append(rod(hip + 0.48 * spine + np.array([0, 0.21 * side, 0]), hand, 0.08 * stout))
    return join(parts)
