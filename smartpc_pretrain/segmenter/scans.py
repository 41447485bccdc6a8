"""Whole scans in which each point is labelled with its object: those of simulated homes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import one_of
from smartpc_pretrain.scenes import layout
from smartpc_pretrain.scenes.catalogue import Catalogue, Thing
from smartpc_pretrain.scenes.mesh import Mesh, block, join
from smartpc_pretrain.scenes.sensors import STRUCTURE, Scan, Scanner
from smartpc_pretrain.scenes.views import LIDARS

PILED = "box", "box", "box", "box", "can", "can", "can", "bowl", "cup", "bottle"


@dataclass(frozen=True)
class LabelledScan:
    points: np.ndarray  # (N, 3) from the sensor, z up
    instances: np.ndarray  # objects count from 1; 0 is structure in a home, and all but road users in a street
    floor: float | None  # its level on z, where tf would tell
    is_street: bool = False


def room_scans(catalogue: Catalogue, rng: Generator) -> Iterator[LabelledScan]:
    room = _remodelled(layout.room(catalogue, rng), catalogue, rng)
    scanner = Scanner(room)
    for view in room.viewpoints[:7]:
        scan = scanner.depth_camera(view, rng)
        if rng.random() < 0.3:  # glass, or a doorway to a room that is out of range
            start, stop = np.sort(rng.integers(scan.instances.shape[1], size=2))
            scan.points[:, start:stop][scan.instances[:, start:stop] == STRUCTURE] = np.nan
        yield _labelled(scan, rng)


def _remodelled(room: layout.Scene, catalogue: Catalogue, rng: Generator) -> layout.Scene:
    """Real rooms are no plain boxes: they have pillars and partitions. Some have a row of seats."""
    (width, depth, height), walls, seats = room.structure.size, [], []
    for side in rng.integers(4, size=rng.integers(5)):
        length, wall = (width, depth / 2) if side % 2 == 0 else (depth, width / 2)
        across, out = rng.permutation([rng.uniform(0.1, 0.5), rng.uniform(0.15, 1.5)])
        walls.append(block(across, out, height, rng.uniform(-0.5, 0.5) * length, wall - out / 2).turned("z", 90 * side))
    if rng.random() < 0.3:
        chair, turn = catalogue.draw("chair", rng), 90 * int(rng.integers(4))
        spacing, y = chair.mesh.size[0] + rng.uniform(0, 0.12), rng.uniform(0.3, 0.5) * min(width, depth) - 0.4
        places = spacing * (np.arange(rng.integers(2, 5)) - 1.5)
        seats = [chair.turned(rng.normal(0, 4)).moved(x, y).turned(turn) for x in places]
    added = [*walls, *(seat.mesh for seat in seats)]
    things = [thing for thing in room.things if not any(_overlap(thing.mesh, mesh) > 0.1 for mesh in added)]
    return replace(room, structure=join([room.structure, *walls]), things=things + seats)


def _overlap(a: Mesh, b: Mesh) -> float:
    """Seen from above, in metres."""
    return (np.minimum(a.high, b.high) - np.maximum(a.low, b.low))[:2].min()


def table_scans(catalogue: Catalogue, rng: Generator) -> Iterator[LabelledScan]:
    """In half of them nothing under the table is in range, so that it is the ground."""
    table = layout.tabletop(catalogue, rng)
    *things, top = table.things  # each stands on earlier ones only
    level = top.mesh.high[2]
    things = things[: rng.integers(2, 16)] if rng.random() < 0.6 else list(_piles(catalogue, level, rng))
    scanner = Scanner(replace(table, things=[*things, top]))
    for view in table.viewpoints:
        scan = scanner.depth_camera(replace(view, focal=rng.uniform(170, 420)), rng)
        if rng.random() < 0.5:
            scan.points[scan.points[..., 2] + scan.position[2] < level - 0.05] = np.nan
        yield _labelled(scan, rng)


def _piles(catalogue: Catalogue, level: float, rng: Generator) -> Iterator[Thing]:
    """Things on top of each other, with others close before and behind them."""
    taken: list[Mesh] = []
    for spot in rng.normal(0, 0.11, (rng.integers(2, 8), 2)):
        for _ in range(rng.integers(1, 4)):
            kind = str(rng.choice(PILED))
            mesh = catalogue.draw(kind, rng).mesh
            if kind in ("box", "can"):
                mesh = mesh.turned("x", one_of(rng, 0, 0, 0, 90, 90, rng.uniform(0, 90)))
            mesh = mesh.turned("z", rng.uniform(0, 360)).standing().moved(*(spot + rng.normal(0, 0.015, 2)))
            if (height := max((m.high[2] for m in taken if _overlap(m, mesh) > 0.03), default=level)) < level + 0.35:
                taken.append(mesh.moved(z=height - 0.003))
                yield Thing(kind, taken[-1])


def indoor_sweep(catalogue: Catalogue, rng: Generator) -> LabelledScan:
    room, (beams, reach) = layout.room(catalogue, rng), LIDARS[rng.integers(3)]
    elevations, azimuths = np.radians(np.linspace(reach, -reach, beams)), np.arange(0, 2 * np.pi, 0.008)
    return _labelled(Scanner(room).lidar(room.viewpoints[0].position, elevations, azimuths, rng), rng)


def _labelled(scan: Scan, rng: Generator) -> LabelledScan:
    seen = np.isfinite(scan.points[..., 0])
    floor = -float(scan.position[2]) if rng.random() < 0.7 else None
    return LabelledScan(scan.points[seen].astype(np.float32), scan.instances[seen].astype(np.int16), floor)
