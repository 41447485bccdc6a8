"""Tables, desks and counters."""

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import one_of
from smartpc_pretrain.scenes.families.seats import legs, pedestal, runners
from smartpc_pretrain.scenes.mesh import Mesh, block, cushion, join, lathe

# How often each is drawn, then the least and the greatest of its depth, its width over that, and its height.
SIZES = {
    "dining": (0.33, (0.7, 1, 0.7), (1.3, 2.4, 0.8)),
    "desk": (0.22, (0.5, 1.4, 0.7), (0.85, 2.8, 0.8)),
    "coffee": (0.3, (0.45, 1, 0.3), (1.15, 1.8, 0.55)),
    "side": (0.1, (0.35, 1, 0.45), (0.65, 1.3, 0.72)),
    "bar": (0.05, (0.45, 1, 0.9), (0.8, 4, 1.12)),
}


def table(rng: Generator) -> Mesh:
    use = str(rng.choice(list(SIZES), p=[chance for chance, *_ in SIZES.values()]))
    depth, aspect, height = rng.uniform(*SIZES[use][1:])
    is_round = use != "desk" and rng.random() < 0.25
    width, thickness = depth * (1 if rng.random() < (0.7 if is_round else 0.12) else aspect), rng.uniform(0.02, 0.08)
    under, is_low = height - thickness, height < 0.62
    disc = lathe([(0, under), (0.5, under), (0.5, height), (0, height)], 24).scaled([width, depth, 1])
    top = disc if is_round else block(width, depth, thickness, z=under)
    if is_low and rng.random() < 0.45:  # a solid block, or a top on a plinth
        inset = one_of(rng, 1, rng.uniform(0.65, 1))
        return join([top, top.standing().scaled([inset, inset, under / thickness])])
    if use == "dining" and rng.random() < 0.06:
        return _under_cloth(rng, width, depth, height, is_round)
    if use == "desk" and rng.random() < 0.65:
        return _desk(rng, top, under)
    stand = rng.choice(4, p=[0.4, 0.6, 0, 0] if is_round else [0.52, 0.22, 0.14, 0.12])
    return join(
        [
            top,
            *(_legs, _pedestals, _panels, _frames)[stand](
                rng, width * (0.7 if is_round else 1), depth * (0.7 if is_round else 1), under
            ),
        ]
    )


def _legs(rng: Generator, width: float, depth: float, height: float) -> list[Mesh]:
    leg = rng.uniform(0.03, 0.1)
    across, along = np.array([width, depth]) * rng.uniform(0.8, 1) - leg
    parts = legs(rng, across, along, height, leg)
    if rng.random() < 0.5:
        apron = rng.uniform(0.04, 0.14)
        parts.append(block(across, along, apron, z=height - apron))
    if height < 0.65 and rng.random() < 0.4:
        parts.append(block(across, along, 0.02, z=rng.uniform(0.05, 0.2)))
    return parts


def _pedestals(rng: Generator, width: float, depth: float, height: float) -> list[Mesh]:
    stand = join(pedestal(rng, rng.uniform(0.3, 0.5) * depth, height, one_of(rng, 0.07, 0.12, 0.4 * depth)))
    if rng.random() < 0.35:
        stand = block(rng.uniform(0.06, 0.4), rng.uniform(0.3, 0.75) * depth, height)
    return [stand.moved(x) for x in ([0] if width < 1.4 * depth else [-0.3 * width, 0.3 * width])]


def _panels(rng: Generator, width: float, depth: float, height: float) -> list[Mesh]:
    thicknesses = rng.choice([0.03, min(0.42, width / 3)], 2, p=[0.6, 0.4])  # a thick one holds drawers
    parts = [
        block(t, 0.92 * depth, height, side * (width - t) / 2) for side, t in zip((-1, 1), thicknesses, strict=True)
    ]
    if rng.random() < 0.6:
        drop = min(rng.uniform(0.3, 1.2), 1) * height
        parts.append(block(width, 0.02, drop, y=rng.uniform(0, 0.45) * depth, z=height - drop))
    return parts


def _frames(rng: Generator, width: float, depth: float, height: float) -> list[Mesh]:
    return runners(rng, width * rng.uniform(0.65, 0.97), 0.85 * depth, height, rng.uniform(0.03, 0.07))


def _desk(rng: Generator, top: Mesh, under: float) -> Mesh:
    width, depth, _ = top.size
    parts = [top, *_panels(rng, width, depth, under)]
    if rng.random() < 0.25:  # a shelf on top
        size = width * rng.uniform(0.4, 1), 0.22, rng.uniform(0.1, 0.4)
        parts.append(block(*size, y=depth / 2 - 0.11, z=top.high[2]))
    if rng.random() < 0.2:  # a wing
        reach, x = rng.uniform(0.5, 1.1), one_of(rng, -1, 1) * (width / 2 - 0.27)
        parts.append(block(0.54, reach, top.size[2], x, -(depth + reach) / 2, under))
        parts.append(block(0.5, one_of(rng, 0.03, 0.4), under, x, 0.1 - depth / 2 - reach))
    return join(parts)


def _under_cloth(rng: Generator, width: float, depth: float, height: float, is_round: bool) -> Mesh:
    drop = rng.uniform(0.15, 0.65)
    cloth = cushion(width, depth, drop, 0.9) if not is_round else lathe([(0.52, 0), (0.5, drop), (0, drop)], 40)
    cloth = cloth.scaled([width / cloth.size[0], depth / cloth.size[1], 1]).crumpled(0.01, 0.3, rng)
    return join([cloth.moved(z=height - drop), *legs(rng, 0.6 * width, 0.6 * depth, height - 0.05, 0.05)])
