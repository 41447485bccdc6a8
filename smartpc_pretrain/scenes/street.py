"""Single road users and things by the road, as spinning LiDARs of 16 to 128 beams see them from a vehicle."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from smartpc.preprocess import MIN_POINTS
from smartpc_pretrain.augmentation.geometry import direction, log_uniform, some_of
from smartpc_pretrain.scenes.catalogue import NO_CLASS, Catalogue, Thing
from smartpc_pretrain.scenes.families import traffic
from smartpc_pretrain.scenes.families.roadside import roadside_thing
from smartpc_pretrain.scenes.layout import Scene
from smartpc_pretrain.scenes.mesh import Mesh, block
from smartpc_pretrain.scenes.sensors import Scanner
from smartpc_pretrain.scenes.views import KEPT_POINTS, WHOLE_POINTS, View

GENERATED = {"pedestrian": traffic.walker, "cyclist": traffic.cyclist, "bicycle": traffic.bicycle}
GENERATED[NO_CLASS] = roadside_thing
COUNTS = {
    "pedestrian": 150,
    "cyclist": 150,
    "bicycle": 40,
    "motorcycle": 20,
    "car": 50,
    "van": 30,
    "truck": 15,
    "bus": 10,
    NO_CLASS: 220,
}
VIEWS = 8  # of each
LONGEST_ON_FOOT = 2.5  # metres; anything longer has windows


def street_views(meshes: Mapping[str, Sequence[Mesh]], rng: Generator) -> Iterator[View]:
    for kind, count in COUNTS.items():
        for _ in range(count):
            is_generated = kind in GENERATED and (kind not in meshes or kind == NO_CLASS or rng.random() < 0.6)
            if is_generated or kind in meshes:
                thing = Thing(kind, GENERATED[kind](rng)) if is_generated else Catalogue(meshes).draw(kind, rng)
                yield from _scans(thing, rng)


def _scans(thing: Thing, rng: Generator) -> Iterator[View]:
    scanner, size = Scanner(Scene(block(200, 200, 1, z=-1), [thing], [])), thing.mesh.size
    surface = thing.mesh.sample(3 * WHOLE_POINTS, rng)
    whole, reach = surface[scanner.in_the_open(surface, rng)][:WHOLE_POINTS], float(np.hypot(*size[:2])) / 2 + 0.2
    for _ in range(VIEWS):
        bearing, distance = math.tau * rng.random(), reach + log_uniform(rng, 3, 38)
        position = direction(bearing, 0) * -distance + np.array([0, 0, rng.uniform(0.8, 2.2)])
        beam, firing = math.radians(log_uniform(rng, 0.2, 2)), math.radians(rng.uniform(0.09, 0.35))
        low, high = math.atan2(-position[2], distance - reach), math.atan2(abs(size[2] - position[2]), distance - reach)
        elevations = np.arange(max(low, -0.44) - beam * rng.random(), min(high, rng.uniform(0.035, 0.3)), beam)
        half_angle = math.asin(reach / distance)
        scan = scanner.lidar(position, elevations, bearing + np.arange(-half_angle, half_angle, firing), rng)
        points = scan.points[(scan.instances == 1) & np.isfinite(scan.points[..., 0])]
        heights = points[:, 2] + position[2]
        # Dark paint and glass return little, and removing the ground takes the lowest points with it.
        returns = np.where((size.max() > LONGEST_ON_FOOT) & (np.abs(heights / size[2] - 0.78) < 0.14), 0.35, 1)
        points = points[(rng.random(len(points)) < returns * rng.uniform(0.6, 1)) & (heights > rng.uniform(-0.1, 0.25))]
        if len(points) >= MIN_POINTS and len(whole):
            yield View(thing.kind, some_of(points, KEPT_POINTS, rng), whole - position, -position[2], from_sensor=True)
