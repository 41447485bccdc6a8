"""Which way is up in a cloud's frame, where the sensor and the floor are in it, and where it is in the world."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from smartpc.input_settings import InputSettings

# (target frame, source frame, nanoseconds or 0 for the latest) -> 4 x 4 matrix, or None. It must not block.
Lookup = Callable[[str, str, int], np.ndarray | None]

FIXED_FRAMES = ("odom", "base_link")
# The Azure Kinect's two links and Isaac Sim's camera are optical without saying so.
OPTICAL_NAMES = ("optical", "rgb_camera_link", "depth_camera_link", "sim_camera")
WORLD_FRAMES = ("odom", "odom_combined", "map", "world", "earth", "camera_init")  # the last is FAST-LIO's and LOAM's
BASE_FRAMES = ("base_footprint", "base_link")
# A cloud in a robot's or the world's frame doesn't name its sensor, so tf is asked for the names that drivers use.
SENSOR_FRAMES = (
    *("lidar", "lidar_link", "velodyne", "os_sensor", "livox_frame", "rslidar", "hesai_lidar", "sim_lidar"),
    *("camera", "camera_link", "camera_optical_frame", "camera_base", "zed_camera_link", "sim_camera"),
)
SEARCH_EVERY = 50  # clouds, since most of those names fail and tf2 fails slowly
HAND_HELD = 0.1  # metres; a base this near the sensor is no robot's, and says nothing of the floor
MAX_SENSORS = 64


def no_transforms(target: str, source: str, stamp: int) -> None:
    return None


@dataclass(frozen=True)
class Orientation:
    up: np.ndarray | None  # a unit vector in the cloud's frame; None when nothing says
    source: str  # where `up` came from
    pose: np.ndarray  # the cloud's frame to the fixed frame; the identity without tf
    sensor: np.ndarray | None = None  # its position in the cloud's frame; the robot's, where tf tells no more
    floor: float | None = None  # `points @ up - floor` is the height above the floor
    is_guess: bool = False  # neither the user nor tf gave `up`
    world: str = ""  # the frame that `pose` leads to, if that one stays still

    def standing_on(self, support_up: np.ndarray | None, floor: np.ndarray | None = None) -> "Orientation":
        """The support's normal is better than a guess, and a point on the `floor` than the robot's base."""
        seen = self
        if support_up is not None and self.is_guess:
            seen = replace(self, up=_unit(support_up), source="the support plane")
        return seen if floor is None or seen.up is None else replace(seen, floor=float(floor @ seen.up))


class Upright:
    def __init__(self, lookup: Lookup = no_transforms) -> None:
        self._lookup = lookup
        self._answered: dict[tuple[str, str], tuple[str, np.ndarray]] = {}
        self._sensor_frames: list[str] = []
        self._searches = 0

    def orient(self, frame_id: str, stamp: int, settings: InputSettings, is_raw: bool = False) -> Orientation:
        """`is_raw` says that the cloud is a sensor's whole view, so that even a file has its sensor at the origin."""
        frame = frame_id.lstrip("/")
        fixed, pose = self._pose(frame, stamp, settings.fixed_frame.lstrip("/"))
        sensor, base = self._sensor_and_base(frame, stamp, fixed) if frame else (np.zeros(3) if is_raw else None, None)
        world = fixed if settings.fixed_frame or fixed != FIXED_FRAMES[-1] else ""
        if settings.up:
            up, source = _unit(np.array(settings.up)), "the up parameter"
        elif fixed:
            up, source = pose[2, :3], f"tf, toward {fixed}"
        elif is_optical(frame):
            return Orientation(None, "unknown", pose, sensor, is_guess=True)
        else:
            return Orientation(np.array([0.0, 0.0, 1.0]), "the z axis", pose, sensor, is_guess=True)
        return Orientation(up, source, pose, sensor, None if base is None else float(base @ up), world=world)

    def _pose(self, frame: str, stamp: int, wanted: str) -> tuple[str, np.ndarray]:
        """Where tf has gone quiet, the last transform that was seen stands in, never another source."""
        last = self._answered.get((frame, wanted))
        for fixed in (wanted,) if wanted else FIXED_FRAMES:
            pose = self._transform(fixed, frame, stamp)
            if pose is not None:
                self._answered[frame, wanted] = fixed, pose
                if len(self._answered) > MAX_SENSORS:
                    del self._answered[next(iter(self._answered))]
                return fixed, pose
            if last and last[0] == fixed:
                return last
        return frame if not wanted and frame.rpartition("/")[2] in WORLD_FRAMES else "", np.eye(4)

    def _sensor_and_base(self, frame: str, stamp: int, fixed: str) -> tuple[np.ndarray | None, np.ndarray | None]:
        robot = "".join((fixed if "/" in fixed else frame).rpartition("/")[:2])  # such as "robot1/"
        bases = (self._position(robot + name, frame, stamp) for name in BASE_FRAMES if robot + name != frame)
        base = next((position for position in bases if position is not None), None)
        name = frame.rpartition("/")[2]
        sensor = self._mounted_sensor(robot, frame, stamp) if is_robot_or_world(frame) else np.zeros(3)
        # tf relates any frame to itself, so it takes a second frame to show that there is a robot.
        is_linked = base is not None or sensor is not None or fixed not in ("", frame)
        if is_linked and (name == BASE_FRAMES[0] or (name in BASE_FRAMES and base is None)):
            base = np.zeros(3)
        if sensor is None:
            return base, base
        return sensor, None if base is None or np.linalg.norm(sensor - base) < HAND_HELD else base

    def _mounted_sensor(self, robot: str, frame: str, stamp: int) -> np.ndarray | None:
        """Of several, their middle."""
        if self._searches % SEARCH_EVERY == 0:
            self._sensor_frames = list(SENSOR_FRAMES)
        self._searches += 1
        found = {name: self._position(robot + name, frame, stamp) for name in self._sensor_frames}
        positions = {name: position for name, position in found.items() if position is not None}
        self._sensor_frames = list(positions)
        return np.mean(list(positions.values()), axis=0) if positions else None

    def _position(self, of: str, frame: str, stamp: int) -> np.ndarray | None:
        pose = self._transform(frame, of, stamp)
        return None if pose is None else pose[:3, 3]

    def _transform(self, target: str, source: str, stamp: int) -> np.ndarray | None:
        """A late transform gives way to the latest one."""
        pose = self._lookup(target, source, stamp)
        if pose is None and stamp:
            pose = self._lookup(target, source, 0)
        return pose if pose is not None and np.isfinite(pose).all() else None


def is_optical(frame_id: str) -> bool:
    return any(name in frame_id.lower() for name in OPTICAL_NAMES)


def is_robot_or_world(frame_id: str) -> bool:
    return frame_id.rpartition("/")[2] in WORLD_FRAMES + BASE_FRAMES


def no_up_hint(frame_id: str, settings: InputSettings) -> str:
    return (
        f"Which way is up in the optical frame '{frame_id}' is unknown, so its objects are too. Publish tf from it to "
        f"{settings.fixed_frame or ' or '.join(FIXED_FRAMES)}, or set `fixed_frame`, or set `up` "
        "([0, -1, 0] for a level camera)."
    )


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
