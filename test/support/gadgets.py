"""Things of no shipped class, each in proportions of its own, as a camera at the origin sees them."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from smartpc.simulation.sensor import scan
from smartpc.simulation.surface import Surface

SHAPES = {
    "cone": lambda: trimesh.creation.cone(0.17, 0.55),
    "hoop": lambda: trimesh.creation.torus(0.2, 0.04),
    "ball": lambda: trimesh.creation.icosphere(2, 0.12),
}


def views_of(name, count, seed=0):
    rng, views = np.random.default_rng(seed), []
    points = trimesh.sample.sample_surface(SHAPES[name](), 1500, seed=seed)[0].view(np.ndarray)
    for _ in range(count):
        surface = Surface.from_points(points * rng.uniform(0.88, 1.12, 3))
        eye = Rotation.from_euler("z", rng.uniform(0, 7)).apply([1.5, 0, rng.uniform(0.4, 1.3)])
        views.append(scan(surface, eye, rng, 900, 0.002) - eye)
    return views
