"""The map as JSON. Its file also holds what each entry remembers, so that mapping goes on where it stopped."""

import base64
import copy
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from smartpc.errors import InputError
from smartpc.mapping.entry import BEARINGS, MAX_POINTS, Entry
from smartpc.mapping.object_map import MAX_ENTRIES, ObjectMap
from smartpc.mapping.view import Shape
from smartpc.outputs import Output
from smartpc.seals import sealed

FORMAT_VERSION = 1
MAX_BYTES = 40_000 * MAX_ENTRIES
MAX_LENGTH = 500.0  # metres, of an object
ARRAYS = {"points": "<f4", "support": "i1", "bearings": "<f4", "whole": "<f4"}
NUMBERS = "spacing", "found", "missed", "nearest"


@dataclass(frozen=True)
class Snapshot:
    """The listed entries at one moment. It is quick to take, and can be written while the map goes on."""

    frame_id: str
    next_id: int
    version: int
    classes: list[str]
    entries: list[Entry]

    @classmethod
    def of(cls, object_map: ObjectMap) -> "Snapshot":
        entries = list(map(copy.copy, object_map.listed()))
        return cls(object_map.frame_id, object_map.next_id, object_map.version, list(object_map.classes), entries)

    def text(self, with_memory: bool = False) -> str:
        heading = {"smartpc_map": FORMAT_VERSION, "frame_id": self.frame_id, "next_id": self.next_id}
        objects = ",\n".join(_entry_text(entry, with_memory) for entry in self.entries)
        return f'{json.dumps(heading | {"classes": self.classes})[:-1]}, "objects": [\n{objects}\n]}}\n'

    def save(self, output: Output) -> None:
        with output.writing() as partial:
            partial.write_bytes(sealed(self.text(with_memory=True).encode(), ".json"))


def is_map_file(path: Path) -> bool:
    return path.stat().st_size <= MAX_BYTES and b'"smartpc_map"' in path.read_bytes().replace(b"\0", b"")  # or UTF-16


def load_map(path: Path) -> ObjectMap:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a map")
    try:
        stored = json.loads(path.read_bytes())
        version = int(stored["smartpc_map"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a map that smartpc saved ({error})") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}: upgrade smartpc")
    try:
        return _rebuild(stored)
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError(f"{path} is damaged ({type(error).__name__}: {error})") from error


def _entry_text(entry: Entry, with_memory: bool) -> str:
    text = json.dumps({"id": entry.id, "label": entry.label, "score": round(entry.score, 4)})[:-1]
    if not with_memory:
        return f"{text}, {entry.shape.text}}}"
    arrays = {name: getattr(entry, name) for name in ARRAYS} | {
        "points": entry.points + (entry.origin - entry.shape.center)[:, None]
    }
    memory: dict[str, Any] = {name: float(getattr(entry, name)) for name in NUMBERS}
    memory |= {
        name: base64.b64encode(each.astype(ARRAYS[name]).tobytes()).decode()
        for name, each in arrays.items()
        if each is not None
    }
    return f'{text}, {entry.shape.text}, "memory": {json.dumps(memory)}}}'


def _rebuild(stored: dict[str, Any]) -> ObjectMap:
    object_map = ObjectMap(str(stored["frame_id"]), list(map(str, stored["classes"])))
    entries = [_entry(each, len(object_map.classes)) for each in stored["objects"]]
    if len({entry.id for entry in entries}) < len(entries) or len(entries) > MAX_ENTRIES:
        raise ValueError(f"two objects have one id, or there are over {MAX_ENTRIES}")
    if strangers := {entry.label for entry in entries} - set(object_map.classes):
        raise ValueError(f"the label {min(strangers)!r} is not among its classes")
    object_map.next_id = max([int(stored["next_id"]), *(entry.id + 1 for entry in entries)])
    for entry in entries:
        object_map.add(entry)
    return object_map


def _entry(stored: dict[str, Any], classes: int) -> Entry:
    memory = stored["memory"]
    arrays = {
        name: np.frombuffer(base64.b64decode(memory[name]), ARRAYS[name]).copy() for name in ARRAYS if name in memory
    }
    center, size = (np.array(stored[name], float).reshape(3) for name in ("center", "size"))
    spheres = (np.array(stored["spheres"], float).reshape(-1, 4) - np.append(center, 0)).astype(np.float32)
    numbers = {name: float(memory[name]) for name in NUMBERS} | {"score": float(stored["score"])}
    shape, points = (
        Shape(center, size, float(stored["yaw"]), spheres),
        arrays["points"].reshape(3, len(arrays["support"])),
    )
    is_finite = all(np.isfinite(each).all() for each in (center, size, spheres, *arrays.values()))
    if not (is_finite and math.isfinite(shape.yaw + sum(numbers.values())) and numbers["spacing"] > 0):
        raise ValueError(f"object {stored['id']} holds a number that is not finite")
    if points.shape[1] > MAX_POINTS or np.abs(points).max() > MAX_LENGTH:
        raise ValueError(f"object {stored['id']} is too large")
    votes = (
        arrays["bearings"].reshape(BEARINGS, classes + 2),
        arrays["whole"].reshape(classes) if "whole" in arrays else None,
    )
    entry = Entry(int(stored["id"]), shape, center, points, arrays["support"], numbers["spacing"], *votes)
    vars(entry).update(numbers, label=str(stored["label"]), is_listed=True, first_seen=-math.inf, last_seen=-math.inf)
    return entry
