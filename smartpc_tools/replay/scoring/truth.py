"""The true class of each object in a message, from a CSV or from a field of the cloud."""

import bisect
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smartpc.errors import InputError
from smartpc.io.fields import column
from smartpc.terminal import counted
from smartpc_tools.replay.player import Step
from smartpc_tools.replay.scoring.labels_file import read_labels

SHOWN = 5
NOTHING = "(nothing)"  # the truth of what is no labelled object, or a second piece of one


class Truth:
    """None at all. Subclasses give a class name for each detection that has one."""

    in_frame: list[tuple[str, np.ndarray, bool]] | None = None  # the last frame's objects: class, rows, whether found

    def __call__(self, step: Step) -> list[str | None]:
        return [None] * len(step.result.detections)

    def missed(self) -> list[str]:
        """The class of each labelled object that no message has held."""
        return []

    def warnings(self) -> list[str]:
        return []


class CsvTruth(Truth):
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, read_labels(path)
        self._stamps = sorted(self._file.classes)
        self._missing = {stamp: set(objects) for stamp, objects in self._file.classes.items()}
        self._messages: Counter[int] = Counter()
        self._first_frame = 0

    def __call__(self, step: Step) -> list[str | None]:
        self._first_frame = self._first_frame or step.stamp
        if (stamp := nearest_stamp(self._stamps, step.stamp, self._file.tolerance)) is None:
            return super().__call__(step)
        # Objects that come one to a message are numbered in their order of arrival.
        ids = [self._messages[stamp] if d.segment_id is None else d.segment_id for d in step.result.detections]
        self._messages[stamp] += 1
        self._missing[stamp] -= set(ids)
        return [self._file.classes[stamp].get(object_id) for object_id in ids]

    def missed(self) -> list[str]:
        return [self._file.classes[stamp][object_id] for stamp, ids in self._missing.items() for object_id in ids]

    def warnings(self) -> list[str]:
        stamps = [seconds_text(stamp) for stamp in self._stamps if not self._messages[stamp]]
        objects = [
            f"{object_id} at {seconds_text(stamp)}"
            for stamp in self._stamps
            if self._messages[stamp]
            for object_id in sorted(self._missing[stamp])
        ]
        found = {
            f"stamps that match no frame (the first frame's is {seconds_text(self._first_frame)})": stamps,
            "ids that match no object in their frame": objects,
        }
        return [
            f"{self._path}: {problem}: {', '.join(items[:SHOWN])}"
            + f" and {len(items) - SHOWN} more" * (len(items) > SHOWN)
            for problem, items in found.items()
            if items
        ]


class FieldTruth(Truth):
    """The commonest value among an object's points, as an index into `names`."""

    def __init__(self, field: str, names: Sequence[str]) -> None:
        self._field, self._names = field, dict(enumerate(names))
        self._unnamed = 0

    def __call__(self, step: Step) -> list[str | None]:
        if not step.result.detections:
            return []
        try:
            values = column(step.cloud, self._field)
        except InputError as error:
            raise InputError(f"--class-field: {error}") from error
        tallies = (np.unique(values[each.rows], return_counts=True) for each in step.result.detections)
        names = [self._names.get(found[counts.argmax()].item()) or None for found, counts in tallies]
        self._unnamed += names.count(None)
        return names

    def warnings(self) -> list[str]:
        problem = (
            f"not scored, as --class-names has no name for the '{self._field}': {counted(self._unnamed, 'object')}"
        )
        return [problem] if self._unnamed else []


def nearest_stamp(stamps: list[int], stamp: int, tolerance: int) -> int | None:
    place = bisect.bisect(stamps, stamp)
    nearest = min(stamps[max(place - 1, 0) : place + 1], key=lambda near: abs(near - stamp))
    return nearest if abs(nearest - stamp) <= tolerance else None


def seconds_text(stamp: int) -> str:
    return f"{stamp // 10**9}.{stamp % 10**9:09d}"
