"""Plans: the map's objects, or a frame's, as seen from above."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.patches import Rectangle

from smartpc.drawing import COLOURS

MAX_CAPTIONS = 80


def colours_of(labels: Sequence[str]) -> dict[str, str]:
    return {label: COLOURS[number % len(COLOURS)] for number, label in enumerate(sorted(set(labels)))}


def draw_map(axes: Axes, objects: Sequence[dict], colours: dict[str, str]) -> None:
    """`objects` are as in the map's JSON. Those of a large map get neither captions nor skeletons."""
    for each in objects:
        (x, y, _), (length, width, _), colour = each["center"], each["size"], colours[each["label"]]
        corner, angle = (x - length / 2, y - width / 2), np.degrees(each["yaw"])
        axes.add_patch(Rectangle(corner, length, width, angle=angle, rotation_point="center", color=colour, fill=False))
        if len(objects) <= MAX_CAPTIONS:
            spheres = np.reshape(each["spheres"], (-1, 4))
            sides = 2 * spheres[:, 3]
            discs = EllipseCollection(sides, sides, 0 * sides, units="xy", offsets=spheres[:, :2], alpha=0.35)
            discs.set(offset_transform=axes.transData, facecolor=colour, linewidth=0)
            axes.add_collection(discs, autolim=False)
            caption(axes, x, y, f"{each['label']} {each['id']}", colour)
    finish_plan(axes)


def caption(axes: Axes, x: float, y: float, text: str, colour: str) -> None:
    backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
    axes.text(x, y, text, color=colour, ha="center", va="center", fontsize=8, bbox=backing, parse_math=False)


def finish_plan(axes: Axes) -> None:
    axes.autoscale_view()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel="x, metres", ylabel="y, metres")
    axes.spines[["top", "right"]].set_visible(False)
