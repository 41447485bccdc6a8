"""The demo's picture: the room as it is, the map that came back from the node, and each object's skeleton."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from smartpc.drawing import DOT_COLOUR, draw_object
from smartpc.drawing_from_above import colours_of, draw_map
from smartpc.pictures import picture_output, save_figure
from smartpc.simulation.furniture import Piece
from smartpc.simulation.room import CORNERS

SKELETONS = 10


def save_picture(objects: list[dict[str, Any]], pieces: list[Piece], poses: list[np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(12, 6.4), dpi=110, layout="constrained")
    rows = figure.add_gridspec(2, height_ratios=(2.8, 1))
    above, below = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    truth = list(map(_as_object, pieces))
    colours = colours_of([each["label"] for each in truth + objects])
    for axes, title, shown in zip(above.subplots(1, 2), ("The room", "The node's map"), (truth, objects), strict=True):
        axes.add_patch(Rectangle(tuple(CORNERS[0, :2]), *np.ptp(CORNERS, axis=0)[:2], fill=False, color=DOT_COLOUR))
        axes.plot(*np.array(poses)[:, :2, 3].T, ":", color=DOT_COLOUR)
        draw_map(axes, shown, colours)
        axes.set_title(title)
    shown = objects[:SKELETONS]
    for number, each in enumerate(shown, 1):
        axes, spheres = below.add_subplot(1, len(shown), number), np.array(each["spheres"]) - (0, 0, 1.5, 0)
        draw_object(axes, spheres[:, :3], spheres, colour=colours[each["label"]])
        axes.set_title(f"{each['label']} {each['id']}", fontsize=10, parse_math=False)
    save_figure(figure, picture_output(path, overwrite=True))


def _as_object(piece: Piece) -> dict[str, Any]:
    box = {"center": (piece.x, piece.y, 0), "size": np.ptp(piece.corners, axis=0), "yaw": np.radians(piece.yaw)}
    return box | {"id": "", "label": piece.name, "spheres": []}
