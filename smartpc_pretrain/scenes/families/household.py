"""Things that stand on tables."""

import itertools

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import log_uniform, one_of
from smartpc_pretrain.scenes.mesh import Mesh, block, cushion, join, lathe, rod

WALL = 0.004  # metres, of crockery


def box(rng: Generator) -> Mesh:
    """A packet, a carton or a book."""
    longest = log_uniform(rng, 0.08, 0.38)
    middle = longest * rng.uniform(0.3, 1)
    shortest = max(middle * rng.uniform(0.12, 1), 0.018)
    if rng.random() < 0.15:  # as slim as a can
        middle, shortest = rng.uniform(0.04, 0.09) * np.array([1, rng.uniform(0.6, 1)])
    width, depth, height = rng.permutation([longest, middle, shortest])
    if (roll := rng.random()) < 0.13:  # a prism
        radius = log_uniform(rng, 0.025, 0.08)
        return lathe([(0, 0), (radius, 0), (radius, longest), (0, longest)], int(rng.choice([3, 5, 6, 6, 6])))
    if roll < 0.18:  # a drink carton with a gable
        side, height = rng.uniform((0.055, 0.1), (0.1, 0.23))
        gable = block(side, side / 2**0.5, side / 2**0.5).turned("x", 45).standing().moved(z=height - side / 2)
        return join([block(side, side, height), gable])
    return cushion(width, depth, height, rng.uniform(0.8, 0.95)) if roll < 0.36 else block(width, depth, height)


def can(rng: Generator) -> Mesh:
    """A drink or food can, a tall tube or a flat tin."""
    sizes = [((0.026, 0.085), (0.036, 0.17)), ((0.033, 0.05), (0.06, 0.16))]
    sizes += [((0.03, 0.16), (0.055, 0.28)), ((0.04, 0.03), (0.115, 0.11))]
    radius, height = rng.uniform(*sizes[rng.integers(len(sizes))])
    neck, lid = one_of(rng, 1, rng.uniform(0.82, 1.04)) * radius, height - rng.uniform(0, 0.005)
    return lathe([(0, 0), (radius, 0), (radius, height - 0.012), (neck, height), (neck - 0.003, lid), (0, lid)])


def cup(rng: Generator) -> Mesh:
    radius = rng.uniform(0.032, 0.052)
    height = radius * rng.uniform(1.5, 3.1)
    base = radius * rng.choice([rng.uniform(0.88, 1), rng.uniform(0.55, 0.9)])
    belly, fill = rng.uniform((base + radius) / 2, radius), height * one_of(rng, 0.08, 0.08, rng.uniform(0.1, 0.7))
    inside = [(radius - WALL, height), (belly - WALL, max(fill, height / 2)), (base - WALL, fill), (0, fill)]
    parts = [lathe([(0, 0), (base, 0), (belly, height / 2), (radius, height), *inside])]
    if rng.random() < 0.7:
        angles = np.linspace(-1.7, 1.7, 6)
        reach, span = rng.uniform(0.022, 0.04), rng.uniform(0.22, 0.35)
        arc = np.column_stack([belly + reach * np.cos(angles), 0 * angles, height * (0.53 + span * np.sin(angles))])
        parts += [rod(start, end, 0.011) for start, end in itertools.pairwise(arc)]
    return join(parts)


def bowl(rng: Generator) -> Mesh:
    radius = log_uniform(rng, 0.055, 0.15)
    return _dish(rng, radius, radius * rng.uniform(0.5, 1.1), rng.uniform(0.3, 0.65))


def plate(rng: Generator) -> Mesh:
    return _dish(rng, rng.uniform(0.08, 0.15), rng.uniform(0.012, 0.028), rng.uniform(0.5, 0.75))


def _dish(rng: Generator, radius: float, height: float, base: float) -> Mesh:
    along = np.linspace(0, 1, 7)
    outside = np.column_stack([radius * (base + (1 - base) * along), height * along ** rng.uniform(1, 3.5)])
    outside[-1, 0] += one_of(rng, 0, rng.uniform(0, 0.015))
    inside = outside[::-1] + np.array([-WALL, WALL])
    return lathe(np.vstack([(0, 0), outside, inside, (0, WALL)]), 24, one_of(rng, 0, 0.45, chances=[0.9, 0.1]))


def bottle(rng: Generator) -> Mesh:
    height = rng.uniform(0.13, 0.34)
    radius, neck = height * rng.uniform(0.11, 0.2), rng.uniform(0.012, 0.02)
    shoulder = rng.uniform(0.5, 0.8)
    throat = rng.uniform(shoulder + 0.08, 0.93)
    body = [(0, 0), (radius, 0), (radius * rng.uniform(0.88, 1), shoulder / 2), (radius, shoulder)]
    top = [(0.75 * radius, (shoulder + throat) / 2), (neck, throat), (neck, 1), (0, 1)]
    flat = one_of(rng, 1, rng.uniform(0.55, 1), chances=[0.7, 0.3])
    return lathe(body + top, 16, (1 - flat) * rng.uniform(0, 1.5)).scaled([flat**-0.5, flat**0.5, height])


def laptop(rng: Generator) -> Mesh:
    width = rng.uniform(0.28, 0.39)
    depth = width * rng.uniform(0.62, 0.72)
    return join(
        [block(width, depth, 0.02), block(width, 0.008, depth).turned("x", -rng.uniform(0, 35)).moved(y=depth / 2)]
    )


def keyboard(rng: Generator) -> Mesh:
    width, depth, height = rng.uniform((0.34, 0.12, 0.018), (0.48, 0.18, 0.035))
    return cushion(width, depth, height, 0.92).turned("x", rng.uniform(0, 6))
