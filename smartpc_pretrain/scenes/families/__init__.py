"""Generated shapes, for the classes of which mesh libraries hold few. Each has its real size, and faces -y."""

from collections.abc import Callable

from numpy.random import Generator

from smartpc_pretrain.scenes.families import furniture, household, seats, tables
from smartpc_pretrain.scenes.mesh import Mesh

FAMILIES: dict[str, Callable[[Generator], Mesh]] = {
    "bathtub": furniture.bathtub,
    "bed": seats.bed,
    "bin": furniture.waste_bin,
    "bookshelf": furniture.bookshelf,
    "bottle": household.bottle,
    "bowl": household.bowl,
    "box": household.box,
    "cabinet": furniture.cabinet,
    "can": household.can,
    "chair": seats.chair,
    "cup": household.cup,
    "curtain": furniture.curtain,
    "door": furniture.door,
    "keyboard": household.keyboard,
    "lamp": furniture.lamp,
    "laptop": household.laptop,
    "monitor": furniture.monitor,
    "pillow": seats.pillow,
    "plate": household.plate,
    "refrigerator": furniture.refrigerator,
    "sink": furniture.sink,
    "sofa": seats.sofa,
    "stool": seats.stool,
    "table": tables.table,
    "toilet": seats.toilet,
}
