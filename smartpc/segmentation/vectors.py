"""Vectors as tuples, for kernels: an array for each would be allocated."""

import math

import numpy as np

from smartpc.jit import step

Vector = tuple[float, float, float]
F = np.float32
INDEX = np.uint32  # numba checks a signed index for being negative at every use


@step
def row(table: np.ndarray, i: int) -> Vector:
    return table[i, 0], table[i, 1], table[i, 2]


@step
def difference(table: np.ndarray, i: int, j: int) -> Vector:
    return table[i, 0] - table[j, 0], table[i, 1] - table[j, 1], table[i, 2] - table[j, 2]


@step
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@step
def unit(a: Vector) -> Vector:
    """Zero stays zero."""
    scale = 1 / (math.sqrt(dot(a, a)) + 1e-100)
    return a[0] * scale, a[1] * scale, a[2] * scale


@step
def least_spread(moments: tuple[float, ...], guess: Vector) -> Vector:
    """A better `guess` at the direction in which (xx, yy, zz, xy, xz, yz) is least: two steps of inverse iteration."""
    xx, yy, zz, xy, xz, yz = moments
    a, b, c = xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz
    first, second, third = (yy * zz - yz * yz, a, b), (a, xx * zz - xz * xz, c), (b, c, xx * yy - xy * xy)
    for _ in range(2):
        guess = dot(first, guess), dot(second, guess), dot(third, guess)
    return unit(guess)
