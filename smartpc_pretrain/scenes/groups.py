"""Things as they stand together in a home: a table with its chairs, a bed with its night stands. Each faces -y."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.scenes.catalogue import NO_CLASS, Catalogue, Thing
from smartpc_pretrain.scenes.families.furniture import cupboards, heap, window
from smartpc_pretrain.scenes.mesh import block, join, lathe

Group = Callable[[Catalogue, Generator], list[Thing]]
ON_FURNITURE = ("box", "bottle", "bowl", "vase", "plant", "lamp", "laptop", "monitor", NO_CLASS, NO_CLASS)


def alone(kind: str) -> Group:
    return lambda catalogue, rng: [catalogue.draw(kind, rng)]


def laden(kind: str) -> Group:
    def group(catalogue: Catalogue, rng: Generator) -> list[Thing]:
        thing = catalogue.draw(kind, rng)
        load = _on_top(thing, catalogue, rng)
        return [thing, *load] if rng.random() < 0.8 else [_as_one(thing, load)]

    return group


def seat(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    chair = catalogue.draw("chair", rng).turned(rng.normal(0, 20))
    return [_as_one(chair, [_soft(0.45, rng)]) if rng.random() < 0.2 else chair]


def dining(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    table, *things = laden("table")(catalogue, rng)
    width, depth, height = table.mesh.size
    if height < 0.62:
        return [table, *things]
    chair, per_side = catalogue.draw("stool" if height > 0.88 else "chair", rng), max(1, int(width / 0.65))
    places = [(width * ((i + 0.5) / per_side - 0.5), depth / 2, side) for i in range(per_side) for side in (0, 180)]
    for along, edge, side in [*places, (0, width / 2, 90), (0, width / 2, 270)]:
        if rng.random() < 0.65:
            things.append(chair.turned(rng.normal(0, 18)).moved(along, edge + rng.uniform(-0.12, 0.4)).turned(side))
    return [table, *things]


def desk(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    table, *things = laden("table")(catalogue, rng)
    width, depth, height = table.mesh.size
    if height > 0.62 and rng.random() < 0.6:
        things = [catalogue.draw("monitor", rng).moved(0, depth / 4, height)]
        things.append(catalogue.draw("keyboard", rng).moved(0, -depth / 4, height))
    if height > 0.62 and rng.random() < 0.5:
        stored = [_soft(0, rng).moved(rng.uniform(-0.4, 0.4) * width) for _ in range(rng.integers(1, 4))]
        litter = [
            _soft(height - 0.05, rng).moved(rng.uniform(-0.4, 0.4) * width, depth / 5) for _ in range(rng.integers(3))
        ]
        table, things = (
            (_as_one(table, stored + litter), things) if rng.random() < 0.5 else (table, things + stored + litter)
        )
    if height > 0.62 and rng.random() < 0.75:
        chair = catalogue.draw("chair", rng).turned(rng.normal(180, 40))
        things.append(chair.moved(rng.normal(0, 0.15), -depth / 2 - rng.uniform(-0.1, 0.5)))
    return [table, *things]


def lounge(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    things = [sofa := catalogue.draw("sofa", rng)]
    width, depth, _ = sofa.mesh.size
    for _ in range(rng.integers(3)):
        pillow = catalogue.draw("pillow", rng)
        if pillow.mesh.size[2] < pillow.mesh.size[1]:
            pillow = replace(pillow, mesh=pillow.mesh.turned("x", rng.uniform(40, 75)).standing())
        things.append(pillow.turned(rng.normal(0, 25)).moved(rng.uniform(-0.35, 0.35) * width, depth / 2 - 0.5, 0.43))
    if rng.random() < 0.4:
        things = [_as_one(sofa, things[1:])]
    if rng.random() < 0.5:
        table = catalogue.draw("table", rng)
        if table.mesh.size[2] > 0.6:
            table = replace(table, mesh=table.mesh.scaled([0.7, 0.7, rng.uniform(0.38, 0.5) / table.mesh.size[2]]))
        table = table.moved(y=-(depth + table.mesh.size[1]) / 2 - rng.uniform(0.25, 0.5))
        things += [table, *_on_top(table, catalogue, rng)]
    return things


def bedroom(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    things = [bed := catalogue.draw("bed", rng)]
    width, length, _ = bed.mesh.size
    if rng.random() < 0.3:
        return [bed.turned(90)]
    for side in (-1, 1):
        if rng.random() < 0.5:
            stand = Thing("cabinet", cupboards(rng, *rng.uniform((0.38, 0.35, 0.45), (0.6, 0.48, 0.72))))
            stand = stand.moved(side * (width / 2 + 0.33), length / 2 - 0.25)
            things += [stand, *_on_top(stand, catalogue, rng)]
    return things


def kitchen(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    """Masks may or may not count the worktop as part of the cupboards."""
    width, level = rng.uniform(0.8, 3), rng.uniform(0.82, 0.9)
    lower, worktop = cupboards(rng, width, 0.58, level), block(width, 0.63, 0.04, z=level)
    things = [Thing("cabinet", lower), Thing(NO_CLASS, worktop)]
    if rng.random() < 0.3:
        things = [Thing("cabinet", join([lower, worktop]))]
    things += _on_top(things[-1], catalogue, rng)
    if rng.random() < 0.75:
        upper = cupboards(rng, width * rng.uniform(0.5, 1), 0.33, rng.uniform(0.55, 1))
        things.append(Thing("cabinet", upper.moved(y=0.14, z=rng.uniform(1.3, 1.5))))
    if rng.random() < 0.5:
        fridge = catalogue.draw("refrigerator", rng)
        things.append(fridge.moved((width + fridge.mesh.size[0]) / 2 + 0.03, 0.3 - fridge.mesh.size[1] / 2))
    return things


def washstand(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    sink = catalogue.draw("sink", rng)
    width, depth, height = sink.mesh.size
    if height > 0.7:
        return [sink]
    level = rng.uniform(0.62, 0.75)
    if rng.random() < 0.5:
        return [sink.moved(z=level), Thing("cabinet", cupboards(rng, width + rng.uniform(0, 0.6), depth, level))]
    column = lathe([(0.1, 0), (0.08, level)], 8).moved(y=depth / 4)
    return [replace(sink, mesh=join([sink.mesh.moved(z=level), *[column][: rng.integers(2)]]))]


def doorway(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    door = catalogue.draw("door", rng)
    if rng.random() < 0.4:
        door = door.moved(door.mesh.size[0] / 2).turned(-rng.uniform(10, 100))
    return [door]


def on_wall(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    """A window, a picture, a television or anything else that hangs."""
    things = [
        lambda: Thing(NO_CLASS, window(rng)).moved(z=rng.uniform(0.6, 1.5)),
        lambda: Thing(NO_CLASS, block(rng.uniform(0.3, 1.6), 0.03, rng.uniform(0.3, 1.1), z=rng.uniform(0.9, 1.5))),
        lambda: catalogue.oddment(rng, 0.3, 1).moved(z=rng.uniform(0.6, 1.5)),
        lambda: catalogue.draw("monitor", rng).moved(z=rng.uniform(0.8, 1.4)),
    ]
    return [things[rng.choice(len(things), p=[0.55, 0.2, 0.18, 0.07])]()]


def curtains(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    curtain = catalogue.draw("curtain", rng)
    return [curtain.moved(z=max(0, rng.uniform(1.9, 2.4) - curtain.mesh.size[2]))]


def parcel(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    box = catalogue.draw("box", rng)
    return [replace(box, mesh=box.mesh.scaled(rng.uniform(0.25, 0.6) / box.mesh.size.max()))]


def oddment(catalogue: Catalogue, rng: Generator) -> list[Thing]:
    return [catalogue.oddment(rng, 0.3, 1.6)]


def _as_one(thing: Thing, load: list[Thing]) -> Thing:
    """A mask often takes in what lies on an object."""
    return replace(thing, mesh=join([thing.mesh, *(each.mesh for each in load)]))


def _soft(level: float, rng: Generator) -> Thing:
    mesh = heap(rng).standing()
    return Thing(
        NO_CLASS, mesh.scaled(rng.uniform(0.15, 0.45, 3) / mesh.size).moved(*rng.normal(0, 0.08, 2)).moved(z=level)
    )


def _on_top(support: Thing, catalogue: Catalogue, rng: Generator) -> list[Thing]:
    low, high = support.mesh.low, support.mesh.high
    things = []
    for x in np.arange(low[0] + 0.2, high[0] - 0.1, 0.45) if high[2] < 1.3 else ():
        thing = catalogue.draw(str(rng.choice(ON_FURNITURE)), rng) if rng.random() < 0.45 else None
        if thing and thing.mesh.size[2] < 0.9:
            y = (low[1] + high[1]) / 2 + rng.uniform(-0.2, 0.2) * (high[1] - low[1])
            things.append(thing.turned(rng.normal(0, 25)).moved(x, y, high[2]))
    return things


# Each group with how often it is drawn.
BY_THE_WALL: dict[Group, float] = {
    laden("cabinet"): 2.5,
    alone("bookshelf"): 1.3,
    alone("refrigerator"): 0.4,
    alone("toilet"): 1.3,
    alone("bathtub"): 0.7,
    alone("bin"): 1.0,
    alone("plant"): 0.5,
    alone("lamp"): 0.4,
    seat: 1.6,
    desk: 2.6,
    lounge: 3.2,
    bedroom: 3.2,
    kitchen: 1.8,
    washstand: 0.8,
    doorway: 3.0,
    on_wall: 1.2,
    curtains: 0.8,
    oddment: 1.2,
}
IN_THE_OPEN: dict[Group, float] = {
    dining: 4.0,
    lounge: 1.0,
    laden("table"): 2.0,
    seat: 2.5,
    alone("stool"): 0.5,
    alone("person"): 1.0,
    alone("plant"): 0.3,
    alone("bin"): 0.4,
    parcel: 0.5,
    oddment: 1.0,
}
