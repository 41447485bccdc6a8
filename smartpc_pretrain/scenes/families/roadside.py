"""Things by the road that are of no class, and about as large as a road user."""

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import one_of
from smartpc_pretrain.scenes.families.furniture import heap, waste_bin
from smartpc_pretrain.scenes.mesh import Mesh, block, cushion, join, lathe


def roadside_thing(rng: Generator) -> Mesh:
    return (_bollard, _bin, _bin_on_a_post, _cabinet, _bush, _bush, _barrier)[rng.integers(7)](rng).standing()


def _bollard(rng: Generator) -> Mesh:
    radius, height, taper = rng.uniform((0.05, 0.6, 0.3), (0.22, 1.3, 1.3))
    return lathe([(radius, 0), (radius * min(taper, 1), height - radius / 2), (0, height)], 12, one_of(rng, 0, 0.8))


def _bin(rng: Generator) -> Mesh:
    shape = waste_bin(rng)
    return shape.scaled(rng.uniform(0.7, 1.25) / shape.size[2])


def _bin_on_a_post(rng: Generator) -> Mesh:
    width, depth, height, level = rng.uniform((0.25, 0.1, 0.35, 0.4), (0.55, 0.4, 0.7, 1.1))
    post = block(0.07, 0.07, level + height + one_of(rng, 0, rng.uniform(0, 1)))
    body = cushion(width, depth, height, rng.uniform(0.3, 0.9))
    return join([post, body.moved(y=one_of(rng, 0, depth / 2), z=level)])


def _cabinet(rng: Generator) -> Mesh:
    return block(*rng.uniform((0.35, 0.25, 0.8), (1.6, 0.6, 1.8)))


def _bush(rng: Generator) -> Mesh:
    shape = heap(rng)
    return shape.scaled(rng.uniform((0.5, 0.5, 0.6), (3.5, 1.6, 2)) / shape.size).crumpled(0.06, 0.3, rng)


def _barrier(rng: Generator) -> Mesh:
    length, height, drop = rng.uniform((1, 0.7, 0.1), (4, 1.3, 1.3))
    posts = [block(0.07, 0.07, height, x) for x in np.linspace(-length / 2, length / 2, rng.integers(2, 6))]
    return join([*posts, block(length, rng.uniform(0.04, 0.3), min(drop, height), z=max(height - drop, 0))])
