"""Ground truth for raw frames, which says where the objects are. So it shows misses and false objects too."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smartpc.errors import InputError
from smartpc.io.fields import column, coordinates
from smartpc.io.objects import split_objects
from smartpc.preprocess import MIN_POINTS, upright_rotation
from smartpc.terminal import counted
from smartpc_tools.replay.player import Step
from smartpc_tools.replay.scoring.labels_file import read_boxes
from smartpc_tools.replay.scoring.truth import NOTHING, Truth, nearest_stamp, seconds_text

BELONGING = 0.5  # of a detection's points lie on the object that it is
MARGIN = 0.05  # a box is grown by this share of each side


class SceneTruth(Truth):
    """Of the detections that lie on an object, the largest is that object."""

    def __init__(self) -> None:
        self._missed: Counter[str] = Counter()

    def objects(self, step: Step) -> list[tuple[str, np.ndarray]] | None:
        """Each one's class and rows in the cloud. None for a frame that was not labelled."""
        raise NotImplementedError

    def __call__(self, step: Step) -> list[str | None]:
        objects, self.in_frame = self.objects(step), None
        if objects is None:
            return super().__call__(step)
        objects = [(name, rows) for name, rows in objects if len(rows) >= MIN_POINTS]
        owners = np.zeros(step.cloud.size, np.int32)
        for number, (_, rows) in sorted(enumerate(objects, 1), key=lambda each: -len(each[1][1])):
            owners[rows] = number  # a cup in a table's box is the cup's
        tallies = [np.bincount(owners[detection.rows]) for detection in step.result.detections]
        truths: list[str | None] = [NOTHING] * len(tallies)
        found = set()
        for index in sorted(range(len(tallies)), key=lambda index: -tallies[index][1:].max(initial=0)):
            if (
                (number := int(tallies[index].argmax()))
                and number not in found
                and tallies[index][number] >= BELONGING * tallies[index].sum()
            ):
                truths[index] = objects[number - 1][0]
                found.add(number)
        self.in_frame = [(name, rows, number in found) for number, (name, rows) in enumerate(objects, 1)]
        self._missed.update(name for name, _, is_found in self.in_frame if not is_found)
        return truths

    def missed(self) -> list[str]:
        return list(self._missed.elements())


class BoxTruth(SceneTruth):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, (self._boxes, self._tolerance) = path, read_boxes(path)
        self._stamps, self._unmatched, self._empty = sorted(self._boxes), set(self._boxes), 0

    def objects(self, step: Step) -> list[tuple[str, np.ndarray]] | None:
        stamp = nearest_stamp(self._stamps, step.stamp, self._tolerance)
        if stamp is None or not step.cloud.size:
            return None
        self._unmatched.discard(stamp)
        (points, rows), upright = coordinates(step.cloud), upright_rotation(step.result.up)
        points, objects = points @ upright.T, []
        for name, center, size, yaw in self._boxes[stamp]:
            x, y, z = (points - upright @ center).T
            offsets = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw), z
            objects.append((name, rows[((0.5 + MARGIN) * np.array(size) >= np.abs(offsets).T).all(axis=1)]))
            self._empty += len(objects[-1][1]) < MIN_POINTS
        return objects

    def missed(self) -> list[str]:
        return super().missed() + [box.name for stamp in sorted(self._unmatched) for box in self._boxes[stamp]]

    def warnings(self) -> list[str]:
        first = seconds_text(min(self._unmatched, default=0))
        problems = {
            f"no frame matches {counted(len(self._unmatched), 'stamp')}, such as {first}": self._unmatched,
            f"not scored, as under {MIN_POINTS} points lie in each: {self._empty} of its boxes": self._empty,
        }
        return [f"{self._path}: {problem}" for problem, applies in problems.items() if applies]


class PointTruth(SceneTruth):
    """An object whose class has no name is none."""

    def __init__(self, class_field: str, names: Sequence[str], instance_field: str) -> None:
        super().__init__()
        self._class_field, self._names, self._instance_field = class_field, dict(enumerate(names)), instance_field

    def objects(self, step: Step) -> list[tuple[str, np.ndarray]] | None:
        if not step.cloud.size:
            return None
        try:
            classes, instances = column(step.cloud, self._class_field), split_objects(step.cloud, self._instance_field)
        except InputError as error:
            raise InputError(f"--class-field or --instance-field: {error}") from error
        # Some sets number each class's objects from the start.
        parts = [(value, rows[classes[rows] == value]) for rows in instances.rows for value in np.unique(classes[rows])]
        return [(name, rows) for value, rows in parts if (name := self._names.get(value.item()))]
