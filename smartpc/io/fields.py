"""Coordinates in and out of a structured cloud."""

import numpy as np

from smartpc.errors import InputError
from smartpc.io.packed import packed_coordinates

AXES = ("x", "y", "z")
FLOAT32_REACH = 2**15  # metres; from here on, float32 moves in steps of 4 mm or more


def find_field(cloud: np.ndarray, name: str) -> str | None:
    """The cloud's own spelling of a field name, in whatever letter case."""
    names = cloud.dtype.names or ()
    if name in names:
        return name
    return next((own for own in names if own.lower() == name.lower()), None)


def column(cloud: np.ndarray, name: str) -> np.ndarray:
    """One value per point, flat. It is a view wherever the layout allows."""
    own = find_field(cloud, name)
    if own is None:
        raise InputError(f"the cloud has no field '{name}'; its fields are: {', '.join(cloud.dtype.names or ['none'])}")
    if cloud.dtype[own].shape:
        raise InputError(f"field '{own}' holds {cloud.dtype[own].shape[0]} values a point, not one")
    if cloud.dtype[own].kind not in "fiub":
        raise InputError(f"field '{own}' doesn't hold numbers")
    return cloud[own].reshape(-1)


def coordinates(cloud: np.ndarray, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 3) points that a sensor really measured, among `rows` or all, and the flat index of each.

    NaN, infinity and (0, 0, 0) all mean "no return". Points are float32 unless that would lose precision.
    """
    if packed := packed_coordinates(cloud, rows):
        return packed
    columns = [column(cloud, axis) for axis in AXES]
    dtype = np.float32 if all(np.can_cast(values.dtype, np.float32) for values in columns) else np.float64
    with np.errstate(invalid="ignore", over="ignore"):
        x, y, z = ((values if rows is None else values[rows]).astype(dtype, copy=rows is None) for values in columns)
        measured = np.isfinite(x) & np.isfinite(y) & np.isfinite(z) & ((x != 0) | (y != 0) | (z != 0))
    if not measured.all():
        kept = np.flatnonzero(measured)
        x, y, z, rows = x[kept], y[kept], z[kept], kept if rows is None else rows[kept]
    return np.stack([x, y, z], axis=1), np.arange(len(x)) if rows is None else rows


def measured_points(cloud: np.ndarray, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """As `coordinates`, but points that are all invalid are an error, unlike no points at all."""
    points, kept = coordinates(cloud, rows)
    count = cloud.size if rows is None else len(rows)
    if count and not len(points):
        raise InputError(f"all {count} points are NaN, infinite or (0, 0, 0)")
    return points, kept


def make_cloud(points: np.ndarray, /, **fields: np.ndarray) -> np.ndarray:
    """A structured cloud from (N, 3) points and further per-point values."""
    points = np.asarray(points)
    columns = dict(zip(AXES, points.T, strict=True)) | {name: np.asarray(values) for name, values in fields.items()}
    cloud = np.empty(len(points), [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        cloud[name] = values
    return cloud


def with_fields(cloud: np.ndarray, fields: dict[str, np.ndarray]) -> np.ndarray:
    """A copy of a flat cloud, with these fields added or replaced."""
    columns = {name: cloud[name] for name in cloud.dtype.names or ()} | fields
    joined = np.empty(len(cloud), [(name, values.dtype, values.shape[1:]) for name, values in columns.items()])
    for name, values in columns.items():
        joined[name] = values
    return joined


def join_objects(clouds: list[np.ndarray], ids: list[int] | None = None) -> np.ndarray:
    """One cloud with an `instance_id` per point: the inverse of `split_objects`."""
    points = np.concatenate(clouds) if clouds else np.empty((0, 3), np.float32)
    numbers = np.array(range(len(clouds)) if ids is None else ids, np.int32)
    return make_cloud(points, instance_id=np.repeat(numbers, [len(cloud) for cloud in clouds]))


def warm_up() -> None:
    """Compiles the kernel, or loads it, so that the first frame needn't wait."""
    coordinates(make_cloud(np.ones((1, 3), np.float32)))
