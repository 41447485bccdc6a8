"""A bag of labelled objects, for testing."""

import csv
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import StringIO

import numpy as np

from smartpc.frame import Frame
from smartpc.io.fields import join_objects
from smartpc_ros.sources.kinds import CLOUD
from smartpc_tools.replay.bags.records import Record, serialise_cloud
from smartpc_tools.replay.bags.writer import BagOutput

START = 10**9  # small stamps survive a spreadsheet
SPACING = 4  # of the largest object: far enough that the tracker takes no object for another
FORGOTTEN_AFTER = 2.0  # seconds until a place is used again


@dataclass(frozen=True)
class LabelledObject:
    label: str
    views: Sequence[np.ndarray]  # each (N, 3), z up, shown in turn


def make_bag(out: BagOutput, objects: Sequence[LabelledObject], per_frame: int, rate: float, frame_id: str) -> None:
    """Writes the objects in their order, `per_frame` at a time, and their ground truth."""
    table = StringIO()
    rows = csv.writer(table)
    rows.writerow(("stamp", "id", "class"))

    def clouds() -> Iterator[np.ndarray]:
        for number, frame in enumerate(_frames(objects, per_frame, rate)):
            rows.writerows((f"{_stamp(number, rate) / 1e9:.9f}", str(i), _as_text(objects[i].label)) for i in frame)
            yield join_objects(list(frame.values()), list(frame))

    write_clouds(out, clouds(), "/objects", frame_id, rate, lambda: table.getvalue().encode())


def write_clouds(
    out: BagOutput,
    clouds: Iterable[np.ndarray],
    topic: str,
    frame_id: str,
    rate: float,
    labels: Callable[[], bytes] | None = None,
) -> None:
    """A message for each structured cloud, as it is."""
    with out.writing(labels) as write:
        for number, cloud in enumerate(clouds):
            stamp = _stamp(number, rate)
            write(Record(topic, CLOUD, stamp, serialise_cloud(Frame(cloud, stamp, frame_id))))


def pause(rate: float) -> list[np.ndarray]:
    """Empty clouds, for as long as the tracker takes to forget."""
    return [join_objects([])] * (math.ceil(FORGOTTEN_AFTER * rate) + 4)


def _stamp(number: int, rate: float) -> int:
    return START + round(number / rate * 1e9)


def _frames(objects: Sequence[LabelledObject], per_frame: int, rate: float) -> Iterator[dict[int, np.ndarray]]:
    """Points by object number. They are float64, as moving them in float32 would round them and change a few labels."""
    spacing = SPACING * max(float(np.ptp(view, axis=0).max()) for item in objects for view in item.views)
    rows = itertools.cycle(range(len(pause(rate))))
    for first, row in zip(range(0, len(objects), per_frame), rows, strict=False):
        scene = objects[first : first + per_frame]
        for views in itertools.zip_longest(*(item.views for item in scene)):
            yield {
                first + i: _centred(view) + np.array([(row + 1) * spacing, i * spacing, 0])
                for i, view in enumerate(views)
                if view is not None
            }


def _centred(points: np.ndarray) -> np.ndarray:
    return points.astype(np.float64) - (points.min(axis=0) + points.max(axis=0)) / 2


def _as_text(name: str) -> str:
    """A spreadsheet would run a name such as `=x` as a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
