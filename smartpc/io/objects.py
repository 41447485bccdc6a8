"""Splitting a cloud into its objects, by the conventions that segmenters follow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from smartpc.errors import InputError
from smartpc.io.doubts import lost_precision, merged_instances, unused_ids
from smartpc.io.fields import column, find_field, measured_points
from smartpc.jit import kernel

MAX_OBJECTS = 2048

# Instance fields come before those that may be semantic. Intensity and colour are never guessed: real ones look alike.
ID_FIELDS = (
    *("instance_id", "instance", "cluster_id", "cluster", "object_id", "obj_id", "track_id", "segment_id", "segment"),
    *("id", "label", "labels", "class_id"),
)
CLASS_FIELDS = ("label", "labels", "class_id")  # these may hold a class instead
# Other programs' names for an instance: CARLA's, and CloudCompare's for the clouds that it has merged.
OTHER_ID_FIELDS = ("ObjIdx", "object_idx", "Original_cloud_index", "instance_ids", "instance_label", "instance_labels")
COLOUR_FIELDS = ("rgb", "rgba")
NO_OBJECT = -1
AUTO = ("auto", "")


@dataclass
class Objects:
    """The objects of one cloud, by ascending id."""

    clouds: list[np.ndarray]  # (N, 3), N >= 1, all finite
    ids: list[int]  # the segmenter's own; [0] where the whole cloud is one object
    rows: list[np.ndarray]  # each point's flat index in the input
    id_field: str | None  # None where the whole cloud is one object
    problems: list[str]  # what the user should put right


def split_objects(cloud: np.ndarray, id_field: str = "auto", background_ids: Sequence[int] | None = None) -> Objects:
    """Split by `id_field`: a field's name, "auto" for the first of ID_FIELDS that is present, or "none".

    Negative and all-ones ids mean no object. So do `background_ids`: by default 0 in a field named `label`.
    """
    field = _choose_field(cloud, id_field)
    if cloud.size == 0:
        return Objects([], [], [], field, [])
    if field is None:
        points, rows = measured_points(cloud)
        problems = lost_precision([points]) + (unused_ids(cloud, points, rows) if id_field in AUTO else [])
        return Objects([points], [0], [rows], None, problems)

    ids = _read_ids(cloud, field)
    if background_ids is None:
        background_ids = [0] if _spelling(field) == "label" else []
    rows, object_ids, ends = _group(ids, background_ids, field)
    points, kept = measured_points(cloud, rows)
    if len(kept) < len(rows):
        ends = np.searchsorted(ids[kept], object_ids, side="right")
    spans = [(i, a, b) for i, (a, b) in zip(object_ids.tolist(), pairwise([0, *ends.tolist()]), strict=True) if b > a]
    clouds = [points[a:b] for _, a, b in spans]
    problems = lost_precision(clouds)
    if id_field in AUTO and _spelling(field) in map(_spelling, CLASS_FIELDS):
        problems += merged_instances(clouds, field)
    return Objects(clouds, [i for i, _, _ in spans], [kept[a:b] for _, a, b in spans], field, problems)


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that the first frame needn't wait."""
    _group(np.zeros(1, np.int64), [], "")


def is_id_name(name: str) -> bool:
    return _first_of((name,)) is not None


def _choose_field(cloud: np.ndarray, id_field: str) -> str | None:
    names = cloud.dtype.names or ()
    if id_field == "none":
        return None
    if id_field in AUTO:
        return _first_of(names)
    if id_field in COLOUR_FIELDS:
        return find_field(cloud, "rgb") or find_field(cloud, "rgba") or id_field
    return find_field(cloud, id_field) or _first_of(names, (id_field,)) or id_field


@lru_cache(maxsize=64)
def _first_of(names: tuple[str, ...], wanted: tuple[str, ...] = ()) -> str | None:
    """The one of `names` that comes first in `wanted`, or else among the id fields."""
    instances = [name for name in ID_FIELDS if name not in CLASS_FIELDS]
    own = {_spelling(name): name for name in reversed(names)}
    spellings = map(_spelling, wanted or (*instances, *OTHER_ID_FIELDS, *CLASS_FIELDS))
    return next((own[spelling] for spelling in spellings if spelling in own), None)


@lru_cache(maxsize=256)
def _spelling(name: str) -> str:
    """`instanceId` is `instance_id`. So is `scalar_instance_id`, as CloudCompare writes it in a PLY file."""
    return re.sub(r"^scalar_|[\s_-]", "", name.lower())


def _read_ids(cloud: np.ndarray, field: str) -> np.ndarray:
    """An integer per point, negative where the field's type says "no object"."""
    values = column(cloud, field)
    if field.lower() in COLOUR_FIELDS and values.itemsize == 4:
        # Take the bits: as floats, many colours are NaN or denormal.
        return (values.view(values.dtype.str[0] + "u4") & 0xFFFFFF).astype(np.int64)
    if values.dtype.kind == "f":
        with np.errstate(invalid="ignore", over="ignore"):
            values = np.where((values >= 0) & (values < 2**32 - 1), values, NO_OBJECT)
        whole = values.astype(np.int64)
        # Fractions, such as intensities spread over 0..1, are told apart by their bits.
        return np.where(whole == values, whole, values.astype(np.float32).view(np.int32))
    ids = values.astype(np.int64)
    if values.dtype.kind == "u" and values.itemsize < 8:
        ids[ids == np.iinfo(values.dtype).max] = NO_OBJECT
    return ids


def _group(ids: np.ndarray, background_ids: Sequence[int], field: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of all objects, sorted by id; the ids; and where each one's rows end.

    Ids come in long runs, along an image row or cluster after cluster, so it is the runs that get sorted.
    """
    starts, run_ids = _find_runs(ids)
    object_ids = np.unique(run_ids) if len(run_ids) > 1 else run_ids
    object_ids = object_ids[object_ids.searchsorted(0) :]
    if len(background_ids):
        object_ids = object_ids[~np.isin(object_ids, background_ids)]
    if len(object_ids) > MAX_OBJECTS:
        raise InputError(
            f"field '{field}' has {len(object_ids)} different values, over the limit of {MAX_OBJECTS} objects a frame; "
            "if it isn't an object id, name the right field as id_field, or 'none'"
        )
    rows, ends = _sort_runs(starts, run_ids, object_ids, object_ids.searchsorted(run_ids))
    return rows, object_ids, ends


@kernel
def _find_runs(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each starts, and where the last ends; and each one's id."""
    starts, run_ids, count = np.empty(len(ids) + 1, np.int64), np.empty(len(ids), np.int64), 0
    for i in range(len(ids)):
        if not i or ids[i] != ids[i - 1]:
            starts[count], run_ids[count], count = i, ids[i], count + 1
    starts[count] = len(ids)
    return starts[: count + 1], run_ids[:count]


@kernel
def _sort_runs(
    starts: np.ndarray, run_ids: np.ndarray, object_ids: np.ndarray, ranks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`ranks` says where each run's id is among the `object_ids`, if it is."""
    places = np.zeros(len(object_ids) + 1, np.int64)
    for run in range(len(ranks)):
        if ranks[run] < len(object_ids) and object_ids[ranks[run]] == run_ids[run]:
            places[ranks[run] + 1] += starts[run + 1] - starts[run]
        else:
            ranks[run] = -1
    for rank in range(len(object_ids)):
        places[rank + 1] += places[rank]
    rows = np.empty(places[-1], np.int64)
    for run in range(len(ranks)):
        if ranks[run] >= 0:
            start, length, place = starts[run], starts[run + 1] - starts[run], places[ranks[run]]
            for i in range(length):
                rows[np.uint64(place + i)] = start + i
            places[ranks[run]] += length
    return rows, places[:-1]
